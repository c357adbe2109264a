import { type Command, InvalidArgumentError } from "commander";
import { UsageError } from "../../core/errors.ts";
import { count } from "../../core/text.ts";
import { type Milliseconds, parseDuration } from "../../core/time.ts";
import { addSiteFact, placedSuggestions } from "../../operations/review/suggestions.ts";
import { valueText } from "../../operations/review/values.ts";
import { confirmBest, confirmSuggestions, type Decided, rejectSuggestions } from "../../records/review.ts";
import { correctSuggestion } from "../../records/typed-facts.ts";
import { knownHost } from "../../registers/hosts.ts";
import { revokeLinks } from "../../registers/review-links.ts";
import { makeReviewLink } from "../../web/public/review-link.ts";
import { addCommand, addGroup, type CommonOptions } from "../command.ts";
import { withStore } from "../context.ts";
import { log, print, printJson, printTable } from "../output.ts";

export function register(program: Command): void {
  const example = "review list cafe.example";
  const group = addGroup(program, "review", { does: "confirm, correct or reject what was suggested", example });
  addCommand(group, "list [site]", { does: "list the suggestions that await a decision", example })
    .option("--all", "include what is confirmed or rejected").action(list);
  addCommand(group, "confirm [ids...]", {
    does: "make suggestions facts, which are then exported",
    example: 'review confirm 3f9c1a07d2b84e55 --value "0113 496 0123"',
  })
    .option("--value <text>", "a correction, to confirm in place of one suggestion")
    .option("--best <site>", "the site's surest suggestion for everything that has no confirmed fact yet")
    .action(confirm);
  addCommand(group, "add <site> <field> <value>", {
    does: "confirm a value that the crawl missed",
    example: 'review add cafe.example services "Cream tea £8.50"',
  }).option("--key <key>", "which record, where the site has several").action(add);
  addCommand(group, "reject <ids...>", {
    does: "reject suggestions for good, or withdraw confirmed facts",
    example: "review reject 3f9c1a07d2b84e55",
  }).action(reject);
  addCommand(group, "link <site>", {
    does: "make a link with which a site's owner can review it, while `serve` runs",
    example: "review link cafe.example --for 14d",
  }).option("--for <duration>", "how long it works (default: 7d)", lifetime).action(link);
  addCommand(group, "revoke <site>", {
    does: "end every link that has been made for a site",
    example: "review revoke cafe.example",
  }).action(revoke);
}

function lifetime(typed: string): Milliseconds {
  const length = parseDuration(typed);
  if (length) return length;
  throw new InvalidArgumentError("Give a duration such as 48h or 14d, of 90 days at most.");
}

async function list(site: string | undefined, options: CommonOptions & { all?: boolean }): Promise<void> {
  await withStore(options, async (store) => {
    const entries = placedSuggestions(store, { site, all: options.all });
    async function* rows(): AsyncGenerator<string[]> {
      for await (
        const [{ id, key, field, value, state, confidence, urls }] of entries
      ) {
        yield [id, key, field, state, confidence.toFixed(2), String(urls.length), valueText(field, value)];
      }
    }
    if (options.json) {
      for await (const [entry] of entries) await printJson(entry);
    } else await printTable(["ID", "RECORD", "FIELD", "STATE", "SURE", "PAGES", "VALUE"], rows());
  });
}

async function add(
  site: string,
  field: string,
  value: string,
  options: CommonOptions & { key?: string },
): Promise<void> {
  const decided = await withStore(
    options,
    (store, policy) => addSiteFact(store, policy, { site, field, value, key: options.key }),
  );
  await report([decided], options);
}

async function revoke(site: string, options: CommonOptions): Promise<void> {
  const host = await withStore(options, (store) => revokeLinks(store, site));
  await (options.json
    ? printJson({ host, revoked: true })
    : print(`Every link made so far for ${host} has stopped working.`));
}

async function confirm(ids: string[], options: CommonOptions & { value?: string; best?: string }): Promise<void> {
  const { value, best } = options;
  if ((ids.length === 0) === (best === undefined)) {
    throw new UsageError("Give either the ids that `houseguest review list` shows, or --best SITE.");
  }
  if (value !== undefined && ids.length !== 1) throw new UsageError("--value corrects one suggestion. Give one id.");
  const decided = await withStore(options, async (store, policy) => {
    const reviewer = { by: "staff", policy } as const;
    const host = best === undefined ? undefined : await knownHost(store, best);
    if (host) return await confirmBest(store, host, reviewer);
    if (value !== undefined) return [await correctSuggestion(store, ids[0], value, reviewer)];
    return await confirmSuggestions(store, ids, reviewer);
  });
  await report(decided, options);
  if (best !== undefined) log(`Confirmed ${count(decided.length, "suggestion")}.`);
}

async function reject(ids: string[], options: CommonOptions): Promise<void> {
  const decided = await withStore(
    options,
    (store, policy) => rejectSuggestions(store, ids, { by: "staff", policy }),
  );
  await report(decided, options);
}

async function report(decided: Decided[], { json }: CommonOptions): Promise<void> {
  for (const decision of decided) {
    const { id, state, key, field, value } = decision;
    await (json ? printJson(decision) : print(`${id} ${state}: ${key} ${field} ${valueText(field, value)}`));
  }
}

async function link(site: string, options: CommonOptions & { for?: Milliseconds }): Promise<void> {
  await withStore(options, async (store, policy) => {
    const { host, url, expiresAt } = await makeReviewLink(store, policy, site, options.for);
    await (options.json ? printJson({ host, url, expiresAt }) : print(url));
    log(`Until ${expiresAt}, whoever has this link can decide for ${host}. Send it to the owner alone.`);
    if (!URL.canParse(url)) log("Set serve.public_url to get the link's whole address.");
  });
}
