/** Picks the price that a visitor would pay from all the amounts shown around the product. */
import type { Element } from "domhandler";
import { longPattern } from "../../../core/long-pattern.ts";
import { type Cues, reaches } from "../../../extract/candidates.ts";
import { type ItemRegion, once, pricesOn } from "../../../extract/region.ts";
import { childrenOf, contains, namesOf, parentOf, sizeOf } from "../../../parse/html/elements.ts";
import { type Line, runAt } from "../../../parse/html/lines.ts";
import { findPrices, type FoundPrice, readPrice } from "../../../parse/values/money.ts";
import { phrases } from "../../../parse/values/phrases.ts";
import { folded } from "../../../parse/values/text.ts";
import type { Product } from "../fields.ts";
import { isOption } from "../region.ts";
import { ratesOf } from "../terms/arithmetic.ts";
import { FROM, PRICE_LABEL, taxInClasses, taxInWords } from "../terms/words.ts";
import type { Cue, ProductDraft } from "../weights.ts";
import { isNear, PER_MEASURE, PRICE_CLASS, settleRoles, type Shown, weightOf } from "./price-roles.ts";

const MAX_AMOUNTS = 24;
const MAX_PRICE_LINE = 250;
const PROSE = 90;
const MAX_LABEL = 40;
const CLASS_LEVELS = 4;

/** Before an amount that the item used to cost, or costs elsewhere. */
const FORMER_PRICE = phrases(`was, rrp, msrp, srp, mrp, m\\.r\\.p, list price, list, retail( price)?, old price,
  (reduced|down) from, original~, previous~, compare~, before, don't pay, elsewhere, statt, uvp, bisher, vorher, ehem~,
  ursprünglich~, listenpreis, unverb~, alter preis, avant, ancien~, au lieu de, conseillé, prix public, antes, anterior,
  pvpr, recomendado, precio de lista, listino, consigliato, anziché, invece di, precedente, adviesprijs, van,
  ord\\.? ?pris, førpris, før, tidigare, vejl~, norm\\.?, katalogowa, najniższa, lowest price, běžná cena, bežná cena,
  původn~, pôvodn~, eredeti, preț vechi, prp, стара~, 定価, 参考価格, 希望小売, 原价, 原價, 市场价, 정가, 소비자가`);

/** Before an amount that is not a price of the item. */
const OTHER_AMOUNT_BEFORE = phrases(`sav(e|ing|ings), discount, reduc(ed by|tion), (money|amount) off, rebate,
  coupon, voucher, cashback, earn, shipping, delivery, postage, p&p, freight, orders?, over, above, under, spend,
  minimum, deposit, fees?, finance, credit, payments?, instal+ments?, (sub)?total(?! [(]\\d), basket, cart, warranty, protection,
  insurance, worth, approx~, estimated?, gift, trade-in, core charge, surcharge, used, spar(en|st), ersparnis, rabatt,
  versand~, lieferung, gutschein, pfand, grundpreis, raten?, économi~, remise, livraison, frais, dont, éco-?part~,
  ahorr~, descuento, envío, cuotas?, risparmi~, sconto, spedizione, consegna, economi[zs]~, desconto, frete, portes,
  parcelas?, bespaar~, korting, verzend~, frakt, fragt, oszczędz~, dostawa, wysyłka, rat[ay], ušetří~, sleva, zľava,
  doprava, szállítás~, kargo, taksit, скидка, экономия, выгода, доставк~, кредит, рассрочк~, знижка, משלוח, 送料, ポイント,
  运费, 優惠券, 优惠券, 배송비, 쿠폰, 적립, \\d ?x( de)? ?$, \\+ ?$, (^|[(]) ?[-−–] ?$`);

/** Before the total for several: "Any 3 for £10", "2/$7". A pack's size or a model's number is no such offer. */
const MULTIBUY = longPattern()`
  (?:^|\b(?:any|buy|get|match|offer|deal|multi-?buy|or|now|only|just) |[:(,!|–-] ?)
  (?:[2-9]|[1-9]\d|two|three|four|five|six)(?: (?:for|fur|pour|por|voor)(?: only| just)?|\/) ?$`;

