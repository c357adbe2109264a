import { z } from "zod";
import { FieldError, NotFoundError } from "../../../core/errors.ts";
import { reextract } from "../../../crawl/learning/reextract.ts";
import { siteHealth } from "../../../operations/health/health.ts";
import { latestCursor } from "../../../operations/records/records.ts";
import { MOST_LISTED, refresh } from "../../../operations/refresh/refresh.ts";
import { lastQualities, siteQuality } from "../../../operations/sites/quality.ts";
import { addSite, getSite, listSites } from "../../../operations/sites/sites.ts";
import { totalsOf } from "../../../operations/sites/totals.ts";
import { ADDRESS, listed, listOf, paging, SITE, text, TIME } from "../../../operations/fields.ts";
import { type Route, route } from "./route.ts";

const params = { site: SITE };

export const SITE_STATUS = z.object({
  site: z.string(),
  state: z.string().describe("Such as `crawling`, `up-to-date`, `stopped`, `paused`, `opted-out` or `no-consent`."),
  why: z.string().optional(),
  nextRequestAt: TIME.optional(),
  queued: z.int(),
  requests: z.int(),
  records: z.int(),
  whyNothing: z.string().optional(),
  warnings: z.array(z.string()),
}).meta({ id: "Site" });

export const OBSTACLE = {
  reason: z.string().describe("Such as `disallowed`, `out-of-scope`, `stopped`, `opted-out` or `budget-spent`."),
  why: z.string(),
  until: TIME.optional(),
};

const QUALITY = z.object({
  site: z.string(),
  records: z.int(),
  fill: z.record(z.string(), z.number()).describe("For each field, the share of the records that have it."),
  warnings: z.array(z.object({ code: z.string(), detail: z.string() })),
}).meta({ id: "Quality" });

const HEALTH = z.object({
  site: z.string(),
  at: TIME,
  pagesVisited: z.int(),
  pagesRead: z.int(),
  pagesWaiting: z.int(),
  lastVisitAt: TIME.optional(),
  findings: z.array(z.object({
    kind: z.string(),
    title: z.string(),
    fix: z.string(),
    count: z.int(),
    places: z.array(z.object({ url: z.string(), detail: z.string(), linkedFrom: z.string().optional() })),
  })),
}).meta({ id: "Health" });

const REFRESH = z.object({
  accepted: z.array(z.object({ url: z.string(), site: z.string(), fetchAt: TIME.describe("An estimate.") })),
  refused: z.array(z.object({ url: z.string(), site: z.string(), ...OBSTACLE })),
  total: z.object({ accepted: z.int(), refused: z.int() }).describe(`Each list holds the first ${MOST_LISTED}.`),
}).meta({ id: "Refresh" });

function found<Report>(site: string, report: Report | undefined): Report {
  if (report === undefined) throw new NotFoundError(`${site} is not in this crawl.`);
  return report;
}

export const SITE_ROUTES: Route[] = [
  route({
    id: "getStatus",
    method: "GET",
    path: "/status",
    summary: "The whole crawl in a few numbers",
    answer: z.object({
      running: z.boolean().describe("Whether a crawl is running."),
      sites: z.record(z.string(), z.int()).describe("How many are in each state."),
      records: z.int(),
      requests: z.int(),
      cursor: z.int().describe("Note it before you copy `/records`, and then follow `/changes` from it."),
    }),
    async handle(_, { store }) {
      const cursor = await latestCursor(store);
      const { running, sites, liveRecords: records, requests } = await totalsOf(store);
      return { running, sites, records, requests, cursor };
    },
  }),
  route({
    id: "listSites",
    method: "GET",
    path: "/sites",
    summary: "Each site's state, in name order",
    query: { text: text(300).optional().describe("Part of a name."), state: text(40).optional(), ...paging(text()) },
    answer: listOf(SITE_STATUS),
    handle: async (query, { store }) => listed(await listSites(store, query)),
  }),
  route({
    id: "addSite",
    method: "POST",
    path: "/sites",
    summary: "Add a seed, and perhaps its owner's consent",
    body: { url: ADDRESS, consent: z.strictObject({ note: text().optional() }).optional() },
    blames: "url",
    status: 201,
    answer: SITE_STATUS,
    handle: ({ url, consent }, { store, policy }) => addSite(store, policy, { url: url.href, consent }),
  }),
  route({
    id: "getSite",
    method: "GET",
    path: "/sites/{site}",
    summary: "One site's state",
    params,
    answer: SITE_STATUS,
    handle: ({ site }, { store }) => getSite(store, site),
  }),
  route({
    id: "refresh",
    method: "POST",
    path: "/refresh",
    summary: "Put pages, or a whole site, at the front of the queue",
    body: { urls: z.array(ADDRESS).min(1).max(MOST_LISTED).optional(), site: SITE.optional() },
    blames: "urls",
    status: 202,
    answer: REFRESH,
    handle({ urls, site }, { store, policy }) {
      if (urls && site) throw new FieldError("site", "Give urls or site, not both.");
      return refresh(store, policy, { urls: urls?.map(String), site });
    },
  }),
  route({
    id: "reextract",
    method: "POST",
    path: "/sites/{site}/reextract",
    summary: "Read a site's working copies again. No request is sent",
    params,
    answer: z.object({
      pages: z.int(),
      added: z.int(),
      updated: z.int(),
      skipped: z.int(),
      warnings: z.array(z.string()),
    }),
    handle: async ({ site }, { store, policy }) =>
      reextract(store, policy, { site: (await getSite(store, site)).site }),
  }),
  route({
    id: "getHealth",
    method: "GET",
    path: "/sites/{site}/health",
    summary: "What a site's owner should fix",
    params,
    answer: HEALTH,
    handle: async ({ site }, { store }) => found(site, await siteHealth(store, site)),
  }),
  route({
    id: "getQuality",
    method: "GET",
    path: "/sites/{site}/quality",
    summary: "How complete a site's records are, and what looks wrong",
    params,
    answer: QUALITY,
    handle: async ({ site }, { store, policy }) => found(site, await siteQuality(store, policy, site)),
  }),
  route({
    id: "listQuality",
    method: "GET",
    path: "/quality",
    summary: "Each site's quality as it was last checked, the worst first",
    query: paging(z.int().min(0)),
    answer: listOf(QUALITY),
    async handle({ limit, after: offset = 0 }, { store }) {
      const items = await lastQualities(store, { offset, limit: limit + 1 });
      return listed({ items: items.slice(0, limit), next: items.length > limit ? offset + limit : undefined });
    },
  }),
];
