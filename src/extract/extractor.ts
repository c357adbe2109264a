import type { PromiseSwitches } from "../core/promises.ts";
import type { Fields, Finding } from "../core/records.ts";
import type { Page } from "../parse/page.ts";
import type { Draft } from "./candidates.ts";
import type { FieldsOf } from "./fields.ts";
import type { PageText } from "./region.ts";

export type FieldOf<T> = keyof T & string;

/** How the resolver treats one field. */
export interface FieldTraits<T, Value> {
  /**
   * Values with the same identity agree. By default text is compared without case or spacing, a decimal without its
   * trailing zeros, and anything else as JSON. The value kept is that of the heaviest candidate.
   */
  identity?(value: Value): string;
  /** The field is a list that gathers up to this many entries, best first. Offer arrays; each entry is judged alone. */
  gathers?: number;
  /** A value offered together with this other field counts only if that value won: a currency follows its price. */
  follows?: FieldOf<T>;
  /** It still counts where a user's rule sets the field that it follows: a corrected amount keeps its currency. */
  survivesRule?: boolean;
  /**
   * What to do when markup gives a value that no `text` candidate does, and the text clearly gives another:
   * report a "markup-conflict", or report it and also discard the markup's value.
   */
  onConflict?: "report" | "prefer-visible";
}

/** An item's chosen fields. */
export type Resolved<T> = Pick<Finding<T>, "data" | "evidence" | "confidence">;

export interface ReadOptions {
  /** Only JSON-LD, microdata, RDFa and meta may be read. Candidates from any other source are discarded. */
  structuredOnly: boolean;
  promises: PromiseSwitches;
  /** The page is known to be an item's own, so it need not look like one. */
  isItem?: boolean;
}

/**
 * What differs between record types. A page goes through `read`, the user's rules, the resolver, `accepts`,
 * `keepPromises` and `key`, in that order.
 *
 * The resolver groups a field's candidates by identity. A group's score is 1 - ∏(1 - weight) over the heaviest
 * candidate of each source, so only different sources add up. The best score wins, and the first offered wins a tie.
 * The field is left out when that score is not `believed`, or is tied and not `clear`. Rules override all.
 */
export interface Extractor<T> {
  type: string;
  /** Raise it when the same page would give another record, so that unchanged pages are read again. */
  version: number;
  fields: { [Field in keyof T]?: FieldTraits<T, EntryOf<NonNullable<T[Field]>>> };
  /** The page's items, the main one first. None if it is not a page of this type. */
  read(page: Page, options: ReadOptions): Draft<T>[];
  /** Whether the chosen fields make a record. Not asked where a user's rule set a field. */
  accepts(item: Resolved<T>, page: Page): boolean;
  /**
   * The site's own id for the item. Without one, the key is the page's trusted canonical URL plus the draft's variant.
   * The variant is also added to an id that an earlier item on the page has taken.
   */
  key(data: T, page: Page): string | undefined;
  /** Without it, equal keys are one item and different keys are two. */
  likeness?: Likeness<T>;
  /** Reads words that a user's rule or the model gave for a field: `price` and "£4.20" give a price and a currency. */
  readField(field: FieldOf<T>, text: string, page: PageText): Partial<T> | undefined;
  /**
   * The last step, whatever the source: edits `data` and `evidence` in place until they keep the promises in force.
   * Evidence for a field that it deletes is dropped afterwards, and all evidence is then cut short.
   */
  keepPromises?(item: Resolved<T>, promises: PromiseSwitches, page: PageText): void;
  /** Then, and after a correction: sets in place the fields that follow from those that are left. */
  derive?(item: Omit<Resolved<T>, "confidence">): void;
}

export type Listed<T> = Pick<Finding<T>, "data" | "url">;

/** How the items on two of a site's pages are compared. */
export interface Likeness<T> {
  /** What it is called, in a form that is equal wherever it is. Empty if it has no name. */
  nameOf(item: Listed<T>): string;
  /** `renamed` is two items within one market, but may be a translation between markets. */
  compare(a: Listed<T>, b: Listed<T>): "same" | "renamed" | "distinct";
  /** Whether a page that showed `old` now shows another item, as when an auction's lot numbers are used again. */
  replaces?(fresh: Listed<T>, old: Listed<T>): boolean;
  /** Equal on the pages of one item. */
  fingerprint(item: Listed<T>): string;
}

/** What reading a page needs of a record type. */
export interface ItemType<T = Fields> {
  fields: FieldsOf<T>;
  extractor: Extractor<T>;
  /** The fields whose places are learnt from a site's pages. The one that names the item comes first. */
  learntFields?: readonly FieldOf<T>[];
}

/** A list's entry. A list that does not gather, such as `priceBreaks`, is compared whole and takes no `identity`. */
type EntryOf<Value> = Value extends readonly (infer Entry)[] ? Entry : Value;
