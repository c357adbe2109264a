import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { capitalised, count } from "../../../core/text.ts";
import { outcomeOf } from "../../../registers/takedowns/outcome.ts";
import {
  closedTakedowns,
  type DueTakedown,
  dueTakedowns,
  type Takedown,
} from "../../../registers/takedowns/register.ts";
import type { WebDeps } from "../../deps.ts";
import type { Html } from "../../shell.ts";
import { consolePage } from "../frame.ts";
import { badge, type Cell, idParameter, pager, relativeTime, table, time } from "../parts.ts";

const ON_A_PAGE = 50;

export function takedownsRoutes(app: Hono, deps: WebDeps): void {
  app.get("/takedowns", async (c) => c.html(await listPage(c, deps)));
}

async function listPage(c: Context, { store, policy }: WebDeps): Promise<Html> {
  const now = await store.now();
  const due = await dueTakedowns(store.db, now);
  const skipped = idParameter(c, "skip") ?? 0;
  const closed = await closedTakedowns(store.db, { skip: skipped, limit: ON_A_PAGE + 1 });
  const { reply_days, act_days } = policy.takedown;
  const openFrom = idParameter(c, "open") ?? 0;
  const openUntil = openFrom + ON_A_PAGE;
  const open = due.slice(openFrom, openUntil).map((takedown) => [...cellsOf(takedown), nextStep(takedown, now)]);
  const done = closed.slice(0, ON_A_PAGE).map((takedown) => [...cellsOf(takedown), outcomeBadge(takedown)]);
  return consolePage(
    c,
    policy,
    { title: "Takedowns" },
    html`
      <h1>Takedowns</h1>
      <p
        class="about">Requests to remove or correct a record. Reply within ${count(
          reply_days,
          "working day",
        )}, and act within ${act_days} of confirming. Nothing changes until you confirm.</p>
      <h2>Open</h2>
      ${table(["Request", "Asks to", "Received", "Next step"], open, "Nothing is due.")}
      ${pager(c, "open", due.length > openUntil ? openUntil : undefined, `Next page of ${due.length} open`)}
      <h2>Closed</h2>
      ${table(["Request", "Asks to", "Received", "Outcome"], done, "None has been closed.")}
      ${pager(c, "skip", closed.length > ON_A_PAGE ? skipped + ON_A_PAGE : undefined)}
    `,
  );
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
  return html`<span class="badge ${overdue ? "bad" : "warn"}">${capitalised(step)} ${overdue ? "was due" : "due"} ${
    relativeTime(dueAt, now)
  }</span>`;
}

export function outcomeBadge(takedown: Takedown): Html {
  if (takedown.state === "declined") return badge("plain", "Declined");
  const outcome = outcomeOf(takedown);
  return outcome === "nothing-matched"
    ? badge("warn", "Nothing matched")
    : badge("good", capitalised(outcome ?? "done"));
}
