import { extname } from "node:path";
import type { Milliseconds } from "../../core/time.ts";
import type { ExampleSite } from "./sites.ts";

/** The only loopback address that macOS and Windows have, so the sites share it and differ by name. */
export const LOOPBACK = "127.0.0.1";

const CONTENT_TYPES: Record<string, string> = { ".txt": "text/plain", ".xml": "application/xml" };

/** A line of a site's own access log. */
export interface Hit {
  path: string;
  status: number;
  userAgent: string | null;
  isSigned: boolean;
  /** Since the site's last answer. */
  gapMs?: Milliseconds;
}

/** Serves the example sites, and keeps their logs. */
export class ExampleServer implements AsyncDisposable {
  readonly #logs = new Map<ExampleSite, { hits: Hit[]; pages: ExampleSite["pages"]; answeredAt?: number }>();
  readonly #server: Deno.HttpServer<Deno.NetAddr>;

  constructor(private readonly sites: readonly ExampleSite[]) {
    for (const site of sites) this.#logs.set(site, { hits: [], pages: { ...site.pages } });
    this.#server = Deno.serve({ hostname: LOOPBACK, port: 0, onListen: () => {} }, (request) => this.#answer(request));
  }

  originOf({ host }: ExampleSite): string {
    return `http://${host}:${this.#server.addr.port}`;
  }

  hitsOn(site: ExampleSite): Hit[] {
    return this.#logs.get(site)!.hits;
  }

  edit(site: ExampleSite, path: string, change: (page: string) => string): void {
    const { pages } = this.#logs.get(site)!;
    pages[path] = change(pages[path]);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#server.shutdown();
  }

  #answer({ url, headers }: Request): Response {
    const { hostname, pathname, search } = new URL(url);
    const site = this.sites.find(({ host }) => host === hostname);
    if (!site) return new Response(null, { status: 421 });
    const log = this.#logs.get(site)!;
    const body: string | undefined = log.pages[pathname];
    const status = body === undefined ? site.otherwise : 200;
    const now = performance.now();
    log.hits.push({
      path: pathname + search,
      status,
      userAgent: headers.get("user-agent"),
      isSigned: headers.has("signature"),
      gapMs: log.answeredAt && Math.floor(now - log.answeredAt),
    });
    log.answeredAt = now;
    return new Response(body?.replaceAll("{origin}", this.originOf(site)), {
      status,
      headers: { "content-type": `${CONTENT_TYPES[extname(pathname)] ?? "text/html"}; charset=utf-8` },
    });
  }
}
