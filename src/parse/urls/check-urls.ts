// Addresses that belong to a bot check. Asking for one is an attempt to pass it.
import { longPattern } from "../../core/long-pattern.ts";
import { tidyUrl } from "./tidy-url.ts";
import { type Parameter, partsOf } from "./url-parts.ts";

/** Each is sought in the whole address. */
const VENDORS = Object.entries({
  Akamai: /[?&]bm-verify=|\/_sec\/(?:verify|cp_challenge\/)/,
  Alibaba: /[?&]x5secdata=/,
  Amazon: /\/errors(?:_page)?\/validateCaptcha/,
  Anubis: /\/\.within\.website\//,
  Cloudflare: /[?&]__cf_chl_\w+=|\/cdn-cgi\/(?:challenge-platform\/|l\/chk_)/,
  DataDome: /^https?:\/\/[^/?]*\.captcha-delivery\.com\//,
  "DDoS-Guard": /\/\.well-known\/ddos-guard\//,
  Fastly: /\/_fs-ch-\w+\//,
  "go-away": /[?&]__goaway_\w+=/,
  Hostinger: /\/hcdn-cgi\/jschallenge/,
  Imperva: /\/_Incapsula_Resource\b|\/distil_r_(?:captcha|blocked)/,
  Imunify360: /[?&]wsidchk=/,
  LiteSpeed: /\/\.lsrecap\//,
  Radware: /^https?:\/\/(?:validate|captcha)\.perfdrive\.com\//,
  SiteGround: /\/\.well-known\/(?:sg)?captcha\//,
  Yandex: /\/showcaptcha\?/,
});
const ANY_VENDOR = new RegExp(VENDORS.map(([, mark]) => mark.source).join("|"));

const CHECK_PATH = /(?:^|[/_.-])(?:challenge|captcha|verify|(?:bot|browser|human|js)[_-]?check|antibot)(?:$|[/_.])/i;
const CHECK_NAME = /token|verif|challenge|captcha|clearance|human|ch(?:ec)?k$|^_*(?:pass|proof|pow|tok|ticket)$/;
/** These choose what a page shows, name a session or make a link act, however random their values look. */
const ORDINARY_NAME = longPattern()`
  nonce|preview|csrf|cursor|pag(?:e|ing)|continuation|cart|basket|sess|^sid$
  |^(?:after|before|action|q|s|query|search|sort|order(?:by)?|filters?|lang(?:uage)?|locale|currency|view|uuid|guid)$`;
/** Words, small numbers, dates, version numbers and the time that defeats a cache. */
const PLAIN_VALUE =
  /^(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,5}|[a-zA-Z]?\d{1,5}[a-zA-Z]{0,3}|1\d{9}(?:\d{3})?)(?:[-_ .,:/]+|$))*$/;

/** The vendor whose check this address leads to, or passes. */
export function checkVendorOf(url: string): string | undefined {
  return ANY_VENDOR.test(url) ? VENDORS.find(([, mark]) => mark.test(url))?.[0] : undefined;
}

/** Whether `to` hands a token that `from` lacks back to the same page, or to an address that is named for a check. */
export function returnsToken(from: URL, to: URL): boolean {
  if (!to.search || to.hostname !== from.hostname) return false;
  if (to.pathname !== from.pathname && !CHECK_PATH.test(to.pathname)) return false;
  // Without session ids and tracking codes, which ordinary sites add too.
  const tidy = new URL(tidyUrl(to.href));
  const { parameters } = partsOf(tidy);
  const added = [...tidy.searchParams].map(([name, value], index) => ({ ...parameters[index], spelled: name, value }))
    .filter(({ spelled, value }) => !from.searchParams.has(spelled, value));
  return !added.some(isOrdinary) && added.some(isToken);
}

function isOrdinary({ name, role }: Parameter): boolean {
  return role !== "other" || ORDINARY_NAME.test(name);
}

function isToken({ name, value }: Parameter): boolean {
  if (CHECK_NAME.test(name) && value.length >= 3 && !/^(?:true|false|yes|off)$/i.test(value)) return true;
  const text = value || name;
  return text.length >= 6 && !/^(?:https?:)?\//.test(text) && !PLAIN_VALUE.test(text.slice(0, 200));
}