const OTHER_AMOUNT = phrases(
  `off, less, cheaper, saved, reduction, gespart, discount, savings?, cashback, coupon, voucher, deposit,
  shipping(?! incl), delivery(?! incl), postage, or more, rabatt, gutschein,
  de (réduction|remise|descuento|desconto|envío), di sconto, korting, monthly, monatlich, mtl, p/?m,
  (/ ?|(per|a|pro|par|al|por|в)\\s)(mo|mth|month|week|wk|monat|mois|mes|mese|maand|мес)~, sem juros, sin interés,
  이상, 적립, 할인, 以上`,
);
/** Straight after an amount that is not a price of the item. */
const OTHER_AMOUNT_AFTER = new RegExp(`^[ *(]{0,3}(?:${OTHER_AMOUNT.source})`);

/** A line under an amount that is only a label for it. */
const CAPTION = /^(?:(?:for|with) \S+(?: \S+)?|\S+(?: price| only)?)$/;
const RANGE_JOINT = /^ ?(?:[-–—~〜]|to|bis|à|a|tot) ?$/;
const CURRENT_CLASS = /special|sale|final|current|now|new|our|actual|offer|promo|main|primary|selling|reduced|deal/;
const FORMER_CLASS = longPattern()`
  (?:^|[^a-z])(?:old|was|rrp|msrp|uvp|before|previous|prev|former|original|compare|pseudo|non-sale)(?![a-z])
  |(?:old|was|list|retail|market|orig\w{0,4}|compare\w{0,2})[-_]{0,2}price
  |price[-_]{0,2}(?:old|was|list|retail|standard)|strike|barre|tachado`;
const OTHER_CLASS = longPattern()`
  saving|(?:^|[^a-z])(?:you)?save|shipping|delivery|instal+ment|financ|monthly|coupon|warranty|ecotax|per-?unit
  |cuota|parcel
  |discount[-_]{0,2}(?:amount|value|badge|label|tag)`;

/** `marked` is what the markup says. `tiers` are the lines of a quantity-break table, which is read on its own. */
export function offerShownPrice(
  draft: ProductDraft,
  region: ItemRegion,
  marked: readonly Product[],
  tiers: ReadonlySet<Line>,
): { lead?: Shown; shown: Shown[] } {
  const amounts: Shown[] = [];
  for (const [index, line] of region.lines.entries()) {
    if (amounts.length >= MAX_AMOUNTS) break;
    if (!tiers.has(line)) amounts.push(...amountsOn(region, index));
  }
  const shown = settleRoles(amounts, region.titles[0] ?? "");
  const prices = shown.filter(({ role }) => role === "price");
  prices.forEach((price, rank) => price.cues = [...price.cues, ["after other prices", rank]]);
  prices.sort((a, b) => weightOf(b) - weightOf(a));
  region.possiblePrices = prices.map(({ amount }) => amount);

  const isMarked = ({ amount }: Shown): boolean => marked.some(({ price }) => Number(price) === Number(amount));
  const confirmed = prices.find(isMarked);
  const price = confirmed ?? prices[0];
  if (!price) return { shown };
  // Markup is overruled where it gives a was-price or a side price, or where the page plainly shows another instead.
  const isReduced = shown.some((one) => /former|side/.test(one.role) && isMarked(one) && isNear(one, price));
  const isPlain = reaches(weightOf(price), "prominent") && !shown.some(isMarked) && tiers.size === 0 &&
    marked.every(({ currency }) => !currency || !price.currency || currency === price.currency);
  const doubt = marked.length > 0 && !isPlain && "too unsure to contradict the markup";
  const cues: Cues<Cue> = [...price.cues, confirmed || isReduced ? "borne out by the markup" : doubt];

  const { amount, currency, text, element } = price;
  draft.offer({ price: amount, currency }, { text, element }, ...cues);
  if (price.isFrom) draft.offer({ priceIsFrom: true }, { ...price.line, beside: { price: amount } }, ...cues);
  return { lead: price, shown };
}

