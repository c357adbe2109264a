/** The further facts where no label gives them: in a feature, a sentence or the markup. */
import { quoteField } from "../../../extract/fields.ts";
import { type ItemRegion, pricesOn } from "../../../extract/region.ts";
import { resolve } from "../../../extract/resolver.ts";
import type { Line } from "../../../parse/html/lines.ts";
import { pairAbove } from "../../../parse/html/pairs.ts";
import { readDate } from "../../../parse/values/dates.ts";
import { findPrices } from "../../../parse/values/money.ts";
import { phrases, verbatim } from "../../../parse/values/phrases.ts";
import { PROPERTY_FIELDS } from "../fields.ts";
import { GUESS, OTHER_AREA, SHARED_OWNERSHIP } from "../particulars.ts";
import { isControl, kindOfSite, MAX_FACT_LINE, remoteness } from "../region.ts";
import { REFERENCE_LABEL } from "../vocabulary/layout.ts";
import { HOME, MENTIONS, NAME_ALONE, type Particular, PARTICULAR_WORD } from "../vocabulary/particulars.ts";
import type { PropertyDraft } from "../weights.ts";
import { plotRows } from "./plots.ts";

const MAX_PROSE = 3000;
/** How many lines from the headline its price, and what is said of that, can be. */
const PRICE_REACH = 12;
/** A description says "was" and "added" of other things. */
const NOT_IN_PROSE = new Set<Particular>(["listedOn", "previousPrice", "priceChangedOn"]);

export function offerParticulars(draft: PropertyDraft, advert: ItemRegion): void {
  draft.offer({ reference: verbatim(shownReference(advert)) }, {}, "stated in the headline");
  for (const line of advert.lines) {
    if (PARTICULAR_WORD.test(line.text) && !isControl(line)) offerMentions(draft, advert, line);
  }
  const near = advert.lines.filter((line) => remoteness(advert, line) <= PRICE_REACH);
  for (const { text, runs, element } of near) {
    const struck = runs.filter((run) => run.struck).map(({ start, end }) => text.slice(start, end)).join("");
    const [old] = struck ? findPrices(struck, advert.locale) : [];
    if (old) draft.offer({ previousPrice: old.amount.replace(/\.00$/, "") }, { element, text: old.text }, "struck out");
  }
  offerShare(draft, advert);
}

/** Words just before a mention that make it no fact of this home. */
const NOT_OF_HOME = phrases(`no, not, non, zero, up to, min(?:imum)?, max(?:imum)?, ideal(?:ly)?, perfect, suit~,
  holding, reservation, pet, planning, permission, consent, could, can be, near(?:by)?, close to, other, ground rent (?:and|&) $,
  (?:adjacent to|next to|opposite) (?:an?|the) $, (?:bought|purchased) as, must (?:meet|reach|achieve)`);

function offerMentions(draft: PropertyDraft, advert: ItemRegion, line: Line): void {
  // A heading, or a label that ends in a line break, has its value on the next line.
  const below = /^\D{3,30}$/.test(line.text) && NAME_ALONE.test(line.text) && advert.page.lines[line.index + 1]?.text;
  const text = below && below.length < 50 && !/^A \w/.test(below)
    ? `${line.text} ${below}`
    : line.text.slice(0, MAX_PROSE);
  const isProse = text.length > MAX_FACT_LINE;
  const cue = [isProse ? "a fact in a sentence" : "near the headline", remoteness(advert, line)] as const;
  for (const { field, pattern } of MENTIONS) {
    for (const { index, 0: mention, groups } of isProse && NOT_IN_PROSE.has(field) ? [] : text.matchAll(pattern)) {
      // A bare value may have its label on the line above.
      const above = index === 0 && !groups?.label ? advert.page.lines[line.index - 1]?.text ?? "" : "";
      const lead = above.length < 25 && /^\D+$/.test(above) && field === "floorAreaSqM"
        ? above
        : text.slice(Math.max(0, index - 30), index).split(/(?<!approx)[.;|•] |, (?=\D)/i).at(-1)!;
      const isDenied = /^\W*(?:no|n\/a)\b/i.test(text.slice(index + mention.length));
      if (isDenied || GUESS.test(lead) || NOT_OF_HOME.test(lead)) continue;
      const subject = `${lead} ${mention.split(/\b(?:with|and|plus|in\w*|ex\w+|set|on)\b|,(?!\d)/)[0]}`;
      if (field === "floorAreaSqM" && OTHER_AREA.test(subject)) continue;
      const quote = groups?.words !== undefined
        ? quoteField(PROPERTY_FIELDS[field], groups.words, advert.page, groups.label)
        : { value: true, text: mention };
      draft.offer({ [field]: quote }, line, cue);
    }
  }
}

/** In a description, which may also speak of a site's other homes, or of a scheme that is only on offer. */
const SOLD_AS_SHARE = phrases(`shared ownership (?:basis|lease|resale|${HOME}), ^shared ownership(?=[.:!])`);
const FULL_VALUE = phrases("full (?:market |purchase |property )?(?:value|price), 100% (?:value|price|share)");

