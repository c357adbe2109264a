// Invariant: text reaches a page only through `html`, which escapes it, and an address only through `safeLink`.
import { createHash } from "node:crypto";
import type { Hono } from "hono";
import { html, raw } from "hono/html";
import type { HtmlEscapedString } from "hono/utils/html";

export type Html = HtmlEscapedString | Promise<HtmlEscapedString>;

/** A stylesheet or image. It is held as a string, so that it is inside any bundle. */
export interface Asset {
  /** Has a digest of the body in it, so browsers may keep it for good. */
  path: string;
  type: keyof typeof MEDIA_TYPES;
  body: string;
}

const MEDIA_TYPES = { css: "text/css", svg: "image/svg+xml" };

/** `asset("/bot/style", "css", text)` is served at `/bot/style.DIGEST.css`. */
export function asset(name: string, type: Asset["type"], body: string): Asset {
  return { path: `${name}.${createHash("sha256").update(body).digest("hex").slice(0, 10)}.${type}`, type, body };
}

export function serveAssets(app: Hono, assets: readonly Asset[]): void {
  for (const { path, type, body } of assets) {
    app.get(path, (c) =>
      c.body(body, 200, {
        "content-type": `${MEDIA_TYPES[type]}; charset=utf-8`,
        "cache-control": "public, max-age=31536000, immutable",
      }));
  }
}

export interface Shell {
  title: string;
  /** The name in the top bar, and where it leads. */
  brand: { name: string; href: string };
  nav?: { label: string; href: string; current?: boolean }[];
  assets: readonly Asset[];
  /** For tables and plots. Prose is kept to a readable measure. */
  wide?: boolean;
  head?: Cell;
  footer?: Cell;
}

export function page({ title, brand, nav = [], assets, wide, head, footer }: Shell, content: Html): Html {
  const links = nav.map(({ label, href, current }) =>
    html`<a href="${href}" aria-current="${current ? "page" : "false"}">${label}</a>`
  );
  return html`
    <!DOCTYPE html>
    <html lang="en-GB">
      <head>
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>${title}</title>
        ${assets.map(assetTag)} ${head}
      </head>
      <body class="${wide ? "wide" : "narrow"}">
        <a class="skip" href="#main">Skip to the content</a>
        <header class="top">
          <div class="wrap">
            <a class="brand" href="${brand.href}">${brand.name}</a>
            <nav aria-label="Pages">${links}</nav>
          </div>
        </header>
        <main id="main" class="wrap">${content}</main>
        ${footer && html`<footer class="wrap">${footer}</footer>`}
      </body>
    </html>
  `;
}

/** A whole page as one file, with its styles inside it, so that it loads nothing. */
export async function pageAsFile(shell: Shell, content: Html): Promise<string> {
  const styles = shell.assets.filter(({ type }) => type === "css").map(({ body }) => body).join("");
  const whole = await page({ ...shell, assets: [], head: raw(`<style>${styles}</style>`) }, content);
  return `${whole.trim()}\n`;
}

function assetTag({ path, type }: Asset): Html {
  return html`<link rel="${type === "css" ? "stylesheet" : "icon"}" href="${path}">`;
}

/** A link for an http or https address. Anything else, such as a crawled `javascript:` URL, stays text. */
export function safeLink(address: string, label: string = address): Html {
  const url = URL.parse(address);
  return url?.protocol === "http:" || url?.protocol === "https:"
    ? html`<a href="${url.href}" rel="nofollow noreferrer">${label}</a>`
    : html`${label}`;
}

/** The outcome of a form, or a warning. Screen readers announce it. */
export function notice(tone: "good" | "warn" | "bad", content: Html | string): Html {
  return html`<div class="notice ${tone}" role="${tone === "bad" ? "alert" : "status"}">${content}</div>`;
}

export type Cell = Html | string | number | false | null | undefined;
export type Tone = "good" | "warn" | "bad" | "plain";

export function badge(tone: Tone, words: Cell): Html {
  return html`<span class="badge ${tone}">${words}</span>`;
}

/** Small print under a value. Without words, there is none. */
export function hint(words: Cell): Cell {
  return words && html`<span class="hint">${words}</span>`;
}

/** Terms and their values. Those without a value are left out. */
export function facts(entries: Record<string, Cell> | [term: string, value: Cell][]): Html {
  const all = Array.isArray(entries) ? entries : Object.entries(entries);
  const rows = all.map(([term, value]) =>
    (value || value === 0) && html`
      <dt>${term}</dt>
      <dd>${value}</dd>
    `
  );
  return html`<dl class="facts">${rows}</dl>`;
}

/** `25 December 2026`, in UTC. */
export function longDate(at: number | string): string {
  return new Date(at).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
}
