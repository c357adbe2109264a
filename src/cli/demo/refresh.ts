// A shop changes a price, an app asks for the page, and its webhook tells it the new one.
import { randomBytes } from "node:crypto";
import { createCrawler } from "../../crawler.ts";
import { refresh } from "../../operations/refresh/refresh.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Change } from "../../records/changes.ts";
import type { Store } from "../../store/store.ts";
import { type ExampleServer, LOOPBACK } from "./server.ts";
import type { ExampleSite } from "./sites.ts";

export interface RefreshView {
  url: string;
  oldPrice: string;
  /** What the app's endpoint was sent. */
  webhooks: { type: string; data: Change; id: string | null; signature: string | null; afterMs: number }[];
}

export async function playTheApp(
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
