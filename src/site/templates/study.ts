// One page's meeting with its site's memory: the memory helps to read the page, and the page teaches the memory.
import type { Fields } from "../../core/records.ts";
import { Draft, reaches } from "../../extract/candidates.ts";
import type { ItemType, ReadOptions } from "../../extract/extractor.ts";
import type { DraftReader, Drafts } from "../../extract/items.ts";
import { type Resolution, resolve } from "../../extract/resolver.ts";
import type { Page } from "../../parse/page.ts";
import { applyTemplate, discountFrame, offerHeading, readTemplate } from "./apply.ts";
import { barePriceOf, marketOf, offerCurrency, readSwitcher, rememberCurrencies } from "./currency.ts";
import { type Digest, digest, sketchOf } from "./digests.ts";
import { FieldReader, isStated, type OwnValue } from "./fields.ts";
import { type Example, FRAME_PAGES, learnFrame, learnTemplate, missTemplate } from "./learn.ts";
import {
  type Currencies,
  FIRST_PAGES,
  isInFrame,
  isLearnt,
  isUsual,
  lessonFor,
  mayBeUnder,
  placesOf,
  readMemory,
  type SiteMemory,
  STUDIED_PAGES,
  vouchesFor,
} from "./memory.ts";
import { gainsOf, hasRoomForNote, type NotedField, type PageNote } from "./notes.ts";
import { areBeside, Places, type Row } from "./places.ts";

/** What the crawl knows of a page before it is read. */
export interface SiteContext {
  /** Its origin's `SiteMemory` as it is stored, if there is one yet. */
  memory: string | null;
  pattern: string;
  /** It has shown an item before. */
  hadItem: boolean;
  /** It is being read again for a lesson. It has had its say and leaves no note, so it is not fetched a third time. */
  isReread?: boolean;
}

/** What a page leaves behind. */
export interface Learnt {
  /** The new memory, if the page has changed it. */
  memory?: string;
  note?: PageNote;
}

/** Of the revisited pages whose markup says all, these few are checked for a redesign. */
const WATCH_ONE_IN = 8;

/** Without a `SiteContext` the page is read alone, and only its own currency switcher is of help. */
export class Study implements DraftReader {
  readonly #memory: SiteMemory;
  readonly #pattern: Digest;
  readonly #examples: Example[] = [];
  readonly #stated: string[] = [];
  readonly #shown: string[] = [];
  #item?: PageNote["item"];
  #places?: Places;
  #switcher?: Currencies;

  constructor(private readonly page: Page, private readonly site?: SiteContext) {
    this.#memory = readMemory(site?.memory);
    this.#pattern = digest(site?.pattern ?? "");
  }

  /** The extractor's drafts, with what the site has taught. */
  read(type: ItemType, options: ReadOptions): Drafts {
    const { extractor } = type;
    const alone = extractor.read(this.page, options);
    if (!type.learntFields || options.structuredOnly) return { drafts: alone };
    const own = resolve(alone[0]?.candidates ?? [], extractor.fields);
    const isAccepted = alone.length > 0 && extractor.accepts(own, this.page);
    if (isAccepted && isStatedIn(own, "currency")) this.#stated.push(own.data.currency as string);

    const isHelped = this.site && this.#isWorthStudy(type, isAccepted ? own : undefined);
    if (isHelped && isAccepted && isStatedIn(own, "price")) this.#shown.push(...fieldsIn(own, type));
    const read = isHelped ? this.#readWithSite(type, options, alone, isAccepted) : { drafts: alone };
    if (read.isItem ?? isAccepted) this.#settleCurrency(read.drafts, type, isHelped ? undefined : own);
    return read;
  }