function amountsOn(region: ItemRegion, index: number): Shown[] {
  const line = region.lines[index];
  if (line.text.length > MAX_PRICE_LINE || !/\d/.test(line.text)) return [];
  const signed = pricesOn(line, region.locale);
  const prices = signed.length > 0 ? signed : unsignedPrice(line, region);
  if (prices.length === 0) return [];
  const { text } = line;
  const caption = (offset: number): string => {
    const other = region.lines[index + offset];
    const isCaption = other?.index === line.index + offset && other !== region.heading &&
      other.text.length <= 2 * MAX_LABEL && pricesOn(other, region.locale).length === 0;
    return isCaption ? other.text : "";
  };
  // In "ex VAT £10 inc VAT £12" the words come first; in "£10 ex VAT £12 inc VAT" they follow.
  const taxLeads = taxInWords(folded(text.slice(0, prices[0].start))) !== undefined || labelsLast(text, prices);

  return prices.filter(({ amount }) => Number(amount) > 0).map((price): Shown => {
    const place = prices.indexOf(price);
    const before = text.slice(prices[place - 1]?.end ?? 0, price.start).slice(-MAX_LABEL);
    const after = text.slice(price.end, prices[place + 1]?.start).slice(0, MAX_LABEL);
    const above = price.start === 0 && isLabelOf(region.lines[index - 1], line) ? caption(-1) : "";
    const per = after === "" && /^(?:\/|per |pro |each$)/i.test(caption(1)) ? caption(1) : "";
    const [label, sequel] = [folded(before || above), folded(after || per)];
    const { element, struck } = runAt(line, price.start + price.text.search(/\d/));
    const names = classesAround(element, region);

    const isOff = after === "" && /^off$/i.test(caption(1));
    const isFormer = struck || FORMER_CLASS.test(names) || FORMER_PRICE.test(label);
    const isOther = isOff || OTHER_AMOUNT_AFTER.test(sequel) || isOtherAmount(label) || OTHER_CLASS.test(names);
    const role: Shown["role"] = isFormer ? "former" : isOther ? "other" : "price";
    const opensRange = RANGE_JOINT.test(sequel) && Number(prices[place + 1]?.amount) > Number(price.amount);
    const isFrom = opensRange || FROM.test(label);

    const below = place === prices.length - 1 && !caption(1).endsWith(":") ? caption(1) : "";
    const sequels = [isTaxLabel(after) ? "" : after, above, taxInWords(folded(above)) === undefined ? below : ""];
    const remarks = taxLeads || isTaxLabel(before) ? [before] : sequels;
    const remark = remarks.find((remark) => taxInWords(folded(remark)) !== undefined);
    const includesTax = remark === undefined ? taxInClasses(names) : taxInWords(folded(remark));
    const quote = `${price.text} ${remark?.trim() ?? ""}`.trim();
    const context = `${label} | ${sequel} | ${CAPTION.test(folded(below)) ? folded(below) : ""}`;
    const shown = { ...price, line, role, element, label, sequel, context, names, isFrom, includesTax, quote };
    return { ...shown, cues: cuesOf(region, shown) };
  });
}

/** In "£12.00 ex VAT £10.00", the sum gives the words to the second amount. */
function labelsLast(text: string, prices: FoundPrice[]): boolean {
  if (prices.length < 2) return false;
  const [previous, last] = prices.slice(-2);
  const [before, after] = [text.slice(previous.end, last.start), text.slice(last.end)].map(folded).map(taxInWords);
  return before !== undefined && after === undefined &&
    prices.some((other) => ratesOf(last.amount, before, other.amount).length > 0);
}

