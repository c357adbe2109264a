// The opt-outs, with their bursts, and the consents.
import type { Context, Handler, Hono } from "hono";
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
import { type FormOptions, postForm, searchForm } from "../../form-view.ts";
import { type Html, notice } from "../../shell.ts";
import { action, consolePage } from "../frame.ts";
import { badge, type Cell, hostParameter, idParameter, pager, parameter, table, time } from "../parts.ts";

const ON_A_PAGE = 50;
const FILTERS = { style: "filters" };
const HOST_BOX = { name: "host", kind: "address", required: true } as const;

export function optOutRoutes(app: Hono, { store, policy }: WebDeps): void {
  const back = (): string => "/opt-outs";
  app.get("/opt-outs", async (c) => {
    const rows = await listOptOuts(store.db, pageAskedFor(c));
    const content = html`
      <h1>Opt-outs</h1>
      <p
        class="about">An opt-out stops a host and its subdomains at once. Its ${erasureWords(
          policy,
        )} An unverified one from the public form only hides them for its first ${spellDuration(
          TERMS.heldFor,
        )}. One that its owner has verified through DNS cannot be removed.</p>
      ${postForm(c, "/opt-outs", (box) =>
        html`
          ${box({ ...HOST_BOX, label: "Host to opt out", placeholder: "shop.example" })}
          <button>Opt out and erase</button>
        `, FILTERS)}
      ${await burstForms(c, store)}
      ${register(c, ["Host", "State", "Since", "Sent by", "Removal"], rows, (row) => optOutRow(c, row))}
    `;
    return c.html(consolePage(c, policy, { title: "Opt-outs" }, content));
  });
  app.post(
    "/opt-outs",
    action(back, async ({ host = "" }) => optedOutWords(policy, (await addOptOut(store, host, { by: "staff" })).host)),
  );
  app.post("/opt-outs/remove", removeSeveral(store));
  app.post(
    "/opt-outs/:host/remove",
    action(back, async ({ reason = "", seen }, c) => {
      const removal = await afterRemoval(store.db, await removeOptOut(store, c.req.param("host")!, reason, seen));
      return removal.active ? { warn: removedWords(removal) } : removedWords(removal);
    }),
  );
}

function optOutRow(c: Context, row: OptOutRow): Cell[] {
  const { target, removed_at, verified_at } = row;
  const removal = (): Html =>
    postForm(c, `/opt-outs/${encodeURIComponent(target)}/remove`, (box) =>
      html`
        ${box({ name: "reason", label: "Reason", required: true })}
        <button class="small">Remove the opt-out</button>
      `, removing(target, versionOf(row)));
  return [
    shownHost(target),
    removed_at !== null
      ? badge("plain", "Removed")
      : verified_at !== null
      ? badge("good", "Verified")
      : badge("warn", "Unverified"),
    time(row.created_at),
    row.actor ?? (row.created_by === "form" ? "the public form" : "staff"),
    removed_at !== null
      ? html`${timeBy(removed_at, row.removed_by)} <span class="hint">${row.removed_reason}</span>`
      : verified_at === null && removal(),
  ];
}

function timeBy(at: number, token: string | null): Cell {
  return html`${time(at)} by ${token ?? "staff"}`;
}

export function consentRoutes(app: Hono, { store, policy }: WebDeps): void {
  const back = (): string => "/consents";
  app.get("/consents", async (c) => {
    const rows = await listConsents(store.db, pageAskedFor(c));
    const kinds = { owner: "Owner's own", competitor: "Competitor" };
    const form = postForm(c, "/consents", (box) =>
      html`
        ${box({ ...HOST_BOX, label: "Host that has agreed", placeholder: "cafe.example" })}
        ${box({ name: "note", label: "Note (optional)", placeholder: "Agreed at sign-up" })}
        ${box({ name: "kind", label: "Kind", kind: "menu", choices: kinds })}
        <button>Record consent</button>
      `, FILTERS);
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
    return c.html(consolePage(c, policy, { title: "Consents" }, content));
  });
  app.post(
    "/consents",
    action(back, async ({ host: typed = "", kind: chosen, note }) => {
      const kind = chosen === "competitor" ? chosen : "owner";
      const host = await addConsent(store, typed, { kind, note: note || undefined });
      if (kind === "owner") return `Recorded the consent of ${host}.`;
      return `Recorded ${host} as a competitor.${
        policy.budget.competitors ? "" : " It is not fetched until budget.competitors is true."
      }`;
    }),
  );
  app.post(
    "/consents/:host/remove",
    action(back, async ({ seen }, c) => {
      const removal = await removeConsent(store, c.req.param("host")!, { seen });
      const words = `Removed the consent of ${removal.host}. ${removalWords(removal)}`;
      return removal.coveredBy ? { warn: words } : words;
    }),
  );
}

