/** Offers the terms that a page states in words: tax, pack, unit, minimum, multiple and condition. */
import type { Money } from "../../../core/records.ts";
import type { Sighting } from "../../../extract/candidates.ts";
import { type Labelled, labelledValues, offerLabelled } from "../../../extract/labels.ts";
import { type ItemRegion, pricesOn } from "../../../extract/region.ts";
import { foldedOn, type Line } from "../../../parse/html/lines.ts";
import { firstCount } from "../../../parse/values/amounts.ts";
import { anyOf, phrases } from "../../../parse/values/phrases.ts";
import { folded } from "../../../parse/values/text.ts";
import { type Product, PRODUCT_FIELDS } from "../fields.ts";
import { elementsOf, isOption } from "../region.ts";
import { isNear, type Shown } from "../sources/price-roles.ts";
import type { ProductDraft } from "../weights.ts";
import { agrees, ratesOf } from "./arithmetic.ts";
import type { Figures } from "./reconcile.ts";
import {
  ABOUT_TAX,
  MINIMUM,
  nestedPacks,
  PACK,
  packBeside,
  PIECES,
  readCondition,
  readPackSize,
  readRate,
  readUnit,
  taxInWords,
} from "./words.ts";

const FOOTER_LINES = 25;
/** How far from the price a few bare words are still about it. */
const REACH_LINES = 12;
const PACK_REACH_LINES = 40;

export function offerStatedTerms(draft: ProductDraft, region: ItemRegion, { lead, shown, scales }: Figures): void {
  const priced = [...lead ? [lead.line] : [], ...scales.flatMap(({ lines }) => [lines[0], lines.at(-1)!])];
  const isByPrice = ({ index }: Line, reach = REACH_LINES): boolean =>
    priced.some((line) => Math.abs(line.index - index) <= reach);
  const far = scales.filter(({ isNear }) => !isNear).slice(0, 1).flatMap(({ lines: [{ index }] }) =>
    region.page.lines.slice(index - REACH_LINES, index)
  );
  const lines = [...region.lines, ...far];

  for (const line of [...lines, ...region.page.lines.slice(-FOOTER_LINES)]) {
    offerTaxNotice(draft, line, isByPrice(line, 3));
  }
  const labelled = labelledValues<Product>(region, PRODUCT_FIELDS);
  const others = labelled.filter(({ field }) => field !== "packSize");
  offerLabelled(draft, others, ({ isHidden }) => ["labelled", isHidden && "hidden"]);
  const prices = shown.filter(({ role }) => role === "price");
  offerPack(draft, region, labelled, lead ? showingsOf(lead.amount, prices) : []);
  // Markup may give a price that the page shows only with its tax, or without.
  for (const price of new Set([lead?.amount ?? [], draft.valuesOf("price", "believed").slice(0, 1)].flat())) {
    offerTax(draft, price, lead, prices);
    offerMeasure(draft, price, showingsOf(price, prices), shown, region.titles[0] ?? "");
  }
  offerLimits(draft, region, lines, isByPrice);
  const condition = NAMED_CONDITION.exec(region.titles[0] ?? "")?.[0];
  if (condition) draft.offer({ condition: readCondition(condition) }, { text: condition }, "said in the name");
}

