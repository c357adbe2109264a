// One record's suggestions and facts, with the forms that decide, correct and add to them.
import type { Context } from "hono";
import { html } from "hono/html";
import { parsePhoneNumberFromString } from "libphonenumber-js/max";
import { capitalised, count } from "../core/text.ts";
import { isoTime } from "../core/time.ts";
import { fieldLabel, valueText } from "../operations/review/values.ts";
import { BRANCH_FIELDS, type Location } from "../record-types/business/locations.ts";
import { fieldNamesOf } from "../record-types/registry.ts";
import { type Decision, type Entry, proposalsIn } from "../records/entries.ts";
import { type Review, slotVersion } from "../records/review.ts";
import { isList } from "../records/suggestions.ts";
import { boxesFor, editorOf } from "../records/typed-values.ts";
import { type Part, postForm } from "./form-view.ts";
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
.parts .field { flex: 1 1 12rem; }
.parts .field:first-child { flex: 3 1 15rem; }
.rows .field { display: grid; grid-template-columns: 6rem minmax(0, 20rem); align-items: center; margin-bottom: .4rem; }
.typing .fault { grid-column: 1 / -1; margin-top: .35rem; }
.entry .line { display: block; }
.entry del { color: var(--muted); }
.entry .badge { display: inline-block; }
.review section.changes { border-color: var(--warn); scroll-margin-top: 1rem; }
.review .changes > form { padding-block: .75rem; border-top: 1px solid var(--line); }
.entry.rejected strong { color: var(--muted); text-decoration: line-through; }
@media (max-width: 36rem) { .entry { grid-template-columns: minmax(0, 1fr); gap: .4rem; } }
`,
);

/** Only staff are shown `decisions`, which name the operator's own apps. */
export type ShownReview = Review & { decisions?: Map<string, Decision> };

/** `path` is where its forms are sent. */
export function recordView(c: Context, path: string, review: ShownReview, isNamed: boolean): Html {
  const { type, key, entries } = review;
  const waiting = entries.filter(({ change }) => change).length;
  const facts = entries.filter(({ state }) => state === "confirmed");
  // What the owner has yet to reach of the first reading is no change to the site.
  const firstDecided = Math.min(...facts.map(({ decidedAt }) => decidedAt!));
  const { changes = [], best = [] } = Object.groupBy(
    proposalsIn(type, entries),
    ({ change, firstSeen }) => change !== "new" || firstSeen > firstDecided ? "changes" : "best",
  );
  const asked = new Set(changes.flatMap((entry) => [entry, entry.replaces]));
  const byField = Map.groupBy(entries.filter((entry) => !asked.has(entry)), ({ field }) => field);
  const sections = [...byField].map(([field, entries]) =>
    html`
      <section class="card">
        <h3>${fieldLabel(field)}</h3>
        <ul>${entries.map((entry) => entryView(c, path, review, entry, best.includes(entry)))}</ul>
        ${isList(type, field) && addForm(c, path, review, field, "Add another")}
      </section>
    `
  );
  const hasBranches = entries.some(({ field, state }) => field === "locations" && state !== "rejected");
  const present = entries.flatMap(({ field, parts }) => [field, ...Object.keys(parts ?? {})]);
  const missing = (fieldNamesOf(type) ?? [])
    .filter((field) => !present.includes(field) && !(hasBranches && BRANCH_FIELDS.includes(field)))
    .flatMap((field) => addForm(c, path, review, field, `Add ${fieldLabel(field).toLowerCase()}`) ?? []);
  const allOf = (some: Entry[], verdict: string, words: string): Html | false =>
    some.length > 1 && postForm(c, path, [html`<button name="verdict" value="${verdict}">${words}</button>`], {
      id: `${verdict} ${key}`,
      hidden: { ids: some.map(({ id }) => id).join(" ") },
    });
  changes.sort((a, b) => Number(a.change === "gone") - Number(b.change === "gone"));
  const left = [
    changes.length > 0 && count(changes.length, "change"),
    waiting > changes.length && count(waiting - changes.length, "suggestion"),
  ].filter(Boolean).join(" and ");
  const progress = left ? `${left} to check` : entries.length > 0 && "All checked";
  return html`
    ${(isNamed || progress) && html`<h2>${isNamed ? key : progress}</h2>`}
    <p class="muted">${count(facts.length, "fact")} confirmed</p>
    ${changes.length > 0 && html`
      <section class="card changes">
        <h3>Changes on your site</h3>
        <ul>${changes.map((entry) => changeView(c, path, review, entry, hasBranches))}</ul>
        ${allOf(changes, "accept-all", `Accept all ${changes.length} changes`)}
      </section>
    `}
    ${allOf(best, "confirm-all", `Confirm all ${best.length} marked “Suggested”`)}
    ${sections} ${missing.length > 0 && html`<section class="card"><h3>Not found</h3>${missing}</section>`}
  `;
}

/** For each kind of change: its name, and the verdicts that accept it and turn it down. */
const CHANGES = {
  new: ["New", ["confirm", "Add it"], ["reject", "Reject"]],
  replaces: ["Changed", ["confirm", "Use the new one"], ["keep", "Keep the old one"]],
  gone: ["Gone", ["reject", "Remove it"], ["confirm", "Keep it"]],
} as const;

function changeView(c: Context, path: string, review: Review, entry: Entry, hasBranches: boolean): Html {
  const { id, field, change, replaces } = entry;
  const [kind, accept, decline] = CHANGES[change!];
  const hidden = { ids: id, seen: slotVersion(review, entry) };
  const buttons = [button(entry, accept[0], accept[1]), button(entry, decline[0], decline[1], "quiet")];
  const whole = hasBranches && BRANCH_FIELDS.includes(field) ? " for the whole business" : "";
  const was = replaces && linesOf(replaces).filter((line) => !linesOf(entry).includes(line)).join(", ");
  return html`
    <li class="entry" id="${id}">
      <div>
        <p><span class="badge warn">${kind}</span> <span class="muted">${fieldLabel(field)}</span></p>
        <p>${valueView(entry)}</p>
        ${was && html`<p>Was <del>${was}</del></p>`}
        <p class="hint">${change === "gone" ? `Your site no longer gives this${whole}.` : originOf(entry)}</p>
        ${!!replaces?.pages.length && html`<p class="hint">The old one is still on ${pageLink(replaces)}.</p>`}
      </div>
      ${postForm(c, path, buttons, { id: `change ${id}`, hidden })} ${editForm(c, path, review, entry)}
    </li>
  `;
}

function entryView(c: Context, path: string, review: ShownReview, entry: Entry, isBest: boolean): Html {
  const { id, state, change } = entry;
  const decision = review.decisions?.get(id);
  const form = { id: `decide ${id}`, hidden: { ids: id, seen: slotVersion(review, entry) } };
  const buttons = [
    button(entry, "confirm", "Confirm", change ? "" : "quiet"),
    state === "suggested" && button(entry, "reject", "Reject", "quiet"),
  ];
  const withdrawal = [
    html`<p class="hint">It stops being used, and is not suggested again. What was typed in is not kept.</p>`,
    button(entry, "reject", "Yes, withdraw"),
  ];
  const folded = { summary: "Withdraw", label: `Withdraw ${linesOf(entry)[0]}` };
  const [tone, badge] = state !== "suggested"
    ? [state === "confirmed" && "good", capitalised(state)]
    : [isBest && "warn", isBest ? "Suggested" : "Alternative"];
  const saved = state !== "suggested" && c.req.query("saved") === id &&
    notice("good", state === "confirmed" ? "Saved. This is confirmed." : "Saved. This is not used.");
  return html`
    <li class="entry ${state}" id="${id}">
      <div>
        <p>${valueView(entry, html`<span class="badge ${tone}">${badge}</span>`)}</p>
        <p class="hint">${originOf(entry)}</p>
        ${decision && html`<p class="hint">${decisionWords(entry, decision)}</p>`}
      </div>
      ${state !== "confirmed" && postForm(c, path, buttons, form)} ${saved} ${editForm(c, path, review, entry)}
      ${state === "confirmed" && postForm(c, path, withdrawal, { ...form, style: "typing", folded })}
    </li>
  `;
}

/** A branch has several, its name first. */
function linesOf({ field, value }: Pick<Entry, "field" | "value">): string[] {
  if (field === "phones") return [parsePhoneNumberFromString(String(value))?.formatInternational() ?? String(value)];
  if (field !== "locations") return [valueText(field, value)];
  const { name, address, phones = [], hours } = value as Location;
  const numbers = phones.flatMap((value) => linesOf({ field: "phones", value }));
  return [name, address, ...numbers, hours && valueText("hours", hours)].filter((line) => line !== undefined);
}

function valueView(entry: Entry, badge?: Html): Html {
  const [first, ...rest] = linesOf(entry);
  const lines = rest.map((line) => html`<span class="line">${line}</span>`);
  return html`<strong>${first}</strong> ${badge} ${lines}`;
}

function button(entry: Entry, verdict: string, words: string, style = ""): Html {
  const label = `${words} ${linesOf(entry)[0]}`;
  return html`<button name="verdict" value="${verdict}" class="${style}" aria-label="${label}">${words}</button>`;
}

function editForm(c: Context, path: string, review: Review, entry: Entry): Html | undefined {
  const { id, field, value, state } = entry;
  const content = typingForm(review.type, field, value, "correct");
  const [summary, joint] = state === "rejected" ? ["Type the right one", " for "] : ["Edit", " "];
  const folded = { summary, label: summary + joint + linesOf(entry)[0] };
  const hidden = { ids: id, seen: slotVersion(review, entry) };
  return content && postForm(c, path, content, { id: `edit ${id}`, style: "typing", hidden, folded });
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

function typingForm(type: string, field: string, value: unknown, verdict: string): Part[] | undefined {
  const values = boxesFor(type, field, value);
  const { parts } = editorOf(type, field);
  const boxes = parts?.boxes ?? [{ name: "value", label: "It should be", required: true }];
  const wrap = (inside: Html): Html => html`<div class="${boxes.length > 4 ? "rows" : "parts"}">${inside}</div>`;
  return values && [
    !!parts?.hint && html`<p class="hint">${parts.hint}</p>`,
    { parts: boxes.map((box) => ({ ...box, value: values[box.name] })), wrap },
    html`<button name="verdict" value="${verdict}">Save and confirm</button>`,
  ];
}

function originOf(entry: Entry): Html | string {
  const { evidence, pages, field, value } = entry;
  if (evidence.source === "review") return "Typed in.";
  if (pages.length === 0) return "No page that we hold says this now.";
  const isNews = evidence.text && field !== "locations" && evidence.text !== valueText(field, value);
  return html`From ${pageLink(entry)}${isNews ? `: “${evidence.text}”` : "."}`;
}

function pageLink({ pages: [{ url }, ...others] }: Entry): Html {
  const { pathname } = new URL(url);
  const more = others.length > 0 && ` and ${count(others.length, "other page")}`;
  return html`${safeLink(url, pathname === "/" ? "the home page" : pathname)}${more}`;
}
