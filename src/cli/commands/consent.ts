import type { Command } from "commander";
import { consents } from "../../operations/registers/registers.ts";
import { finishErasures } from "../../records/holds/holds.ts";
import { addConsent, removalWords, removeConsent } from "../../registers/consents.ts";
import { addCommand, addGroup, type CommonOptions } from "../command.ts";
import { withStore } from "../context.ts";
import { log, print, printJson, printTable } from "../output.ts";

export function register(program: Command): void {
  const example = 'consent add cafe.example --note "Agreed at sign-up"';
  const group = addGroup(program, "consent", { does: "keep the register of sites whose owners have agreed", example });
  addCommand(group, "add <host>", { does: "record an owner's agreement, for a host and its subdomains", example })
    .option("--competitor", "a competitor's site, which gets only a few pages, and only under budget.competitors")
    .option("--note <text>", "how the agreement was given")
    .action(add);
  addCommand(group, "remove <host>", {
    does: "stop fetching a site, and erase its suggestions",
    example: "consent remove cafe.example",
  })
    .action(remove);
  addCommand(group, "list", { does: "list the consents", example: "consent list --all" })
    .option("--all", "include those that have ended").action(list);
}

async function add(typed: string, options: CommonOptions & { competitor?: boolean; note?: string }): Promise<void> {
  const kind = options.competitor ? "competitor" : "owner";
  await withStore(options, async (store, policy) => {
    const host = await addConsent(store, typed, { kind, note: options.note });
    await (options.json
      ? printJson({ host, kind })
      : print(`Recorded ${host} as ${options.competitor ? "a competitor" : "agreed"}.`));
    if (!policy.promises.consent) {
      log("This policy does not make the consent promise, so the register is not consulted.");
    } else if (options.competitor && !policy.budget.competitors) {
      log("Competitors are not fetched until budget.competitors is true.");
    }
  });
}

async function remove(typed: string, options: CommonOptions): Promise<void> {
  const removal = await withStore(options, async (store) => {
    const removal = await removeConsent(store, typed);
    await finishErasures(store, removal.host);
    return removal;
  });
  const { host, coveredBy } = removal;
  await (options.json
    ? printJson({ host, removed: true, coveredBy })
    : print(`Removed the consent for ${host}. ${removalWords(removal)}`));
}

async function list(options: CommonOptions & { all?: boolean }): Promise<void> {
  const entries = await withStore(options, (store) => Array.fromAsync(consents(store, options)));
  if (options.json) { for (const entry of entries) await printJson(entry); }
  else {
    const table = entries.map((
      { host, kind, since, by, until = "-", note = "" },
    ) => [host, kind, since, by, until, note]);
    await printTable(["HOST", "KIND", "SINCE", "BY", "UNTIL", "NOTE"], table);
  }
}
