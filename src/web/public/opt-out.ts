// Invariant: an opt-out is on disk before DNS is asked, so a slow or failed look-up can neither delay nor lose it.
import { createHash } from "node:crypto";
import { type Context, Hono } from "hono";
import { html } from "hono/html";
import { FieldError, VisitError } from "../../core/errors.ts";
import { TERMS } from "../../core/promises.ts";
import { isIpLiteral, isTopLevelDomain, shownHost } from "../../core/site.ts";
import { SECOND, spellDuration } from "../../core/time.ts";
import { lookupTxt } from "../../net/dns.ts";
import type { Policy } from "../../policy/policy.ts";
import { registeredHost } from "../../registers/hosts.ts";
import {
  addOptOut,
  erasureWords,
  optOutCovering,
  type OptOutState,
  reversibleUntil,
} from "../../registers/opt-outs.ts";
import { signed } from "../../registers/signed.ts";
import type { WebDeps } from "../deps.ts";
import { type Box, button, postForm } from "../form-view.ts";
import { handleForm, refusalOf, wantsJson } from "../forms.ts";
import { type Rate, rateLimit } from "../guards.ts";
import { facts, type Html, longDate, notice } from "../shell.ts";
import { PATHS, publicPage } from "./frame.ts";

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
          return await optOut(deps, registeredHost(host), form === "check");
        },
        done: (outcome, c) => wantsJson(c) ? c.json(outcome.state) : c.html(optOutAnswer(c, policy, outcome)),
        refused: ({ status }, c) => c.html(optOutForm(c, policy), status),
      }),
    );
}

interface Outcome {
  state: OptOutState & { txt: TxtRecord };
  lookup: Lookup;
  isCheck: boolean;
  erasesAt?: number;
}

async function optOut(deps: WebDeps, host: string, isCheck: boolean): Promise<Outcome> {
  const { store } = deps;
  const add = (proved: boolean): Promise<OptOutState> => addOptOut(store, host, { by: "form", proved });
  let state = await add(false);
  const txt = await txtRecordFor(deps, host);
  const lookup = state.verified ? "found" : await lookFor(deps, txt);
  if (lookup === "found" && !state.verified) state = await add(true);
  const covering = await optOutCovering(store.db, host);
  const hiddenUntil = covering && !state.verified ? reversibleUntil(covering) : 0;
  const erasesAt = hiddenUntil > await store.now() ? hiddenUntil : undefined;
  return { state: { ...state, active: covering !== undefined, txt }, lookup, isCheck, erasesAt };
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

interface TxtRecord {
  name: string;
  value: string;
}

/** What DNS said of the TXT record. */
type Lookup = "found" | "missing" | "different" | "failed";

/** For trials, by RFC 2606. */
const RESERVED_ENDINGS = ["example", "test", "localhost"];

const NOT_YET: Record<Exclude<Lookup, "found">, string> = {
  missing: "The record is not there yet. A new one can take an hour or so to reach us.",
  different: "There is a TXT record with that name, but its value is different.",
  failed: "We could not get an answer from DNS just now. Please try again later.",
};

function optOutForm(c: Context, policy: Policy): Html {
  const { name } = policy.identity;
  const hint = "Such as example.com. You can paste the address of any of its pages.";
  const box: Box = {
    name: "host",
    label: "Your site",
    hint,
    value: c.req.query("host"),
    required: true,
    kind: "address",
  };
  const [fate, heldFor] = [erasureWords(policy, "hidden at once, and then erased"), spellDuration(TERMS.heldFor)];
  const content = html`
    <h1>Opt your site out</h1>
    <p class="lead">${name} stops fetching your site as soon as you send this form. Your site’s ${fate}</p>
    ${postForm(c, PATHS.optOut, [box, button("Opt out")], { style: "card", id: refusalOf(c)?.typed.form })}
    <h2>How it works</h2>
    <ol>
      <li>Fetching stops at once, for the name that you enter, its subdomains and its <code>www</code> twin.</li>
      <li>We show you a DNS record. If you add it and send the form again, the opt-out is verified as the owner’s.</li>
      <li>What is hidden is erased when you verify it, or otherwise after ${heldFor}.</li>
      <li>Our staff can remove an unverified opt-out, and must give a reason. They cannot remove a verified one.</li>
      <li>Once they have removed one, that site can opt out again only with the DNS record in place.</li>
    </ol>
  `;
  return publicPage(policy, { title: "Opt your site out", path: PATHS.optOut }, content);
}

function optOutAnswer(c: Context, policy: Policy, { state, lookup, isCheck, erasesAt }: Outcome): Html {
  const { host, active, verified } = state;
  const title = `${shownHost(host)} ${active ? "has opted out" : "has not opted out yet"}`;
  const day = erasesAt && longDate(erasesAt);
  const fate = day ? `hidden now, and will be erased on ${day} or as soon as you verify this` : "erased";
  const stopped = `${policy.identity.name} no longer fetches it${isIpLiteral(host) ? "" : " or its subdomains"}. ` +
    `Its ${erasureWords(policy, fate)}`;
  const content = html`
    <h1>${title}</h1>
    ${!verified && endingWarning(host)}
    ${isCheck && lookup !== "found" && notice("warn", html`<strong>Not verified.</strong> ${NOT_YET[lookup]}`)}
    ${active && isCheck && !verified
      ? html`<p>The opt-out still stands. ${stopped}</p>`
      : active
      ? notice("good", html`<strong>${verified ? "Verified." : "Fetching has stopped."}</strong> ${stopped}`)
      : notice("warn", "Our staff removed an earlier opt-out for this site, so this one needs proof from its owner.")}
    ${lookup === "found"
      ? html`<p>Our staff cannot remove a verified opt-out. You may now delete the DNS record.</p>`
      : isIpLiteral(host)
      ? html`<p>An IP address has no DNS record to verify it by. To show that it is yours, please write to us.</p>`
      : proof(c, state, isCheck ? "" : NOT_YET[lookup])}
    <p><a href="${PATHS.optOut}">Opt out another site</a></p>
  `;
  return publicPage(policy, { title, path: PATHS.optOut }, content);
}

/** `myshop.con` can be opted out, but its sender would go away believing that `myshop.com` was. */
function endingWarning(host: string): Html | undefined {
  const ending = host.split(".").at(-1)!;
  if (isIpLiteral(host) || isTopLevelDomain(ending) || RESERVED_ENDINGS.includes(ending)) return undefined;
  return notice(
    "warn",
    html`<strong>Check the spelling.</strong> We know of no site whose name ends in .${ending}. If that was a slip,
      <a href="${PATHS.optOut}">opt out the right name</a>.`,
  );
}

function proof(c: Context, { host, active, txt }: Outcome["state"], progress: string): Html {
  const record = facts({
    Type: html`<code>TXT</code>`,
    Name: html`<code class="copy" id="txt-name">${txt.name}</code>`,
    Value: html`<code class="copy" id="txt-value">${txt.value}</code>`,
  });
  const parts = [record, html`<p class="muted">${progress}</p>`, button("Check the record")];
  return html`
    <h2>${active ? "Make it permanent" : "Show that the site is yours"}</h2>
    <p>
      ${active &&
        "This step is optional. Until it is done, our staff could remove the opt-out as a mistake or a prank."}
      Add this record wherever your domain’s DNS is managed, then check it.
    </p>
    ${postForm(c, PATHS.optOut, parts, { style: "card", id: "check", hidden: { host } })}
  `;
}
