import type { Command } from "commander";
import { FaultError, UsageError } from "../../core/errors.ts";
import { parseAddress } from "../../core/site.ts";
import { count } from "../../core/text.ts";
import { formatDuration } from "../../core/time.ts";
import { explainUrl, type RobotsAnswer, storedCopy, type UrlExplanation } from "../../operations/sites/explain.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Lessons } from "../../site/templates/describe.ts";
import type { Store } from "../../store/store.ts";
import { addCommand, type CommonOptions } from "../command.ts";
import { withStore } from "../context.ts";
import { print, printJson, ReaderGone } from "../output.ts";
import { printRequests } from "./requests.ts";

interface Options extends CommonOptions {
  copy?: boolean;
}

const HOW_FOUND: Record<NonNullable<UrlExplanation["found"]>["how"], string> = {
  seed: "a seed",
  link: "linked from",
  sitemap: "listed in",
  redirect: "redirected from",
  "robots.txt": "a sitemap that robots.txt names, or the usual guess at one",
};

export function register(program: Command): void {
  addCommand(program, "explain <url>", {
    does: "say why a URL was or was not fetched, and when it will be",
    example: "explain https://shop.example/p/ab-12",
  })
    .option("--copy", "write the stored working copy of the page, for `extract`")
    .action(explain);
}

async function explain(typed: string, options: Options): Promise<void> {
  const url = parseAddress(typed);
  if (!url) {
    throw new UsageError(
      `"${typed.slice(0, 100)}" is not an http or https address without credentials, so it is never fetched.`,
    );
  }
  if (options.copy && options.json) throw new UsageError("--copy writes the page itself. Leave out --json.");
  // A page's bytes could drive the terminal.
  if (options.copy && Deno.stdout.isTerminal()) throw new UsageError("Send the copy to a file: add > page.html.");
  await withStore(options, async (store, policy) => {
    if (options.copy) return await writeCopy(store, policy, url);
    const explanation = await explainUrl(store, policy, url);
    await (options.json ? printJson(explanation) : printExplanation(explanation));
  });
}

async function writeCopy(store: Store, policy: Policy, url: URL): Promise<void> {
  let bytes = await storedCopy(store, policy, url);
  if (!bytes) {
    const rule = policy.keep.copies === 0
      ? 'keep.copies is "0s", so none is kept'
      : `Only pages that gave a record, or seem to show an item, are kept, for ${formatDuration(policy.keep.copies)}`;
    throw new FaultError(`There is no copy of ${url.href}. ${rule}.`);
  }
  try {
    while (bytes.length > 0) bytes = bytes.subarray(await Deno.stdout.write(bytes));
  } catch (error) {
    throw error instanceof Deno.errors.BrokenPipe ? new ReaderGone() : error;
  }
}

async function printExplanation(explanation: UrlExplanation): Promise<void> {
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
    ...explanation.learnt ? lessonFacts(explanation.learnt) : [],
  ];
  for (const line of [url, past, future, ""]) await print(line);
  for (const [label, text] of facts) if (text) await print(`${`${label}:`.padEnd(14)}${text}`);
  if (requests.length === 0) return;
  await print();
  await printRequests(requests);
}

function lessonFacts({ templates, frameLines, currencies }: Lessons): [label: string, text: string | false][] {
  return [
    ...templates.flatMap(({ type, pages, fields }): [string, string][] => [
      ["Template", `${type}, learnt from ${count(pages, "page")} like this one`],
      ...Object.entries(fields).map((
        [field, paths],
      ): [string, string] => ["  Place", `${field} in ${paths.join("; or ")}`]),
    ]),
    ["Frame", frameLines > 0 && `${count(frameLines, "line")} that every page repeats`],
    ["Currency", currencies.length > 0 && `the site states or offers ${currencies.join(", ")}`],
  ];
}

function robotsLine({ allowed, line, text, status, ageMs, readAt }: RobotsAnswer): string {
  const rule = line
    ? `by line ${line}: ${text}`
    : status >= 300
    ? `as there is no file (HTTP ${status})`
    : "with no rule for it";
  return `${allowed ? "allowed" : "disallowed"} ${rule} (read ${formatDuration(ageMs)} ago, at ${readAt})`;
}
