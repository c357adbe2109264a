// Where a site's pages show each field. A place only chooses among the prices that the extractor believed. It fills
// another field only from a line that the extractor does not read, among the item's own lines.
import type { Fields } from "../../core/records.ts";
import { atMost, Draft, reaches } from "../../extract/candidates.ts";
import type { ItemType, ReadOptions } from "../../extract/extractor.ts";
import type { Drafts } from "../../extract/items.ts";
import { identityOf, MARKUP_SOURCES, type Resolution, resolve } from "../../extract/resolver.ts";
import { contains } from "../../parse/html/elements.ts";
import type { Line } from "../../parse/html/lines.ts";
import type { Page } from "../../parse/page.ts";
import { findPrices } from "../../parse/values/money.ts";
import { type Belief, isHeld, type Kind } from "../profile/beliefs.ts";
import { areBeside, type Spot, spotsOn } from "./places.ts";
import type { SiteReading } from "./site-reading.ts";

interface Place {
  path: string;
  /** Markup has said so, which the visible text of another page cannot gainsay. */
  isSure?: boolean;
  /** Of a price: the URL patterns that it has been seen under. */
  patterns?: string[];
  /** Of a decoy: it stands away from the right price, as another item's does. */
  isApart?: boolean;
  /** It has read something that a page alone did not give. */
  hasHelped?: boolean;
}

/** The subject of both is a type, a field and a place. */
export const PLACE: Kind<Place> = {
  name: "place",
  needs: 3,
  needsAgain: 3,
  does: "choose",
  most: 24,
  describe: (subject, { path }) => `the ${subject.split(" ")[1]} is in ${path}`,
};
export const DECOY: Kind<Place> = {
  ...PLACE,
  name: "decoy",
  most: 12,
  describe: (_, { path }) => `the amount in ${path} is not the item's price`,
};

const WEIGHTS = {
  "where the site's other pages show it": 0.7,
  "but the site's other pages show something else there": atMost(0.1),
};
/** Seen under this many patterns that differ in their first part, a design's URLs start with a brand or a town. */
const MANY_PATTERNS = 3;
/** A page with more amounts than this is a list, or an item that can be told without help. */
const MOST_AMOUNTS = 6;
const NEAR_HEADING = 12;
const MAX_LINES = 500;
const MAX_TEXT = 200;
const AMOUNT = /^(?=.*\d)(?:\P{L}*\p{L}){0,16}\P{L}*$/u;

/** One page, as one type's template sees it. */
export class Template {
  constructor(private readonly type: ItemType, private readonly page: Page, private readonly site: SiteReading) {}

