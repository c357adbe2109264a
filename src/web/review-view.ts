// One record's suggestions and facts, with the forms that decide, correct and add to them.
import type { Context } from "hono";
import { html } from "hono/html";
import { parsePhoneNumberFromString } from "libphonenumber-js/max";
import { capitalised, count } from "../core/text.ts";
import { isoTime } from "../core/time.ts";
import { fieldLabel, valueText } from "../operations/review/values.ts";
import { fieldNamesOf } from "../record-types/registry.ts";
import { bestOf, type Entry } from "../records/fact-sheets.ts";
import { type Decision, factInSlot, type Review, slotVersion } from "../records/review.ts";
import { isList } from "../records/suggestions.ts";
import { boxesFor, editorOf } from "../records/typed-values.ts";
import { type FormContent, postForm } from "./form-view.ts";
import { type Asset, asset, type Html, notice, safeLink } from "./shell.ts";

export const REVIEW_STYLE: Asset = asset(
  "/bot/review/style",
  "css",
  `
.review { max-width: 47.5rem; }
.review h3 { margin: 0 0 .25rem; color: var(--muted); font-size: .85rem;
  letter-spacing: .04em; text-transform: uppercase; }
.review section.card { margin: 1rem 0; padding-block: 1rem .35rem; }
.review ul { margin: 0; padding: 0; list-style: none; }
.entry { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: .1rem 1rem;
  padding-block: .65rem; scroll-margin-top: 30vh; }
.entry + .entry { margin: 0; border-top: 1px solid var(--line); }
.entry p { margin: 0; overflow-wrap: anywhere; }
.entry strong { margin-right: .4rem; font-size: 1.05rem; font-weight: 600; }
.entry > form.actions { align-self: start; margin: 0; }
.entry button { padding: .3rem .85rem; font-size: .9rem; }
.entry details, .entry > .notice, .entry > form:has(.notice) { grid-column: 1 / -1; }
.entry .notice { margin-block: .4rem; padding-block: .45rem; font-size: .9rem; }
.review summary { width: fit-content; color: var(--accent); font-size: .9rem; cursor: pointer; }
.review section > details { padding-block: .6rem; }
.review ul + details { border-top: 1px solid var(--line); }
.typing { margin-block: .5rem .25rem; }
.typing label { font-size: .9rem; font-weight: 400; }
.typing .field { margin: 0 0 .6rem; }
.typing .hint { margin-bottom: .6rem; }
.typing .field input { margin: 0; }
.typing button { padding: .45rem .85rem; font-size: .9rem; }
.parts { display: flex; flex-wrap: wrap; gap: 0 .75rem; }
.parts .field { flex: 1 1 8rem; }
.parts .field:first-child { flex: 3 1 15rem; }
.rows .field { display: grid; grid-template-columns: 6rem minmax(0, 20rem); align-items: center; margin-bottom: .4rem; }
.typing .fault { grid-column: 1 / -1; margin-top: .35rem; }
.entry.rejected strong { color: var(--muted); text-decoration: line-through; }
@media (max-width: 36rem) { .entry { grid-template-columns: minmax(0, 1fr); gap: .4rem; } }
`,
);

/** Only staff are shown `decisions`, which name the operator's own apps. */
export type ShownReview = Review & { decisions?: Map<string, Decision> };

/** `path` is where its forms are sent. */
export function recordView(c: Context, path: string, review: ShownReview, isNamed: boolean): Html {
  const { type, key, entries } = review;
  const waiting = entries.filter(({ state }) => state === "suggested").length;
  const facts = entries.filter(({ state }) => state === "confirmed").length;
  const best = bestOf(type, entries).filter(({ state }) => state === "suggested");
  const byField = Map.groupBy(entries, ({ field }) => field);
  const sections = [...byField].map(([field, entries]) =>
    html`
      <section class="card">
        <h3>${fieldLabel(field)}</h3>
        <ul>${entries.map((entry) => entryView(c, path, review, entry, best.includes(entry)))}</ul>
        ${isList(type, field) && addForm(c, path, review, field, "Add another")}
      </section>
    `
  );
  const missing = (fieldNamesOf(type) ?? []).filter((field) => !byField.has(field))
    .flatMap((field) => addForm(c, path, review, field, `Add ${fieldLabel(field).toLowerCase()}`) ?? []);
  const confirmAll = html`
    ${best.length > 1 &&
      html`<button name="verdict" value="confirm-all">Confirm all ${best.length} marked “Suggested”</button>`}
    <span class="muted">${count(facts, "fact")} confirmed</span>
  `;
  const progress = waiting > 0 ? `${count(waiting, "suggestion")} to check` : entries.length > 0 && "All checked";
  return html`
    ${(isNamed || progress) && html`<h2>${isNamed ? key : progress}</h2>`}
    ${postForm(c, path, confirmAll, { id: `all ${key}`, hidden: { ids: best.map(({ id }) => id).join(" ") } })}
    ${sections} ${missing.length > 0 && html`<section class="card"><h3>Not found</h3>${missing}</section>`}
  `;
}

