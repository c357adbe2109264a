// Bursts of unverified opt-outs, and the form that removes several together.
import type { Context, Handler } from "hono";
import { html } from "hono/html";
import { FieldError, UsageError } from "../../../core/errors.ts";
import { shownHost } from "../../../core/site.ts";
import { count } from "../../../core/text.ts";
import { optOutBursts } from "../../../registers/opt-out-bursts.ts";
import { type OptOutRow, removeOptOuts, reversibleUntil, versionOf } from "../../../registers/opt-outs.ts";
import type { Store } from "../../../store/store.ts";
import { postForm } from "../../form-view.ts";
import { type Html, notice } from "../../shell.ts";
import { action } from "../frame.ts";
import { time } from "../parts.ts";

const TICK = "host:";

/** For the overview, while removing a burst would still bring its records back. */
export async function burstWarning(store: Store): Promise<Html | undefined> {
  const now = await store.now();
  const burst = (await optOutBursts(store)).find(([newest]) => reversibleUntil(newest) > now);
  return burst && notice("warn", html`${summaryOf(burst, now)} <a href="/opt-outs">Look at them</a>.`);
}

export async function burstForms(c: Context, store: Store): Promise<Html> {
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

export function removeSeveral(store: Store): Handler {
  return action(() => "/opt-outs", async ({ reason = "", seen = "", ...ticks }) => {
    const hosts = Object.keys(ticks).filter((name) => name.startsWith(TICK)).map((name) => name.slice(TICK.length));
    if (hosts.length === 0) throw new FieldError("hosts", "Tick at least one opt-out to remove.");
    const { removed, refused } = await removeOptOuts(store, hosts, reason, seen);
    if (removed.length === 0) throw new UsageError(refused.join(" "));
    const done = `Removed ${count(removed.length, "opt-out")}.`;
    return refused.length === 0 ? done : { warn: `${done} ${refused.join(" ")}` };
  });
}
