/** Every key of the policy file and what it means. The checks, the `init` template and docs/policy.md come from here. */
import * as z from "zod";
import { CORE_PROMISES, OPTIONAL_PROMISES, type OptionalPromise } from "../core/promises.ts";
import { DAY, HOUR, SECOND } from "../core/time.ts";
import { RECORD_TYPE_NAMES } from "./names.ts";
import { rules } from "./rules.ts";
import * as value from "./values.ts";
import { webhooks } from "./webhooks.ts";

const { duration, flag, listOf, matching, oneOf, prose, text, webAddress, wholeNumber } = value;

const TEN_YEARS = 3650 * DAY;

const identity = z.object({
  name: text('a robots.txt product token of letters, digits, "_" and "-", such as "ExampleBot"', matching(/^[\w-]+$/))
    .describe("The bot's name, in its user agent and in robots.txt: letters, digits, `_` and `-`."),
  version: text('a version in quotes, such as "1.0"', matching(/^[\w.+~-]+$/))
    .describe("The version in the user agent."),
  info_url: webAddress.optional().describe("The bot page, named in the user agent."),
  contact: value.email.optional().describe("The email address at which site owners reach you."),
  operator: prose.optional().describe("Who runs the bot, for the bot page.").meta({ example: "Example Ltd" }),
  purpose: prose.optional().describe("Why the bot visits, for the bot page.").meta({ example: "We compare prices." }),
  privacy_url: webAddress.optional().describe("Your privacy notice, linked from the bot page.")
    .meta({ example: "https://example.com/privacy" }),
  complaints: prose.optional().describe("How to complain, for the bot page.").meta({
    example: "Write to our data officer.",
  }),
  agent_style: oneOf(["compatible", "plain"]).describe(
    "`compatible` sends `Mozilla/5.0 (compatible; NAME/VERSION; +URL)`, and `plain` sends `NAME/VERSION (+URL)`.",
  ),
}).describe("Who the bot says it is.");

const SWITCHES: Record<OptionalPromise, string> = {
  "signed": "Sign every request with Web Bot Auth. With no key, the crawl does not start.",
  "consent": "Fetch only the sites whose owner has agreed.",
  "budget": "Hold each site to `[budget]`.",
  "never-google": "Fetch no Google property.",
  "structured-only": "Under `ai-input=no`, read only structured data such as JSON-LD.",
  "owner-confirms": "Keep what is found as a suggestion until the owner confirms it.",
  "facts-only": "Keep an advert's facts, a credit and a link, and never its description.",
  "no-photos": "Never download a photograph.",
  "address-precision": "Keep no address more precise than the advert shows to a visitor.",
  "branch-contacts": "Keep branch contact details only, and none of a staff member.",
  "short-copies": "Delete copies of pages after `keep.copies`, and never export them.",
  "takedown": "Take requests to remove or correct a record, within the times in `[takedown]`.",
  "traceable": "Answer whether a given request was the bot's.",
};

const core = flag.refine(Boolean, "is a core promise and cannot be switched off. Remove the line").optional()
  .describe("Kept by every bot.").meta({ isFixed: true });

function tableOf<Name extends string, Schema>(
  names: readonly Name[],
  schemaOf: (name: Name) => Schema,
): Record<Name, Schema> {
  return Object.fromEntries(names.map((name) => [name, schemaOf(name)])) as Record<Name, Schema>;
}

const promises = z.object({
  ...tableOf(OPTIONAL_PROMISES, (name) => flag.describe(SWITCHES[name])),
  ...tableOf(CORE_PROMISES, () => core),
}).describe("Any policy can switch on another preset's promises. The core promises cannot be switched off.");

const pace = z.object({
  min_gap: duration(0, 11 * HOUR)
    .describe('The least time from the end of a response to the site\'s next request. `"0s"` is for your own sites.'),
  max_gap: duration(0, 11 * HOUR).describe(
    "Each gap is drawn at random between the two. Left out, it equals `min_gap` where the preset's gap is fixed, " +
      "and otherwise is at least `min_gap`.",
  ),
  stop_for: duration(1, TEN_YEARS).describe(
    "How long a refusal (401, 402, 403, 451, a login wall or a challenge) stops a site.",
  ),
  refusal: oneOf(["any", "confirmed"]).describe(
    "Which refusing statuses stop a site. With `confirmed`, one on any page but a seed costs that page alone, " +
      "unless it is the third in a row.",
  ),
  sites_at_once: wholeNumber(1, 10_000).describe("How many sites one process works on at once."),
  per_address: wholeNumber(1, 10_000).describe("The most simultaneous requests to one IP address."),
}).describe("How fast the bot goes. A longer Crawl-delay always wins.");

const scope = z.object({
  hosts: listOf(value.host).describe("Hosts to crawl besides the seeds' hosts and their www/apex twins."),
  max_depth: wholeNumber(0, 1_000_000).describe("The most links to follow from a seed, which has depth 0."),
  max_urls: wholeNumber(1, 1_000_000_000).describe("The most URLs kept for one site."),
  include: listOf(value.urlPattern).describe("URL patterns. If there are any, only matching links are followed."),
  exclude: listOf(value.urlPattern).describe("URL patterns that are never fetched."),
  sitemaps: flag.describe("Whether to read sitemaps."),
  google_domains: listOf(value.host).describe("Domains to add to the built-in list of the never-google promise."),
}).describe("Where the bot goes.");

const revisit = z.object({
  min: duration(0, TEN_YEARS).describe("The soonest that a page is fetched again. Left out, it is at most `max`."),
  max: duration(0, TEN_YEARS).describe("The latest that a page is fetched again. Left out, it is at least `min`."),
  on_request: duration(0, TEN_YEARS).describe("The soonest that `refresh` fetches a page again."),
}).describe("A page that changes is revisited sooner, within these bounds.");