function entryView(c: Context, path: string, review: ShownReview, entry: Entry, isBest: boolean): Html {
  const { id, field, value, state } = entry;
  const text = field === "phones" && parsePhoneNumberFromString(String(value))?.formatInternational() ||
    valueText(field, value);
  const decision = review.decisions?.get(id);
  const hidden = { ids: id, seen: slotVersion(review, entry) };
  const button = (verdict: string, words: string, style: string): Html =>
    html`<button name="verdict" value="${verdict}" class="${style}" aria-label="${words} ${text}">${words}</button>`;
  const buttons = html`
    ${state !== "confirmed" && button("confirm", "Confirm", state === "suggested" ? "" : "quiet")}
    ${state !== "rejected" && button("reject", state === "confirmed" ? "Withdraw" : "Reject", "quiet")}
  `;
  const editing = typingForm(review.type, field, value, "correct");
  const summary = state === "rejected" ? "Type the right one" : "Edit";
  const folded = { summary, label: state === "rejected" ? `${summary} for ${text}` : `${summary} ${text}` };
  const saved =
    { confirmed: "Saved. This is confirmed.", rejected: "Saved. This is not used.", suggested: undefined }[state];
  return html`
    <li class="entry ${state}" id="${id}">
      <div>
        <p><strong>${text}</strong> ${badgeOf(review, entry, isBest)}</p>
        <p class="hint">${originOf(entry)}</p>
        ${decision && html`<p class="hint">${decisionWords(entry, decision)}</p>`}
      </div>
      ${postForm(c, path, buttons, { id: `decide ${id}`, hidden })}
      ${c.req.query("saved") === id && saved && notice("good", saved)}
      ${editing && postForm(c, path, editing, { id: `edit ${id}`, style: "typing", hidden, folded })}
    </li>
  `;
}

function badgeOf(review: Review, entry: Entry, isBest: boolean): Html {
  if (entry.state === "confirmed") return html`<span class="badge good">Confirmed</span>`;
  if (entry.state === "rejected") return html`<span class="badge">Rejected</span>`;
  if (isBest) return html`<span class="badge warn">Suggested</span>`;
  return html`<span class="badge">${
    factInSlot(review, entry) ? "Would replace the confirmed one" : "Alternative"
  }</span>`;
}

function decisionWords({ state }: Entry, { decided_by, actor, decided_at }: Decision): string {
  const who = actor ? `the app ${actor}` : decided_by === "owner" ? "the owner" : "staff";
  return `${capitalised(state)} by ${who} on ${isoTime(decided_at).slice(0, 16).replace("T", " at ")}.`;
}

function addForm(c: Context, path: string, { type, key }: Review, field: string, summary: string): Html | undefined {
  const content = typingForm(type, field, undefined, "add");
  const folded = { summary, label: `Add ${fieldLabel(field).toLowerCase()}` };
  return content &&
    postForm(c, path, content, { id: `add ${field} ${key}`, style: "typing", hidden: { record: key, field }, folded });
}

function typingForm(type: string, field: string, value: unknown, verdict: string): FormContent | undefined {
  const values = boxesFor(type, field, value);
  const { parts } = editorOf(type, field);
  const boxes = parts?.boxes ?? [{ name: "value", label: "It should be", required: true }];
  return values && ((box) =>
    html`
      ${parts?.hint && html`<p class="hint">${parts.hint}</p>`}
      <div class="${boxes.length > 2 ? "rows" : "parts"}">${boxes.map((part) =>
        box({ ...part, value: values[part.name] })
      )}</div>
      <button name="verdict" value="${verdict}">Save and confirm</button>
    `);
}

function originOf({ evidence, pages, field, value }: Entry): Html | string {
  if (evidence.source === "review") return "Typed in.";
  if (pages.length === 0) return "No page that we hold says this now.";
  const { url } = pages[0];
  const { pathname } = new URL(url);
  const others = pages.length > 1 ? ` and ${count(pages.length - 1, "other page")}` : "";
  const words = evidence.text && evidence.text !== valueText(field, value) ? `: “${evidence.text}”` : ".";
  return html`From ${safeLink(url, pathname === "/" ? "the home page" : pathname)}${others}${words}`;
}
