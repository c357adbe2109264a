// How one page changes a site's memory. Every count has a ceiling, so a settled memory is not written again.
import { reaches } from "../../extract/candidates.ts";
import type { Digest } from "./digests.ts";
import type { FieldReader, OwnValue } from "./fields.ts";
import {
  AGREEING_PAGES,
  closestTemplate,
  MANY_PATTERNS,
  type Place,
  type SiteMemory,
  STUDIED_PAGES,
  type Template,
} from "./memory.ts";
import { areBeside, isFirm, type Places, type Spot } from "./places.ts";

const MOST = { templates: 4, marks: 60, places: 8, frameLines: 300 };
const SCORES = { least: -3, most: 12 };
/** The rows around an item's name that make its design. */
const WINDOW = { before: 3, after: 40 };
const SAME_DESIGN = 0.5;
export const FRAME_PAGES = 8;
/** After this many pages in a row of another design, the old one is forgotten. */
const REDESIGN_PAGES = 4;

/** A page that was read with confidence. */
export interface Example {
  reader: FieldReader;
  pattern: Digest;
  /** Tells it from other items, so that one item under several URLs counts once. */
  item: Digest;
  /** In the order of the type's learnt fields. */
  values: Map<string, OwnValue | undefined>;
  /** The page has shown an item before. */
  isRevisit: boolean;
}

/** Adds an example to the template of its design, or starts one. */
export function learnTemplate(memory: SiteMemory, example: Example): void {
  const { reader, pattern, item, values, isRevisit } = example;
  const { type } = reader.type.extractor;
  const kin = memory.templates.filter((one) => one.type === type);
  let template = closestTemplate(kin, reader.places.digests, SAME_DESIGN);
  if (!template) {
    const fields = Object.fromEntries(values.keys().map((field) => [field, []]));
    template = { type, patterns: [], items: [], marks: {}, fields, misses: 0, ...isRevisit && { isSuccessor: true } };
    if (memory.templates.length === MOST.templates) forget(memory, leastUsed(memory.templates));
    memory.templates.push(template);
  }
  template.misses = 0;
  if (isRevisit && template.isSuccessor) {
    for (const older of kin.slice(0, kin.includes(template) ? kin.indexOf(template) : undefined)) {
      if (older.patterns.includes(pattern)) missTemplate(memory, older);
    }
  }
  if (!template.patterns.includes(pattern) && template.patterns.length < MANY_PATTERNS) template.patterns.push(pattern);
  const isYoung = template.items.length < STUDIED_PAGES;
  if (template.items.includes(item) && !isRevisit) return;
  if (isYoung && !template.items.includes(item)) {
    template.items.push(item);
    countMarks(template, example, memory);
  }
  for (const [field, own] of values) {
    if (own && reaches(own.score, "stated")) vote(template, field, own, reader);
    if (reader.type.fields[field].kind !== "decimal") continue;
    // A heading or a description that names an amount on a few pages is not where the price is.
    for (const place of template.fields[field] ?? []) {
      const spot = reader.places.at(place.id);
      if (spot && place.score > 0 && !reader.read(field, spot)) place.score--;
    }
  }
}

/** Counts a page that was of this design and no longer is. */
export function missTemplate(memory: SiteMemory, template: Template): void {
  if (++template.misses >= Math.min(REDESIGN_PAGES, template.items.length)) forget(memory, template);
}

function forget(memory: SiteMemory, template: Template): void {
  memory.templates = memory.templates.filter((other) => other !== template);
}

function leastUsed(templates: readonly Template[]): Template {
  return templates.toSorted((a, b) => a.items.length - b.items.length)[0];
}

function countMarks(template: Template, { reader: { places }, values }: Example, { frame }: SiteMemory): void {
  const shown = [...values.values()].flatMap((own) => own?.rows.slice(0, 1) ?? []);
  const anchor = places.rows.indexOf(shown[0]);
  const near = [...shown, ...places.rows.slice(Math.max(0, anchor - WINDOW.before), anchor + WINDOW.after)]
    .filter(({ wording, line }) => line.region !== "footer" && !(frame && wording in frame.lines));
  const fresh = new Set(near.flatMap(({ mark, wording, isNameless }) => isNameless ? [mark, wording] : mark));
  const { marks, items } = template;
  for (const mark of Object.keys(marks).map(Number)) {
    if (places.digests.has(mark)) marks[mark]++;
    else if (marks[mark] < items.length / 2) delete marks[mark];
  }
  if (items.length > AGREEING_PAGES) return;
  for (const mark of fresh) if (Object.keys(marks).length < MOST.marks) marks[mark] ??= 1;
}

