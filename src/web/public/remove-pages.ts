import type { Context } from "hono";
import { html } from "hono/html";
import { count } from "../../core/text.ts";
import type { Policy } from "../../policy/policy.ts";
import type { TakedownOutcome } from "../../registers/takedowns/outcome.ts";
import type { Takedown } from "../../registers/takedowns/register.ts";
import { MAX_LENGTHS, type ROLES } from "../../registers/takedowns/request.ts";
import { type Box, postForm, searchForm } from "../form-view.ts";
import { refusalOf } from "../forms.ts";
import { type Html, notice } from "../shell.ts";
import { PATHS, publicPage } from "./frame.ts";

export interface Progress extends Pick<Takedown, "reference" | "kind" | "state"> {
  outcome?: TakedownOutcome;
  /** Staff have taken back an earlier decision. */
  isReopened: boolean;
  receivedAt: number;
  repliedAt: number | null;
  closedAt: number | null;
  /** The deadline for our next step. */
  dueAt: number | null;
}

const KINDS: Record<Takedown["kind"], string> = { remove: "Remove it", correct: "Correct it" };
const ROLE_LABELS: Record<typeof ROLES[number], string> = {
  occupier: "I live there or own it",
  advertiser: "I placed the advert",
  other: "Someone else",
};

const BOXES: Box[] = [
  { name: "kind", label: "What should we do?", kind: "radio", choices: KINDS, value: "remove" },
  {
    name: "url",
    label: "Web address of the advert",
    hint: "On the advertiser’s site. Give this, the postal address, or both.",
    kind: "address",
  },
  {
    name: "address",
    label: "Postal address",
    hint: "The house’s number or name, the street or village, and the postcode. It covers every site that we read.",
  },
  {
    name: "message",
    label: "Message",
    hint: `For a correction, say what is wrong and what it should be. Up to ${
      count(MAX_LENGTHS.message, "character")
    }.`,
    kind: "lines",
  },
  { name: "role", label: "Who are you?", kind: "radio", choices: ROLE_LABELS },
  {
    name: "contact",
    label: "Your email address or phone number",
    hint: "Only for this request. Without it, we cannot ask you anything.",
  },
];

export function requestForm(c: Context, policy: Policy): Html {
  const { promises, takedown } = policy;
  const boxes = BOXES.map((box) => box.name === "url" ? { ...box, value: c.req.query("url") } : box);
  const deadlines = `We reply within ${count(takedown.reply_days, "working day")}, and act within ` +
    `${count(takedown.act_days, "working day")} of confirming your request.`;
  const request = postForm(c, PATHS.remove, (box) => html`${boxes.map(box)}<button>Send the request</button>`, {
    style: "card",
  });
  const lookUp = searchForm(c, (box) =>
    html`
      ${box({ name: "reference", label: "Your reference", required: true })}
      <button class="quiet">Look it up</button>
    `, "card");
  // Some phones do not scroll to the box at fault, so the top of the page says it too.
  const refusal = refusalOf(c);
  const content = html`
    <h1>Remove or correct a record</h1>
    ${refusal?.field && html`<p class="notice bad">${refusal.message}</p>`}
    <p class="lead">Tell us which advert or address it is. A person checks each request. ${promises.takedown &&
      deadlines}</p>
    ${request}
    <h2>Already sent one?</h2>
    ${lookUp}
  `;
  return publicPage(policy, { title: "Remove or correct a record", path: PATHS.remove }, content);
}

export function progressPage(policy: Policy, progress: Progress): Html {
  const { reference, receivedAt, repliedAt, closedAt, dueAt } = progress;
  const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "full", timeZone: policy.takedown.time_zone });
  const dates = Object.entries({
    "Received": receivedAt,
    "Answered": repliedAt,
    [repliedAt === null ? "We will reply by" : "We will act by"]: dueAt,
    "Closed": closedAt,
  }).flatMap(([label, at]) =>
    at === null ? [] : html`
      <dt>${label}</dt>
      <dd>${days.format(at)}</dd>
    `
  );
  const [title, tone, words] = standingOf(progress);
  const content = html`
    <h1>${title}</h1>
    ${notice(tone, words)}
    <div class="card">
      <p class="muted">Your reference</p>
      <p class="reference copy" id="reference">${reference}</p>
      <dl class="facts">${dates}</dl>
    </div>
    <p>Keep the reference, or bookmark this page, to see how your request stands. It shows nothing that you wrote.</p>
  `;
  return publicPage(policy, { title, path: PATHS.remove }, content);
}

function standingOf(
  { kind, state, outcome, isReopened }: Progress,
): [title: string, tone: "good" | "warn", words: string] {
  const done = (
    words: string,
  ): ReturnType<typeof standingOf> => [
    "Your request is done",
    "good",
    `${words} The advertiser’s own site is not ours to change.`,
  ];
  if (state === "received" && isReopened) {
    return [
      "We are looking at your request again",
      "warn",
      "Our earlier decision no longer stands. A person will check it.",
    ];
  }
  if (state === "received") {
    return ["We have your request", "good", "A person will check it. Nothing changes until they have."];
  }
  if (state === "confirmed") return ["Your request is confirmed", "good", "We are acting on it."];
  if (state === "declined") {
    return ["Your request was declined", "warn", "To ask why, or to tell us more, write to us with your reference."];
  }
  switch (outcome) {
    case "removed":
      return done(
        `${kind === "correct" ? "We removed the record instead of correcting it. " : ""}` +
          "What matched your request has been erased, and a later visit will not bring it back.",
      );
    case "corrected":
      return done(
        `${kind === "remove" ? "We corrected the record instead of removing it, so it is still shown. " : ""}` +
          "The record has been corrected, and that holds until the advertiser changes the same detail.",
      );
    case "nothing-matched":
      return [
        "We found no record to remove",
        "warn",
        "Nothing that we hold matched what you gave us, so nothing has changed. We will keep out any advert that " +
        "matches it later. If you can still see yours, write to us with its web address and your reference.",
      ];
    default:
      return done(
        "We removed any record that matched it. If you can still see yours, write to us with your reference.",
      );
  }
}
