import type { Signals } from "../core/records.ts";
import { DAY, type Milliseconds, SECOND } from "../core/time.ts";
import { comparablePath } from "../policy/url-pattern.ts";
import { asText, readGroups, type Statement } from "./groups.ts";
import { type PathRule, pathRule, PathRules } from "./path-rules.ts";
import { robotsSignals } from "./signals.ts";

/** An answer, with the line that gave it. There is no line when no rule matched. */
export interface RobotsDecision {
  allowed: boolean;
  /** Counted from 1. */
  line?: number;
  /** The line as written, without its comment. */
  text?: string;
}

/** What one robots.txt asks of one bot. A URL may be given as just its path and query. */
export interface Robots {
  allows(url: string): boolean;
  decide(url: string): RobotsDecision;
  signals(url: string): Signals;
  /** The largest Crawl-delay that applies. */
  crawlDelay: Milliseconds | undefined;
  /** As written, so they may be relative or invalid. */
  sitemaps: string[];
  /** The whole site is disallowed, and no `Allow` opens a part of it. */
  blocksEverything: boolean;
}

/** `host` is set where a rule was written as a whole URL. */
type Rule = PathRule<Statement & { host?: string }>;

const ROBOTS_PATH = "/robots.txt";
const LONGEST_DELAY = 3650 * DAY;

/**
 * Reads a robots.txt by RFC 9309. `agent` is a product token such as `FooBot`, or a product such as `FooBot/1.0`.
 *
 * ```ts
 * const robots = parseRobots(new TextEncoder().encode("User-agent: *\nDisallow: /basket"), "FooBot");
 * robots.allows("https://shop.example/basket"); // false
 * ```
 */
export function parseRobots(bytes: Uint8Array, agent: string): Robots {
  const groups = readGroups(bytes, agent);
  const statements = groups.own ?? groups.general;
  const rules = readRules(statements);
  const index = new PathRules(rules);
  const signalsAt = robotsSignals(groups);

  const decide = (url: string): RobotsDecision => {
    const path = pathOf(url);
    if (path === ROBOTS_PATH) return { allowed: true };
    const matching = path === undefined ? undefined : index.matching(path)?.filter((rule) => bindsHostOf(rule, url));
    // When unsure, don't fetch.
    if (!matching) return { allowed: false };
    if (matching.length === 0) return { allowed: true };
    const winner = matching.reduce(stronger);
    return { allowed: isAllow(winner), line: winner.meaning.line, text: asText(winner.meaning.source) };
  };

  return {
    decide,
    allows: (url: string): boolean => decide(url).allowed,
    signals: (url: string): Signals => signalsAt(pathOf(url) ?? "/"),
    crawlDelay: largestDelay(statements),
    sitemaps: [...new Set(groups.sitemaps.map(({ value }) => asText(value)))].filter(Boolean),
    blocksEverything: blocksEverything(rules.filter((rule) => !rule.meaning.host)),
  };
}

function pathOf(url: string): string | undefined {
  const parsed = URL.parse(url.startsWith("/") ? `http://site.invalid${url}` : url);
  return parsed ? comparablePath(parsed) : undefined;
}

function readRules(statements: Statement[]): Rule[] {
  const rules = new Map<string, Rule>();
  for (const statement of statements) {
    const { field, value } = statement;
    const isPath = /^[/*]/.test(value);
    // `Disallow: admin` lacks its slash but is plainly a refusal. An Allow gets no such benefit of the doubt.
    if (field === "allow" ? !isPath : field !== "disallow" || !value) continue;
    const key = `${field} ${value}`;
    // So is `Disallow: http://shop.example/admin`, on that host.
    const [, host, path] = /^https?:\/\/([^/?]+)(.*)/is.exec(value) ?? [, , value];
    if (!rules.has(key)) rules.set(key, pathRule(/^[/*]/.test(path) ? path : `/${path}`, { ...statement, host }));
  }
  return [...rules.values()];
}

/** Whatever the scheme, and whatever the port unless the rule names one. */
function bindsHostOf({ meaning: { host } }: Rule, url: string): boolean {
  if (host === undefined) return true;
  const asked = URL.parse(url);
  const named = asked && URL.parse(`${asked.protocol}//${asText(host)}`);
  return !!named && named.hostname === asked.hostname && (named.port === "" || named.port === asked.port);
}

function isAllow(rule: Rule): boolean {
  return rule.meaning.field === "allow";
}

/** The longest wins, then Allow (RFC 9309 §2.2.2), then the earlier line. */
function stronger(a: Rule, b: Rule): Rule {
  const lead = a.length - b.length || Number(isAllow(a)) - Number(isAllow(b)) || b.meaning.line - a.meaning.line;
  return lead >= 0 ? a : b;
}

function blocksEverything(rules: Rule[]): boolean {
  const coversAll = ({ pieces, anchored }: Rule): boolean =>
    /^\/?$/.test(pieces.join("")) && !(anchored && pieces.at(-1) !== "");
  const blocks = rules.filter((rule) => !isAllow(rule) && coversAll(rule));
  if (blocks.length === 0) return false;
  const { length } = blocks.reduce(stronger);
  return !rules.some((rule) => isAllow(rule) && rule.length >= length && rule.pieces[0] !== ROBOTS_PATH);
}

function largestDelay(statements: Statement[]): Milliseconds | undefined {
  let largest: Milliseconds | undefined;
  for (const { field, value } of statements) {
    // The leading number, whatever follows it. Some write the decimal point as a comma.
    const seconds = field === "crawl-delay" && /^["+]?(\d*[.,]?\d+(?:e\+?\d+)?)/i.exec(value.slice(0, 100))?.[1];
    if (!seconds) continue;
    // Without the rounding to 15 digits, 1.1 seconds would be a hair over 1,100 ms.
    const length = Math.ceil(Number((Number(seconds.replace(",", ".")) * SECOND).toPrecision(15)));
    largest = Math.max(largest ?? 0, Math.min(length, LONGEST_DELAY));
  }
  return largest;
}
