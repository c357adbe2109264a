// The beliefs that a URL is only another address of a page: by its shape, or by a parameter that changes nothing.
import { patternOf, routeOf } from "../../parse/urls/patterns.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { before, partsOf, rebuilt } from "../../parse/urls/url-parts.ts";
import { isFactSheet } from "../../record-types/registry.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { jsonRows, statement } from "../../store/statement.ts";
import { type Belief, beliefsOf, isHeld, type Kind, weigh } from "./beliefs.ts";
import type { Profile } from "./resting.ts";
import type { Seen } from "./seen.ts";

/** How to get from an alias to the page's own address. It holds nothing of any one page. */
export interface Rewrite {
  /** How many of the path's last segments stay. Left out where they all do. */
  segments?: number;
  /** The parameters that stay, in their order. With `tail`, only the value's last part does: `52_58` gives `58`. */
  parameters: { name: string; tail?: true }[];
}

/** `isNamed`: the site names such pages as canonical, so one that nothing links to can be counted on to be there. */
type Alias = Rewrite & { isNamed: boolean };

export const ALIAS: Kind<Alias> = {
  name: "alias",
  needs: 3,
  needsAgain: 20,
  does: "skip",
  describe: (shape) => `an address like ${shape.replace(/ +/g, " ").trim()} shows the same as a shorter one`,
};

/** The subject of both is a parameter's name. A filter, a sort order or a currency is the same all over a site. */
export const LIST_VIEW: Kind<null> = {
  name: "list-view",
  needs: 3,
  needsAgain: 25,
  does: "skip",
  most: 200,
  describe: (name) => `a list with the parameter ${name} shows no item that the list without it does not lead to`,
};
export const ITEM_VIEW: Kind<null> = {
  ...LIST_VIEW,
  name: "item-view",
  describe: (name) => `an item's page with the parameter ${name} shows the same item`,
};

type Page = Pick<Row<"urls">, "url" | "reason" | "findings" | "failures">;

const VALUE_TAIL = /[^_,/]*$/;
const MOST_PARAMETERS = 10;
const LONGEST_QUERY = 500;

const selectPages = statement((db, { urls }: { urls: string }, engine) =>
  db.selectFrom("urls").select(["url", "reason", "findings", "failures"])
    .where("url", "in", db.selectFrom(jsonRows(urls, engine).as("page")).select("page.value"))
);

export async function pagesAt(tx: Tx, urls: readonly string[]): Promise<Map<string, Page>> {
  return new Map((await selectPages(tx, { urls: JSON.stringify(urls) })).map((page) => [page.url, page]));
}

/** Whether a page's last visit went well, so that it can answer for its other addresses. */
export function isWorking(page: Page | undefined): boolean {
  return (page?.reason === "read" || page?.reason === "not-modified") && page.failures === 0;
}

/** Weighs what a first visit or a check shows. Gives the page to read next, if that would settle a shape. */
export async function learnAliases(profile: Profile, seen: Seen, isRepeat: boolean): Promise<string | undefined> {
  const { url, page, gave } = seen;
  if (url.search) await learnViews(profile, seen, isRepeat);
  const canonical = page?.outline.canonical ? new URL(tidyUrl(page.outline.canonical)) : undefined;
  const isItem = page?.findings?.some(({ type }) => !isFactSheet(type));
  for (const other of isItem ? seen.twins : seen.redirect ? [seen.redirect] : []) {
    const [alias, own] = other.href.length > url.href.length && isItem ? [other, url] : [url, other];
    await agree(profile, alias, own, own.href === canonical?.href);
  }
  if (!page?.findings || (isItem ? gave !== "fruitful" : !canonical)) return undefined;

  const rewrite = canonical && rewriteBetween(url, canonical);
  // A list's later pages and its filters often name its first page, though they show other items.
  const mayShowMore = rewrite && rewrite.parameters.length < pairsOf(url).length &&
    (gave !== "barren" || patternOf(url).paging);
  if (!isItem && rewrite && !mayShowMore) return void await agree(profile, url, canonical, true);
  const [stored] = await beliefsOf(profile.tx, profile.origin.id, [ALIAS], [shapeOf(url)]);
  const predicted = stored && rewritten(url, stored.claim);
  if (
    stored && predicted !== url.href && (!isItem || (await pagesAt(profile.tx, [predicted])).get(predicted)?.reason)
  ) {
    await weigh(profile, ALIAS, { subject: stored.subject, agrees: false }, stored);
  }
  // A canonical URL is only a claim, until the page that it names has been read.
  return isItem && rewrite && (!stored || stored.state === "forming") ? canonical.href : undefined;
}

async function agree(profile: Profile, alias: URL, page: URL, isNamed: boolean): Promise<void> {
  const [claim, subject] = [rewriteBetween(alias, page), shapeOf(alias)];
  if (!claim) return;
  const [stored] = await beliefsOf(profile.tx, profile.origin.id, [ALIAS], [subject]);
  // Many sites name one page as every page's canonical URL, so that is the witness.
  const evidence = { subject, agrees: true, witness: page.href };
  if (stored && rewritten(alias, stored.claim) === page.href) await weigh(profile, ALIAS, evidence, stored);
  else if (!stored || stored.state === "forming") {
    await weigh(profile, ALIAS, { ...evidence, claim: { ...claim, isNamed } }, null);
  }
}

