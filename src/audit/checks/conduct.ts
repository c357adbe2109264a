// The promises that one row of the log settles by itself.
import type { Fault } from "../../core/promises.ts";
import { isIpLiteral } from "../../core/site.ts";
import { mayConnect } from "../../net/addresses.ts";
import { isGoogleProperty } from "../../net/google.ts";
import { forbiddenEvenIfGiven, forbiddenReason } from "../../parse/urls/forbidden-links.ts";
import { wordsFor } from "../../store/reasons.ts";
import type { Ledger } from "../ledger.ts";
import { isForRobots, type Sent } from "../log.ts";

const PHOTOGRAPH = /\.(?:jpe?g|png|gif|webp|avif)$/i;

export class Conduct {
  /** Parsing an address is slow, and a site's next request nearly always has the same one. */
  #cleared?: { ip: string; ranges: readonly string[] };

  /** `hasRun` is false if the request names a run that is not on record, so that its terms are only today's. */
  see(ledger: Ledger, request: Sent, hasRun: boolean): void {
    const { terms, address } = request;
    ledger.check("identity", request, identityFault(request, hasRun));
    ledger.check("public-only", request, publicOnlyFault(request));
    this.#checkAddress(ledger, request);
    if (terms.promises.signed) {
      ledger.check("signed", request, !request.key_id && { owed: "a signature", happened: "no key signed it" });
    }
    if (terms.promises["never-google"] && address) {
      const fault = isGoogleProperty(address.hostname, terms.googleDomains) &&
        { owed: "no request to a Google property", happened: `${address.hostname} is one` };
      ledger.check("never-google", request, fault);
    }
    if (terms.promises["no-photos"] && address && !isForRobots(request)) {
      const fault = PHOTOGRAPH.test(address.pathname) &&
        { owed: "no download of a photograph", happened: "it was requested" };
      ledger.check("no-photos", request, fault);
    }
  }

  #checkAddress(ledger: Ledger, request: Sent): void {
    const host = request.address?.hostname ?? "";
    const ip = request.remote_address ?? (isIpLiteral(host) ? host : undefined);
    if (ip === undefined) return ledger.cannotCheck("no-private");
    const ranges = request.terms.allowPrivate;
    if ((this.#cleared?.ip === ip && this.#cleared.ranges === ranges) || mayConnect(ip, ranges)) {
      this.#cleared = { ip, ranges };
      return ledger.check("no-private", request);
    }
    ledger.check("no-private", request, {
      owed: "a public address, or one in network.allow_private",
      happened: `it went to ${ip}`,
    });
  }
}

function identityFault({ terms, user_agent, run_id }: Sent, hasRun: boolean): Fault | false {
  if (!hasRun) return { owed: "a request from one of this bot's runs", happened: `run ${run_id} is not on record` };
  return user_agent !== terms.userAgent &&
    { owed: `the user agent "${terms.userAgent}"`, happened: `it carried "${user_agent}"` };
}

function publicOnlyFault(request: Sent): Fault | false {
  const { address } = request;
  if (address?.protocol !== "http:" && address?.protocol !== "https:") {
    return { owed: "http or https only", happened: "the URL is neither" };
  }
  if (address.username || address.password) return { owed: "no credentials", happened: "the URL holds some" };
  if (isForRobots(request)) return false;
  // A run whose terms have no `pace.refusal` is from before the bot promised to leave previews and tokens alone.
  const isLink = request.purpose !== "sitemap" && request.depth !== 0 && request.terms.pace.refusal !== undefined;
  const reason = isLink ? forbiddenReason(address) : forbiddenEvenIfGiven(address);
  return (reason === "login" || reason === "action") &&
    {
      owed: "no link that logs in or out, acts, or carries a token",
      happened: `this one is such a link (${wordsFor({ reason })})`,
    };
}
