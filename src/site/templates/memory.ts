// What an origin's pages have taught, and the questions that can be asked of it. It is stored as JSON.
import type { Digest } from "./digests.ts";

export interface SiteMemory {
  templates: Template[];
  frame?: Frame;
  /** By market, which is a path's leading `/en-ca`, or `""`. */
  currencies: Record<string, Currencies>;
  /** How many more pages must be studied before the site counts as known. */
  toStudy: number;
  /** On how many studied pages with a stated price each field was found, up to `STUDIED_PAGES`. */
  shown: Record<string, number>;
  /** A template has read something that a page alone did not give, so a redesign must not be missed. */
  hasHelped?: boolean;
  /** How many pages have been noted, by the digest of their URL pattern. */
  noted: Record<Digest, number>;
}

/** One design of item page. */
export interface Template {
  type: string;
  /** The digests of the URL patterns that it has been seen under. */
  patterns: Digest[];
  /** The digests of the keys of the items that it was learnt from, up to `STUDIED_PAGES`. */
  items: Digest[];
  /** On how many of their pages each mark stood near the item. */
  marks: Record<Digest, number>;
  fields: Record<string, Place[]>;
  /** It was first seen on a page that had shown an item before, so it may be a redesign. */
  isSuccessor?: boolean;
  /** Pages in a row that have left it for another design. */
  misses: number;
}

/** A place that has held a field's value on some page. */
export interface Place {
  id: Digest;
  /** That of its line. */
  mark: Digest;
  /** For `explain`. */
  path: string;
  /** Up when it holds the value that the page was read to have, and down when it holds another. */
  score: number;
  /** The same, counting only pages whose markup states the value. */
  sureScore: number;
  /** It has held another value far from the right one, as another item's card does. */
  isApart?: boolean;
  /** The value has been only a part of its text. */
  isPartial?: boolean;
}

/** The lines that every page repeats. */
export interface Frame {
  /** That of the page that it began with, which showed no item or was the home page. */
  pattern: Digest;
  pages: number;
  /** How many of those pages each line's wording was missing from. */
  lines: Record<Digest, number>;
  /** Pages in a row that lacked most of it. */
  misses: number;
}

export interface Currencies {
  /** By pages' markup, or as the one that a switcher has selected. */
  stated: string[];
  /** By a switcher. */
  offered: string[];
}

/** Whatever can say which digests a page has: its places, or the sketch in its note. */
export type Digests = Pick<ReadonlySet<Digest>, "has">;

export const STUDIED_PAGES = 16;
/** Enough for each field where markup has said all, until some page turns out to need help. */
export const FIRST_PAGES = 5;
/** This many pages must agree before anything is a lesson. */
export const AGREEING_PAGES = 3;
/** To overrule what a page says when it is read alone takes a wider lead. */
const OVERRULING_SCORE = 5;
const DECOY_SCORE = -2;
const USUAL_SHARE = 0.7;
/** How much of a template a page must have. It takes more under a URL pattern where the template was never seen. */
const FIT = { known: { share: 0.6, fields: 2 }, unknown: { share: 0.85, fields: 3 } };
/** Seen under this many patterns, a template's URLs follow none: they start with a brand or a town. */
export const MANY_PATTERNS = 3;

export function readMemory(json: string | null | undefined): SiteMemory {
  return json ? JSON.parse(json) : { templates: [], currencies: {}, toStudy: STUDIED_PAGES, shown: {}, noted: {} };
}

export function isLearnt(template: Template): boolean {
  return template.items.length >= AGREEING_PAGES;
}

export function mayBeUnder({ patterns }: Template, pattern: Digest): boolean {
  return patterns.includes(pattern) || patterns.length >= MANY_PATTERNS;
}

export function isUsual({ marks, items }: Template, mark: Digest): boolean {
  return (marks[mark] ?? 0) >= USUAL_SHARE * items.length;
}

/** The share of the template's usual marks that a page has. */
export function fitOf(template: Template, page: Digests): number {
  const usual = Object.keys(template.marks).map(Number).filter((mark) => isUsual(template, mark));
  return usual.filter((mark) => page.has(mark)).length / Math.max(usual.length, 1);
}

export function closestTemplate(templates: readonly Template[], page: Digests, least: number): Template | undefined {
  return templates.map((template) => ({ template, fit: fitOf(template, page) })).filter(({ fit }) => fit >= least)
    .sort((a, b) => b.fit - a.fit)[0]?.template;
}

/** The learnt template that a page is of, if any. */
export function lessonFor({ templates }: SiteMemory, type: string, page: Digests): Template | undefined {
  return closestTemplate(templates.filter((one) => one.type === type && isLearnt(one)), page, FIT.known.share);
}

/** Whether a page that shows these fields in the template's places is an item's, though it did not seem so alone. */
export function vouchesFor(template: Template, page: Digests, pattern: Digest, fields: readonly string[]): boolean {
  const least = mayBeUnder(template, pattern) ? FIT.known : FIT.unknown;
  const [naming] = Object.keys(template.fields).filter((field) => placesOf(template, field).learnt.length > 0);
  return fields.includes(naming) && fields.length >= least.fields && fitOf(template, page) >= least.share;
}

/** Where a field is, the best first, and the decoys that only look like it. Markup's word outranks the text's. */
export function placesOf(template: Template, field: string): { learnt: Place[]; decoys: Place[] } {
  const places = template.fields[field] ?? [];
  const scoreOf = (place: Place): number =>
    places.some(({ sureScore }) => sureScore >= AGREEING_PAGES) ? place.sureScore : place.score;
  return {
    learnt: places.filter((place) => scoreOf(place) >= AGREEING_PAGES).sort((a, b) => scoreOf(b) - scoreOf(a)),
    decoys: places.filter((place) => scoreOf(place) <= DECOY_SCORE),
  };
}

/** Whether a place is on nearly every page, and so often right that a value found away from it is in doubt. */
export function overrules(template: Template, { mark, score, sureScore }: Place): boolean {
  return isUsual(template, mark) && (score >= OVERRULING_SCORE || sureScore >= AGREEING_PAGES);
}

/** Pages like the one that the frame began with may all be items, whose shared words are their own. */
export function isInFrame({ frame }: SiteMemory, pattern: Digest, wording: Digest): boolean {
  return frame !== undefined && frame.pages > AGREEING_PAGES && frame.pattern !== pattern && wording in frame.lines;
}
