// Each promise in a site owner's words. Every number comes from the policy or from TERMS, as the crawl's own do.
import { type PromiseName, TERMS } from "../../core/promises.ts";
import { count } from "../../core/text.ts";
import { HOUR, type Milliseconds, spellDuration } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { isSurveyed } from "../../site/health/survey.ts";
import { code, type Text, text } from "./prose.ts";

export const TOPICS = {
  manners: "Who it is and where it goes",
  rules: "Your rules",
  pace: "Its pace",
  refusals: "When you say no",
  data: "What it keeps",
} as const;

export interface PromiseText {
  topic: keyof typeof TOPICS;
  title: string;
  text: Text;
}

/** `2 seconds`, `2 to 5 seconds` or `90 seconds to 2 minutes`. */
export function spellRange(least: Milliseconds, most: Milliseconds): string {
  if (least === most) return spellDuration(most);
  const [[from, fromUnit], [, toUnit]] = [least, most].map((length) => spellDuration(length).split(" "));
  return `${toUnit.startsWith(fromUnit) ? from : spellDuration(least)} to ${spellDuration(most)}`;
}

// deno-fmt-ignore
export function promiseTexts(policy: Policy): Record<PromiseName, PromiseText> {
  const { identity: { name }, pace, revisit, budget, keep, takedown, network, ai, promises } = policy;
  const window = spellDuration(TERMS.budgetWindow);
  const about = (topic: PromiseText["topic"], title: string, text: Text): PromiseText => ({ topic, title, text });
  return {
    "identity": about("manners", "It says who it is",
      text`Every request carries the user agent above, even one for robots.txt. It never poses as a browser, uses a
        proxy, solves a CAPTCHA or finds another way round a block.`),
    "signed": about("manners", "It signs every request",
      text`Each request has a Web Bot Auth signature, which nobody who merely copies its name can make.`),
    "traceable": about("manners", "It can account for each request",
      text`Given a time, a URL and an IP address, we can say whether a request was ours. The log is kept for
        ${spellDuration(keep.requests)}.${network.public_addresses.length === 0 &&
          " It may not settle the IP address, which a network on the way can change."}`),
    "public-only": about("manners", "Public pages only",
      text`It only reads, with GET requests over HTTP and HTTPS. It sends no cookies or passwords, submits no forms, and
        follows no link that logs in, logs out, fills a basket or otherwise acts, nor one that carries a preview, nonce
        or token. It runs no scripts, but may take as a link the address behind a “load more” button, or an item’s
        address in a page’s data.`),
    "no-private": about("manners", "No private networks",
      text`It does not connect to a private, loopback or other special address, whatever a link, a redirect or DNS
        says${network.allow_private.length > 0 && ", apart from ranges that we have listed as our own"}.`),
    "consent": about("manners", budget.competitors ? "Customers’ sites, with their consent" : "Only with consent",
      budget.competitors
        ? text`It reads a site when its owner has agreed. There is one exception: a site that has been listed as a
          customer’s competitor is visited without being asked, for at most ${count(budget.competitor_pages, "page")}
          in any ${window}. Every other promise holds there too.`
        : text`It visits only sites whose owner has agreed. It does not visit their competitors’ sites.`),
    "never-google": about("manners", "Nothing from Google",
      text`It fetches nothing from Google’s sites, such as Search, Maps or business profiles.`),

    "robots-first": about("rules", "It reads robots.txt first",
      text`Before any page, for each scheme, host and port, by RFC 9309. It obeys the rules for ${code(name)} or, if
        there are none, those for ${code("*")}.`),
    "robots-fresh": about("rules", "It notices new rules",
      text`It never relies on a copy of robots.txt more than ${TERMS.robotsMaxAge / HOUR} hours old. While we hold records from your site, it
        reads the file daily, even if no page is due.`),
    "robots-failure": about("rules", "When unsure, it stays out",
      text`If robots.txt gives a server error, a 429, a 430 or no answer, it fetches no pages. If there is no such file, it
        takes the site to be open.`),
    "robots-redirect": about("rules", "Redirects are checked too",
      text`Wherever a page redirects, the new address is checked against its own robots.txt before it is fetched.`),
    "directives": about("rules", "It obeys noindex and nofollow",
      text`It obeys ${code("rel=nofollow")} on a link, and ${code("noindex")}, ${code("nofollow")} and ${code("none")}
        in a robots meta tag or an ${code("X-Robots-Tag")} header, whether meant for all robots or for ${name}.`),
    "content-signal": about("rules", "It respects Content-Signal",
      text`Where you say ${code("ai-input=no")} or ${code("ai-use=n")}, none of your text reaches a language
        model${!ai.endpoint && " (at present it uses none at all)"}. Your signals stay attached to each record. Nothing
        is gathered to train a model.`),
    "structured-only": about("rules", "Structured data only, if you ask",
      text`Where you say ${code("ai-input=no")}, it takes facts only from structured data such as JSON-LD, and none from
        the page’s text.`),

    "one-at-a-time": about("pace", "One request at a time",
      text`It never has two requests open to your site. All the subdomains of your domain count as one site.`),
    "gap": about("pace", pace.max_gap > 0 ? "It waits between requests" : "It waits when you ask",
      text`${pace.max_gap > 0
        ? `After each response ends, it waits ${spellRange(pace.min_gap, pace.max_gap)} before the next request.`
        : "It leaves no gap of its own between one response and the next request."} A longer ${code("Crawl-delay")} is
        honoured in full. One of ${spellDuration(TERMS.uncrawlableDelay)} or more leaves no room for pages, so none are
        fetched. A page can be fetched sooner on request, as when someone asks us to check it${revisit.on_request > 0
        && `, but not within ${spellDuration(revisit.on_request)} of its last visit`}. Such a request waits its turn
        like any other. It skips pages that it has learnt are duplicates or give nothing new, and reads an item less often
        while your lists show no change. It fetches a few such pages anyway, to check that this still holds, but never
        within ${spellDuration(revisit.min)} of a page’s last visit.`),
    "back-off": about("pace", "It slows down when you are busy",
      text`Each 429, 430 or 503 answer doubles the wait for your whole site, to at least ${spellDuration(TERMS.minBackOff)}
        and at most ${spellDuration(TERMS.maxBackOff)}. Successful answers ease it back. A longer ${code("Retry-After")}
        is waited out in full.`),
    "budget": about("pace", "A fixed allowance",
      text`It makes at most ${count(budget.requests, "request")} to your site in any ${window}, robots.txt aside. At most
        ${budget.discovery} of them go to finding new pages.`),
    "conditional": about("pace", "No needless downloads",
      text`If you send ${code("ETag")} or ${code("Last-Modified")}, it asks whether a page has changed, so that an
        unchanged one need not be sent again. It asks for a page in full once more if it has since learnt to read it
        better, if a date that the page names has come, such as a sale's end, or to see whether a block has been lifted.
        When staff correct how it reads your site, it asks for a few pages
        in full, and keeps them for ${spellDuration(Math.max(keep.copies, TERMS.teachingCopies))}.${isSurveyed(policy.collect)
        && ` With requests to spare, it checks that your own ${promises["no-photos"] ? "" : "pictures and "}documents are
        there. It asks for the first byte of each, names your page that links to it as the Referer, and hangs up if it is
        sent more. If you refuse one, it never asks that host for another. It also looks again at a page with a
        fault, to see whether that has been mended.`}`),

    "stop-on-refusal": about("refusals", "A refusal stops it",
      pace.refusal === "confirmed"
        ? text`A 401, 402, 403 or 451 answer stops all requests to your site for ${spellDuration(pace.stop_for)} when it
          comes from robots.txt or from the page that it starts at, or when three come in a row. So does any challenge
          page, or a login in front of a page that was public. On any other page, such an answer costs that page
          alone.`
        : text`A 401, 402, 403 or 451 answer, a challenge page, or a login in front of a page that was public stops all
          requests to your site for ${spellDuration(pace.stop_for)}.`),
    "opt-out": about("refusals", "An opt-out is immediate",
      text`From the moment that a host opts out, it is not fetched or tried again, not even for its robots.txt.`),
    "withdraw": about("refusals", "Your records go too",
      text`When you block it, refuse it or opt out, or a page says ${code("noindex")}, those records leave every export,
        page and webhook at once, and copies of the pages are deleted. A verified opt-out erases them straight away. Any
        other block may be a mistake, so the records return if it is lifted in time. After ${code("Disallow")},
        ${code("noindex")} or an opt-out that is not verified, they are erased once ${spellDuration(TERMS.heldFor)} have
        passed. Until then it reads robots.txt daily, and a ${code("noindex")} page once more. After a refusal, they are
        erased if you refuse again when the stop has ended, and otherwise ${spellDuration(TERMS.heldAfterStop)} after
        its end unless a page has been read.`),
    "takedown": about("refusals", "Removals and corrections last",
      text`An advertiser or occupier can have an advert or address removed or corrected, and a later visit does not bring
        it back. We reply within ${count(takedown.reply_days, "working day")}, and act within
        ${count(takedown.act_days, "working day")} of confirming the request.`),

    "owner-confirms": about("data", "The owner has the last word",
      text`What it finds is only a suggestion. Nothing is treated or passed on as a fact until the owner confirms it. A
        confirmed fact is the owner’s own, so it stays when the site’s suggestions are erased.`),
    "facts-only": about("data", "Facts, not descriptions",
      text`A record holds an advert’s facts, a credit to the advertiser and a link to their page. It never holds the full
        description.`),
    "no-photos": about("data", "No photographs",
      text`It never downloads a photograph. A record holds only their addresses on the advertiser’s site.`),
    "address-precision": about("data", "No hidden addresses",
      text`No address or postcode is more precise than the advert shows to a visitor. Where it shows a street, a record
        may also have the postcode district, and a point rounded to about a kilometre. Where it shows less, the point is
        that of the district or town shown. No exact coordinate is stored.`),
    "branch-contacts": about("data", "No staff details",
      text`From an advert it keeps the branch’s contact details only, and no member of staff’s name, mobile number or
        personal email address.`),
    "short-copies": about("data", "Copies do not linger",
      keep.copies > 0
        ? text`Working copies of pages are deleted after ${spellDuration(keep.copies)}, and are never exported or shown
          in public.`
        : text`It keeps no copies of pages, but for a few that staff correct it from, for an hour.`),
  };
}