  /** For a page that does not seem an item's alone. It is one if its name and its price stand where an item's do. */
  vouch(options: ReadOptions, alone: Draft<Fields>[]): Drafts | undefined {
    const { type: { extractor, learntFields = [] }, page, site } = this;
    const lines = amountsIn(page.lines.slice(0, MAX_LINES));
    if (lines.length > MOST_AMOUNTS) return undefined;
    const spots = spotsOn(page, lines).filter(({ path }) => /[.#,]/.test(path));
    for (const spot of spots) if (!this.#held(PLACE, "price", spot)) site.waitsFor(PLACE, this.#subject("price", spot));
    const price = spots.find((spot) => {
      const { patterns = [] } = this.#held(PLACE, "price", spot) ?? {};
      return patterns.includes(site.lessons.pattern) ||
        patterns.filter((one) => withoutSection(one) === withoutSection(site.lessons.pattern)).length >= MANY_PATTERNS;
    });
    const drafts = !price ? [] : alone.length > 0 ? alone : extractor.read(page, { ...options, isItem: true });
    if (!price || !drafts[0]?.region?.lines.includes(price.line)) return undefined;
    const own = resolve(drafts[0].candidates, extractor.fields);
    const isNamed = spotsOn(page, drafts[0].region.lines).some((spot) => this.#held(PLACE, learntFields[0], spot));
    if (!isNamed || !this.#shows(price, "price", own.data.price)) return undefined;
    this.#use(PLACE, "price", price);
    this.#fill(drafts[0], own, spotsOn(page, shortLinesOf(drafts[0])));
    return { drafts, isItem: true };
  }

  /** For an item's page, read alone as `own`. Says no if the page's only claim to be one was another item's price. */
  study(draft: Draft<Fields>, own: Resolution): false | undefined {
    const { type: { learntFields = [] }, page } = this;
    const places = this.#placesOf();
    const held = places.filter(isHeld);
    const isMarkedUp = isStated(own, "price");
    const isInUse = held.some(({ claim, state }) => claim.hasHelped || state === "doubted");
    const isLacking = held.some(({ subject }) => isWanting(own, subject.split(" ")[1]));
    const isSettled = places.length >= PLACE.most! ||
      held.some(({ claim }) => claim.patterns && (claim.isSure || !isMarkedUp));
    if (!isSettled) this.#awaitPlaces(own, held.length === 0);
    if (isMarkedUp && isSettled && !isInUse && !isLacking) return undefined;

    const lines = shortLinesOf(draft);
    const amounts = spotsOn(page, amountsIn(lines).filter((line) => line !== draft.region?.heading));
    const firm = learntFields.filter((field) => reaches(backersOf(own, field)[0]?.score ?? 0, "stated"));
    // Once the other places are known, only a page that shows its price in one has anything to add.
    const isLearning = !isSettled && firm.length > 1 &&
      (held.length === 0 || amounts.some((spot) => this.#shows(spot, "price", own.data.price)));
    const spots = isLearning || isInUse || isLacking || (!isMarkedUp && held.length === 0) ? spotsOn(page, lines) : [];
    const witness = JSON.stringify(firm.map((field) => own.data[field]));
    for (const field of firm.length < 2 ? [] : firm) {
      // Where the extractor reads a field from the text itself, its silence on another page is a refusal.
      const mayTeach = field === learntFields[0] || isStated(own, field);
      if (field === "price") this.#learnPrice(own, amounts, witness);
      else if (mayTeach && spots.length > 0) this.#learn(field, own, spots, witness);
    }
    this.#fill(draft, own, spots);
    const isPriceless = !isMarkedUp && this.#choosePrice(draft, own, amounts) === "none";
    return isPriceless && firm.length <= 2 ? false : undefined;
  }

  /** A field that the page lacks is sought again at its next visit, if the site has shown its place by then. */
  #awaitPlaces(own: Resolution, isNewSite: boolean): void {
    for (const field of this.type.learntFields!) {
      const places = this.#placesOf(field);
      const isComing = (isNewSite || places.length > 0) && !places.some(isHeld);
      if (field !== "price" && isComing && isWanting(own, field)) this.site.awaits(PLACE, `${this.#subject(field)}*`);
    }
  }

  #learn(field: string, own: Resolution, spots: Spot[], witness: string): Spot[] {
    const { site } = this;
    const [value, isSure] = [own.data[field], isStated(own, field)];
    const wanted = bare(field === "price" ? "" : String(value));
    const right = spots.filter((spot) => bare(spot.text).includes(wanted) && this.#shows(spot, field, value));
    for (const spot of right) {
      const { patterns = [], ...old } = site.about(PLACE, this.#subject(field, spot))?.claim ?? {};
      const seenUnder = field === "price" &&
        { patterns: [...new Set([...patterns, site.lessons.pattern])].slice(0, MANY_PATTERNS) };
      const claim = { ...old, path: spot.path, ...isSure && { isSure }, ...seenUnder };
      site.shows(PLACE, { subject: this.#subject(field, spot), agrees: true, claim, witness });
    }
    for (const belief of right.length > 0 ? this.#placesOf(field) : []) {
      const { subject, claim } = belief;
      if (right.some((one) => this.#subject(field, one) === subject)) continue;
      const spot = spots.find((one) => this.#subject(field, one) === subject);
      const rested = site.restedOn(PLACE, subject);
      // A place that only some pages have, such as an accessory's, must not pass for that of the price.
      const isWrong = spot
        ? !rested && (isSure || !areBeside(spot, right[0])) && (isSure || !claim.isSure || site.lessons.hadItem)
        : isHeld(belief)
        ? rested
        : field === "price" && (isSure || !claim.isSure);
      if (isWrong) site.shows(PLACE, { subject, agrees: false });
    }
    return right;
  }

  #learnPrice(own: Resolution, amounts: Spot[], witness: string): void {
    const [{ site }, isSure] = [this, isStated(own, "price")];
    const right = this.#learn("price", own, amounts, witness);
    for (const spot of right.length > 0 ? amounts.slice(0, MOST_AMOUNTS) : []) {
      const subject = this.#subject("price", spot);
      const old = site.about(DECOY, subject)?.claim;
      const isApart = !right.some((one) => areBeside(one, spot));
      if (!right.includes(spot) && (isSure || isApart)) {
        const claim = { ...old, path: spot.path, isApart, ...isSure && { isSure } };
        site.shows(DECOY, { subject, agrees: true, claim, witness });
      } else if (old && right.includes(spot) && !site.restedOn(DECOY, subject)) {
        if (isSure || !old.isSure || site.lessons.hadItem) site.shows(DECOY, { subject, agrees: false });
      }
    }
  }

  /** A price beside the usual place stands unless it is in a decoy, since it may be a sale price. */
  #choosePrice(draft: Draft<Fields>, own: Resolution, amounts: Spot[]): "none" | undefined {
    const { site } = this;
    const chosen = amounts.filter((spot) => this.#shows(spot, "price", own.data.price));
    if (chosen.length === 0) return undefined;
    const believed = [...draft.region?.possiblePrices ?? [], ...draft.valuesOf("price", "believed")];
    const rivals = amounts.filter((spot) =>
      !chosen.includes(spot) && believed.some((one) => this.#shows(spot, "price", one))
    );
    // A page that used to agree with a belief and no longer does is evidence against it, and is left as it reads.
    const mayOverrule = (kind: Kind<Place>, spot: Spot): boolean => {
      const subject = this.#subject("price", spot);
      const state = site.about(kind, subject)?.state;
      if (site.lessons.hadItem) return isHeld(state && { state }) && site.restedOn(kind, subject);
      if (state !== "held") site.waitsFor(kind, subject);
      return state === "held";
    };
    const isDecoy = chosen.filter((spot) => mayOverrule(DECOY, spot)).length === chosen.length;
    const isStray = (spot: Spot): boolean =>
      chosen.every((one) => !areBeside(one, spot) && !this.#held(PLACE, "price", one));
    const usual = rivals.find((spot) =>
      isDecoy ? this.#held(PLACE, "price", spot) : isStray(spot) && mayOverrule(PLACE, spot)
    );
    if (!usual && !(isDecoy && chosen.every((spot) => this.#held(DECOY, "price", spot)!.isApart))) return undefined;

    const cue = "but the site's other pages show something else there";
    const kept = new Draft<Fields>(WEIGHTS);
    for (const one of draft.candidates) {
      const isOut = one.field === "price" && one.source === "text";
      kept.adopt([isOut ? { ...one, reason: `${one.reason}, ${cue}` } : one], isOut && cue);
    }
    draft.candidates = kept.candidates;
    for (const spot of isDecoy ? chosen : []) this.#use(DECOY, "price", spot);
    if (usual) this.#offer(draft, "price", usual);
    return usual ? undefined : "none";
  }

  #fill(draft: Draft<Fields>, own: Resolution, spots: Spot[]): void {
    const fields = this.type.learntFields!.filter((field) => field !== "price");
    const said = fields.flatMap((field) => isWanting(own, field) ? [] : own.evidence[field].text);
    // A page that markup describes is not worth a request of its own.
    const near = isStated(own, "price") || this.#placesOf().some(isHeld)
      ? []
      : spots.filter(({ line, text }) =>
        Math.abs(draft.region!.distanceOf(line)) <= NEAR_HEADING && !said.includes(text)
      );
    for (const field of fields.filter((field) => isWanting(own, field))) {
      const isSeen = ({ line }: Spot): boolean =>
        field !== fields[0] &&
        draft.candidates.some((one) => one.field === field && one.element && contains(line.element, one.element));
      const usual = spots.find((spot) => this.#held(PLACE, field, spot) && !isSeen(spot) && this.#read(field, spot));
      if (usual) this.#offer(draft, field, usual);
      for (const spot of near) {
        if (!isSeen(spot) && this.#read(field, spot)) this.site.waitsFor(PLACE, this.#subject(field, spot));
      }
    }
  }

  #offer(draft: Draft<Fields>, field: string, spot: Spot): void {
    const offered = new Draft<Fields>(WEIGHTS);
    const sighting = { source: "template" as const, text: spot.text, element: spot.line.element };
    const values = this.type.extractor.readField(field, spot.text, this.page);
    offered.offer(values, sighting, "where the site's other pages show it");
    draft.adopt(offered.candidates);
    this.#use(PLACE, field, spot);
  }

  #use(kind: Kind<Place>, field: string, spot: Spot): void {
    const [subject, claim] = [this.#subject(field, spot), this.#held(kind, field, spot)!];
    this.site.restsOn(kind, subject);
    if (!claim.hasHelped) {
      this.site.learnt.evidence.push({ kind: kind.name, subject, claim: { ...claim, hasHelped: true } });
    }
  }

  #held(kind: Kind<Place>, field: string, spot: Spot): Place | undefined {
    const belief = this.site.about(kind, this.#subject(field, spot));
    return isHeld(belief) ? belief!.claim : undefined;
  }

  /** In any state: those of one field, or of all the type's. */
  #placesOf(field?: string): Belief<Place>[] {
    const start = field ? this.#subject(field) : `${this.type.extractor.type} `;
    return this.site.all(PLACE).filter(({ subject }) => subject.startsWith(start));
  }

  #subject(field: string, spot?: Spot): string {
    return `${this.type.extractor.type} ${field} ${spot?.place ?? ""}`;
  }

  #read(field: string, { text }: Spot): unknown {
    return this.type.extractor.readField(field, text, this.page)?.[field];
  }

  #shows(spot: Spot, field: string, value: unknown): boolean {
    const [read, traits] = [this.#read(field, spot), this.type.extractor.fields[field] ?? {}];
    return read !== undefined && value !== undefined && identityOf(read, traits) === identityOf(value, traits);
  }
}

function shortLinesOf({ region }: Draft<Fields>): Line[] {
  return region?.lines.filter(({ text }) => text.length <= MAX_TEXT) ?? [];
}

/** The lines that hold one amount and little else. */
function amountsIn(lines: readonly Line[]): Line[] {
  return lines.filter(({ unstruck }) =>
    unstruck.length <= 40 && AMOUNT.test(unstruck) && findPrices(unstruck).length === 1
  );
}

function withoutSection(pattern: string): string {
  return pattern.replace(/^\/[^/?]*\//, "/*/");
}

function bare(text: string): string {
  return text.toLowerCase().replace(/\s/g, "");
}

export function backersOf({ judgements }: Resolution, field: string): Resolution["judgements"] {
  return judgements.filter(({ candidate, outcome }) =>
    candidate.field === field && (outcome === "won" || outcome === "agreed")
  );
}

/** Whether markup, or the page's own data, gives the field's value. */
export function isStated(own: Resolution, field: string): boolean {
  return backersOf(own, field).some(({ candidate: { source, weight } }) =>
    (MARKUP_SOURCES.has(source) || source === "embedded") && reaches(weight, "clear")
  );
}

/** Whether a field is missing, or only guessed from something that the page does not show, such as its address. */
function isWanting(own: Resolution, field: string): boolean {
  return backersOf(own, field).every(({ candidate, score }) => !candidate.element && !reaches(score, "clear"));
}
