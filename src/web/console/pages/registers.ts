// The opt-outs, with their bursts, and the consents.
import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { FieldError, UsageError } from "../../../core/errors.ts";
import { TERMS } from "../../../core/promises.ts";
import { shownHost } from "../../../core/site.ts";
import { count } from "../../../core/text.ts";
import { spellDuration } from "../../../core/time.ts";
import { addConsent, listConsents, removalWords, removeConsent } from "../../../registers/consents.ts";
import type { RegisterPage } from "../../../registers/hosts.ts";
import { optOutBursts } from "../../../registers/opt-out-bursts.ts";
import {
  addOptOut,
  afterRemoval,
  erasureWords,
  listOptOuts,
  optedOutWords,
  type OptOutRow,
  removedWords,
  removeOptOut,
  removeOptOuts,
  reversibleUntil,
  versionOf,
} from "../../../registers/opt-outs.ts";
import type { Row } from "../../../store/schema.ts";
import type { Store } from "../../../store/store.ts";
import type { WebDeps } from "../../deps.ts";
import { type Box, button, type FormOptions, postForm, searchForm } from "../../form-view.ts";
import { badge, type Cell, hint, type Html, notice } from "../../shell.ts";
import { post, show } from "../frame.ts";
import { hostParameter, idParameter, pager, parameter, table, time } from "../parts.ts";

const ON_A_PAGE = 50;
const FILTERS = { style: "filters" };
const HOST_BOX = { name: "host", kind: "address", required: true } as const;
const REASON = { name: "reason", label: "Reason", required: true };
const TICK = "host:";

export function optOutRoutes(app: Hono, { store, policy }: WebDeps): void {
  app.get("/opt-outs", async (c) => {
    const rows = await listOptOuts(store.db, pageAskedFor(c));
    const now = await store.now();
    const bursts = (await optOutBursts(store)).map((burst) => burstForm(c, burst, now));
    const box = { ...HOST_BOX, label: "Host to opt out", placeholder: "shop.example" };
    const about = `An opt-out stops a host and its subdomains at once. Its ${erasureWords(policy)} An unverified one ` +
      `from the public form only hides them for its first ${spellDuration(TERMS.heldFor)}. One that its owner has ` +
      "verified through DNS cannot be removed.";
    const content = html`
      <h1>Opt-outs</h1>
      <p class="about">${about}</p>
      ${postForm(c, "/opt-outs", [box, button("Opt out and erase")], FILTERS)} ${bursts}
      ${register(c, ["Host", "State", "Since", "Sent by", "Removal"], rows, (row) => optOutRow(c, row))}
    `;
    return show(c, "Opt-outs", content);
  });
  post(app, "/opt-outs", "/opt-outs", async ({ host = "" }) => {
    return optedOutWords(policy, (await addOptOut(store, host, { by: "staff" })).host);
  });
  post(app, "/opt-outs/:host/remove", "/opt-outs", async ({ reason = "", seen }, c) => {
    const removal = await afterRemoval(store.db, await removeOptOut(store, c.req.param("host")!, reason, seen));
    return removal.active ? { warn: removedWords(removal) } : removedWords(removal);
  });
  post(app, "/opt-outs/remove", "/opt-outs", async ({ reason = "", seen = "", ...ticks }) => {
    const hosts = Object.keys(ticks).filter((name) => name.startsWith(TICK)).map((name) => name.slice(TICK.length));
    if (hosts.length === 0) throw new FieldError("hosts", "Tick at least one opt-out to remove.");
    const { removed, refused } = await removeOptOuts(store, hosts, reason, seen);
    if (removed.length === 0) throw new UsageError(refused.join(" "));
    const done = `Removed ${count(removed.length, "opt-out")}.`;
    return refused.length === 0 ? done : { warn: `${done} ${refused.join(" ")}` };
  });
}

function optOutRow(c: Context, row: OptOutRow): Cell[] {
  const { target, removed_at, verified_at } = row;
  const path = `/opt-outs/${encodeURIComponent(target)}/remove`;
  const state = verified_at === null ? badge("warn", "Unverified") : badge("good", "Verified");
  return [
    shownHost(target),
    removed_at !== null ? badge("plain", "Removed") : state,
    time(row.created_at),
    row.actor ?? (row.created_by === "form" ? "the public form" : "staff"),
    removed_at !== null
      ? html`${timeBy(removed_at, row.removed_by)} ${hint(row.removed_reason)}`
      : verified_at === null &&
        postForm(c, path, [REASON, button("Remove the opt-out", "small")], removing(target, versionOf(row))),
  ];
}

function timeBy(at: number, token: string | null): Cell {
  return html`${time(at)} by ${token ?? "staff"}`;
}