const NAMED_CONDITION =
  /\b(?:refurbished|reconditioned|remanufactured|pre-owned)\b|(?:^|[([]|[-–|,] )(?:used|renewed|open box|gebraucht)\b(?! (?:for|in|with|on|by|to|as|oil)\b)/i;

/** Where the price is shown, as it is or on the other tax basis. */
function showingsOf(price: Money, prices: Shown[]): Shown[] {
  const isTwin = ({ amount, includesTax }: Shown): boolean =>
    includesTax !== undefined && ratesOf(amount, includesTax, price).length > 0;
  return prices.filter((one) => Number(one.amount) === Number(price) || isTwin(one));
}

/** What is said of this amount, or else what follows from its twin: "£12 (£10 ex VAT)" includes VAT, at 20%. */
function offerTax(draft: ProductDraft, price: Money, lead: Shown | undefined, prices: Shown[]): void {
  const own = prices.find(({ amount, includesTax }) => includesTax !== undefined && Number(amount) === Number(price));
  const ratesTo = ({ amount, includesTax = !own?.includesTax }: Shown): number[] => ratesOf(amount, includesTax, price);
  const others = prices.filter(({ includesTax }) => includesTax !== own?.includesTax);
  // Where tax is worked out before rounding, no rate may fit exactly.
  const twin = others.find((other) => ratesTo(other).length > 0) ?? others.find((other) => {
    const ratio = (Number(other.amount) / Number(price)) ** (other.includesTax ? 1 : -1);
    return other.includesTax !== undefined && price === lead?.amount && isNear(other, lead) && ratio > 1.02 &&
      ratio < 1.28;
  });
  if (!own && !twin) return;
  const text = [own?.quote ?? price, twin?.quote].filter(Boolean).join("; ");
  const rates = twin ? ratesTo(twin) : [];
  const taxRate = readRate(text) ?? (rates.length === 1 ? rates[0] : undefined);
  const at = { text, element: (own ?? twin)!.element, beside: { price } };
  const cue = rates.length > 0 ? "borne out by the page's figures" : "said beside the price";
  draft.offer({ priceIncludesTax: own?.includesTax ?? !twin!.includesTax, taxRate }, at, cue);
}

const ALL_PRICES = phrases("prices, preise, les prix, precios, preços, prezzi, prijzen, priser, ceny, цены, 价格");

/** "All prices include VAT" anywhere, or "Taxes included." beside the price. */
function offerTaxNotice(draft: ProductDraft, line: Line, isByPrice: boolean): void {
  const said = line.text.length < 200 ? foldedOn(line) : "";
  if (!(isByPrice ? ABOUT_TAX : ALL_PRICES).test(said)) return;
  const opening = said.split(/[.,;] (?=ship|deliv|vers|plus|zzgl)/, 1)[0];
  const isRemark = isByPrice && opening.length <= 25 && !/\d(?![\d.,]* ?%)|ship|deliv|vers|show/.test(opening);
  const priceIncludesTax = isRemark ? taxInWords(opening) : ALL_PRICES.test(said) ? taxInWords(said) : undefined;
  if (priceIncludesTax !== undefined) {
    draft.offer({ priceIncludesTax, taxRate: readRate(said) }, line, "said of all prices");
  }
}

/** These often hold many of what is sold, so it takes the price's own words to say that they are what it buys. */
const OUTER_PACK = phrases(`case, cs, carton, ctn, karton, reel, tube, tray, pallet, outer, master, factory,
  standard, std, full, manufacturer, also, stock`);

const EACH = new RegExp(`^[ (]{0,2}(?:each|ea|apiece|(?:/|per |pro |je ) ?(?:1 )?(?:each|ea|item|${PIECES}))\\b`);
/** After the price of one of the things in a pack. */
const FOR_ONE = new RegExp(`${EACH.source}|^[ (]{0,2}(?:/ ?|per )(?:roll|can|tin|bottle|cartridge|pair|disc|blade)\\b`);
const PER_PACK = new RegExp(`(?:/|\\b(?:per|(?<!in )a|pro|je|par) ) ?(${PACK})\\b`);
const saysPerPack = ({ label, sequel }: Shown): boolean => PER_PACK.test(`${label} ${sequel}`);
const MAY_BE_PACK = new RegExp(`(?<![a-z])(?:${PACK}|boîte|vendu)|^pr(?:i|eis)`, "i");
const PRICED = /^\(?(?:priced?|preis(?:einheit)?|prix|subtotal|zwischensumme|sous-total|each|per|vendu par)\b/;
const PACK_STATEMENT = new RegExp(
  `^(?:[a-z ]{3,20}: |\\()?(?:(?:sold|supplied|comes|packed|packaged) (?:in|as|per|by) (?:an? |the )?|1 |a )?` +
    `(?:${PACK}(?:e?s|\\.)?(?: of | mit | de | a |/| ?\\(| = )|\\d[\\d,]*(?: [a-z]+)?(?: per | ?/ ?|[ -])${PACK}$)`,
);

/** With no heading, the name is the one in the markup or the page's data. */
export function offerNamedPack(draft: ProductDraft, heading?: Sighting): void {
  const { text = "", source, element } = heading ?? draft.candidates.find(({ field }) => field === "name") ?? {};
  draft.offer({ packSize: readPackSize(text) }, { source, element }, "a pack in the name");
}

/** The name, a label or a short line may each say how many pieces are sold together. */
function offerPack(draft: ProductDraft, region: ItemRegion, labelled: Labelled<Product>[], showings: Shown[]): void {
  const { heading, titles, page, locale, distanceOf } = region;
  offerNamedPack(draft, heading && { element: heading.element, text: titles[0] });
  const near = region.lines.filter((line) =>
    distanceOf(line) > 0 && distanceOf(line) <= PACK_REACH_LINES && line.text.length <= 60
  );
  const isPerPack = showings.some(saysPerPack);
  const isPerPiece = !isPerPack &&
    (showings.some(({ sequel }) => EACH.test(sequel)) ||
      near.some(({ text }) => /\bprice (?:for:? )?each|^each\b/i.test(text)));

  const statements = near.flatMap((line) => {
    const packSize = MAY_BE_PACK.test(line.text) && pricesOn(line, locale).length === 0 &&
      (readPackSize(line.text) ?? packBeside(folded(line.text), ""));
    if (!packSize || (isOption(line) && line.runs[0].element.name !== "option")) return [];
    const [said, label] = [folded(line.text), folded(page.lines[line.index - 1].text.slice(0, 30))];
    const isPriced = PRICED.test(said) || /^price (?:for|per):?$/.test(label);
    const isOuter = OUTER_PACK.test(said) || OUTER_PACK.test(label) && !/stock|\d/.test(label);
    return isPriced || PACK_STATEMENT.test(said) && (isPerPack || !isOuter) ? { packSize, line, isPriced } : [];
  });
  const priced = statements.filter(({ isPriced }) => isPriced);
  const stated = priced.length > 0 ? priced : statements;
  // Several are a choice of packs.
  if (new Set(stated.map(({ packSize }) => packSize.value)).size === 1) {
    const [{ packSize, line, isPriced }] = stated;
    const cue = isPriced ? "a pack that the price is for" : "a pack near the price";
    if (!isPerPiece) draft.offer({ packSize }, line, cue);
    else if (/\b(?:in|of)\b.* of /i.test(line.text)) draft.offer({ quantityStep: packSize }, line, cue);
  }
  offerLabelled(draft, labelled, ({ field, quote, isHidden, label }) => {
    const isSold = isPerPack || !isPerPiece && !isHidden && !OUTER_PACK.test(label);
    return field === "packSize" && quote.value !== 1 && isSold ? ["a pack near the price", "labelled as the pack"] : [];
  });
}

/** A menu or a row of buttons with several packs, and no single piece. */
export function offersChoiceOfPacks(region: ItemRegion): boolean {
  return [...elementsOf(region, "select"), ...elementsOf(region, "fieldset")].some((menu) => {
    const options = region.page.byTag(menu.name === "select" ? "option" : "label", menu).slice(0, 12);
    const texts = options.map((option) => region.page.textOf(option));
    const sizes = new Set(texts.flatMap((text) => readPackSize(text)?.value ?? []));
    return sizes.size > 1 && !texts.some((text) => /^(?:single|each|1)\b(?![.,])/i.test(text)) && region.owns(menu);
  });
}

/** What a price's own words say that it buys: a measure, or so many pieces. */
function offerMeasure(draft: ProductDraft, price: Money, showings: Shown[], shown: Shown[], name: string): void {
  for (const showing of showings.slice(0, 3)) {
    const { amount, label, sequel, line, element } = showing;
    const at = { text: line.text, element, beside: { price } };
    const per = /^ ?(?:\/|[a-z]{1,3} ).*/.exec(sequel)?.[0].trim() ?? "";
    const unit = readUnit(per) ?? readUnit(/(?:per|pro) .*/.exec(label)?.[0] ?? "");
    draft.offer({ unit }, at, "said beside the price");
    const piece = shown.find((other) => other.role === "side" && FOR_ONE.test(other.sequel) && isNear(other, showing));
    const packSize = packBeside(label, sequel) ?? (piece && piecesIn(amount, piece.amount, draft, name)) ??
      (saysPerPack(showing) ? packNamedBy(showing, draft, name) : undefined);
    draft.offer({ packSize }, at, "a pack that the price is for");
  }
}

function packNamedBy({ label, sequel }: Shown, draft: ProductDraft, name: string): number | undefined {
  const nested = nestedPacks(name);
  return nested ? nested.get(PER_PACK.exec(`${label} ${sequel}`)![1]) : draft.valuesOf("packSize")[0];
}

/** "£12.00 (£1.20 each)" is ten. Where rounding leaves several counts, it is the one that the page mentions. */
function piecesIn(whole: Money, piece: Money, draft: ProductDraft, name: string): number | undefined {
  const fits = (count: number): boolean => count > 1 && agrees(piece, count, whole);
  const count = Math.round(Number(whole) / Number(piece));
  const mentioned = [...draft.valuesOf("packSize"), ...name.match(/\b\d{1,4}\b/g)?.map(Number) ?? []].find(fits);
  return mentioned ?? (fits(count) && !fits(count - 1) && !fits(count + 1) ? count : undefined);
}

const MULTIPLE = anyOf(
  `(?:multiples|increments|steps|(?<=ordered in )quantities) of, sold in(?= \\d+'?s\\b), (?:order|sales?) multiples?, multiplicity,
  (?:order|qty|quantity) increments?, bestellschritte?, abnahmeintervall, vielfachen? von, multiples? de, multiplos de,
  multipli di, veelvoud(?:en)? van, 多重订单数量`,
);
/** These mean the same only near the price, since a specification has its minimums too. */
const BARE_MINIMUM = anyOf("minimum, min\\.?(?= ?:), minimo, 最少");
const BARE_MULTIPLE = anyOf(
  "multiples?, mult\\.?, increments?, (?<=min: \\d+ )units, vielfache?s?, mehrfache?s?, 倍数",
);

const limit = (label: string): RegExp =>
  new RegExp(
    `(?<![a-z])${label}(?: for th[ei]s? (?:product|item))?(?: is| of| est de| de)?[ :：=(]{0,3}` +
      `(\\d{1,3}(?:[,.]\\d{3})+|\\d{1,6})(?![.,]?\\d)` +
      `(?: ?(?:${PIECES}|${PACK}(?:e?s)?|items?|each|'?s|m|metres|meters|kg)\\b|(?= ?(?:$|[.,;|/)]|m[iu]|max|and |order|required|incr|倍)))`,
  );
const LIMITS = [
  ["minQuantity", "min", limit(MINIMUM), limit(BARE_MINIMUM)],
  ["quantityStep", "step", limit(MULTIPLE), limit(BARE_MULTIPLE)],
] as const;
/** One whose name is numbered is for a row of a table. */
const QUANTITY_BOX = /^(?!.*\[\d).*(?:qty|quantit|menge|anzahl)/i;
const MAY_BE_LIMIT =
  /\bm(?:in|ult|oq|ehrf)|at least|sold in|increm|steps|quantities|schritt|interval|vielf|veelv|mín|múl|最少|起订|倍数|多重/i;

/** The least that can be ordered, and its multiple: in words, or as the limits of the box for the quantity. */
function offerLimits(draft: ProductDraft, region: ItemRegion, lines: Line[], isByPrice: (line: Line) => boolean): void {
  for (const line of lines.filter(({ text }) => text.length <= 120 && MAY_BE_LIMIT.test(text))) {
    const text = /\d/.test(line.text) ? line.text : `${line.text} ${region.page.lines[line.index + 1]?.text ?? ""}`;
    const said = folded(text);
    // A whole reel's multiple, or the order that earns a discount, does not bind the rest.
    if (/\b(?:reel|free|discount|save|trade|wholesale)/.test(said)) continue;
    for (const [field, , worded, bare] of LIMITS) {
      const [quoted, count] = worded.exec(said) ?? (isByPrice(line) ? bare.exec(said) : undefined) ?? [];
      draft.offer(
        { [field]: count && firstCount(count) || undefined },
        { element: line.element, text: quoted },
        "labelled",
      );
    }
  }
  const box = elementsOf(region, "input").find((element) => {
    const { type, name, id } = element.attribs;
    return type !== "hidden" && QUANTITY_BOX.test(name ?? id ?? "") && region.owns(element);
  });
  for (const [field, attribute] of LIMITS) {
    const count = Number(box?.attribs[attribute] ?? box?.attribs[`data-${attribute}`]);
    if (!Number.isSafeInteger(count) || count < 2) continue;
    const at = { source: "embedded", text: `${attribute}="${count}"`, element: box } as const;
    draft.offer({ [field]: count }, at, "in the page's data");
  }
}
