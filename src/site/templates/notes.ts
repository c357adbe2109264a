// A page that is read before a lesson is learnt leaves a note. The note says whether the lesson would have changed
// what the page gave, so that only such pages are read again.
import { type BarePrice, currencyFor } from "./currency.ts";
import { type Digest, readSketch } from "./digests.ts";
import {
  isInFrame,
  isLearnt,
  isUsual,
  lessonFor,
  mayBeUnder,
  overrules,
  type Place,
  placesOf,
  type SiteMemory,
  type Template,
  vouchesFor,
} from "./memory.ts";

export interface PageNote {
  pattern: Digest;
  /** Of all its places and marks. */
  sketch: string;
  /** What it gave, if anything. */
  item?: { type: string; fields: Record<string, NotedField>; price?: BarePrice; market?: string };
  /** What the lessons of that time had for it, and so have given it already. */
  had?: string[];
}

/** Where a field was read. It is empty for one that no lesson could overrule. */
export interface NotedField {
  places?: Digest[];
  marks?: Digest[];
  wordings?: Digest[];
  /** The marks of the lines around it. */
  beside?: Digest[];
}

/**
 * Past these, a page is read by a new lesson only once it has changed. `aside` is for a pattern that has shown no item,
 * on a site whose items have been found elsewhere.
 */
const MOST_NOTES = { pattern: 200, aside: 12, origin: 600, patterns: 40 };

export function hasRoomForNote({ noted, templates }: SiteMemory, pattern: Digest): boolean {
  const counts = Object.values(noted);
  const isAside = templates.some(isLearnt) && !templates.some((one) => mayBeUnder(one, pattern));
  const hasSlot = pattern in noted
    ? noted[pattern] < (isAside ? MOST_NOTES.aside : MOST_NOTES.pattern)
    : counts.length < MOST_NOTES.patterns;
  return hasSlot && counts.reduce((sum, count) => sum + count, 0) < MOST_NOTES.origin;
}

/** All of a memory that bears on how a page is read. While it stays the same, no note needs a look. */
export function lessonsOf(memory: SiteMemory): string {
  const templates = memory.templates.map((template) => [
    template.patterns,
    Object.keys(template.marks).filter((mark) => isUsual(template, Number(mark))),
    Object.keys(template.fields).map((field) =>
      Object.values(placesOf(template, field)).map((places) =>
        places.map((one) => `${one.id} ${overrules(template, one)}`).sort()
      )
    ),
  ]);
  return JSON.stringify([templates, memory.frame?.pages, memory.currencies]);
}

/** Whether a memory has anything for the noted page that it did not have when the page was read. */
export function isOutdated(note: PageNote, memory: SiteMemory): boolean {
  return gainsOf(note, memory).some((gain) => !note.had?.includes(gain));
}

/** A name for each way in which a memory could change what the page gives. */
export function gainsOf({ pattern, sketch, item }: PageNote, memory: SiteMemory): string[] {
  const page = readSketch(sketch);
  const placesOn = (template: Template, field: string): Place[] =>
    placesOf(template, field).learnt.filter(({ id }) => page.has(id));
  if (!item) {
    return [...new Set(memory.templates.map(({ type }) => type))].filter((type) => {
      const template = lessonFor(memory, type, page);
      const shown = Object.keys(template?.fields ?? {}).filter((field) => placesOn(template!, field).length > 0);
      return template && vouchesFor(template, page, pattern, shown);
    });
  }
  const gains = Object.entries(item.fields)
    .filter(([, { wordings }]) => wordings?.every((wording) => isInFrame(memory, pattern, wording)))
    .map(([field]) => `${field} is in the frame`);
  const currency = item.price && item.market !== undefined && currencyFor(item.price, memory.currencies[item.market]);
  if (currency) gains.push(currency);

  const template = lessonFor(memory, item.type, page);
  for (const field of Object.keys(template?.fields ?? {})) {
    const learnt = placesOn(template!, field);
    const { places, marks = [], beside = [] } = item.fields[field] ?? { places: [] };
    if (!places) continue;
    const isInUsualPlace = places.length > 0 && marks.some((mark) => isUsual(template!, mark));
    const decoys = placesOf(template!, field).decoys.filter(({ id }) => places.includes(id));
    // Any place may fill a gap.
    const better = learnt.filter((one) =>
      marks.length === 0 || (overrules(template!, one) && !beside.includes(one.mark))
    );
    if (!isInUsualPlace) gains.push(...better.map(({ id }) => `${field} at ${id}`));
    if (places.length > 0 && decoys.length === places.length) gains.push(`${field} is a decoy`);
  }
  return gains;
}
