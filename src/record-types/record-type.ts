import type { Fault, OptionalPromise } from "../core/promises.ts";
import type { CrawlRecord, Fields, Finding } from "../core/records.ts";
import type { ItemType } from "../extract/extractor.ts";
import type { Page } from "../parse/page.ts";
import type { Editor } from "./editor.ts";
import type { FeedMapping } from "./feed-mapping.ts";
import type { Clues } from "./link-hints.ts";
import type { Matcher } from "./matching.ts";

/** All that the rest of the program knows of a built-in type. Its folder holds the parts. */
export interface RecordType<Data = Fields> extends ItemType<Data> {
  name: string;
  links: LinkHints;
  /** For the fields that a person types otherwise than as their declaration reads them. */
  editors?: Readonly<Record<string, Editor | undefined>>;
  /** For the fields whose values are not simply decided one by one. */
  review?: Readonly<Record<string, Reviewing | undefined>>;
  /** Makes sense of what a fact sheet's pages suggest together. A value may be merged from several. */
  arrange?<One extends Suggested>(suggestions: One[], isRejected: (field: string, value: unknown) => boolean): One[];
  /** Puts a merged record's facts where they belong, once it is known which of them stand. */
  settle?(sheet: Pick<Finding, "data" | "evidence">): void;
  /** What a record is of little use without. Any one field of each list will do. The first list names the item. */
  keyFields: readonly (readonly string[])[];
  /** The field that holds the site's own code for an item. */
  codeField?: string;
  /** For the fields whose values have several spellings, the one that a suggestion's stored id is made from. */
  identitiesV1: Readonly<Record<string, ((value: never) => string) | undefined>>;
  /** A host has one such record, keyed by its name and merged from all its pages. Otherwise each item has a page. */
  isFactSheet?: boolean;
  /** For a fact sheet: whether a part of a path, such as `contact`, is one that any business's site may have. */
  isInnerPage?(segment: string): boolean;
  /** Other people's details stand around its items, so a model is shown only the main region. */
  hasThirdParties?: boolean;
  /** For the bot page: its formats beside tables, and a sample CSV file. The mapping is loaded only to read a feed. */
  feeds?: { formats: readonly string[]; sample: string; loadMapping(): Promise<FeedMapping<Data>> };
  history?: History<Data>;
  /** Without one, its records have no groups. */
  matcher?: Matcher<Data>;
  /** The fields of a stored record that an earlier release kept against a promise. An upgrade takes them out. */
  unfitFields?(record: Pick<CrawlRecord<Data>, "url" | "data" | "evidence">): string[];
  /** A page's source, less what `address-precision` keeps out of a working copy. It changes only ASCII. */
  withoutHiddenPlace?(source: string, page: Page): string;
  /** What `audit` checks in each record, by promise. */
  checks?: readonly [OptionalPromise, (record: CrawlRecord<Data>) => Fault | false][];
}

export type Version<Data> = Pick<CrawlRecord<Data>, "key" | "url" | "data" | "evidence">;

/** How a record carries on from what was known of its item before. */
export interface History<Data = Fields> {
  /** Whether a new record is of the same item as one of the site's others that has its name. */
  relists(fresh: Version<Data>, earlier: Version<Data>, isGone: boolean): boolean;
  /** Edits `fresh`. `isNew` says that it has no past, and has appeared on a site whose stock was known. */
  carry(fresh: Version<Data>, past: { earlier?: Version<Data>; isNew: boolean; today: string }): void;
}

export interface Reviewing {
  /** A list's entries that have the same slot are rivals. By default it is their stored identity. */
  slot?(entry: never): string;
  /** A new entry is proposed in place of a dropped one of its family. By default a list is one family. */
  family?(entry: never): string;
  /** What makes it another suggestion, though `identitiesV1` and its price are the same. */
  terms?(entry: never): unknown[];
  /** Other fields that are part of the value, and are decided with it. */
  parts?(value: never): Fields;
}

/** One value of one field, with all the pages that give it. */
export interface Suggested {
  field: string;
  value: unknown;
  pages: { urlId: number }[];
  /** From 0 to 1. Pages that agree raise it. */
  confidence: number;
  /** Since when the site has given it. */
  firstSeen: number;
}

export interface LinkHints {
  /** From -50 to 50: how likely a link is to hold, or lead to, such a record. */
  hint(clues: Clues): number;
  /** Path segments under which even a page called "calendar" is an item. */
  itemSections?: ReadonlySet<string>;
  /** Matches the names of the sitemaps that list its pages. */
  sitemapName: RegExp;
  /** Whether sitemaps of categories and brands lead to its items. */
  readsListSitemaps?: boolean;
}