/** A URL that adds parameters to a page that has been read speaks for or against each of them. */
async function learnViews(profile: Profile, { url, gave, page, redirect }: Seen, isRepeat: boolean): Promise<void> {
  if (!page && redirect?.pathname !== url.pathname) return;
  for (const { page: base, kind, subjects } of await plainerPages(profile.tx, url)) {
    if (!isWorking(base)) continue;
    const agrees = redirect ? redirect.search.length < url.search.length : gave === "barren";
    // `?c=1` to `?c=3` may be three small categories of many. They count once, unless they look like filters.
    const namesPage = partsOf(url).parameters.some(({ name, role }) =>
      role === "id" && subjects.some((one) => one.toLowerCase() === name)
    );
    const witness = isRepeat && kind === LIST_VIEW && !namesPage ? url.href : base.url;
    for (const subject of subjects) await weigh(profile, kind, { subject, agrees, claim: null, witness });
    return;
  }
}

/** The page that a URL is believed to show, and the beliefs that say so. */
export async function pageBehind(
  tx: Tx,
  url: URL,
  held: readonly Belief[],
): Promise<{ page: string; beliefs: Belief[] } | undefined> {
  const views = held.filter(({ kind }) => kind === LIST_VIEW.name || kind === ITEM_VIEW.name);
  for (const { page, kind, subjects } of views.length > 0 ? (await plainerPages(tx, url)).reverse() : []) {
    const beliefs = views.filter((view) => view.kind === kind.name && subjects.includes(view.subject));
    if (beliefs.length === subjects.length) return { page: page.url, beliefs };
  }
  const alias = held.find(({ kind }) => kind === ALIAS.name) as Belief<Alias> | undefined;
  const page = alias && rewritten(url, alias.claim);
  const isThere = page && page !== url.href && (alias.claim.isNamed || (await pagesAt(tx, [page])).size > 0);
  return isThere ? { page, beliefs: [alias] } : undefined;
}

/** The subjects of the beliefs that could bear on a URL. */
export function subjectsOf(url: URL): string[] {
  return [shapeOf(url), ...pairsOf(url).map(([name]) => name)];
}

/** The known pages whose address is this one's less some parameters, the nearest first. A later page is never one. */
async function plainerPages(tx: Tx, url: URL): Promise<{ page: Page; kind: Kind<null>; subjects: string[] }[]> {
  const { parameters } = partsOf(url);
  if (parameters.length > MOST_PARAMETERS || url.search.length > LONGEST_QUERY) return [];
  const spare = parameters.filter(({ role, value }) => role !== "paging" || value === "1");
  const noIds = spare.filter(({ role }) => role !== "id");
  const choices = [...spare.map((one) => [one]), noIds, ...spare.map((one) => [...new Set([...noIds, one])])];
  const addresses = new Map(
    choices.filter(({ length }) => length > 0).map((dropped) => {
      const kept = parameters.filter((one) => !dropped.includes(one)).map(({ pair }) => pair);
      return [rebuilt(url, url.pathname, kept), [...new Set(dropped.map(({ pair }) => before("=", pair)))]];
    }),
  );
  const pages = await pagesAt(tx, [...addresses.keys()]);
  return [...addresses].flatMap(([address, subjects]) => {
    const page = pages.get(address);
    return page ? { page, kind: page.findings > 0 ? ITEM_VIEW : LIST_VIEW, subjects } : [];
  });
}

/** The address under which each URL's page is known, going by the beliefs about shapes alone. */
export async function ownAddresses({ tx, origin }: Profile, urls: readonly string[]): Promise<string[]> {
  const shapes = urls.map((url) => shapeOf(new URL(url)));
  const held = urls.length > 0 ? (await beliefsOf(tx, origin.id, [ALIAS], [...new Set(shapes)])).filter(isHeld) : [];
  return urls.map((url, index) => {
    const alias = held.find(({ subject }) => subject === shapes[index]);
    return alias ? rewritten(new URL(url), alias.claim) : url;
  });
}

/** Shared by the URLs that one rewrite would serve. */
function shapeOf(url: URL): string {
  const names = pairsOf(url).map(([name]) => name).sort();
  return `${patternOf(url).pattern.split("?", 1)[0]} ${routeOf(url) ?? ""} ${names.join("&")}`.slice(0, 300);
}

/** Undefined unless `page` is made of parts of `alias`. */
export function rewriteBetween(alias: URL, page: URL): Rewrite | undefined {
  if (alias.origin !== page.origin || alias.href === page.href) return undefined;
  const values = new Map(pairsOf(alias));
  const rewrite: Rewrite = {
    ...alias.pathname !== page.pathname && { segments: segmentsOf(page).length },
    parameters: pairsOf(page).map(([name, value]) => values.get(name) === value ? { name } : { name, tail: true }),
  };
  return rewrite.segments !== 0 && rewritten(alias, rewrite) === page.href ? rewrite : undefined;
}

export function rewritten(alias: URL, { segments, parameters }: Rewrite): string {
  const values = new Map(pairsOf(alias));
  const path = segments === undefined ? alias.pathname : segmentsOf(alias).slice(-segments).join("");
  const query = parameters.filter(({ name }) => values.has(name))
    .map(({ name, tail }) => `${name}=${tail ? VALUE_TAIL.exec(values.get(name)!)![0] : values.get(name)}`);
  return rebuilt(alias, path, query);
}

/** Each with the slash before it, and the last with any slash after it. */
function segmentsOf({ pathname }: URL): string[] {
  return pathname.match(/\/+[^/]+(?:\/+$)?/g) ?? [];
}

/** As they are written, since an address is known by its spelling. */
function pairsOf({ search }: URL): [name: string, value: string][] {
  return Array.from(search.slice(1).matchAll(/(?=[^&])([^&=]*)=?([^&]*)/g), ([, name, value]) => [name, value]);
}
