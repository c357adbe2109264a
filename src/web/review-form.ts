// The review of one host, as its owner and the staff both work it.
import type { Context, Next } from "hono";
import { html } from "hono/html";
import { UsageError } from "../core/errors.ts";
import { count } from "../core/text.ts";
import { MINUTE } from "../core/time.ts";
import { rescan } from "../operations/review/rescan.ts";
import { isFactSheet } from "../record-types/registry.ts";
import {
  acceptListed,
  confirmSuggestions,
  type Decided,
  decisionsOf,
  keepReplaced,
  rejectSuggestions,
  type Review,
  reviews,
  type Scope,
} from "../records/review.ts";
import type { RecordName } from "../records/suggestions.ts";
import { addFact, correctSuggestion, emptyFactSheet } from "../records/typed-facts.ts";
import type { WebDeps } from "./deps.ts";
import { postForm } from "./form-view.ts";
import { type Form, handleForm } from "./forms.ts";
import { recordView, type ShownReview } from "./review-view.ts";
import { type Html, notice } from "./shell.ts";

const RECORDS_ON_A_PAGE = 5;

export interface ReviewPage {
  reviewer: Scope & { by: "owner" | "staff" };
  /** It must show `strayRefusal`. */
  frame(content: Html): Html;
}

/** Shows a review or, for a POST, makes the decision and leads back to its place on the page. */
export function reviewHandler(deps: WebDeps): (c: Context, next: Next, page: ReviewPage) => Promise<Response> {
  const pageOf = (c: Context): ReviewPage => c.get("review");
  const drawn = async (c: Context): Promise<Html> => pageOf(c).frame(await view(c, deps, pageOf(c).reviewer));
  const handle = handleForm({
    deps,
    act: (form, c) => act(deps, form, pageOf(c)),
    done({ place, ...said }, c): Response {
      const after = c.req.query("after");
      return c.redirect(`${pathOf(c)}?${new URLSearchParams({ ...after && { after }, ...said })}#${place}`, 303);
    },
    refused: async ({ status }, c) => c.html(await drawn(c), status),
  });
  return async (c, next, page): Promise<Response> => {
    c.set("review", page);
    return c.req.method === "POST" ? await handle(c, next) : c.html(await drawn(c));
  };
}

/** Gives what the next page should say, and the `place` on it to go to. */
async function act(deps: WebDeps, form: Form, page: ReviewPage): Promise<Record<string, string>> {
  if (form.verdict === "rescan") {
    const { pages, refused, waitMs } = await rescan(deps.store, deps.policy, page.reviewer);
    return { place: "top", saved: "rescan", pages: `${pages}`, skipped: `${refused}`, wait: `${waitMs}` };
  }
  const decided = await decide(deps, form, page);
  if (form.form?.startsWith("change ")) return { place: "top", saved: "change" };
  if (!form.verdict?.endsWith("-all")) return { place: decided[0].id, saved: decided[0].id };
  const skipped = new Set(form.ids?.split(" ")).size - decided.length;
  return { place: "top", saved: form.verdict, confirmed: `${decided.length}`, skipped: `${skipped}` };
}

async function decide({ store, policy }: WebDeps, form: Form, page: ReviewPage): Promise<Decided[]> {
  const { verdict, ids = "", seen, record, field = "" } = form;
  const reviewer = { ...page.reviewer, policy, seen };
  const listed = ids.split(" ");
  if (verdict === "add") return [await addFact(store, { host: reviewer.host, key: record, field }, form, reviewer)];
  if (verdict === "correct") return [await correctSuggestion(store, ids, form, reviewer)];
  if (verdict === "keep") return [await keepReplaced(store, ids, reviewer)];
  if (verdict === "reject") return await rejectSuggestions(store, listed, reviewer);
  if (verdict === "confirm") return await confirmSuggestions(store, listed, reviewer);
  if (verdict === "confirm-all") return await acceptListed(store, listed, "additions", reviewer);
  if (verdict === "accept-all") return await acceptListed(store, listed, "changes", reviewer);
  throw new UsageError("The form does not say whether to confirm, correct or reject.");
}

/** A record's name as one value of a query string. */
export function cursorOf({ site, type, key }: RecordName): string {
  return `${site} ${type} ${key}`;
}

export function readCursor(cursor: string | undefined): RecordName | undefined {
  const [, site, type, key] = /^(\S+) (\S+) ([^\0]+)$/.exec(cursor?.replaceAll("\0", "") ?? "") ?? [];
  return key === undefined ? undefined : { site, type, key };
}

function pathOf(c: Context): string {
  return new URL(c.req.url).pathname;
}

async function view(c: Context, { store, policy }: WebDeps, { by, host, key }: ReviewPage["reviewer"]): Promise<Html> {
  const shown: ShownReview[] = [];
  let next: string | undefined;
  const after = c.req.query("after");
  for await (const review of reviews(store.db, await store.now(), { host, key, after: readCursor(after) })) {
    if (shown.length === RECORDS_ON_A_PAGE) next = cursorOf(shown.at(-1)!);
    if (next) break;
    shown.push({ ...review, decisions: by === "staff" ? await decisionsOf(store.db, review) : undefined });
  }
  const isEmpty = shown.length === 0;
  if (isEmpty && !after) shown.push(...[emptyFactSheet(policy, { host, key }) ?? []].flat());
  const path = pathOf(c) + (after ? `?${new URLSearchParams({ after })}` : "");
  const records = shown.map((review) => recordView(c, path, review, shown.length > 1 || !isFactSheet(review.type)));
  const again = html`<button name="verdict" value="rescan" class="quiet">Read the site again</button>`;
  return html`
    <div class="review" id="top">
      ${savedNotice(c, shown)}
      ${isEmpty && notice("warn", "There is nothing to review. Suggestions appear here once the site has been read.")}
      ${records}
      ${next && html`<p><a class="button quiet" href="?${new URLSearchParams({ after: next })}">More</a></p>`}
      <h2>Has the site changed?</h2>
      <p class="muted">It is read again every so often. If that should not wait, ask now.</p>
      ${postForm(c, path, [again], { id: "rescan" })}
    </div>
  `;
}

/** For the last action, unless the entry that it concerns is on the page to say so. */
function savedNotice(c: Context, shown: Review[]): Html | undefined {
  const saved = c.req.query("saved");
  if (!saved || shown.some(({ entries }) => entries.some(({ id }) => id === saved))) return undefined;
  const [confirmed, skipped, pages, wait] = ["confirmed", "skipped", "pages", "wait"]
    .map((name) => Number(c.req.query(name)) || 0);
  if (saved === "rescan") {
    const when = `in about ${count(Math.ceil(wait / MINUTE) || 1, "minute")}`;
    const left = skipped > 0 ? ` ${count(skipped, "other")} cannot be read yet.` : "";
    return notice("good", `${count(pages, "page")} will be read again ${when}. Any changes will be shown here.${left}`);
  }
  if (!saved.endsWith("-all")) {
    return notice("good", saved === "change" ? "Saved." : "Saved. That value is no longer listed.");
  }
  const words = saved === "accept-all"
    ? `Accepted ${count(confirmed, "change")}.`
    : `Confirmed ${count(confirmed, "suggestion")}.`;
  const left = `Left ${skipped} alone that had been decided or had changed since that page was opened.`;
  return skipped > 0 ? notice("warn", `${words} ${left}`) : notice("good", words);
}
