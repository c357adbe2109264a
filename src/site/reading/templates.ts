// Where a site's pages show each field. A place only chooses among the prices that the extractor believed. It fills
// another field only from a line that the extractor does not read, among the item's own lines.
import type { Fields } from "../../core/records.ts";
import { atMost, Draft, reaches } from "../../extract/candidates.ts";
import type { ItemType, ReadOptions } from "../../extract/extractor.ts";
import type { Drafts } from "../../extract/items.ts";
import { backersOf, identityOf, isStated, type Resolution, resolve } from "../../extract/resolver.ts";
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

/** A spot as a place for one field. */
interface FieldSpot extends Spot {
  field: string;
  /** Of the beliefs about that. */
  subject: string;
  /** What its text reads as, once that has been asked. */
  values?: Fields;
}

/** One page, as one type's template sees it. */
export class Template {
  constructor(private readonly type: ItemType, private readonly page: Page, private readonly site: SiteReading) {}

  /** For a page that does not seem an item's alone. It is one if its name and its price stand where an item's do. */
  vouch(options: ReadOptions, alone: Draft<Fields>[]): Drafts | undefined {
    const { type: { extractor, learntFields = [] }, page, site, site: { lessons: { pattern } } } = this;
    const lines = amountsIn(page.lines.slice(0, MAX_LINES));
    if (lines.length > MOST_AMOUNTS) return undefined;
    const spots = this.#for("price", spotsOn(page, lines)).filter(({ path }) => /[.#,]/.test(path));
    for (const spot of spots) if (!this.#held(PLACE, spot)) site.waitsFor(PLACE, spot.subject);
    const price = spots.find((spot) => {
      const { patterns = [] } = this.#held(PLACE, spot) ?? {};
      return patterns.includes(pattern) ||
        patterns.filter((one) => withoutSection(one) === withoutSection(pattern)).length >= MANY_PATTERNS;
    });
    const drafts = !price ? [] : alone.length > 0 ? alone : extractor.read(page, { ...options, isItem: true });
    if (!price || !drafts[0]?.region?.lines.includes(price.line)) return undefined;
    const own = resolve(drafts[0].candidates, extractor.fields);
    const names = this.#for(learntFields[0], spotsOn(page, drafts[0].region.lines));
    if (!names.some((spot) => this.#held(PLACE, spot)) || !this.#shows(price, own.data.price)) return undefined;
    this.#use(PLACE, price);
    this.#fill(drafts[0], own, spotsOn(page, shortLinesOf(drafts[0])));
    return { drafts, isItem: true };
  }

  /** For an item's page, read alone as `own`. Says no if the page's only claim to be one was another item's price. */
  study(draft: Draft<Fields>, own: Resolution): false | undefined {
    const { type: { learntFields = [] }, page } = this;
    const places = this.#placesOf();
    const held = places.filter(isHeld);
    const isMarkedUp = isStated(own, "price");
    const isInUse = held.some(({ claim, state, subject }) =>
      claim.hasHelped || state === "doubted" || isWanting(own, subject.split(" ")[1])
    );
    const isSettled = places.length >= PLACE.most! ||
      held.some(({ claim }) => claim.patterns && (claim.isSure || !isMarkedUp));
    if (!isSettled) this.#awaitPlaces(own, held.length === 0);
    if (isMarkedUp && isSettled && !isInUse) return undefined;

    const lines = shortLinesOf(draft);
    const amounts = this.#for(
      "price",
      spotsOn(page, amountsIn(lines).filter((line) => line !== draft.region?.heading)),
    );
    const firm = learntFields.filter((field) => reaches(backersOf(own, field)[0]?.score ?? 0, "stated"));
    // Once the other places are known, only a page that shows its price in one has anything to add.
    const isLearning = !isSettled && firm.length > 1 &&
      (held.length === 0 || amounts.some((spot) => this.#shows(spot, own.data.price)));
    const spots = isLearning || isInUse || (!isMarkedUp && held.length === 0) ? spotsOn(page, lines) : [];
    const witness = JSON.stringify(firm.map((field) => own.data[field]));
    for (const field of firm.length < 2 ? [] : firm) {
      // Where the extractor reads a field from the text itself, its silence on another page is a refusal.
      const mayTeach = field === learntFields[0] || isStated(own, field);
      if (field === "price") this.#learnPrice(own, amounts, witness);
      else if (mayTeach && spots.length > 0) this.#learn(field, own, this.#for(field, spots), witness);
    }
    if (spots.length > 0) this.#fill(draft, own, spots);
    const isPriceless = !isMarkedUp && this.#choosePrice(draft, own, amounts) === "none";
    return isPriceless && firm.length <= 2 ? false : undefined;
  }

  /** A field that the page lacks is sought again at its next visit, if the site has shown its place by then. */
  #awaitPlaces(own: Resolution, isNewSite: boolean): void {
    for (const field of this.#lacking(own)) {
      const places = this.#placesOf(field);
      const isComing = (isNewSite || places.length > 0) && !places.some(isHeld);
      if (isComing) this.site.awaits(PLACE, `${this.type.extractor.type} ${field} *`);
    }
  }

  #learn(field: string, own: Resolution, spots: FieldSpot[], witness: string): FieldSpot[] {
    const [{ site }, value, isSure] = [this, own.data[field], isStated(own, field)];
    const wanted = bare(field === "price" ? "" : String(value));
    const right = spots.filter((spot) => bare(spot.text).includes(wanted) && this.#shows(spot, value));
    for (const { subject, path } of right) {
      const { patterns = [], ...old } = site.about(PLACE, subject)?.claim ?? {};
      const seenUnder = field === "price" &&
        { patterns: [...new Set([...patterns, site.lessons.pattern])].slice(0, MANY_PATTERNS) };
      site.shows(PLACE, {
        subject,
        agrees: true,
        claim: { ...old, path, ...isSure && { isSure }, ...seenUnder },
        witness,
      });
    }
    for (const { subject, claim, state } of right.length > 0 ? this.#placesOf(field) : []) {
      const spot = spots.find((one) => one.subject === subject);
      const [rested, mayGainsay] = [site.restedOn(PLACE, subject), isSure || !claim.isSure];
      // A place that only some pages have, such as an accessory's, must not pass for that of the price.
      const isWrong = spot
        ? !right.includes(spot) && !rested && (isSure || !areBeside(spot, right[0])) &&
          (mayGainsay || site.lessons.hadItem)
        : (isHeld({ state }) ? rested : field === "price" && mayGainsay);
      if (isWrong) site.shows(PLACE, { subject, agrees: false });
    }
    return right;
  }

  #learnPrice(own: Resolution, amounts: FieldSpot[], witness: string): void {
    const [{ site }, isSure] = [this, isStated(own, "price")];
    const right = this.#learn("price", own, amounts, witness);
    for (const spot of right.length > 0 ? amounts.slice(0, MOST_AMOUNTS) : []) {
      const { subject, path } = spot;
      const old = site.about(DECOY, subject)?.claim;
      const isApart = !right.some((one) => areBeside(one, spot));
      if (!right.includes(spot) && (isSure || isApart)) {
        site.shows(DECOY, {
          subject,
          agrees: true,
          claim: { ...old, path, isApart, ...isSure && { isSure } },
          witness,
        });
      } else if (old && right.includes(spot) && !site.restedOn(DECOY, subject)) {
        if (isSure || !old.isSure || site.lessons.hadItem) site.shows(DECOY, { subject, agrees: false });
      }
    }
  }

  /** A price beside the usual place stands unless it is in a decoy, since it may be a sale price. */
  #choosePrice(draft: Draft<Fields>, own: Resolution, amounts: FieldSpot[]): "none" | undefined {
    const { site } = this;
    const chosen = amounts.filter((spot) => this.#shows(spot, own.data.price));
    if (chosen.length === 0) return undefined;
    const believed = [...draft.region?.possiblePrices ?? [], ...draft.valuesOf("price", "believed")];
    const rivals = amounts.filter((spot) => !chosen.includes(spot) && believed.some((one) => this.#shows(spot, one)));
    // A page that used to agree with a belief and no longer does is evidence against it, and is left as it reads.
    const mayOverrule = (kind: Kind<Place>, { subject }: FieldSpot): boolean => {
      const belief = site.about(kind, subject);
      if (site.lessons.hadItem) return isHeld(belief) && site.restedOn(kind, subject);
      if (belief?.state !== "held") site.waitsFor(kind, subject);
      return belief?.state === "held";
    };
    const isDecoy = chosen.filter((spot) => mayOverrule(DECOY, spot)).length === chosen.length;
    const isStray = (spot: Spot): boolean => chosen.every((one) => !areBeside(one, spot) && !this.#held(PLACE, one));
    const usual = rivals.find((spot) => isDecoy ? this.#held(PLACE, spot) : isStray(spot) && mayOverrule(PLACE, spot));
    if (!usual && !(isDecoy && chosen.every((spot) => this.#held(DECOY, spot)!.isApart))) return undefined;

    const cue = "but the site's other pages show something else there";
    const kept = new Draft<Fields>(WEIGHTS);
    for (const one of draft.candidates) {
      const isOut = one.field === "price" && one.source === "text";
      kept.adopt([isOut ? { ...one, reason: `${one.reason}, ${cue}` } : one], isOut && cue);
    }
    draft.candidates = kept.candidates;
    for (const spot of isDecoy ? chosen : []) this.#use(DECOY, spot);
    if (usual) this.#offer(draft, usual);
    return usual ? undefined : "none";
  }

  #fill(draft: Draft<Fields>, own: Resolution, all: Spot[]): void {
    const [fields, lacking] = [this.type.learntFields!, this.#lacking(own)];
    const said = fields.flatMap((field) =>
      field === "price" || lacking.includes(field) ? [] : own.evidence[field].text
    );
    // A page that markup describes is not worth a request of its own.
    const mayWait = !isStated(own, "price") && !this.#placesOf().some(isHeld);
    const isNear = ({ line, text }: Spot): boolean =>
      Math.abs(draft.region!.distanceOf(line)) <= NEAR_HEADING && !said.includes(text);
    for (const field of lacking) {
      const isSeen = ({ line }: Spot): boolean =>
        field !== fields[0] &&
        draft.candidates.some((one) => one.field === field && one.element && contains(line.element, one.element));
      const spots = this.#for(field, all).filter((spot) =>
        (mayWait ? isNear(spot) : this.#held(PLACE, spot)) && !isSeen(spot) && this.#read(spot)[field]
      );
      if (mayWait) { for (const { subject } of spots) this.site.waitsFor(PLACE, subject); }
      else if (spots.length > 0) this.#offer(draft, spots[0]);
    }
  }

  #offer(draft: Draft<Fields>, spot: FieldSpot): void {
    const offered = new Draft<Fields>(WEIGHTS);
    const sighting = { source: "template" as const, text: spot.text, element: spot.line.element };
    offered.offer(this.#read(spot), sighting, "where the site's other pages show it");
    draft.adopt(offered.candidates);
    this.#use(PLACE, spot);
  }

  #use(kind: Kind<Place>, spot: FieldSpot): void {
    const [{ subject }, claim] = [spot, this.#held(kind, spot)!];
    this.site.restsOn(kind, subject);
    if (!claim.hasHelped) {
      this.site.learnt.evidence.push({ kind: kind.name, subject, claim: { ...claim, hasHelped: true } });
    }
  }

  #held(kind: Kind<Place>, { subject }: FieldSpot): Place | undefined {
    const belief = this.site.about(kind, subject);
    return isHeld(belief) ? belief!.claim : undefined;
  }

  /** In any state: those of one field, or of all the type's. */
  #placesOf(field?: string): Belief<Place>[] {
    const start = `${this.type.extractor.type} ${field ? `${field} ` : ""}`;
    return this.site.all(PLACE).filter(({ subject }) => subject.startsWith(start));
  }

  #lacking(own: Resolution): string[] {
    return this.type.learntFields!.filter((field) => field !== "price" && isWanting(own, field));
  }

  #for(field: string, spots: Spot[]): FieldSpot[] {
    return spots.map((spot) => ({ ...spot, field, subject: `${this.type.extractor.type} ${field} ${spot.place}` }));
  }

  #read(spot: FieldSpot): Fields {
    return spot.values ??= this.type.extractor.readField(spot.field, spot.text, this.page) ?? {};
  }

  #shows(spot: FieldSpot, value: unknown): boolean {
    const [read, traits] = [this.#read(spot)[spot.field], this.type.extractor.fields[spot.field] ?? {}];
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

/** Whether a field is missing, or only guessed from something that the page does not show, such as its address. */
function isWanting(own: Resolution, field: string): boolean {
  return backersOf(own, field).every(({ candidate, score }) => !candidate.element && !reaches(score, "clear"));
}