const budget = z.object({
  requests: wholeNumber(1, 1_000_000_000).describe("The most requests to a site in any 31 days, robots.txt aside."),
  discovery: wholeNumber(0, 1_000_000_000)
    .describe("How many of those may go to pages not seen before. Left out, it is 60% of `requests`."),
  competitors: flag.describe("Whether to fetch the sites added with `consent add HOST --competitor`."),
  competitor_pages: wholeNumber(0, 10).describe("The pages that a competitor's site gets in any 31 days, 10 at most."),
}).describe("The numbers of the budget and consent promises.");

const network = z.object({
  allow_private: listOf(value.addressRange).describe(
    "Private or loopback addresses that may be fetched, as CIDR ranges.",
  ),
  resolve: value.hostAddresses.describe('Fixed addresses for hosts, in place of DNS: `{ "shop.test" = "127.0.0.2" }`.'),
  dns_servers: listOf(value.dnsServer).describe(
    "Name servers to ask in place of the system's, each `ip` or `ip:port`.",
  ),
  public_addresses: listOf(value.ipAddress).describe("The IP addresses that sites see, if the bot is behind NAT."),
  timeout: duration(1, HOUR).describe("The deadline for a whole response. A sitemap gets ten times as long."),
  lease: duration(SECOND, 45 * SECOND)
    .describe("How long a crashed process holds on to a site, from 1 to 45 seconds."),
}).describe("How sites are reached.");

const signing = z.object({
  keys: value.filePath.describe("The file of private keys."),
  directory: webAddress.optional()
    .describe("The URL of the public keys. Left out, it is the well-known path on the origin of `identity.info_url`.")
    .meta({ example: "https://example.com/.well-known/http-message-signatures-directory" }),
  agent_format: oneOf(["string", "dictionary"])
    .describe("The form of `Signature-Agent`: `string` as Cloudflare reads it, or `dictionary` as in the IETF draft."),
}).describe("Web Bot Auth, for the signed promise.");

const keep = z.object({
  requests: duration(35 * DAY, TEN_YEARS).describe("How long the request log is kept, 35 days at least."),
  copies: duration(0, 30 * DAY).describe('How long copies of pages are kept, 30 days at most. `"0s"` keeps none.'),
  changes: duration(SECOND, TEN_YEARS).optional().describe(
    "How long the change feed is kept. Without this key, for ever.",
  )
    .meta({ example: "180d" }),
}).describe("What is stored besides records.");

const takedown = z.object({
  reply_days: wholeNumber(1, 365).describe("Working days in which to reply to a request."),
  act_days: wholeNumber(1, 365).describe("Working days in which to act, once a request is confirmed."),
  holidays: listOf(value.calendarDay).describe("Dates that are not working days, such as `[2026-12-25]`."),
  time_zone: value.timeZone.describe("The IANA time zone in which working days are counted."),
}).describe("The deadlines of the takedown promise.");

const serve = z.object({
  host: value.listenAddress.describe("The address that the public pages listen on."),
  console_host: value.listenAddress.describe("The address that the operator's console listens on."),
  console_token: value.secret("at least 16 ASCII characters, with no spaces", matching(/^[!-~]{16,}$/)).optional()
    .describe("The console's password, of 16 characters or more. Left out, `serve` makes one."),
  trusted_proxies: listOf(value.addressRange).describe(
    "CIDR ranges of the proxies whose `X-Forwarded-For` is believed.",
  ),
  public_url: webAddress.optional()
    .describe("How outsiders reach the public pages. Left out, it is the origin of `identity.info_url`.")
    .meta({ example: "https://example.com" }),
}).describe("The public pages and the console.");

const ai = z.object({
  endpoint: webAddress.optional().describe("The base URL of an OpenAI-compatible server. It needs `model`.")
    .meta({ example: "http://127.0.0.1:8000/v1" }),
  model: text("a model's name", matching(/^\P{Cc}+$/u)).optional().describe("The model to ask. It needs `endpoint`.")
    .meta({ example: "my-model" }),
  timeout: duration(1, HOUR).describe("How long to wait for the model's answer."),
}).describe("An optional language model. Its API key comes from the environment variable `HOUSEGUEST_AI_KEY`.");

const partMatching = z.object({
  brands: z.record(z.string(), listOf(prose), {
    error: 'must be a table such as { "Schneider Electric" = ["Telemecanique"] }',
  })
    .describe('Each maker\'s other names: `{ "Schneider Electric" = ["Telemecanique"] }`.'),
}).describe("How parts are matched.");

export const SCHEMA = z.object({
  preset: oneOf(["parts", "business", "property"])
    .describe("`parts`, `business` or `property`. It supplies every key that is left out."),
  seeds: listOf(value.seed).describe("Where the crawl starts. A bare host means HTTPS."),
  database: value.database.describe(
    "A SQLite file, `:memory:` or a `postgres://` URL. The environment variable `HOUSEGUEST_DATABASE` overrides it.",
  ),
  collect: listOf(oneOf(RECORD_TYPE_NAMES)).describe(
    "The types of record to extract: `product`, `property`, `business`.",
  ),
  identity,
  promises,
  pace,
  scope,
  revisit,
  budget,
  network,
  signing,
  keep,
  takedown,
  serve,
  ai,
  matching: partMatching,
  rules: rules.describe("Your own selectors, for pages that the built-in extractors misread."),
  webhooks: webhooks.describe("Where your own app is told of changes and events, while `serve` or a crawl runs."),
});

/** The keys of a table, or undefined for a key that holds a value. */
export function keysOf(schema: z.ZodType): Record<string, z.ZodType> | undefined {
  return schema instanceof z.ZodObject ? schema.shape : undefined;
}