/** The price of a share is marked as one, whatever else is said of it. The whole home's price has no share. */
function offerShare(draft: PropertyDraft, advert: ItemRegion): void {
  const isSaid = advert.titles.some((title) => SHARED_OWNERSHIP.test(title)) || advert.lines.some((line) => {
    if (line.text.length > MAX_FACT_LINE) return SOLD_AS_SHARE.test(line.text);
    const answer = `${line.text} ${advert.page.lines[line.index + 1]?.text.slice(0, 3)}`;
    return SHARED_OWNERSHIP.test(line.text) && !/\?|\b(?:no|n\/a)$|: no\b/i.test(answer) && !isControl(line);
  });
  if (!isSaid && !draft.has("believed", "sharePercent")) return;
  const { price, sharePercent, transaction } = resolve(draft.candidates, {}).data;
  const isWhole = advert.lines.some((line) =>
    pricesOn(line, advert.locale).some(({ amount, start }) =>
      Math.abs(Number(amount) - Number(price) * Number(sharePercent) / 100) < 1 ||
      Number(amount) === Number(price) && FULL_VALUE.test(line.text.slice(Math.max(0, start - 25), start))
    )
  );
  if (isWhole) draft.candidates = draft.candidates.filter(({ field }) => field !== "sharePercent");
  else if (price && transaction !== "let") {
    const priceQualifier = verbatim("shared ownership");
    draft.offer({ priceQualifier }, { beside: { price } }, "the price of a share");
  }
}

const CODE = "[a-z\\d][\\w/-]{1,29}";
/** After a number that is a size or a count, and so no reference. */
const MEASURE = "(?:sq|square|m²|m2|ft|acres?\\b|(?:bed|bath)(?:room)?s?\\b)";
const LABELLED = new RegExp(
  `(?<![a-z]|(?:planning|application|certificate|epc|grid|title|licence|external|tax) )${REFERENCE_LABEL}` +
    `(?: ?(?:number|no|#))?\\.?[\\s:#]{1,4}(${CODE})(?![\\w/-]|[.,]\\d| ${MEASURE})`,
  "i",
);
const LABEL_ALONE = new RegExp(`^${REFERENCE_LABEL}(?: (?:number|no\\.?|#))?$`, "i");
const CODE_ALONE = new RegExp(`^${CODE}$`, "i");
const BARE_ID = /^ID(?:-|:? ?#?)(\d[\w/-]{1,29})$/;
const CODE_FIRST = new RegExp(`^(?=\\S*\\d)(${CODE}) ${REFERENCE_LABEL}$`, "i");

/** The reference that the advert shows for itself. */
export function shownReference({ page, lines }: ItemRegion): string | undefined {
  return lines.values()
    .filter(({ text }) => /r[eéi]f|id\b|code|n[or]\b|number|mls/i.test(text.slice(0, 60)))
    .map((line) => referenceOn(line, page.lines))
    .find((reference) => reference !== undefined && /\d/.test(reference));
}

function referenceOn(line: Line, lines: readonly Line[]): string | undefined {
  const { text, index } = line;
  const above = LABEL_ALONE.test(text) && pairAbove(lines, line);
  if (above && /\d/.test(above.value)) return CODE_ALONE.exec(above.value)?.[0];
  const words = text.length < 30 ? `${text}\n${lines[index + 1]?.text ?? ""}` : text;
  return (CODE_FIRST.exec(text) ?? BARE_ID.exec(text) ?? LABELLED.exec(words.slice(0, 120)))?.[1];
}

/** On a portal, two agents can use the same reference. Only the portal's own, which is in the URL, is unique. */
export function uniqueReference(advert: ItemRegion, reference = shownReference(advert)): string | undefined {
  // A development's reference is shared by all its plots.
  if (!reference || plotRows(advert).length > 0) return undefined;
  return kindOfSite(advert.page) === "own" || advert.page.url.href.includes(reference) ? reference : undefined;
}

const AUCTION = /\bauction(?!eer)|\bbidding (?:ends|closes)|\bdate of sale\b/i;
const OTHER_DATE =
  /\b(?:next|future|upcoming|previous|view(?:ing)?s?|added|listed|completion|opens|catalogue|entries)\b/i;
/** How far after the word "auction" its date can be. */
const AUCTION_REACH = 90;

export function offerAuction(draft: PropertyDraft, advert: ItemRegion): void {
  const { page } = advert;
  for (const line of advert.lines) {
    const start = line.text.search(AUCTION);
    if (start < 0) continue;
    const below = line.text.length < 40 ? page.lines[line.index + 1]?.text.slice(0, AUCTION_REACH) ?? "" : "";
    const words = line.text.length < AUCTION_REACH
      ? `${line.text} ${below}`
      : line.text.slice(start, start + AUCTION_REACH);
    const date = readDate(words, advert.locale);
    if (!date || OTHER_DATE.test(words.split(date.text, 1)[0])) continue;
    draft.offer({ auctionDate: date }, line, ["the auction's date", remoteness(advert, line)]);
    draft.offer({ transaction: "sale" }, { text: AUCTION.exec(line.text)![0] }, "an auction lot");
  }
}
