// The takedowns, and for each one what was asked, what it would touch, and the decision.
import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import { FieldError } from "../../../core/errors.ts";
import { capitalised, count } from "../../../core/text.ts";
import { fieldLabel, valueText } from "../../../operations/review/values.ts";
import { fieldNamed } from "../../../record-types/registry.ts";
import { confirmTakedown } from "../../../registers/takedowns/action.ts";
import { readCorrection } from "../../../registers/takedowns/corrections.ts";
import type { Item } from "../../../registers/takedowns/fingerprints-v1.ts";
import { confirmedWords, outcomeOf, undoneWords } from "../../../registers/takedowns/outcome.ts";
import { preview, previewVersion } from "../../../registers/takedowns/preview.ts";
import {
  closedTakedowns,
  declineTakedown,
  type DueTakedown,
  dueTakedowns,
  findTakedown,
  markReplied,
  type Takedown,
  versionOf,
  withNextStep,
} from "../../../registers/takedowns/register.ts";
import { amendTakedown, undoTakedown } from "../../../registers/takedowns/undo.ts";
import { type Box, button, type Part, postForm } from "../../form-view.ts";
import type { Form } from "../../forms.ts";
import { badge, type Cell, facts, type Html } from "../../shell.ts";
import type { ConsoleDeps } from "../background.ts";
import { type Done, post, show } from "../frame.ts";
import { idParameter, pager, relativeTime, siteLink, table, time, urlCell } from "../parts.ts";
import { titleOf } from "./records.ts";

const REASON: Box = { name: "reason", label: "Reason", hint: "It is kept in the register.", required: true };
const CORRECT_INSTEAD = "correct-instead";
const OTHERS = { remove: "Remove them too", leave: "Leave them" };

export function takedownRoutes(app: Hono, deps: ConsoleDeps): void {
  const { store, policy } = deps;
  const referenceIn = (c: Context): string => c.req.param("reference")!;
  const back = (c: Context): string => `/takedowns/${encodeURIComponent(referenceIn(c))}`;
  const step = (name: string, work: (form: Form, reference: string) => Promise<Done>): unknown =>
    post(app, `/takedowns/:reference/${name}`, back, (form, c) => work(form, referenceIn(c)));

  app.get("/takedowns", async (c) => show(c, "Takedowns", await listView(c, deps)));
  app.get("/takedowns/:reference", async (c) => {
    const takedown = await findTakedown(store.db, referenceIn(c));
    if (!takedown) throw new HTTPException(404, { message: "No request has that reference." });
    const now = await store.now();
    const { items, others = [], earlier } = takedown.closed_at === null ? await preview(store, takedown) : {};
    const touched = earlier
      ? html`<p>Nothing: ${takedownLink({ reference: earlier })} has removed it already.</p>`
      : items && previewView(items);
    const forms = formsFor(c, takedown, back(c));
    const content = html`
      <div class="heading">
        <h1>${takedown.reference}</h1>
        ${items ? nextStep(withNextStep(takedown, now), now) : outcomeBadge(takedown)}
      </div>
      <section class="card">${requestFacts(takedown)}</section>
      ${items && html`<h2>What it would touch</h2> ${touched}`} ${others.length > 0 && othersView(others)}
      <div class="pair">
        <div class="stack">${items ? confirmForms(c, takedown, items, others, back(c)) : forms.undo}</div>
        <div class="stack">${forms.others}</div>
      </div>
    `;
    return show(c, `Takedown ${takedown.reference}`, content);
  });
  step("confirm", async ({ form, correction = "", key, remove, others: chosen, note, seen }, reference) => {
    if (form === CORRECT_INSTEAD && !correction) throw new FieldError("correction", "Give the right values.");
    const decision = { correction: readCorrection(correction.split("\n")), key: key || undefined, remove: !!remove };
    const others = chosen === "remove" || chosen === "leave" ? chosen : undefined;
    const { takedown } = await confirmTakedown(store, policy, reference, { ...decision, others, note, seen });
    const words = `Confirmed. ${confirmedWords(takedown, "Removed")}`;
    return takedown.matched || takedown.earlier ? words : { warn: words };
  });
  step("reply", ({ note }, reference) => markReplied(store, reference, note).then(() => "Your reply is on record."));
  step("decline", async ({ reason = "", seen }, reference) => {
    await declineTakedown(store, reference, reason, seen);
    return "Declined. Nothing was removed.";
  });
  step("amend", async (form, reference) => {
    await amendTakedown(store, reference, form);
    return "Amended. Nothing changes until it is confirmed.";
  });
  step(
    "undo",
    async ({ reason = "", seen }, reference) => undoneWords(await undoTakedown(store, reference, { reason, seen })),
  );
}