  /** Call it once, after all the types have been read. */
  learn(): Learnt | undefined {
    const [memory, places, pattern] = [this.#memory, this.#places, this.#pattern];
    if (!this.site || this.site.isReread) return undefined;
    const market = marketOf(this.page.url);
    const note = places && this.#note(places);
    const isNews = this.#stated.some((code) =>
      market !== undefined && !memory.currencies[market]?.stated.includes(code)
    );
    if (!places && !isNews) return undefined;
    rememberCurrencies(memory, market, { stated: this.#stated, offered: [] });
    if (places) {
      if (memory.toStudy > 0 && this.#stated.length === 0) {
        rememberCurrencies(memory, market, this.#switcher ??= readSwitcher(this.page));
      }
      memory.toStudy = Math.max(0, memory.toStudy - 1);
      for (const field of this.#shown) memory.shown[field] = Math.min(STUDIED_PAGES, (memory.shown[field] ?? 0) + 1);
      const isStrange = learnFrame(memory, places, pattern, !this.#item || this.page.url.pathname === "/");
      if (this.site.hadItem) this.#watchForRedesign(places, isStrange);
      for (const example of this.#examples) learnTemplate(memory, example);
    }
    const json = JSON.stringify(memory);
    return { memory: json === this.site.memory ? undefined : json, note };
  }

  /** A page needs none if a fully studied template finds nothing unusual in it, and its currency is settled. */
  #note({ digests }: Places): PageNote | undefined {
    const [memory, pattern, item] = [this.#memory, this.#pattern, this.#item];
    const template = item && lessonFor(memory, item.type, digests);
    const isSettled = template?.items.length === STUDIED_PAGES && (!item!.price || item!.price.guess) &&
      Object.values(item!.fields).every(({ marks }) => marks?.some((mark) => isUsual(template, mark)) ?? true);
    if (isSettled || !hasRoomForNote(memory, pattern)) return undefined;
    memory.noted[pattern] = (memory.noted[pattern] ?? 0) + 1;
    const note = { pattern, sketch: sketchOf(digests), item };
    return { ...note, had: gainsOf(note, memory) };
  }

  /** Working out a page's places takes time, which is saved where they could neither teach nor tell anything. */
  #isWorthStudy(type: ItemType, own: Resolution | undefined): boolean {
    const { templates, toStudy, shown, frame, hasHelped } = this.#memory;
    const isWatched = this.site!.hadItem && (hasHelped || digest(this.page.url.href) % WATCH_ONE_IN === 0);
    const mayFit = templates.some((one) => isLearnt(one) && mayBeUnder(one, this.#pattern));
    if (isWatched || (toStudy > 0 && !mayFit)) return true;
    if (!own) {
      return mayFit || this.site!.hadItem || (frame?.pages ?? 0) < FRAME_PAGES ||
        hasRoomForNote(this.#memory, this.#pattern);
    }
    const isLacking = (field: string): boolean =>
      own.data[field] === undefined &&
      templates.some((one) => one.type === type.extractor.type && placesOf(one, field).learnt.length > 0);
    const isUntaught = (field: string): boolean => (shown[field] ?? 0) < (hasHelped ? STUDIED_PAGES : FIRST_PAGES);
    return !isStatedIn(own, "price") || type.learntFields!.some(isLacking) || fieldsIn(own, type).some(isUntaught);
  }

  #readWithSite(type: ItemType, options: ReadOptions, alone: Draft<Fields>[], isAccepted: boolean): Drafts {
    const { extractor, learntFields: fields = [] } = type;
    const places = this.#places ??= new Places(this.page);
    const reader = new FieldReader(type, this.page, places);
    const repeats = ({ wording }: Row): boolean => isInFrame(this.#memory, this.#pattern, wording);
    const template = lessonFor(this.#memory, extractor.type, places.digests);
    const readings = template && readTemplate(template, reader, repeats);
    const isVouched = !!readings && vouchesFor(template, places.digests, this.#pattern, [...readings.keys()]);
    if (!isAccepted && !isVouched) return { drafts: alone };

    const drafts = alone.length > 0 ? alone : extractor.read(this.page, { ...options, isItem: true });
    const draft = drafts[0] ??= new Draft({});
    const hadFrame = discountFrame(draft, fields, reader, repeats);
    const own = resolve(draft.candidates, extractor.fields);
    const values = new Map(fields.map((field) => [field, reader.ownValue(field, own)]));
    const stated = [...values.values()].filter((one) => one && reaches(one.score, "stated"));
    // A sidebar's offer can make any page look like an item's.
    if (hadFrame && !isVouched && stated.length < 2) return { drafts, isItem: false };

    // The places show one variant, and there is no telling which.
    const isSingle = drafts.length === 1;
    const noted = fields.flatMap((field): [string, NotedField][] => {
      const value = values.get(field);
      if (value?.rows.length && type.noticeFields?.includes(field)) return [[field, {}]];
      const taught = template && isSingle &&
        applyTemplate(draft, field, value, readings!.get(field) ?? [], template, reader);
      if (taught || !isAccepted) this.#memory.hasHelped = true;
      const shown = taught ? { rows: [taught.spot.row], spots: [taught.spot], isSure: false, score: 1 } : value;
      const one = isSingle ? notedField(shown, places) : {};
      return one ? [[field, one]] : [];
    });
    const [firstFact] = stated.flatMap((one) => one!.rows);
    if (hadFrame && firstFact && !values.get(fields[0])?.rows.length && !readings?.has(fields[0])) {
      if (!isStatedIn(own, fields[0])) offerHeading(draft, fields[0], firstFact, reader, repeats);
    }
    this.#item ??= { type: extractor.type, fields: Object.fromEntries(noted) };
    if (isAccepted && isSingle && stated.filter((one) => one!.rows.length > 0).length >= 2) {
      const item = digest(JSON.stringify(fields.map((field) => own.data[field])));
      this.#examples.push({ reader, pattern: this.#pattern, item, values, isRevisit: this.site!.hadItem });
    }
    return { drafts, isItem: isVouched || undefined };
  }

  #settleCurrency(drafts: Draft<Fields>[], { extractor }: ItemType, main: Resolution | undefined): void {
    const price = barePriceOf(main ?? resolve(drafts[0].candidates, extractor.fields));
    if (!price) return;
    const market = marketOf(this.page.url);
    const known = market === undefined ? undefined : this.#memory.currencies[market];
    const switcher = this.#switcher ??= readSwitcher(this.page);
    const [currency] = drafts.map((draft) => offerCurrency(draft, price, switcher, known));
    if (this.#item) Object.assign(this.#item, { market, price: { ...price, guess: currency ?? price.guess } });
  }

  /** An item's page that fits no template may be the first of a new design, so all pages are studied afresh. */
  #watchForRedesign({ digests }: Places, hasNewFrame: boolean): void {
    const memory = this.#memory;
    if (memory.templates.some(({ type }) => lessonFor(memory, type, digests))) return;
    const left = memory.templates.filter(({ patterns }) => patterns.includes(this.#pattern));
    const wasKnown = memory.toStudy === 0 || memory.shown.price >= FIRST_PAGES;
    if (left.length > 0 && wasKnown) Object.assign(memory, { toStudy: STUDIED_PAGES, shown: {}, noted: {} });
    // Without a new frame, the page may only say that its item has gone.
    if (hasNewFrame && this.#examples.length === 0) { for (const template of left) missTemplate(memory, template); }
  }
}

function fieldsIn({ data }: Resolution, { learntFields = [] }: ItemType): string[] {
  return learntFields.filter((field) => data[field] !== undefined);
}

function isStatedIn({ judgements }: Resolution, field: string): boolean {
  return judgements.some(({ candidate, outcome }) =>
    candidate.field === field && (outcome === "won" || outcome === "agreed") && isStated(candidate)
  );
}

/** Undefined for a field that is missing, or so weak that a template's reading would replace it. */
function notedField(own: Omit<OwnValue, "value"> | undefined, { rows }: Places): NotedField | undefined {
  if (!own || (own.rows.length === 0 && !reaches(own.score, "clear"))) return undefined;
  if (own.isSure || own.rows.length === 0) return {};
  return {
    places: [...new Set(own.spots.map(({ place }) => place))],
    beside: rows.filter((row) => areBeside(row, own.rows[0])).map(({ mark }) => mark),
    marks: own.rows.map(({ mark }) => mark),
    wordings: own.rows.map(({ wording }) => wording),
  };
}
