import type { Command } from "commander";
import { UsageError } from "../../core/errors.ts";
import { shownHost, siteOf } from "../../core/site.ts";
import { isoTime } from "../../core/time.ts";
import { type SiteStatus, siteStatus, siteStatuses } from "../../operations/sites/site-status.ts";
import { failingWebhooks } from "../../operations/webhooks/status.ts";
import type { Policy } from "../../policy/policy.ts";
import { dueTakedowns } from "../../registers/takedowns/register.ts";
import type { Store } from "../../store/store.ts";
import { addCommand, type CommonOptions } from "../command.ts";
import { hostArgument, withStore } from "../context.ts";
import { print, printJson, printTable } from "../output.ts";

export function register(program: Command): void {
  addCommand(program, "status [site]", {
    does: "show each site's state and next request",
    example: "status shop.example",
  })
    .action((site: string | undefined, options: CommonOptions) =>
      withStore(
        options,
        (store, policy) =>
          site === undefined ? showAll(store, policy, options) : showOne(store, siteOf(hostArgument(site)), options),
      )
    );
}

async function showAll(store: Store, policy: Policy, { json }: CommonOptions): Promise<void> {
  if (json) { for await (const status of siteStatuses(store)) await printJson(status); }
  else await printTable(["SITE", "STATE", "RECORDS", "QUEUED", "REQUESTS", "NEXT REQUEST", "WHY"], rowsOf(store));

  for (const { words, ...webhook } of await failingWebhooks(store, policy)) {
    await (json ? printJson({ webhook: webhook.url, ...webhook }) : print(words));
  }

  const due = await dueTakedowns(store.db, await store.now());
  if (due.length > 0 && !json) await print("Takedowns that are due:");
  for (const { reference, step, dueAt, overdue } of due) {
    const by = dueAt === null ? undefined : isoTime(dueAt);
    if (json) await printJson({ takedown: reference, step, dueAt: by, overdue });
    else await print(`  ${reference}: ${step}${by ? ` by ${by}` : ""}${overdue ? " (overdue)" : ""}`);
  }
}

async function* rowsOf(store: Store): AsyncGenerator<string[]> {
  for await (const status of siteStatuses(store)) {
    const { site, state, records, queued, requests, nextRequestAt = "-" } = status;
    yield [
      shownHost(site),
      state,
      ...[records, queued, requests].map(String),
      nextRequestAt,
      remarksOn(status).join(" "),
    ];
  }
}

async function showOne(store: Store, site: string, { json }: CommonOptions): Promise<void> {
  const status = await siteStatus(store, site);
  if (!status) throw new UsageError(`${site} is not in this crawl. \`houseguest status\` lists the sites that are.`);
  if (json) return await printJson(status);
  await print(`${shownHost(site)}: ${status.state}`);
  for (const remark of remarksOn(status)) await print(`  ${remark}`);
  await print(`  Next request: ${status.nextRequestAt ?? "none planned"}`);
  await print(`  Live records: ${status.records}, queued URLs: ${status.queued}, requests so far: ${status.requests}`);
}

function remarksOn({ why, whyNothing, warnings }: SiteStatus): string[] {
  return [why ?? whyNothing ?? [], warnings].flat().map((remark) => remark.replace(/\.?$/, "."));
}