/** In "£10.27 Including Tax: £12.32", the colon gives the words to the second amount. */
function isTaxLabel(text: string): boolean {
  return taxInWords(folded(/\S+ \S+ ?: ?$/.exec(text)?.[0] ?? "")) !== undefined;
}

/** The amounts that search engines are told of, apart from any in the product's name. */
const advertisedAmounts = once(({ page, heading, titles, locale }: ItemRegion) => {
  const summary = `${page.title} | ${page.meta("description")}`.slice(0, 600);
  const besideName = summary.replaceAll(heading ? titles[0] : "|", " ");
  return new Set(findPrices(besideName, locale).map(({ amount }) => Number(amount)));
});

/** What speaks for or against an amount: its classes, the words on each side and its place. */
function cuesOf(region: ItemRegion, { line, amount, names, label, sequel }: Omit<Shown, "cues">): Cues<Cue> {
  const isInName = region.heading && line.text === region.titles[0] && !PRICE_CLASS.test(names);
  const distance = region.distanceOf(line);
  const classed = CURRENT_CLASS.test(names) ? "classed as the current price" : "classed as a price";
  return [
    "shown near the heading",
    PRICE_CLASS.test(names) ? classed : line.text.length > PROSE && "in a sentence",
    PRICE_LABEL.test(label) && "labelled as the price",
    isInName
      ? "part of the name"
      : advertisedAmounts(region).has(Number(amount)) && "also in the page's title or summary",
    PER_MEASURE.test(sequel) && "for a unit of measure",
    isOption(line) && "in a list of options",
    line.region === "aside" && "in a sidebar",
    [distance < 0 ? "above the heading" : "below the heading", Math.abs(distance)],
  ];
}

/** "Free delivery. Only £5" is a price, since the word belongs to another clause. */
function isOtherAmount(label: string): boolean {
  const other = OTHER_AMOUNT_BEFORE.exec(label);
  return MULTIBUY.test(label) || other !== null && !/[,.|!] /.test(label.slice(other.index + other[0].length, -2));
}

/** Whether a line captions the next: by its colon or its words, or as the two have a small box to themselves. */
function isLabelOf(label: Line | undefined, line: Line): boolean {
  if (!label || label.text.length > MAX_LABEL) return false;
  if (/[:：]$|^price (?:per|each)\b/i.test(label.text) || label.element.name === "dt") return true;
  if (label.element === parentOf(line.element)) return sizeOf(label.element) <= 6;
  const box = parentOf(label.element);
  return box !== undefined && contains(box, line.element) && sizeOf(box) <= 6 && childrenOf(box)[0] === label.element;
}

/** The names of an amount's element and its close ancestors, up to any that holds the heading or much else. */
function classesAround(start: Element, { heading }: ItemRegion): string {
  let names = "";
  let element: Element | undefined = start;
  for (let level = 0; element && level < CLASS_LEVELS; level++, element = parentOf(element)) {
    if (level > 0 && (sizeOf(element) > 25 || heading && contains(element, heading.element))) break;
    const role = element.attribs.itemprop ?? element.attribs["data-testid"] ?? "";
    const own = `${namesOf(element)} ${role.slice(0, 80)} `;
    // A wrapper's state, as in "has-old-price", says nothing of this amount.
    names += own.toLowerCase().replace(/\b(?:has|with|no|show)[-_](?!tax|vat)\S{1,40}|\S{1,30}--on-sale/g, "");
  }
  return names;
}

/** A number whose sign is drawn by a style sheet, or stands in a box of its own. */
function unsignedPrice(line: Line, region: ItemRegion): FoundPrice[] {
  const { text, runs } = line;
  const isBare = /^\d[\d ,.']{0,14}(?:[.,]?[-–]|p)?$/.test(text) && /price|preis|prix/.test(namesOf(runs[0].element));
  const price = isBare && (text.length > 2 || text.endsWith("p")) ? readPrice(text, region.locale) : undefined;
  return price ? [{ ...price, text, start: 0, end: text.length }] : [];
}