/** Pages vote as they read alone, so that a lesson can never confirm itself. */
function vote(template: Template, field: string, own: OwnValue, reader: FieldReader): void {
  if (own.rows.length === 0) return;
  const places = template.fields[field] ??= [];
  const count = (spot: Spot, step: number): Place => {
    let place = places.find(({ id }) => id === spot.place);
    if (!place) {
      places.push(
        place = { id: spot.place, mark: spot.row.mark, path: reader.places.describe(spot), score: 0, sureScore: 0 },
      );
    }
    place.score = clamped(place.score + step);
    if (own.isSure) place.sureScore = clamped(place.sureScore + step);
    return place;
  };
  const right = new Map(own.spots.map((spot) => [spot.place, spot]));
  for (const spot of right.values()) {
    const place = count(spot, 1);
    delete place.isApart;
    if (typeof own.value === "string" && spot.text !== own.value && spot.text.includes(own.value)) {
      if (reader.type.fields[field].kind === "text") place.isPartial = true;
    }
  }
  for (const spot of rivalsOf(field, own, places, reader).filter(({ place }) => !right.has(place))) {
    const place = count(spot, -1);
    if (own.rows.some((row) => areBeside(row, spot.row))) delete place.isApart;
    else if (place.score < 0) place.isApart = true;
  }
  const strength = ({ score, sureScore }: Place): number => Math.max(score, sureScore, -score / 2);
  if (places.length > MOST.places) {
    template.fields[field] = places.sort((a, b) => strength(b) - strength(a)).slice(0, MOST.places);
  }
}

/** The spots that hold another value: in places that are known and, where markup has settled a price, next to it. */
function rivalsOf(field: string, own: OwnValue, places: readonly Place[], reader: FieldReader): Spot[] {
  const isSettledPrice = own.isSure && reader.type.fields[field].kind === "decimal";
  const around = reader.places.rows.filter((row) => isSettledPrice && areBeside(row, own.rows[0]))
    .flatMap(({ spots }) => spots.filter(isFirm));
  const ids = new Set([...places.map(({ id }) => id), ...around.map(({ place }) => place)]);
  return [...ids].flatMap((id) => reader.read(field, reader.places.at(id)) ?? [])
    .filter(({ values }) => !reader.agree(field, values[field], own.value)).map(({ spot }) => spot);
}

function clamped(score: number): number {
  return Math.min(SCORES.most, Math.max(SCORES.least, score));
}

/** Narrows the frame to what this page has too. Says whether the page lacks most of a frame that was settled. */
export function learnFrame(memory: SiteMemory, { rows }: Places, pattern: Digest, mayBegin: boolean): boolean {
  const { frame } = memory;
  if (!frame) {
    const ends = [...rows.slice(0, MOST.frameLines / 2), ...rows.slice(-MOST.frameLines / 2)];
    const lines = Object.fromEntries(ends.map(({ wording }) => [wording, 0]));
    if (mayBegin) memory.frame = { pattern, pages: 1, lines, misses: 0 };
    return false;
  }
  const shown = new Set(rows.map(({ wording }) => wording));
  const lines = Object.keys(frame.lines).map(Number);
  const missing = lines.filter((wording) => !shown.has(wording));
  const isStrange = frame.pages > AGREEING_PAGES && missing.length > lines.length * 0.7;
  frame.misses = isStrange ? frame.misses + 1 : 0;
  if (frame.misses === REDESIGN_PAGES) delete memory.frame;
  if (isStrange || frame.pages === FRAME_PAGES) return isStrange;
  frame.pages++;
  for (const wording of missing) if (++frame.lines[wording] > 1) delete frame.lines[wording];
  return false;
}