function consentRow(c: Context, row: Row<"consents">): Cell[] {
  const { id, host, kind, note, given_at, withdrawn_at } = row;
  const path = `/consents/${encodeURIComponent(host)}/remove`;
  const button = html`<button class="small danger">Remove and erase</button>`;
  return [
    html`${shownHost(host)} ${note && html`<span class="hint">${note}</span>`}`,
    withdrawn_at !== null
      ? badge("plain", "Ended")
      : kind === "owner"
      ? badge("good", "Agreed")
      : badge("warn", "Competitor"),
    timeBy(given_at, row.given_by),
    withdrawn_at !== null
      ? timeBy(withdrawn_at, row.withdrawn_by)
      : postForm(c, path, button, removing(host, String(id))),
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
    ${(isSearch || rows.length > 10) &&
      searchForm(c, (box) => html`${box({ name: "q", label: "Find a host" })} <button class="quiet">Find</button>`)}
    ${table(headings, shown.map(rowOf), isSearch ? "No entry matches." : "The register is empty.")}
    ${pager(c, "before", rows.length > ON_A_PAGE ? shown.at(-1)!.id : undefined)}
  `;
}

function pageAskedFor(c: Context): RegisterPage {
  const before = idParameter(c, "before") ?? Number.MAX_SAFE_INTEGER;
  return { text: hostParameter(c, "q") ?? "", before, limit: ON_A_PAGE + 1 };
}

const TICK = "host:";

/** For the overview, while removing a burst would still bring its records back. */
export async function burstWarning(store: Store): Promise<Html | undefined> {
  const now = await store.now();
  const burst = (await optOutBursts(store)).find(([newest]) => reversibleUntil(newest) > now);
  return burst && notice("warn", html`${summaryOf(burst, now)} <a href="/opt-outs">Look at them</a>.`);
}

async function burstForms(c: Context, store: Store): Promise<Html> {
  const now = await store.now();
  const forms = (await optOutBursts(store)).map((burst) =>
    html`${notice("warn", summaryOf(burst, now))} ${removalForm(c, burst)}`
  );
  return html`${forms}`;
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

function removalForm(c: Context, burst: OptOutRow[]): Html {
  const options = {
    style: "card",
    id: `burst-${burst.at(-1)!.id}`,
    hidden: { seen: burst.map(versionOf).join(" ") },
    folded: { summary: "Remove several together" },
  };
  return postForm(c, "/opt-outs/remove", (box) =>
    html`
      <p class="hint">Untick any that may have come from the site's owner.</p>
      <div class="ticks">
        ${burst.map(({ target }) => box({ name: TICK + target, label: shownHost(target), kind: "tick", value: "on" }))}
      </div>
      ${box({ name: "reason", label: "Reason", required: true })}
      <button>Remove the ticked opt-outs</button>
    `, options);
}

function removeSeveral(store: Store): Handler {
  return action(() => "/opt-outs", async ({ reason = "", seen = "", ...ticks }) => {
    const hosts = Object.keys(ticks).filter((name) => name.startsWith(TICK)).map((name) => name.slice(TICK.length));
    if (hosts.length === 0) throw new FieldError("hosts", "Tick at least one opt-out to remove.");
    const { removed, refused } = await removeOptOuts(store, hosts, reason, seen);
    if (removed.length === 0) throw new UsageError(refused.join(" "));
    const done = `Removed ${count(removed.length, "opt-out")}.`;
    return refused.length === 0 ? done : { warn: `${done} ${refused.join(" ")}` };
  });
}
