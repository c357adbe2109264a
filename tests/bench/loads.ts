// The sites that are crawled, written to disk already gzipped, and served.
import { existsSync, mkdirSync, readFileSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { gunzipSync, gzip } from "node:zlib";
import { sharedData } from "../support/shared-data.ts";
import { productOf } from "./catalogue.ts";
import { ELSEWHERE, freePort, OWN_ORIGIN, siteAddress, startNginx } from "./nginx.ts";
import { confined, OWN_URL } from "./saved-page.ts";
import { shopPage } from "./shop-page.ts";
import { interrupted, workFolder } from "./workspace.ts";

export const DISALLOWED = "/trade/";

export interface Load {
  name: string;
  sites: number;
  pagesPerSite: number;
  /** Every site serves the same files, with a sitemap. For loads too large to write out site by site. */
  shared?: boolean;
  /** For pages that differ from one visit to the next, how many versions there are. */
  versions?: number;
  /** The first is the seed. */
  pagesOf(site: number, origin: string, version: number): { path: string; html: string }[];
}

export function smallLoad(scale: number): Load {
  return { ...shops(scaled(100, scale), 50), name: "small", shared: false };
}

export function shops(sites: number, pagesPerSite: number): Load {
  function pagesOf(site: number) {
    const products = Array.from({ length: pagesPerSite }, (_, index) => productOf(site, index));
    return products.map(({ path }, index) => ({ path, html: shopPage(site, products, index) }));
  }
  return { name: "shops", sites, pagesPerSite, shared: true, pagesOf };
}

/** The sites take the saved pages in turn. Each page gains links to its site's ten, and its own address. */
export function realLoad(scale: number): Load {
  const pagesPerSite = 10;
  const labels: { file: string; url: string }[] = JSON.parse(readFileSync(sharedData("product/labels.json"), "utf8"));
  const safe = new Map<string, string>();

  function pagesOf(site: number, origin: string) {
    const chosen = Array.from({ length: pagesPerSite }, (_, n) => labels[(site * pagesPerSite + n) % labels.length]);
    const paths = chosen.map(({ file }) => `/product/${file.replace(".html.gz", "")}`);
    const links = [...paths, `${DISALLOWED}offers`].map((path) => `<a href="${path}">More</a>`).join(" ");
    return chosen.map(({ file, url }, index) => {
      if (!safe.has(file)) {
        const saved = gunzipSync(readFileSync(sharedData(`product/${file}`))).toString();
        safe.set(file, confined(saved, url, `http://${ELSEWHERE}:${new URL(origin).port}`));
      }
      const html = safe.get(file)!.replaceAll(OWN_URL, origin + paths[index]);
      const end = html.includes("</body>") ? html.lastIndexOf("</body>") : html.length;
      return { path: paths[index], html: `${html.slice(0, end)}<nav id="${origin}">${links}</nav>${html.slice(end)}` };
    });
  }
  return { name: "real", sites: scaled(60, scale), pagesPerSite, pagesOf };
}

export function scaled(full: number, scale: number) {
  return Math.max(1, Math.round(full * scale));
}

export async function serve(load: Load) {
  await using stack = new AsyncDisposableStack();
  const folder = stack.use(workFolder(load.name));
  const port = freePort();
  const sites = Array.from({ length: load.sites }, (_, index) => siteAddress(index));
  const seeds: string[] = [];
  let seedPath = "";
  for (const [index, address] of sites.entries()) {
    interrupted.throwIfAborted();
    const origin = `http://${address}:${port}`;
    for (let version = 0; version < (load.versions ?? 1) && (index === 0 || !load.shared); version++) {
      const pages = load.pagesOf(index, origin, version);
      await writeSite(folder.file(`www-${version}`, load.shared ? "shared" : address), pages, load);
      seedPath = pages[0].path;
    }
    seeds.push(origin + seedPath);
  }
  function showVersion(version: number) {
    if (existsSync(folder.file("www"))) unlinkSync(folder.file("www"));
    symlinkSync(`www-${version}`, folder.file("www"));
  }
  showVersion(0);
  const listening = { sites, port, shared: Boolean(load.shared), dynamic: Boolean(load.versions) };
  const { takeHits } = stack.use(await startNginx(folder.path, listening));
  const started = stack.move();
  return { load, seeds, takeHits, showVersion, [Symbol.asyncDispose]: () => started.disposeAsync() };
}

export type Served = Awaited<ReturnType<typeof serve>>;

async function writeSite(root: string, pages: ReturnType<Load["pagesOf"]>, { shared }: Load) {
  mkdirSync(dirname(root + pages[0].path), { recursive: true });
  writeFileSync(`${root}/robots.txt`, `User-agent: *\nDisallow: ${DISALLOWED}\n`);
  if (shared) {
    const urls = pages.map(({ path }) => `<url><loc>${OWN_ORIGIN}${path}</loc></url>\n`).join("");
    writeFileSync(
      `${root}/sitemap.xml`,
      `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n${urls}</urlset>`,
    );
  }
  await Promise.all(pages.map(async ({ path, html }) => writeFile(`${root}${path}.gz`, await promisify(gzip)(html))));
}
