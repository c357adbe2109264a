import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { audit, type AuditReport } from "../../audit/audit.ts";
import type { CrawlRecord } from "../../core/records.ts";
import type { Milliseconds } from "../../core/time.ts";
import { createCrawler } from "../../crawler.ts";
import { generateKeys } from "../../net/keys.ts";
import { definePolicy } from "../../operations/policy.ts";
import { refresh } from "../../operations/refresh/refresh.ts";
import { siteStatus } from "../../operations/sites/site-status.ts";
import type { Policy, Preset } from "../../policy/policy.ts";
import { PRESETS } from "../../policy/presets.ts";
import type { Change } from "../../records/changes.ts";
import type { Entry } from "../../records/entries.ts";
import { openStore, type RecordStore } from "../../records/record-store.ts";
import { confirmBest, reviews } from "../../records/review.ts";
import { addConsent } from "../../registers/consents.ts";
import type { Store } from "../../store/store.ts";
import { type ExampleServer, type Hit, LOOPBACK } from "./server.ts";
import { EXAMPLE_SITES, type ExampleSite } from "./sites.ts";

/** The presets' gaps are divided by this, so that nobody has to wait for the demo. */
export const HASTE = 4;

/** What one preset's bot did on its example sites. */
export interface Tour {
  preset: Preset;
  /** The least gap that was in force. */
  gapMs: Milliseconds;
  /** What the owner was offered, before confirming any of it. */
  suggestions: Pick<Entry, "field" | "value">[];
  records: CrawlRecord[];
  /** Where a site cuts a price after the crawl. `records` are from before that. */
  refresh?: RefreshView;
  sites: SiteView[];
  audit: AuditReport;
}

/** The crawl as a site's own log shows it. */
export interface SiteView {
  host: string;
  requests: Hit[];
  /** The site's lures that are not in its log. */
  leftAlone: Record<string, string>;
  /** Why the bot has stopped coming, if it has. */
  stopped?: string;
}

export async function tour(preset: Preset, server: ExampleServer, folder: string, signal: AbortSignal): Promise<Tour> {
  const sites = EXAMPLE_SITES.filter((site) => site.preset === preset);
  const policy = policyFor(preset, sites.map((site) => new URL(server.originOf(site))), folder);
  if (policy.promises.signed) generateKeys(policy.signing.keys, Date.now());
  await using store = await openStore(policy);
  if (policy.promises.consent) {
    for (const { host } of sites) await addConsent(store, host, { kind: "owner" });
  }

  await createCrawler({ policy, store }).run({ signal });

  const suggestions = policy.promises["owner-confirms"] ? await playTheOwner(store, policy) : [];
  const records = await Array.fromAsync(store.records());
  const site = sites.find(({ priceCut }) => priceCut);
  const refresh = site && await playTheApp(store, policy, { server, site, signal });
  return {
    preset,
    gapMs: policy.pace.min_gap,
    suggestions,
    records,
    refresh,
    sites: await Promise.all(sites.map((site) => viewFrom(site, server.hitsOn(site), store))),
    audit: await audit(store, policy),
  };
}

function policyFor(preset: Preset, origins: URL[], folder: string): Policy {
  const { min_gap, max_gap } = PRESETS[preset].pace;
  return definePolicy({
    preset,
    seeds: origins.map(String),
    database: join(folder, `${preset}.db`),
    identity: { name: "DemoBot", version: "1.0", info_url: "https://demo.example/bot", contact: "bot@demo.example" },
    pace: { min_gap: `${min_gap / HASTE}ms`, max_gap: `${max_gap / HASTE}ms` },
    revisit: { on_request: "0s" },
    network: {
      allow_private: [`${LOOPBACK}/32`],
      resolve: Object.fromEntries(origins.map(({ hostname }) => [hostname, LOOPBACK])),
    },
    signing: { keys: join(folder, `${preset}.keys.json`) },
  });
}

/** Confirms the surest suggestions, and gives all that there were. */
async function playTheOwner(store: RecordStore, policy: Policy): Promise<Tour["suggestions"]> {
  const offered = await Array.fromAsync(reviews(store.db, await store.now()));
  for (const { host } of offered) await confirmBest(store, host, { by: "owner", policy });
  return offered.flatMap(({ entries }) => entries.map(({ field, value }) => ({ field, value })));
}

async function viewFrom({ host, lures }: ExampleSite, requests: Hit[], store: RecordStore): Promise<SiteView> {
  const status = await siteStatus(store, host);
  const unfetched = Object.entries(lures).filter(([lure]) => !requests.some(({ path }) => path === lure));
  return {
    host,
    requests,
    leftAlone: Object.fromEntries(unfetched),
    stopped: status?.state === "stopped" ? status.why : undefined,
  };
}

export interface RefreshView {
  url: string;
  oldPrice: string;
  /** What the app's endpoint was sent. */
  webhooks: { type: string; data: Change; id: string | null; signature: string | null; afterMs: number }[];
}

/** A shop changes a price, an app asks for the page, and its webhook tells it the new one. */
async function playTheApp(
  store: Store,
  policy: Policy,
  { server, site, signal }: { server: ExampleServer; site: ExampleSite; signal: AbortSignal },
): Promise<RefreshView> {
  const { path, from, to } = site.priceCut!;
  const view: RefreshView = { url: server.originOf(site) + path, oldPrice: from, webhooks: [] };
  const askedAt = performance.now();
  await using app = Deno.serve({ hostname: LOOPBACK, port: 0, onListen: () => {} }, async (request) => {
    const [id, signature] = ["webhook-id", "webhook-signature"].map((name) => request.headers.get(name));
    view.webhooks.push({ ...await request.json(), id, signature, afterMs: Math.round(performance.now() - askedAt) });
    return new Response(null, { status: 204 });
  });
  const url = `http://${LOOPBACK}:${app.addr.port}/hooks`;
  const secret = `whsec_${randomBytes(32).toString("base64")}`;

  server.edit(site, path, (page) => page.replaceAll(from, to));
  await refresh(store, policy, { urls: [view.url] });
  await createCrawler({ store, policy: { ...policy, webhooks: [{ url, secret, events: ["record.updated"] }] } })
    .run({ signal });
  return view;
}
