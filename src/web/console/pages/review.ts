import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { shownHost, withoutWww } from "../../../core/site.ts";
import { figure } from "../../../core/text.ts";
import { type Milliseconds, spellDuration } from "../../../core/time.ts";
import { getSite } from "../../../operations/sites/site-status.ts";
import { isFactSheet } from "../../../record-types/registry.ts";
import { type Review, reviews } from "../../../records/review.ts";
import { customersOn } from "../../../records/sheet-keys.ts";
import { registeredHost } from "../../../registers/hosts.ts";
import { LINK_LIFETIME, makeReviewLink, revokeLinks } from "../../../registers/review-links.ts";
import type { WebDeps } from "../../deps.ts";
import { button, searchForm } from "../../form-view.ts";
import { cursorOf, readCursor, reviewHandler } from "../../review-form.ts";
import { type Cell, hint, type Html, notice } from "../../shell.ts";
import { consolePage, post, show } from "../frame.ts";
import { buttonForm, hostParameter, pager, parameter, table } from "../parts.ts";

const ON_A_PAGE = 30;
const LISTING_TIMEOUT_MS: Milliseconds = 120;

export function reviewRoutes(app: Hono, deps: WebDeps): void {
  app.get("/review", async (c) => show(c, "Review", await queueView(c, deps)));
  post(app, "/review/:host/revoke", (c) => reviewPath(c.req.param("host")!), async (_, c) => {
    const host = await revokeLinks(deps.store, c.req.param("host")!);
    return `Every link made so far for ${host} has stopped working. The one below is new.`;
  });
  const answer = reviewHandler(deps);
  app.on(["GET", "POST"], "/review/:host", async (c, next) => {
    const host = registeredHost(c.req.param("host"));
    await getSite(deps.store, host);
    const revoke = buttonForm(c, `${reviewPath(host)}/revoke`, "Revoke all its links");
    const customers = (await customersOn(deps.store.db, host)).slice(0, ON_A_PAGE).map((folder) => host + folder);
    const links = await Promise.all((customers.length > 0 ? customers : [host]).map(async (name, at) => {
      const { url } = await makeReviewLink(deps.store, deps.policy, name);
      return linkView(`link${at || ""}`, url, customers[at]);
    }));
    const heading = html`
      <h1>Review of ${shownHost(host)}</h1>
      <div class="review">${links} ${revoke}</div>
    `;
    const frame = (content: Html): Html => consolePage(c, `Review of ${host}`, html`${heading} ${content}`);
    return await answer(c, next, { reviewer: { by: "staff", host }, frame });
  });
}

function linkView(id: string, link: string, customer?: string): Html {
  const reach = `For ${
    spellDuration(LINK_LIFETIME)
  }, whoever has it can do what you can do below, for this site alone.`;
  const fix = !URL.canParse(link) && html`Set <code>serve.public_url</code> to get its whole address.`;
  return html`
    <div class="field">
      <label for="${id}">The owner's link ${customer && `for ${customer}`} ${hint(html`${reach} ${fix}`)}</label>
      <input id="${id}" readonly value="${link}">
    </div>
  `;
}

function reviewPath(host: string): string {
  return `/review/${encodeURIComponent(host)}`;
}

async function queueView(c: Context, { store, policy }: WebDeps): Promise<Html> {
  const typed = hostParameter(c, "site");
  const query = { text: typed, after: readCursor(parameter(c, "after")) };
  const showsAll = parameter(c, "show") === "all";
  const giveUpAt = store.clock.monotonic() + LISTING_TIMEOUT_MS;
  const rows: Cell[][] = [];
  let last: Review | undefined;
  let next: string | undefined;
  for await (const review of reviews(store.db, await store.now(), query)) {
    if (last && (rows.length === ON_A_PAGE || store.clock.monotonic() > giveUpAt)) next = cursorOf(last);
    if (next) break;
    if (showsAll || review.entries.some(({ change }) => change)) rows.push(rowOf(review, last));
    last = review;
    await store.clock.sleep(0);
  }
  const form = searchForm(c, [
    { name: "site", label: "Site", kind: "address" },
    { name: "show", label: "Show", kind: "menu", choices: { "": "Those waiting", all: "All" } },
    button("Find"),
  ]);
  const exported = "This policy does not promise owner-confirms, so suggestions are exported until they are rejected.";
  const nothing = next || typed ? "Nothing is waiting among these sites." : "Nothing is waiting for review.";
  return html`
    <h1>Review</h1>
    <p class="about">What the crawl has suggested. Decide it here, or open a site to get a link for its owner.</p>
    ${!policy.promises["owner-confirms"] && notice("warn", exported)} ${form}
    ${table(["Site", "#Waiting", "#Confirmed", "#Rejected"], rows, nothing)} ${pager(c, "after", next)}
  `;
}

/** A site may have many records, so the link leads on from the one before. */
function rowOf({ type, key, host, entries }: Review, before: Review | undefined): Cell[] {
  const name = entries.find(({ field, state }) => field === "name" && state !== "rejected")?.value;
  const place = before?.host === host ? `?${new URLSearchParams({ after: cursorOf(before) })}` : "";
  const states = Map.groupBy(entries, ({ state, change }) => change ? "waiting" : state);
  return [
    html`
      <a href="${reviewPath(withoutWww(host))}${place}">${shownHost(withoutWww(host))}</a>
      <span class="hint">${name ?? (!isFactSheet(type) && key)}</span>
    `,
    ...(["waiting", "confirmed", "rejected"] as const).map((state) => figure(states.get(state)?.length ?? 0)),
  ];
}
