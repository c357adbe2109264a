import * as z from "zod";
import { shownHost } from "../../core/site.ts";
import { count } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import { dueTakedowns } from "../../registers/takedowns/register.ts";
import { pendingJobs } from "../../store/jobs.ts";
import { readMeta } from "../../store/meta.ts";
import { listed, listOf, paging, SITE, text } from "../fields.ts";
import { operation, type Terminal } from "../operation.ts";
import { failingWebhooks } from "../webhooks/status.ts";
import { SITE_STATES } from "./site-state.ts";
import * as sites from "./site-status.ts";
import { SITE_STATUS, type SiteStatus, siteStatuses } from "./site-status.ts";
import { totalsOf } from "./totals.ts";

export const getStatus = operation({
  summary: "The whole crawl in a few numbers",
  route: "GET /status",
  input: {},
  output: z.object({
    running: z.boolean().describe("Whether a crawl is running."),
    sites: z.record(z.string(), z.int()).describe("How many are in each state."),
    records: z.int(),
    requests: z.int(),
    cursor: z.int().describe("Note it before you copy `/records`, and then follow `/changes` from it."),
  }),

  async run(_, { store, policy }) {
    const cursor = Number(await readMeta(store.db, "cursor") ?? 0);
    const { running, sites, liveRecords: records, requests } = await totalsOf(store, policy);
    return { running, sites, records, requests, cursor };
  },
});

export const getSite = operation({
  summary: "One site's state",
  route: "GET /sites/{site}",
  input: { site: SITE },
  output: SITE_STATUS,
  run: ({ site }, { store }) => sites.getSite(store, site),
  command: {
    print: (status, { print }) =>
      print(
        `${shownHost(status.site)}: ${status.state}`,
        ...remarksOn(status).map((remark) => `  ${remark}`),
        `  Next request: ${status.nextRequestAt ?? "none planned"}`,
        `  Live records: ${status.records}, queued URLs: ${status.queued}, requests so far: ${status.requests}`,
        ...status.hitRate === undefined ? [] : [`  Revisits that needed no parsing: ${hitRateOf(status)}`],
      ),
  },
});

export const listSites = operation({
  summary: "Show each site's state and next request",
  route: "GET /sites",
  input: {
    text: text(300).optional().describe("Only sites whose names hold this."),
    state: z.enum(SITE_STATES).optional().describe("Only sites in this state."),
    ...paging(text()),
  },
  output: listOf(SITE_STATUS),
  run: async (query, { store }) => listed(await sites.listSites(store, query)),
  command: {
    usage: "status [site]",
    example: "status shop.example",
    flags: { site: SITE.optional() },
    items: ({ text, state }, { store }) => siteStatuses(store, { text, state }),
    columns: {
      "SITE": ({ site }) => shownHost(site),
      "STATE": ({ state }) => state,
      "RECORDS": ({ records }) => records,
      "QUEUED": ({ queued }) => queued,
      "REQUESTS": ({ requests }) => requests,
      "HIT RATE": hitRateOf,
      "NEXT REQUEST": ({ nextRequestAt }) => nextRequestAt,
      "WHY": (status) => remarksOn(status).join(" "),
    },
    async run({ site, ...query }, terminal): Promise<void> {
      if (site !== undefined) return await terminal.show(getSite, { site });
      await terminal.show(listSites, query);
      await showWhatIsDue(terminal);
    },
  },
});

async function showWhatIsDue({ context, json, print, result }: Terminal): Promise<void> {
  const { store, policy } = await context();
  for (const { words, ...webhook } of await failingWebhooks(store, policy)) {
    await result({ webhook: webhook.url, ...webhook }, words);
  }

  for (const { name, tasks, dueAt } of await pendingJobs(store.db)) {
    const from = dueAt > 0 ? isoTime(dueAt) : undefined;
    const line = `Pending: ${name} (${count(tasks, "task")})${from ? `, from ${from}` : ""}`;
    await result({ job: name, tasks, dueAt: from }, line);
  }

  const due = await dueTakedowns(store.db, await store.now());
  if (due.length > 0 && !json) await print("Takedowns that are due:");
  for (const { reference, step, dueAt, overdue } of due) {
    const by = dueAt === null ? undefined : isoTime(dueAt);
    const line = `  ${reference}: ${step}${by ? ` by ${by}` : ""}${overdue ? " (overdue)" : ""}`;
    await result({ takedown: reference, step, dueAt: by, overdue }, line);
  }
}

function hitRateOf({ hitRate }: SiteStatus): string | undefined {
  return hitRate === undefined ? undefined : `${Math.round(100 * hitRate)}%`;
}

function remarksOn({ why, whyNothing, warnings }: SiteStatus): string[] {
  return [why ?? whyNothing ?? [], warnings].flat().map((remark) => remark.replace(/\.?$/, "."));
}
