import type { Command } from "commander";
import type { AuditReport } from "../../audit/audit.ts";
import { count } from "../../core/text.ts";
import { runAudit } from "../../operations/log/audit.ts";
import { addCommand, type CommonOptions } from "../command.ts";
import { withStore } from "../context.ts";
import { Exit, print, printJson, printTable } from "../output.ts";

interface Options extends CommonOptions {
  since?: string;
  site?: string;
}

export function register(program: Command): void {
  addCommand(program, "audit", {
    does: "check the request log against each promise; exit 1 on a breach",
    example: "audit --since 7d",
  })
    .option("--since <time>", "only requests from this time on (UTC unless it has a zone), or of the last 7d, say")
    .option("--site <site>", "only this site")
    .action((options: Options) =>
      withStore(options, async (store, policy) => {
        const report = await runAudit(store, policy, options);
        await (options.json ? printJson(report) : printAudit(report));
        if (!report.ok) throw new Exit(1);
      })
    );
}

async function printAudit({ promises, requests, sites, since, breachCount }: AuditReport): Promise<void> {
  await printTable(
    ["PROMISE", "RESULT", "CHECKS", "NOTE"],
    promises.map(({ promise, status, checked, unchecked, breaches, note }) => [
      promise,
      { kept: "kept", breached: `BREACHED (${breaches})`, "not-checkable": "not checkable" }[status],
      String(checked),
      [unchecked > 0 && `${unchecked} more could not be settled`, note].filter(Boolean).join("; "),
    ]),
  );
  for (const { promise, breaches, examples } of promises) {
    for (const { site, at, url, owed, happened } of examples) {
      await print();
      await print([`Breach of ${promise}:`, site, at, url].filter(Boolean).join("  "));
      await print(`  Owed:     ${owed}`);
      await print(`  Happened: ${happened}`);
    }
    if (breaches > examples.length) await print(`  … and ${breaches - examples.length} more of ${promise}.`);
  }
  const verdict = breachCount === 0 ? "No breach" : breachCount === 1 ? "1 breach" : `${breachCount} breaches`;
  await print();
  await print(
    `${verdict} in ${count(requests, "request")} to ${count(sites, "site")}${since ? ` since ${since}` : ""}.`,
  );
}
