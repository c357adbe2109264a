// Whether a site's records could be true. Each test needs several records to fail it, or one that fails it plainly.
import type { Fields } from "../../core/records.ts";
import { longPattern } from "../../core/long-pattern.ts";
import { patternOf } from "../../parse/urls/patterns.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { among, type Facts, type Fault, largestGroup, percent, type Sampled } from "./figures.ts";

/** Two records that give different values for one of these are two items, however alike. */
const TELLING = ["sku", "gtin", "mpn", "reference", "packSize", "condition", "bedrooms", "transaction"];
/** So many pages, and such a share of all, must have one value before it is suspect. Markup is believed longer. */
const ONE_VALUE = { name: { pages: 3, share: 0.25 }, price: { pages: 5, statedPages: 8, share: 0.75 } };
const SEVERAL = { records: 2, share: 0.05 };

/** What heads a part of a page, or a list, and is no item's name, address, brand or code. */
const HEADING = longPattern("i")`
  ^(?:(?:customers? |product |property |more |additional |key |all |our |latest |featured |related |similar )*
  (?:reviews?|feedback|description|details|specifications?|information|features|overview|products|properties|items)
  |home|menu|search(?: results)?|categories|basket|cart|brand|manufacturer|model|sku|price|availability|quantity
  |share|contact(?: us)?|(?:page )?not found|loading\W*|undefined|null|.*\{\{.*)(?: ?\(\d+\))?:?$`;
/** What kind of home it is, where its address should be. */
const KIND_OF_HOME = longPattern("i")`
  ^(?:\d+ bed\w* )?(?:(?:semi-?|end of )?(?:detached|terraced?) )?(?:house|flat|apartment|bungalow|property)
  (?: for sale| to (?:let|rent))?,?(?: [a-z]{1,2}\d\w?(?: \d[a-z]{2})?)?$`;

/** A field, what completes "3 of its records…", and which records those are. */
type Oddity = [field: string, says: string, isOdd: (data: Fields) => boolean];

const ODDITIES: readonly Oddity[] = [
  ...["name", "address", "brand", "sku", "mpn", "reference"].map((
    field,
  ): Oddity => [field, `have a heading as their ${field}`, (data) => HEADING.test(String(data[field] ?? ""))]),
  ["address", "have a kind of home as their address", ({ address = "" }) => KIND_OF_HOME.test(`${address}`)],
  ["rentPeriod", "are rents with no period", (data) => data.transaction === "let" && !!data.price && !data.rentPeriod],
  ["price", "are for sale at the price of a rent", (data) => data.transaction === "sale" && Number(data.price) < 3000],
  [
    "price",
    "are to let at the price of a sale",
    ({ rentPeriod, price }) => (rentPeriod === "week" || rentPeriod === "month") && Number(price) > 60_000,
  ],
  ["bedrooms", "have over 20 bedrooms", ({ bedrooms }) => Number(bedrooms) > 20],
];

/** The field that names an item. */
function namingField({ type }: Sampled): string {
  return RECORD_TYPES.get(type)!.keyFields[0][0];
}

function nameOf(record: Sampled): string | undefined {
  return (record.data[namingField(record)] as string | undefined)?.toLowerCase().replace(/[^\p{L}\d+]+/gu, " ").trim();
}

/** The records of each built-in type that has a page for each item. */
function itemsByType(sample: readonly Sampled[]): Sampled[][] {
  const items = sample.filter(({ id, type }) =>
    id > 0 && RECORD_TYPES.has(type) && !RECORD_TYPES.get(type)!.isFactSheet
  );
  return [...Map.groupBy(items, ({ type }) => type).values()];
}

export function duplicates({ sample, namesakes }: Facts): Fault[] {
  return itemsByType([...sample, ...namesakes]).flatMap((records) => {
    const named = Map.groupBy(records.filter(nameOf), nameOf).values();
    const pairs = named.flatMap((alike) =>
      alike.flatMap((record, index) => {
        const twin = alike.slice(0, index).find((earlier) => mayBeOne(earlier, record));
        return twin ? [[twin, record]] : [];
      })
    ).toArray();
    if (pairs.length === 0 || pairs.length < records.length / 100) return [];
    return { detail: `${among(pairs, records, "record")} seem to repeat another`, records: pairs.flat() };
  });
}

function mayBeOne(a: Sampled, b: Sampled): boolean {
  const differ = (read: (record: Sampled) => unknown): boolean =>
    read(a) !== undefined && read(b) !== undefined && read(a) !== read(b);
  const isRepriced = !differ(({ data }) => data.currency) && differ(({ data }) => data.price && Number(data.price));
  const isOther = differ(({ signs }) => signs.id) && differ(({ signs }) => signs.picture);
  return a.url !== b.url && !isRepriced && !isOther && !TELLING.some((field) => differ(({ data }) => data[field]));
}

