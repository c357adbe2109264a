// The small pieces that the console's pages are made of.
import type { Context } from "hono";
import { html } from "hono/html";
import { FieldError, NotFoundError } from "../../core/errors.ts";
import { parseHost, shownHost, siteOf, withoutWww } from "../../core/site.ts";
import { capitalised } from "../../core/text.ts";
import { formatDuration, isoTime, SECOND } from "../../core/time.ts";
import type { SiteState } from "../../operations/sites/site-state.ts";
import { button, postForm } from "../form-view.ts";
import type { Form } from "../forms.ts";
import { badge, type Cell, type Html, safeLink, type Tone } from "../shell.ts";

export const STATE_TONES: Readonly<Record<SiteState, Tone>> = {
  crawling: "good",
  "up-to-date": "plain",
  "needs-attention": "warn",
  failing: "bad",
  paused: "warn",
  stopped: "bad",
  "robots-failed": "bad",
  uncrawlable: "warn",
  "budget-spent": "warn",
  "opted-out": "plain",
  "no-consent": "warn",
  "competitors-off": "plain",
  google: "plain",
  retired: "plain",
};

const MAX_PARAMETER = 2047;

export function stateBadge(state: SiteState): Html {
  return badge(STATE_TONES[state], stateLabel(state));
}

export function stateLabel(state: SiteState): string {
  return state === "robots-failed" ? "robots.txt failed" : capitalised(state.replaceAll("-", " "));
}

export function sitePath(site: string): string {
  return `/sites/${encodeURIComponent(site)}`;
}

export function siteLink(site: string): Html {
  return html`<a href="${sitePath(site)}">${shownHost(site)}</a>`;
}

/** `2026-12-25 20:19`, or with `seconds`, `2026-12-25 20:19:37`. */
export function time(at: number | string, { seconds }: { seconds?: boolean } = {}): Html {
  const iso = typeof at === "string" ? at : isoTime(at);
  return html`<time datetime="${iso}">${iso.slice(0, seconds ? 19 : 16).replace("T", " ")}</time>`;
}

/** `in 3m` or `2d ago`. */
export function relativeTime(at: number, now: number): Html {
  const length = formatDuration(Math.round(Math.abs(at - now) / SECOND) * SECOND).replace(/\.\d/, "");
  const words = Math.abs(at - now) < SECOND ? "just now" : at > now ? `in ${length}` : `${length} ago`;
  return html`<time datetime="${isoTime(at)}" title="${isoTime(at)}">${words}</time>`;
}

export function dueTime(at: number, now: number): Html | string {
  return at < now + SECOND ? "due now" : relativeTime(at, now);
}

/** A clause that was worded for the terminal, as a sentence whose `commands` are set as code. */
export function sentence(clause: string): Html {
  const text = /^\S*[./]\S/.test(clause) ? clause : capitalised(clause);
  const pieces = text.replace(/\.?$/, ".").replace(/(\d{4}-\d\d-\d\d)T(\d\d:\d\d):[\d.]+Z/g, "$1 $2").split("`");
  return html`${pieces.map((piece, index) => index % 2 === 1 ? html`<code>${piece}</code>` : piece)}`;
}

/** A heading that begins with `#` marks a column of numbers. On a phone, each row becomes a block with its labels. */
export function table(headings: readonly string[], rows: readonly Cell[][], whenEmpty: string = ""): Html {
  if (rows.length === 0) return empty(whenEmpty);
  const columns = headings.map((heading) => (
    { label: heading.replace(/^#/, ""), style: heading.startsWith("#") ? "number" : "text" }
  ));
  // deno-fmt-ignore
  const cells = (row: Cell[]): Html[] =>
    row.map((cell, at) => html`<td class="${columns[at].style}" data-label="${columns[at].label}">${cell}</td>`);
  return html`
    <div class="sheet">
      <table>
        <thead>
          <tr>${columns.map(({ label, style }) => html`<th scope="col" class="${style}">${label}</th>`)}</tr>
        </thead>
        <tbody>${rows.map((row) => html`<tr>${cells(row)}</tr>`)}</tbody>
      </table>
    </div>
  `;
}

/** A value from the query string. An empty one counts as none. */
export function parameter(c: Context, name: string): string | undefined {
  const value = c.req.query(name)?.replaceAll("\0", "").trim();
  if (value && value.length > MAX_PARAMETER) {
    throw new FieldError(name, `"${name}" may have ${MAX_PARAMETER} characters at most.`);
  }
  return value || undefined;
}

/** A host as it is stored, or a part of one. An international name is stored with only its ASCII letters in place. */
export function hostParameter(c: Context, name: string): string | undefined {
  const typed = parameter(c, name);
  const host = typed?.includes(".") && parseHost(typed);
  return host ? withoutWww(host) : typed && (typed.replace(/\P{ASCII}/gu, "").toLowerCase() || "xn--");
}

export function idParameter(c: Context, name: string): number | undefined {
  const value = parameter(c, name);
  if (value !== undefined && !/^\d{1,15}$/.test(value)) {
    throw new FieldError(name, `"${name}" must be a whole number.`);
  }
  return value === undefined ? undefined : Number(value);
}

/** This page's address, with some parameters changed or left out. */
export function withParameters(c: Context, changes: Record<string, string | number | undefined>): string {
  const kept = Object.entries({ ...c.req.query(), ...changes }).filter(([, value]) =>
    value !== undefined && value !== ""
  );
  const query = new URLSearchParams(kept.map(([name, value]) => [name, String(value)])).toString();
  return new URL(c.req.url).pathname + (query && `?${query}`);
}

/** Links to the first page and the next, for a list whose place is kept in the parameter `name`. */
export function pager(c: Context, name: string, next: string | number | undefined, words: string = "Next page"): Html {
  const link = (place: string | number | undefined, words: string): Html =>
    html`<a class="button quiet small" href="${withParameters(c, { [name]: place })}">${words}</a>`;
  const links = [parameter(c, name) && link(undefined, "First page"), " ", next !== undefined && link(next, words)];
  return html`<p class="actions">${links}</p>`;
}

/** Stands in place of what is not there. */
export function empty(words: string): Html {
  return html`<p class="empty">${words}</p>`;
}

/** Text from a site, which may have to break anywhere. */
export function long(content: Cell): Html {
  return html`<span class="long">${content}</span>`;
}

export function urlCell(url: string, label?: string): Html {
  return long(safeLink(url, label));
}

/** The site that the page's path names. */
export function siteIn(c: Context): string {
  const host = parseHost(c.req.param("site") ?? "");
  if (!host) throw new NotFoundError("That is not the name of a site.");
  return siteOf(host);
}

/** A form that is only a small button. */
export function buttonForm(c: Context, path: string, words: string, hidden?: Form): Html {
  return postForm(c, path, [button(words, "quiet small")], { hidden });
}
