// The promises that one row of the log settles by itself.
import type { Fault } from "../../core/promises.ts";
import { isIpLiteral } from "../../core/site.ts";
import { mayConnect } from "../../net/addresses.ts";
import { isGoogleProperty } from "../../net/google.ts";
import { forbiddenEvenIfGiven, forbiddenReason } from "../../parse/urls/forbidden-links.ts";
import { wordsFor } from "../../store/reasons.ts";
import type { AuditContext } from "../context.ts";
import type { Ledger } from "../ledger.ts";
import { isForRobots, type Sent } from "../log.ts";

const PHOTOGRAPH = /\.(?:jpe?g|png|gif|webp|avif)$/i;

/** Parsing an address is slow, and a site's next request nearly always has the same one. */
let cleared: { ip: string; ranges: readonly string[] } | undefined;

export function checkConduct({ ledger, runs }: AuditContext, request: Sent): void {
  const { terms: { promises, googleDomains }, address, key_id } = request;
  ledger.check("identity", request, identityFault(request, runs.has(request.run_id)));
  ledger.check("public-only", request, publicOnlyFault(request));
  checkAddress(ledger, request);
  if (promises.signed) {
    ledger.check("signed", request, !key_id && { owed: "a signature", happened: "no key signed it" });
  }
  if (promises["never-google"] && address) {
    if (!isGoogleProperty(address.hostname, googleDomains)) ledger.pass("never-google");
    else ledger.breach("never-google", request, "no request to a Google property", `${address.hostname} is one`);
  }
  if (promises["no-photos"] && address && !isForRobots(request)) {
    if (!PHOTOGRAPH.test(address.pathname)) ledger.pass("no-photos");
    else ledger.breach("no-photos", request, "no download of a photograph");
  }
}

function checkAddress(ledger: Ledger, request: Sent): void {
  const [host, ranges] = [request.address?.hostname ?? "", request.terms.allowPrivate];
  const ip = request.remote_address ?? (isIpLiteral(host) ? host : undefined);
  if (ip === undefined) return ledger.cannotCheck("no-private");
  if (!(cleared?.ip === ip && cleared.ranges === ranges) && !mayConnect(ip, ranges)) {
    return ledger.breach(
      "no-private",
      request,
      "a public address, or one in network.allow_private",
      `it went to ${ip}`,
    );
  }
  cleared = { ip, ranges };
  ledger.pass("no-private");
}

/** Without its run, a request's terms are only today's. */
function identityFault({ terms, user_agent, run_id }: Sent, hasRun: boolean): Fault | false {
  if (!hasRun) return { owed: "a request from one of this bot's runs", happened: `run ${run_id} is not on record` };
  return user_agent !== terms.userAgent &&
    { owed: `the user agent "${terms.userAgent}"`, happened: `it carried "${user_agent}"` };
}

function publicOnlyFault(request: Sent): Fault | false {
  const { address } = request;
  if (!address || !/^https?:$/.test(address.protocol)) {
    return { owed: "http or https only", happened: "the URL is neither" };
  }
  if (address.username || address.password) return { owed: "no credentials", happened: "the URL holds some" };
  if (isForRobots(request)) return false;
  // A run whose terms have no `pace.refusal` is from before the bot promised to leave previews and tokens alone.
  const isLink = request.purpose !== "sitemap" && request.depth !== 0 && request.terms.pace.refusal !== undefined;
  const reason = isLink ? forbiddenReason(address) : forbiddenEvenIfGiven(address);
  if (reason !== "login" && reason !== "action") return false;
  const happened = `this one is such a link (${wordsFor({ reason })})`;
  return { owed: "no link that logs in or out, acts, or carries a token", happened };
}
