// Invariant: an opt-out is on disk before DNS is asked, so a slow or failed look-up can neither delay nor lose it.
import { createHash } from "node:crypto";
import { Hono } from "hono";
import { FieldError, VisitError } from "../../core/errors.ts";
import { SECOND } from "../../core/time.ts";
import { lookupTxt } from "../../net/dns.ts";
import { registeredHost } from "../../registers/hosts.ts";
import { addOptOut, optOutCovering, type OptOutState, reversibleUntil } from "../../registers/opt-outs.ts";
import type { WebDeps } from "../deps.ts";
import { handleForm, wantsJson } from "../forms.ts";
import { type Rate, rateLimit } from "../guards.ts";
import { signed } from "../../registers/signed.ts";
import { type Lookup, optOutAnswer, optOutForm, type TxtRecord } from "./opt-out-pages.ts";

/** Enough to send and then verify several dozen hosts in one sitting. */
const SENDING: Rate = { burst: 150, every: 10 * SECOND };

export function optOutRoutes(deps: WebDeps): Hono {
  const { store, policy } = deps;
  return new Hono()
    .get("/", async (c) => {
      const typed = c.req.query("host");
      if (!wantsJson(c)) return c.html(optOutForm(c, policy));
      const host = registeredHost(typed ?? "");
      const entry = await optOutCovering(store.db, host);
      const verified = entry !== undefined && entry.verified_at !== null;
      return c.json({ host, active: entry !== undefined, verified, txt: await txtRecordFor(deps, host) });
    })
    .post(
      "/",
      handleForm({
        deps,
        limit: rateLimit(deps, SENDING),
        isRepeatable: true,
        async act({ host, form }) {
          if (!host) throw new FieldError("host", "Enter your site’s name, such as example.com.");
          return { ...await optOut(deps, registeredHost(host)), isCheck: form === "check" };
        },
        done: ({ lookup, isCheck, erasesAt, ...answer }, c) =>
          wantsJson(c) ? c.json(answer) : c.html(optOutAnswer(c, policy, answer, { lookup, isCheck, erasesAt })),
        refused: ({ status }, c) => c.html(optOutForm(c, policy), status),
      }),
    );
}

async function optOut(
  deps: WebDeps,
  host: string,
): Promise<OptOutState & { txt: TxtRecord; lookup: Lookup; erasesAt?: number }> {
  const { store } = deps;
  const add = (proved: boolean): Promise<OptOutState> => addOptOut(store, host, { by: "form", proved });
  let state = await add(false);
  const txt = await txtRecordFor(deps, host);
  const lookup = state.verified ? "found" : await lookFor(deps, txt);
  if (lookup === "found" && !state.verified) state = await add(true);
  const covering = await optOutCovering(store.db, host);
  const hiddenUntil = covering && !state.verified ? reversibleUntil(covering) : 0;
  const erasesAt = hiddenUntil > await store.now() ? hiddenUntil : undefined;
  return { ...state, active: covering !== undefined, txt, lookup, erasesAt };
}

/** The same each time, and different for each host and each crawler. */
async function txtRecordFor({ store }: WebDeps, host: string): Promise<TxtRecord> {
  // In hex, since some DNS control panels change a value's letter case.
  const token = createHash("sha256").update(await signed(store, "opt-out", host)).digest("hex").slice(0, 32);
  return { name: `_houseguest.${host}`, value: `houseguest-opt-out=${token}` };
}

async function lookFor({ policy }: WebDeps, { name, value }: TxtRecord): Promise<Lookup> {
  try {
    // Some DNS control panels keep the quotes that people paste.
    const values = (await lookupTxt(name, policy.network)).map((text) => text.replace(/["\s]/g, "").toLowerCase());
    return values.includes(value) ? "found" : values.length > 0 ? "different" : "missing";
  } catch (error) {
    if (error instanceof VisitError) return "failed";
    throw error;
  }
}
