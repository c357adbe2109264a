import { type Context, Hono } from "hono";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import { FieldError } from "../../core/errors.ts";
import { count } from "../../core/text.ts";
import { isoTime, MINUTE } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { outcomeOf, type TakedownOutcome } from "../../registers/takedowns/outcome.ts";
import { findTakedown, receiveTakedown, type Takedown } from "../../registers/takedowns/register.ts";
import { MAX_LENGTHS, readTakedownRequest, type ROLES } from "../../registers/takedowns/request.ts";
import type { WebDeps } from "../deps.ts";
import { type Box, postForm, searchForm } from "../form-view.ts";
import { handleForm, refusalOf, refuse, wantsJson } from "../forms.ts";
import { type Rate, rateLimit } from "../guards.ts";
import { type Html, notice } from "../shell.ts";
import { PATHS, publicPage } from "./frame.ts";

/** Each request costs staff time, so these are earned back slowly. */
const SENDING: Rate = { burst: 40, every: 5 * MINUTE };

export function removeRoutes(deps: WebDeps): Hono {
  const { store, policy } = deps;
  return new Hono()
    .get("/", async (c) => {
      const reference = c.req.query("reference");
      if (reference === undefined) return c.html(requestForm(c, policy));
      const takedown = await findTakedown(store.db, reference);
      if (!takedown) {
        const message = "No request has that reference. Check it, and try again.";
        if (wantsJson(c)) throw new HTTPException(404, { message });
        refuse(c, { form: "search" }, new FieldError("reference", message));
        return c.html(requestForm(c, policy), 404);
      }
      const progress = progressOf(takedown, policy);
      return wantsJson(c) ? c.json(asJson(progress)) : c.html(progressPage(policy, progress));
    })
    .post(
      "/",
      handleForm({
        deps,
        limit: rateLimit(deps, SENDING),
        act: async (form) => progressOf(await receiveTakedown(store, policy, readTakedownRequest(form)), policy),
        done(progress, c) {
          if (wantsJson(c)) return c.json(asJson(progress));
          // A browser moves on, so that reloading sends nothing twice. curl stays, and reads the same page here.
          const location = `${PATHS.remove}?reference=${progress.reference}`;
          return c.html(progressPage(policy, progress), 303, { location });
        },
        refused: ({ status }, c) => c.html(requestForm(c, policy), status),
      }),
    );
}

/** All that a reference reveals: nothing that the sender or staff wrote, and no deadline that is not promised. */
function progressOf(takedown: Takedown, { promises }: Policy): Progress {
  const { reference, kind, state, received_at, replied_at, closed_at, reply_due_at, act_due_at } = takedown;
  const dueAt = closed_at !== null || !promises.takedown ? null : replied_at === null ? reply_due_at : act_due_at;
  const times = { receivedAt: received_at, repliedAt: replied_at, closedAt: closed_at, dueAt };
  return { reference, kind, state, outcome: outcomeOf(takedown), isReopened: takedown.undone_at !== null, ...times };
}

function asJson({ reference, kind, state, outcome, isReopened: _, ...times }: Progress): Record<string, string> {
  const known = Object.entries(times).flatMap(([name, at]) => at === null ? [] : [[name, isoTime(at)]]);
  return { reference, kind, state, outcome, ...Object.fromEntries(known) };
}

interface Progress extends Pick<Takedown, "reference" | "kind" | "state"> {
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

function requestForm(c: Context, policy: Policy): Html {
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

function progressPage(policy: Policy, progress: Progress): Html {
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

type Standing = [title: string, tone: "good" | "warn", words: string];
const NOT_OURS = "The advertiser’s own site is not ours to change.";

function standingOf({ kind, state, outcome, isReopened }: Progress): Standing {
  const done = (words: string): Standing => ["Your request is done", "good", `${words} ${NOT_OURS}`];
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