function requestFacts(takedown: Takedown): Html {
  const { kind, url, address, role, contact, message, note, replied_at, confirmed_at, closed_at } = takedown;
  const corrections = Object.entries(JSON.parse(takedown.correction ?? "{}"))
    .map(([field, value]) => `${fieldLabel(field)}: ${value === null ? "left out" : valueText(field, value)}`);
  const said = (text: string | null): Html | undefined => text ? html`<span class="said">${text}</span>` : undefined;
  return facts({
    "Asks to": capitalised(kind),
    "Page": url && urlCell(url),
    "Address": said(address),
    "Sender": said([role && capitalised(role), contact].filter(Boolean).join(", ")),
    "Message": said(message),
    "Done": takedown.matched !== null && confirmedWords(takedown, "Removed"),
    "Correction": said(corrections.join("\n")),
    "Received": time(takedown.received_at),
    "Entered by": takedown.received_by,
    "Last step by": takedown.acted_by,
    "Reply": replied_at === null ? html`Due by ${time(takedown.reply_due_at)}` : time(replied_at),
    "Confirmed": confirmed_at && time(confirmed_at),
    "Closed": closed_at && time(closed_at),
    "Notes": said(note),
  });
}

function othersView(others: Item[]): Html {
  return html`
    <h2>The same home elsewhere</h2>
    <p class="muted">These are other agents' adverts. Before a removal is done, choose whether they go too.</p>
    ${previewView(others)}
  `;
}

function previewView(items: Item[]): Html {
  const rows = items.map((item) => {
    const values = Object.entries(item.data).filter(([field]) => !fieldNamed(field)?.holdsLinks)
      .map(([field, value]) => [html`<code>${field}=${valueText(field, value)}</code>`, " "]);
    return [
      urlCell(item.urls[0], titleOf(item)),
      html`<div class="long chips">${values}</div>`,
      siteLink(item.site),
      html`<code class="whole">${item.key}</code>`,
    ];
  });
  const nothing = "No record matches it now. Amend it if the advert is there under another address.";
  return table(["Record", "Its values now", "Site", "Key"], rows, nothing);
}

function confirmForms(c: Context, takedown: Takedown, items: Item[], others: Item[], path: string): Cell[] {
  const { kind } = takedown;
  const hint = "One to a line, such as bedrooms=3. An empty value takes the field out.";
  const values: Box = { name: "correction", label: "The right values", hint, kind: "lines" };
  const which = `If only one of the ${count(items.length, "record")} above is meant.`;
  const common: Part[] = [
    items.length > 1 && { name: "key", label: "Key (optional)", hint: which },
    { name: "note", label: "Note (optional)", hint: "How you checked who sent it." },
  ];
  const options = { style: "card", hidden: { seen: previewVersion(takedown, items, others) } };
  const ending = "A correction ends when the site changes the value that it corrected.";
  const confirm: Part[] = [
    about("Confirm", `It acts at once, and holds through every recrawl. ${ending}`),
    kind === "correct" && values,
    kind === "correct" && { name: "remove", label: "Remove the record instead", kind: "tick" },
    others.length > 0 && { name: "others", label: "Other agents' adverts", kind: "radio", choices: OTHERS },
    ...common,
    button(`Confirm and ${kind}`, kind === "remove" ? "danger" : ""),
  ];
  const correct = [values, ...common, button("Correct, and keep the record")];
  const folded = { summary: "Correct it instead" };
  return [
    postForm(c, `${path}/confirm`, confirm, options),
    kind === "remove" && postForm(c, `${path}/confirm`, correct, { ...options, id: CORRECT_INSTEAD, folded }),
  ];
}

