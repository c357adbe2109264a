import * as z from "zod";
import { FaultError, UsageError } from "../../core/errors.ts";
import { count } from "../../core/text.ts";
import { formatDuration } from "../../core/time.ts";
import { ADDRESS } from "../fields.ts";
import { REQUEST_COLUMNS } from "../log/requests.ts";
import { checkInput, operation, type Terminal } from "../operation.ts";
import { explainUrl as explain, EXPLANATION, type RobotsAnswer, storedCopy, type UrlExplanation } from "./explain.ts";

const HOW_FOUND: Record<NonNullable<UrlExplanation["found"]>["how"], string> = {
  seed: "a seed",
  link: "linked from",
  sitemap: "listed in",
  redirect: "redirected from",
  "robots.txt": "a sitemap that robots.txt names, or the usual guess at one",
};

export const explainUrl = operation({
  summary: "Say why a URL was or was not fetched, and when it will be",
  route: "GET /explain",
  input: { url: ADDRESS },
  output: EXPLANATION,
  run: ({ url }, { store, policy }) => explain(store, policy, url),
  command: {
    usage: "explain <url>",
    example: "explain https://shop.example/p/ab-12",
    print: printExplanation,
    flags: { copy: z.boolean().optional().describe("Write the stored working copy of the page, for `extract`.") },
    run: ({ copy, ...typed }, terminal): Promise<void> =>
      copy ? writeCopy(checkInput({ url: ADDRESS }, typed).url, terminal) : terminal.show(explainUrl, typed),
  },
});

async function writeCopy(url: URL, { json, context, policy, write }: Terminal): Promise<void> {
  if (json) throw new UsageError("--copy writes the page itself. Leave out --json.");
  // A page's bytes could drive the terminal.
  if (Deno.stdout.isTerminal()) throw new UsageError("Send the copy to a file: add > page.html.");
  const bytes = await storedCopy((await context()).store, policy, url);
  if (!bytes) {
    const rule = policy.keep.copies === 0
      ? 'keep.copies is "0s", so none is kept'
      : `Only pages that gave a record, or seem to show an item, are kept, for ${formatDuration(policy.keep.copies)}`;
    throw new FaultError(`There is no copy of ${url.href}. ${rule}.`);
  }
  await write(bytes);
}

async function printExplanation(explanation: UrlExplanation, { print, list }: Terminal): Promise<void> {
  const { url, past, future, tidied, obstacles, site, robots, found, redirectsTo, records, requests } = explanation;
  const { suggestions, copyUntil } = explanation;
  const facts: (readonly [label: string, text: string | undefined | false])[] = [
    ["Kept as", tidied],
    ...obstacles.map(({ why, until }) => ["In the way", until ? `${why}, until ${until}` : why] as const),
    ["Site", site ? `${site.site}: ${site.state}${site.why ? `; ${site.why}` : ""}` : "not in this crawl"],
    ["robots.txt", robots ? robotsLine(robots) : "no copy has been read for this scheme, host and port"],
    ["Crawl-delay", robots?.crawlDelayMs !== undefined && formatDuration(robots.crawlDelayMs)],
    ["Found", found && `${[HOW_FOUND[found.how], found.on].join(" ").trim()}, at ${found.at} (depth ${found.depth})`],
    ["Redirects to", redirectsTo],
    ...records.map(({ type, key, state, lastSeen }) =>
      ["Record", `${type} ${key}: ${state}, seen ${lastSeen}`] as const
    ),
    ["Gave", suggestions > 0 && count(suggestions, "suggestion")],
    ["Copy", copyUntil && `kept until ${copyUntil}; --copy writes it`],
    ...explanation.beliefs.map(({ says, state, checkedAt }) =>
      ["Belief", `${says} (${state}, ${checkedAt ? `last checked ${checkedAt}` : "not checked yet"})`] as const
    ),
  ];
  await print(url, past, future, "");
  for (const [label, text] of facts) if (text) await print(`${`${label}:`.padEnd(14)}${text}`);
  if (requests.length === 0) return;
  await print("");
  await list(requests, REQUEST_COLUMNS);
}

function robotsLine({ allowed, line, text, status, ageMs, readAt }: RobotsAnswer): string {
  const rule = line
    ? `by line ${line}: ${text}`
    : status >= 300
    ? `as there is no file (HTTP ${status})`
    : "with no rule for it";
  return `${allowed ? "allowed" : "disallowed"} ${rule} (read ${formatDuration(ageMs)} ago, at ${readAt})`;
}
