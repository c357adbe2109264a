import { before } from "./url-parts.ts";

/** Parameters that never choose what a page shows. */
// deno-fmt-ignore
const NOISE_NAMES = new Set([
  "phpsessid", "jsessionid", "oscsid", "zenid", "xtcsid", "modsid", "force_sid", "cfid", "cftoken", "sessid",
  "gclid", "gclsrc", "gbraid", "wbraid", "dclid", "gad_source", "gad_campaignid", "srsltid", "_ga", "_gl",
  "fbclid", "igshid", "msclkid", "yclid", "ysclid", "twclid", "ttclid", "li_fat_id", "epik", "irclickid", "cjevent",
  "mc_cid", "mc_eid", "mkt_tok", "_hsenc", "_hsmi", "__hstc", "__hssc", "__hsfp", "hsctatracking", "_kx", "s_kwcid",
  "pk_campaign", "pk_kwd", "pk_source", "pk_medium", "pk_content", "pk_vid",
  // Shopify's search and recommendation tracking.
  "_pos", "_sid", "_ss", "_psq", "_fid", "pr_prod_strat", "pr_rec_id", "pr_rec_pid", "pr_ref_pid", "pr_seq",
]);
const NOISE_PREFIX = /^(?:utm_|mtm_|hsa_|aspsessionid)/;

/** These name a session on one site and an item on the next, so the value decides. */
const DOUBTFUL_NAME = /^(?:sid|ref|sess|session|session[_-]?id)$/;
/** Longer than a 24-digit database id, and without the hyphens of a slug or a UUID. */
const SESSION_VALUE = /^(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{26,128}$/i;

const PATH_PARAMETER = /;(?:jsessionid|phpsessid|sessionid)=[^/;]*/gi;
/** ASP.NET's cookieless state: `/(S(id))/` or `/(X(1)S(id))/`. */
const COOKIELESS_SEGMENT = /\/\((?:[AFSX]\([\w-]+\))+\)(?=\/|$)/g;
const DOTTED_HOST = /([^/.])\.+(:\d+)?$/;
const LOWER_CASE_ESCAPE = /%(?:[a-f][\da-fA-F]|[\dA-F][a-f])/g;
const ADDRESS_MAY_NEED_TIDYING = /[;(]|\.[/:]/;

/** One spelling for the addresses of one page. `url` is absolute, as `URL.href` writes it. */
export function tidyUrl(url: string): string {
  if (!/[#?%]/.test(url)) return tidyAddress(url);
  const whole = before("#", url).replace(LOWER_CASE_ESCAPE, (escape) => escape.toUpperCase());
  const address = before("?", whole);
  const query = whole.slice(address.length + 1).split("&").filter((pair) => !isNoise(pair)).join("&");
  return query ? `${tidyAddress(address)}?${query}` : tidyAddress(address);
}

function tidyAddress(address: string): string {
  if (!ADDRESS_MAY_NEED_TIDYING.test(address)) return address;
  const pathStart = address.indexOf("/", "https://".length);
  const dotted = address.slice(0, pathStart);
  // Without its dots, `shop.24...` would be a broken IP address.
  const origin = URL.parse(dotted.replace(DOTTED_HOST, "$1$2"))?.origin ?? dotted;
  const path = address.slice(pathStart);
  const bare = path.replace(PATH_PARAMETER, "").replace(COOKIELESS_SEGMENT, "");
  // What is left may be empty, or hold a dot segment that the parameter was hiding.
  return bare === path ? origin + path : new URL(origin + bare).href;
}

function isNoise(pair: string): boolean {
  const spelled = before("=", pair);
  // A link that was escaped twice has `&amp;` between its parameters.
  const name = spelled.toLowerCase().replace(/^amp;/, "");
  return NOISE_NAMES.has(name) || NOISE_PREFIX.test(name) ||
    (DOUBTFUL_NAME.test(name) && SESSION_VALUE.test(pair.slice(spelled.length + 1)));
}
