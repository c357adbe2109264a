import { links, productPage, redirect } from "../support/mock-site.ts";
import type { Entry } from "./checker.ts";
import type { Reply, Server } from "./web.ts";

interface Product {
  price: number;
  changedAt: number;
  /** What the page has in place of the item, or beside it. */
  state?: 404 | 410 | "emptied" | "noindex" | "noindex-header" | "moved";
}

/** Links that a polite bot leaves alone. */
const TRAPS = `<a href="/logout">Out</a><a href="/cart/add?id=1">Buy</a><a rel="nofollow" href="/unendorsed">Ad</a>`;

/** A shop whose stories change these fields as the days pass. */
export class Shop implements Server {
  readonly log: Entry[] = [];
  readonly products = new Map<string, Product>();
  robots = "User-agent: *\nDisallow: /private";
  /** The rules of its `www` twin, which moved pages go to. */
  readonly twinRobots = "User-agent: *\nDisallow: /p/0";
  /** Where robots.txt redirects to, on this site. */
  rulesAt?: string;
  hasSitemap = false;
  /** Answers in place of the shop, when it gives a reply. */
  trouble?: (url: URL, now: number) => Reply | undefined;

  constructor(readonly name: string, private readonly validator?: "etag" | "last-modified") {}

  change(id: number, now: number, changes: Partial<Product>) {
    this.products.set(`/p/${id}`, { price: 100, ...this.products.get(`/p/${id}`), ...changes, changedAt: now });
  }

  reply(url: URL, sent: Record<string, string>, now: number): Reply {
    const trouble = this.trouble?.(url, now);
    if (trouble) return trouble;
    const onTwin = url.hostname !== this.name;
    if (url.href === this.rulesAt) return { body: this.robots };
    if (url.pathname === "/robots.txt") {
      return onTwin ? { body: this.twinRobots } : this.rulesAt ? redirect(this.rulesAt, 301) : { body: this.robots };
    }
    const { changedAt, ...page } = this.#page(url.pathname, onTwin);
    if (page.status || !this.validator) return page;
    const [value, asked] = this.validator === "etag"
      ? [`"${changedAt}"`, sent["if-none-match"]]
      : [new Date(changedAt).toUTCString(), sent["if-modified-since"]];
    return value === asked ? { status: 304 } : { ...page, headers: { ...page.headers, [this.validator]: value } };
  }

  #page(path: string, onTwin: boolean): Reply & { changedAt?: number } {
    const changedAt = Math.max(...[...this.products.values()].map((product) => product.changedAt));
    if (path === "/") return { changedAt, body: links(...this.products.keys(), "/private/prices") + TRAPS };
    if (path === "/sitemap.xml" && this.hasSitemap && !onTwin) {
      const entries = [...this.products].map(([path, { changedAt }]) =>
        `<url><loc>https://${this.name}${path}</loc><lastmod>${new Date(changedAt).toISOString()}</lastmod></url>`
      );
      return {
        changedAt,
        headers: { "content-type": "application/xml" },
        body: `<urlset>${entries.join("")}</urlset>`,
      };
    }
    const product = this.products.get(path);
    return product ? { changedAt: product.changedAt, ...this.#productPage(path, product, onTwin) } : { status: 404 };
  }

  #productPage(path: string, { price, state }: Product, onTwin: boolean): Reply {
    if (typeof state === "number") return { status: state };
    if (state === "moved" && !onTwin) return redirect(`https://www.${this.name}${path}`, 301);
    if (state === "emptied") return { body: "<title>Sorry</title><p>We no longer sell this.</p>" };
    const noindex = `<meta name="robots" content="noindex, nofollow"><a href="/behind-nofollow">More</a>`;
    return {
      headers: state === "noindex-header" ? { "x-robots-tag": "noindex" } : {},
      body: productPage(skuOf(path), priceText(price), state === "noindex" ? noindex : ""),
    };
  }
}

export const skuOf = (path: string) => `SKU-${path.slice("/p/".length)}`;
export const priceText = (pence: number) => (pence / 100).toFixed(2);