export function consentRoutes(app: Hono, { store, policy }: WebDeps): void {
  app.get("/consents", async (c) => {
    const rows = await listConsents(store.db, pageAskedFor(c));
    const form = postForm(c, "/consents", [
      { ...HOST_BOX, label: "Host that has agreed", placeholder: "cafe.example" },
      { name: "note", label: "Note (optional)", placeholder: "Agreed at sign-up" },
      { name: "kind", label: "Kind", kind: "menu", choices: { owner: "Owner's own", competitor: "Competitor" } },
      button("Record consent"),
    ], FILTERS);
    const content = html`
      <h1>Consents</h1>
      <p
        class="about">A consent covers a host and its subdomains. Removing it stops the fetching and erases the
        suggestions, wherever no other consent covers. Confirmed facts stay.</p>
      ${!policy.promises.consent &&
        notice("warn", "This policy does not make the consent promise, so the register is not consulted.")}
      ${form}
      ${register(c, ["Host", "State", "Since", "Removal"], rows, (row) => consentRow(c, row))}
    `;
    return show(c, "Consents", content);
  });
  post(app, "/consents", "/consents", async ({ host: typed = "", kind: chosen, note }) => {
    const kind = chosen === "competitor" ? chosen : "owner";
    const host = await addConsent(store, typed, { kind, note: note || undefined });
    if (kind === "owner") return `Recorded the consent of ${host}.`;
    const proviso = policy.budget.competitors ? "" : " It is not fetched until budget.competitors is true.";
    return `Recorded ${host} as a competitor.${proviso}`;
  });
  post(app, "/consents/:host/remove", "/consents", async ({ seen }, c) => {
    const removal = await removeConsent(store, c.req.param("host")!, { seen });
    const words = `Removed the consent of ${removal.host}. ${removalWords(removal)}`;
    return removal.coveredBy ? { warn: words } : words;
  });
}

function consentRow(c: Context, row: Row<"consents">): Cell[] {
  const { id, host, kind, note, given_at, withdrawn_at } = row;
  const path = `/consents/${encodeURIComponent(host)}/remove`;
  const state = kind === "owner" ? badge("good", "Agreed") : badge("warn", "Competitor");
  return [
    html`${shownHost(host)} ${hint(note)}`,
    withdrawn_at !== null ? badge("plain", "Ended") : state,
    timeBy(given_at, row.given_by),
    withdrawn_at !== null
      ? timeBy(withdrawn_at, row.withdrawn_by)
      : postForm(c, path, [button("Remove and erase", "small danger")], removing(host, String(id))),
  ];
}

function removing(host: string, seen: string): FormOptions {
  return { ...FILTERS, hidden: { seen }, folded: { summary: "Remove", label: `Remove ${host}` } };
}

/** `rows` has one more than a page holds, if there is a next page. */
function register<Entry extends { id: number }>(
  c: Context,
  headings: string[],
  rows: Entry[],
  rowOf: (row: Entry) => Cell[],
): Html {
  const shown = rows.slice(0, ON_A_PAGE);
  const isSearch = parameter(c, "q") !== undefined;
  return html`
    <h2>The register</h2>
    ${(isSearch || rows.length > 10) && searchForm(c, [{ name: "q", label: "Find a host" }, button("Find", "quiet")])}
    ${table(headings, shown.map(rowOf), isSearch ? "No entry matches." : "The register is empty.")}
    ${pager(c, "before", rows.length > ON_A_PAGE ? shown.at(-1)!.id : undefined)}
  `;
}

function pageAskedFor(c: Context): RegisterPage {
  return { text: hostParameter(c, "q"), after: idParameter(c, "before"), limit: ON_A_PAGE + 1 };
}

/** For the overview, while removing a burst would still bring its records back. */
export async function burstWarning(store: Store): Promise<Html | undefined> {
  const now = await store.now();
  const burst = (await optOutBursts(store)).find(([newest]) => reversibleUntil(newest) > now);
  return burst && notice("warn", html`${summaryOf(burst, now)} <a href="/opt-outs">Look at them</a>.`);
}

function summaryOf(burst: OptOutRow[], now: number): Html {
  const deadline = reversibleUntil(burst.at(-1)!);
  return html`
    A burst of ${count(burst.length, "unverified opt-out")} came through the public form, the last at
    ${time(burst[0].created_at)}. ${deadline > now
      ? html`Their records are hidden, and return if the opt-outs are removed before ${time(deadline)}.`
      : html`Erasing their records began on ${time(deadline)}.`}
  `;
}

function burstForm(c: Context, burst: OptOutRow[], now: number): Html {
  const options = {
    style: "card",
    id: `burst-${burst.at(-1)!.id}`,
    hidden: { seen: burst.map(versionOf).join(" ") },
    folded: { summary: "Remove several together" },
  };
  const ticks = burst
    .map(({ target }): Box => ({ name: TICK + target, label: shownHost(target), kind: "tick", value: "on" }));
  const form = postForm(c, "/opt-outs/remove", [
    html`<p class="hint">Untick any that may have come from the site's owner.</p>`,
    { parts: ticks, wrap: (ticks) => html`<div class="ticks">${ticks}</div>` },
    REASON,
    button("Remove the ticked opt-outs"),
  ], options);
  return html`${notice("warn", summaryOf(burst, now))} ${form}`;
}