export function implausibleRecords({ sample }: Facts): Fault[] {
  return itemsByType(sample).flatMap((records) => {
    const pages = [...Map.groupBy(records, ({ url }) => url).values()];
    const firsts = pages.map(([first]) => first);
    return [oneValue(firsts), oddities(records), mixedCurrencies(records), strays(pages), labelsAsVariants(pages)]
      .flat();
  });
}

/** `pages` has one record from each page, since variants share much. */
function oneValue(pages: Sampled[]): Fault[] {
  return [namingField(pages[0]), "price", "mpn", "gtin", "reference"].flatMap((field) => {
    const having = pages.filter(({ data }) => data[field] !== undefined);
    const same = largestGroup(having, ({ data }) => String(data[field]).toLowerCase());
    const limit = field === "price" ? ONE_VALUE.price : ONE_VALUE.name;
    const least = field === "price" && same[0]?.isPriceStated ? ONE_VALUE.price.statedPages : limit.pages;
    if (same.length < least || same.length < pages.length * limit.share) return [];
    const share = percent(same.length / pages.length);
    return { detail: `${share} of its pages give one and the same ${field}`, field, records: same };
  });
}

function oddities(records: Sampled[]): Fault[] {
  return ODDITIES.flatMap(([field, says, isOdd]) => {
    const odd = records.filter(({ data }) => isOdd(data));
    const isSeveral = odd.length >= Math.max(SEVERAL.records, records.length * SEVERAL.share);
    // One name that is a heading is one false record.
    const isFault = isSeveral || (odd.length > 0 && field === namingField(odd[0]));
    return isFault ? { detail: `${among(odd, records, "record")} ${says}`, field, records: odd } : [];
  });
}

function mixedCurrencies(records: Sampled[]): Fault[] {
  const priced = records.filter(({ data }) => data.currency);
  const usual = largestGroup(priced, ({ data }) => data.currency)[0]?.data.currency;
  const others = priced.filter(({ data }) => data.currency !== usual);
  if (others.length === 0 || others.length < priced.length / 100) return [];
  const codes = [...new Set(others.map(({ data }) => data.currency))].slice(0, 3).join(" or ");
  return [{
    detail: `${among(others, priced, "price")} are in ${codes}, and the rest in ${usual}`,
    fix: "Leave the other currencies' pages out with `scope.exclude`, or teach the currency",
    field: "currency",
    records: others,
  }];
}

/** A table of one item's facts can pass for a table of its variants, whose codes are then "Finish" or "Weight". */
function labelsAsVariants(pages: Sampled[][]): Fault[] {
  const isLabel = (code: unknown): boolean => /^\p{Lu}\p{Ll}{3,}(?: \p{L}+)*$/u.test(String(code ?? ""));
  const odd = pages.filter(({ length }) => length > 1).flat().filter(({ isFed, data }) =>
    !isFed && isLabel(data.mpn ?? data.sku)
  );
  const detail = `${odd.length} of its variants have plain words as their code`;
  return odd.length < SEVERAL.records ? [] : [{
    detail,
    fix: "Write a rule for those pages, or leave them out with `scope.exclude`",
    field: "mpn",
    records: odd,
  }];
}

/** Records from the home page, from a list's later page, or from an odd kind of page that lacks what items have. */
function strays(pages: Sampled[][]): Fault[] {
  const patterns = new Map(
    pages.map(([first]) => [first, URL.canParse(first.url) ? patternOf(new URL(first.url)) : undefined]),
  );
  const kindOf = (record: Sampled): string => patterns.get(record)?.pattern ?? "";
  const [kinds, usual] = [Map.groupBy(patterns.keys(), kindOf), largestGroup([...patterns.keys()], kindOf)];
  if (usual.length < ONE_VALUE.price.pages) return [];
  const marks = ["price", "sku", "reference"]
    .filter((field) => usual.filter(({ data }) => field in data).length >= usual.length * 0.9);
  const isBare = ({ data }: Sampled): boolean => marks.some((field) => !(field in data));
  const odd = pages.filter(({ length }) => length === 1).flat().filter((record) => {
    const [pattern, kind] = [patterns.get(record), kinds.get(kindOf(record))!];
    if (!pattern || record.isFed || kind.length === usual.length) return false;
    const { pathname, search } = new URL(record.url);
    return pathname + search === "/" || pattern.paging || (kind.length < usual.length / 3 && kind.every(isBare));
  });
  if (odd.length === 0) return [];
  return [{
    detail: `${among(odd, pages, "page")} with a record look more like lists than like its items`,
    fix: "If they are, teach that they are no item",
    records: odd,
  }];
}