/** The forms of the other steps that it can take. */
function formsFor(c: Context, takedown: Takedown, path: string): { undo: Cell; others: Cell[] } {
  const { state, matched, replied_at, closed_at, url, address } = takedown;
  const options = { style: "card", hidden: { seen: versionOf(takedown) } };
  const form = (step: string, words: string, submit: string, ...boxes: Box[]): Html =>
    postForm(c, `${path}/${step}`, [about(capitalised(step), words), ...boxes, button(submit, "quiet")], options);
  const undoing = state === "declined"
    ? "This opens the request again."
    : "This opens the request again and lifts what it did. Erased history stays erased, but a crawl may bring the " +
      "advert back as its site shows it.";
  const replying = "Houseguest sends no mail. Once you have written to the sender, record that here.";
  const amending = "If the sender's words miss the advert. The notes keep what they wrote.";
  const target: Box[] = [
    { name: "url", label: "The advert's page", kind: "address", value: url ?? "" },
    { name: "address", label: "Postal address", value: address ?? "" },
  ];
  return {
    undo: closed_at !== null && form("undo", undoing, "Undo and reopen", REASON),
    others: [
      replied_at === null && form("reply", replying, "I have replied"),
      (state === "received" || matched === 0) && form("amend", amending, "Amend the request", ...target),
      state === "received" && form("decline", "", "Decline the request", REASON),
    ],
  };
}

function about(heading: string, words: string): Html {
  return html`<h2>${heading}</h2> ${words && html`<p class="muted">${words}</p>`}`;
}

const ON_A_PAGE = 50;

async function listView(c: Context, { store, policy }: ConsoleDeps): Promise<Html> {
  const now = await store.now();
  const due = await dueTakedowns(store.db, now);
  const skipped = idParameter(c, "skip") ?? 0;
  const closed = await closedTakedowns(store.db, { skip: skipped, limit: ON_A_PAGE + 1 });
  const { reply_days, act_days } = policy.takedown;
  const openFrom = idParameter(c, "open") ?? 0;
  const openUntil = openFrom + ON_A_PAGE;
  const open = due.slice(openFrom, openUntil).map((takedown) => [...cellsOf(takedown), nextStep(takedown, now)]);
  const done = closed.slice(0, ON_A_PAGE).map((takedown) => [...cellsOf(takedown), outcomeBadge(takedown)]);
  const deadlines = `Reply within ${count(reply_days, "working day")}, and act within ${act_days} of confirming.`;
  return html`
    <h1>Takedowns</h1>
    <p class="about">Requests to remove or correct a record. ${deadlines} Nothing changes until you confirm.</p>
    <h2>Open</h2>
    ${table(["Request", "Asks to", "Received", "Next step"], open, "Nothing is due.")}
    ${pager(c, "open", due.length > openUntil ? openUntil : undefined, `Next page of ${due.length} open`)}
    <h2>Closed</h2>
    ${table(["Request", "Asks to", "Received", "Outcome"], done, "None has been closed.")}
    ${pager(c, "skip", closed.length > ON_A_PAGE ? skipped + ON_A_PAGE : undefined)}
  `;
}

function cellsOf(takedown: Takedown): Cell[] {
  const { url, address, kind, received_at } = takedown;
  return [html`${takedownLink(takedown)} <span class="hint">${address ?? url}</span>`, kind, time(received_at)];
}

export function takedownLink({ reference }: Pick<Takedown, "reference">): Html {
  return html`<a href="/takedowns/${reference}">${reference}</a>`;
}

export function nextStep({ step, dueAt, overdue }: DueTakedown, now: number): Html {
  if (dueAt === null) return badge("plain", "Awaits your decision");
  const words = `${capitalised(step)} ${overdue ? "was due" : "due"}`;
  return badge(overdue ? "bad" : "warn", html`${words} ${relativeTime(dueAt, now)}`);
}

function outcomeBadge(takedown: Takedown): Html {
  if (takedown.state === "declined") return badge("plain", "Declined");
  const outcome = outcomeOf(takedown);
  return outcome === "nothing-matched"
    ? badge("warn", "Nothing matched")
    : badge("good", capitalised(outcome ?? "done"));
}
