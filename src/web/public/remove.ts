// Invariant: a reference reveals nothing that the sender or staff wrote, and no deadline that is not promised.
import { type Context, Hono } from "hono";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import { FieldError } from "../../core/errors.ts";
import { count } from "../../core/text.ts";
import { isoTime, MINUTE } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { outcomeOf } from "../../registers/takedowns/outcome.ts";
import { findTakedown, receiveTakedown, type Takedown } from "../../registers/takedowns/register.ts";
import { MAX_LENGTHS, readTakedownRequest, type ROLES } from "../../registers/takedowns/request.ts";
import type { WebDeps } from "../deps.ts";
import { type Box, button, postForm, searchForm } from "../form-view.ts";
import { handleForm, refusalOf, refuse, wantsJson } from "../forms.ts";
import { type Rate, rateLimit } from "../guards.ts";
import { type Cell, facts, type Html, notice } from "../shell.ts";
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
      return wantsJson(c) ? c.json(asJson(takedown, policy)) : c.html(progressPage(takedown, policy));
    })
    .post(
      "/",
      handleForm({
        deps,
        limit: rateLimit(deps, SENDING),
        act: (form) => receiveTakedown(store, policy, readTakedownRequest(form)),
        done(takedown, c) {
          if (wantsJson(c)) return c.json(asJson(takedown, policy));
          // A browser moves on, so that reloading sends nothing twice. curl stays, and reads the same page here.
          const location = `${PATHS.remove}?reference=${takedown.reference}`;
          return c.html(progressPage(takedown, policy), 303, { location });
        },
        refused: ({ status }, c) => c.html(requestForm(c, policy), status),
      }),
    );
}

/** `dueAt` is the deadline for our next step, if one is promised. */
function timesOf(takedown: Takedown, { promises }: Policy): Record<`${string}At`, number | null> {
  const { received_at, replied_at, closed_at, reply_due_at, act_due_at } = takedown;
  const dueAt = closed_at !== null || !promises.takedown ? null : replied_at === null ? reply_due_at : act_due_at;
  return { receivedAt: received_at, repliedAt: replied_at, closedAt: closed_at, dueAt };
}

function asJson(takedown: Takedown, policy: Policy): Record<string, string> {
  const { reference, kind, state } = takedown;
  const times = Object.entries(timesOf(takedown, policy)).flatMap(([name, at]) => at ? [[name, isoTime(at)]] : []);
  return { reference, kind, state, outcome: outcomeOf(takedown), ...Object.fromEntries(times) };
}

const KINDS: Record<Takedown["kind"], string> = { remove: "Remove it", correct: "Correct it" };
const ROLE_LABELS: Record<typeof ROLES[number], string> = {
  occupier: "I live there or own it",
  advertiser: "I placed the advert",
  other: "Someone else",
};

const LONGEST_MESSAGE = count(MAX_LENGTHS.message, "character");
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
    hint: `For a correction, say what is wrong and what it should be. Up to ${LONGEST_MESSAGE}.`,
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
  const reference = { name: "reference", label: "Your reference", required: true };
  // Some phones do not scroll to the box at fault, so the top of the page says it too.
  const refusal = refusalOf(c);
  const content = html`
    <h1>Remove or correct a record</h1>
    ${refusal?.field && html`<p class="notice bad">${refusal.message}</p>`}
    <p class="lead">Tell us which advert or address it is. A person checks each request. ${promises.takedown &&
      deadlines}</p>
    ${postForm(c, PATHS.remove, [...boxes, button("Send the request")], { style: "card" })}
    <h2>Already sent one?</h2>
    ${searchForm(c, [reference, button("Look it up", "quiet")], "card")}
  `;
  return publicPage(policy, { title: "Remove or correct a record", path: PATHS.remove }, content);
}

function progressPage(takedown: Takedown, policy: Policy): Html {
  const { receivedAt, repliedAt, closedAt, dueAt } = timesOf(takedown, policy);
  const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "full", timeZone: policy.takedown.time_zone });
  const day = (at: number | null): Cell => at !== null && days.format(at);
  const dates = facts({
    "Received": day(receivedAt),
    "Answered": day(repliedAt),
    [repliedAt === null ? "We will reply by" : "We will act by"]: day(dueAt),
    "Closed": day(closedAt),
  });
  const [title, tone, words] = standingOf(takedown);
  const content = html`
    <h1>${title}</h1>
    ${notice(tone, words)}
    <div class="card">
      <p class="muted">Your reference</p>
      <p class="reference copy" id="reference">${takedown.reference}</p>
      ${dates}
    </div>
    <p>Keep the reference, or bookmark this page, to see how your request stands. It shows nothing that you wrote.</p>
  `;
  return publicPage(policy, { title, path: PATHS.remove }, content);
}

type Standing = [title: string, tone: "good" | "warn", words: string];

const done = (
  words: string,
): Standing => ["Your request is done", "good", `${words} The advertiser’s own site is not ours to change.`];

function standingOf(takedown: Takedown): Standing {
  const { kind, state, undone_at } = takedown;
  const outcome = outcomeOf(takedown);
  if (state === "received" && undone_at !== null) {
    const words = "Our earlier decision no longer stands. A person will check it.";
    return ["We are looking at your request again", "warn", words];
  }
  if (state === "received") {
    return ["We have your request", "good", "A person will check it. Nothing changes until they have."];
  }
  if (state === "confirmed") return ["Your request is confirmed", "good", "We are acting on it."];
  if (state === "declined") {
    return ["Your request was declined", "warn", "To ask why, or to tell us more, write to us with your reference."];
  }
  if (outcome === "removed") {
    const instead = kind === "correct" ? "We removed the record instead of correcting it. " : "";
    return done(`${instead}What matched your request has been erased, and a later visit will not bring it back.`);
  }
  if (outcome === "corrected") {
    const instead = kind === "remove" ? "We corrected the record instead of removing it, so it is still shown. " : "";
    return done(
      `${instead}The record has been corrected, and that holds until the advertiser changes the same detail.`,
    );
  }
  if (outcome === "nothing-matched") {
    const words =
      "Nothing that we hold matched what you gave us, so nothing has changed. We will keep out any advert " +
      "that matches it later. If you can still see yours, write to us with its web address and your reference.";
    return ["We found no record to remove", "warn", words];
  }
  return done("We removed any record that matched it. If you can still see yours, write to us with your reference.");
}
