/** Reads one term of sale from a few words, whether they are on a page or in a feed's cell. */
import { firstCount } from "../../../parse/values/amounts.ts";
import type { Locale } from "../../../parse/values/currencies.ts";
import { findPrices } from "../../../parse/values/money.ts";
import { anyOf, firstTerm, looselyAnyOf, phrases, type Quote, terms } from "../../../parse/values/phrases.ts";
import { folded } from "../../../parse/values/text.ts";
import { asScale, type PriceBreaks } from "./arithmetic.ts";

export type Unit = "m" | "m2" | "kg" | "l";
export type Condition = "new" | "used" | "refurbished";

const STARTING = phrases(`from, starting, starts, as low as, ab, dès, à partir de, desde, a partire da, vanaf, från,
  fra, od, от`);
/** Ends the words before the lowest price of a range. */
export const FROM = new RegExp(`${STARTING.source}(?: at| only| just)?[ :]{0,2}$`);
export const PRICE_LABEL = phrases(`price, now, only, sale, buy it now, (current|winning|starting) bid, sold for, preis,
  jetzt, nur, prix, precio, ahora, preço, por, prezzo, prijs, pris, hinta, cena, ár, preț, kaina, hind, fiyat~, цена,
  ціна, τιμή, מחיר, السعر, 価格, 价格, 售价, 售價, 판매가, 가격, ราคา, giá, harga`);

export const QUANTITY_LABEL = phrases(`qty, quantit~, units, pieces, pcs, (volume|bulk) (pric|disc|sav)~, bulk, breaks?,
  (pack|bag|reel|case)(s|[(]s[)]), box(es|[(]es[)]), menge~, anzahl, stück~, staffel~, qté, cantidad, unidades,
  quantidade, aantal, antal, ilość, množství, počet, количество, кол-во, 数量, 수량`);

export const MINIMUM = anyOf(`min(?:imum|\\.)?(?: (?:purchase|order|buy|ord\\.?|quantity|qty\\.?|amount)){1,3}, moq,
  must (?:order|buy|purchase) (?:at least|a minimum of),
  mindest(?:bestell|abnahme)?menge, mindestabnahme, quantite minim(?:ale|um)(?: de commande)?, minimum de commande,
  (?:cantidad|compra) minima, pedido minimo, quantita minima, ordine minimo, minimale (?:afname|bestelhoeveelheid),
  最少订单数量, 起订量`);

const TAX_WORDS = `vat, tax, taxes, gst, mwst, ust, mehrwertsteuer, tva, iva, btw, moms, mva, alv, dph, pdv, ddv, pvn,
  pvm, kdv, áfa, ндс, пдв, ддс, φπα, 增值税`;
const TAX = anyOf(TAX_WORDS);
/** What can come between "including" and the tax: "inkl. gesetzl. 19% MwSt", "inclusive of all taxes". */
const OF_THE_TAX = `[. ]{0,2}(of )?(all |ges[a-z]{0,12}[. ]{1,2}|l'|el |la )?(\\d\\d? ?% ?)?${TAX}`;
const EXCLUDING = anyOf(`ex, exc, excl, excluding, excludes?, exclusive, without, before, plus, zzgl, zuzüglich, exkl,
  ohne, hors, sin, más, sem, senza, exclusief, ekskl, eks, uden, utan, bez, be, fără, без, χωρίς`);
const INCLUDING = anyOf(`inc, incl, inclu[a-z]{1,6}, with, inkl, inklusive, con, com, med, sis, s, z, su, ar, cu, vč,
  včetně, с, з, με`);

const WITHOUT_TAX = phrases(`${EXCLUDING}${OF_THE_TAX}, \\+${OF_THE_TAX}, ht, htva, netto, net price, 税抜,
  税別, ${TAX}\\.? (e[xs]cl[a-z]{0,6}|no incluido|not included|hariç|extra), 不含(增值)?税, 未稅`);

const WITH_TAX = phrases(`${INCLUDING}${OF_THE_TAX}, ${TAX}\\.? (incl?[a-z]{0,6}|comprise?|dahil), ttc, tvac,
  brutto, gross price, 税込, 含(\\d\\d?%)?(增值)?税, 含稅`);

/** A quick test that spares most words those two. */
export const ABOUT_TAX = new RegExp(`${looselyAnyOf(TAX_WORDS)}|ht|net|ttc|brutto|gross|[税稅]`, "i");

/** Whether folded words say that tax is included. Nothing if they say neither, or both. */
export function taxInWords(words: string): boolean | undefined {
  if (!ABOUT_TAX.test(words)) return undefined;
  const without = WITHOUT_TAX.exec(words);
  const included = WITH_TAX.test(without ? words.replace(without[0], "") : words);
  return included === (without !== null) ? undefined : included;
}

const WITHOUT_TAX_CLASS = /(?:ex|excl?|excluding|without)[-_]?(?:vat|tax)|(?:vat|tax)[-_]?excl|price[-_]net|netto/;
const WITH_TAX_CLASS = /(?:inc|incl|including|with)[-_]?(?:vat|tax)|(?:vat|tax)[-_]?incl|price[-_]gross|brutto/;

export function taxInClasses(names: string): boolean | undefined {
  return WITHOUT_TAX_CLASS.test(names) ? false : WITH_TAX_CLASS.test(names) || undefined;
}

const RATE = String.raw`(?<![\d.,])(\d\d?(?:[.,]\d{1,4})?) ?`;
const RATE_FORMS = [`^${RATE}%?$`, `${RATE}% ?${TAX}`, `${TAX}(?: rate| at)?[ .:(@]{0,4}${RATE}%`]
  .map((source) => new RegExp(source, "i"));

/** 20 for "20%", "inc. 20% VAT" and "VAT @ 20%". */
export function readRate(words: string): number | undefined {
  const rate = RATE_FORMS.values().map((form) => form.exec(words)?.[1]).find(Boolean);
  return rate === undefined ? undefined : Number(rate.replace(",", "."));
}

const UNITS = terms<Unit>({
  m2: "m2, m², sq\\.? m, square met(re|er)s?, qm, mtk",
  m: "m, mtrs?, (linear )?met(re|er)s?, lfm, metro",
  kg: "kg, kgm, kilo(gram)?s?",
  l: "l, ltr, lit(re|er)s?",
});
const PER = String.raw`(?:/|(?:per|pro|je|par|por|a|le|al)(?= ))`;
const UNIT_OPENING = new RegExp(`^(?:(?:price|sold|preis|prix) )?(?:${PER}|by the)? ?(?:1 ?)?`);

/** "Metre", "per kg", "/ m²", or a UN/CEFACT code such as `MTR`, at the start of the words. */
export function readUnit(words: string): Unit | undefined {
  const rest = folded(words).replace(UNIT_OPENING, "");
  const unit = firstTerm(UNITS, rest);
  return unit && rest.startsWith(unit.text) && !/^[\d³]/.test(rest.slice(unit.text.length)) ? unit.value : undefined;
}

const CONDITIONS = terms<Condition>({
  refurbished: `refurb~, reconditioned, remanufactured, renewed, recertified, generalüberholt, reconditionnée?,
    reacondicionado, ricondizionato`,
  used: `used(condition)?, pre owned, second hand, open box, (like|as) new, ex (demo|display), damaged~, for parts,
    gebraucht, b ware, occasion, usado, usato, gebruikt, tweedehands`,
  new: "new(condition)?, unused, never used, neu(ware)?, neuf, nuevo, nuovo, nieuw",
});

/** From words that are known to state it, or from a term of schema.org. */
export function readCondition(words: string): Condition | undefined {
  return words ? firstTerm(CONDITIONS, folded(words))?.value : undefined;
}

export const PACK = anyOf(`(?:multi-?)?pack(?:et|age)?, pk[gt]?, box, bx, bag, case, cs, carton, ctn, tub, reel, strip,
  tube, tray, sleeve, boite, sachet, paquet, paquete, caja, bolsa, confezione, pacco, doos, zak, pak, verpakking,
  (?:ver)?packung, beutel, karton, schachtel, vp?e`);
export const PIECES = anyOf(`pcs?, pieces?, pce, units?, count, ct, stuck, stk, stck, st, stuks, unites, unidades, uds,
  pezzi, pz, szt, ks, шт`);

const NUMBER = String.raw`(\d{1,2}[,.]\d{3}|[1-9]\d{0,4})(?![.,]?\d)`;
const COUNT = String.raw`(?<![a-z\d.,×/£$€#]|\d-)${NUMBER}`;
/** "Box of 500 g" and "pack of 2 m" are measures. */
const MEASURE = String.raw` ?(?:(?:[mck]?[mlg]|ft|feet|oz|lbs?|in|inch|litres?|met(?:re|er)s?|sq)(?![a-z])|["%])`;
const NO_MEASURE = String.raw`(?:(?= ?${PIECES}\b)|(?!${MEASURE}|[a-z]{1,2}\b|/))`;
const NUMERALS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
const NUMERAL = new RegExp(`(?<= of )${anyOf(NUMERALS.join(", "))}\\b|\\btwin(?=[ -]?pack)`);

/** For folded text. The first group is the count. */
const PACK_FORMS = [
  String.raw`\b(?:${PACK}|set|lot|bundle)(?:e?s|\.)?(?:[ -](?:of|de|da|van|mit|a|zu)[ -]| ?/ ?)${NUMBER}${NO_MEASURE}`,
  // "Two-pack" paint is mixed from two parts, and a rucksack's number is its litres.
  String
    .raw`${COUNT}(?:er)?[ -]?(?:pack|pk|box)\b(?! (?:of|section|spanner|file|epoxy|paint|primer|rucksack|backpack))`,
  String.raw`${COUNT}(?!${MEASURE})(?: ?[a-z]{2,12}\.?)?(?: (?:per|pro|par|je) | ?/ ?)${PACK}\b`,
  String.raw`(?:^|\b1 )${PACK} ?(?:\(|= ?)${NUMBER}${NO_MEASURE}(?: ?[a-z]{2,12})?(?:\)|$)`,
  // A "42 piece socket set" is one set.
  String
    .raw`^(?!.*\b(?:set|kit|suite|puzzle|jigsaw|assortment|satz)\b).*?${COUNT} ?${PIECES}(?![a-z])(?<!piece|unit|\dst)`,
  // A cable's pairs are its cores.
  String.raw`^(?!.*\b(?:cable|cat ?\d|twisted|[uf]tp)).*(?:\(|[-,] )${NUMBER} pairs\)?$`,
  String.raw`${COUNT} ?[x×] ?[\d.,]{1,5} ?(?:ml|cl|l|g|kg)(?![a-z])`,
  String.raw`(?:\bpk[gt]?\.? ?|(?:\(|[-,] )pack |\bvpe:? |\bvendu par )${NUMBER}(?![a-z-])${NO_MEASURE}`,
  String.raw`(?<!(?:service|battery|power) )\b(?:pack|qty):? ([1-9]\d{0,3}[05])\)?$`,
].map((source) => new RegExp(source));

const NESTED = new RegExp(String.raw`(?<![\d.,])([1-9]\d{0,3}) ?${PIECES},? \(pack of ([1-9]\d?)\)`);

/** "4x AA cells" and "Fuses x10", but no size, model or magnification: "M6 x 20", "Finepix X10", "10x loupe". */
const TIMES_FORMS = [
  /^([1-9]\d{0,3}) ?[x×] (?=\p{L})(?!USB|HDMI|.*\b(?:[Zz]oom|[Mm]agnif|[Ll]oupe|[Ll]ens|[Bb]uffer|[Cc]oncentrat|[Oo]bjective))/u,
  /^(?!.*(?:PCI|[Zz]oom|[Mm]agnif|[Pp]robe)).*(?:(?<![\d"']|\d ?(?:[mc]?m|in|ft)) |\()[x×] ?([1-9]\d{0,3})\)?$/,
  /^(?!.*(?:PCI|[Zz]oom|[Mm]agnif|[Ll]oupe|DVD|CD)).*(?:\(|[-,] )([1-9]\d{0,3})[x×]\)?$/,
];

function countIn(pattern: RegExp, text: string): Quote<number> | undefined {
  const match = pattern.exec(text);
  return match ? { value: Number(match[1].replace(/\D/g, "")), text: match[0].trim() } : undefined;
}

/** "Pack of 100", "10-pack", "100/bag", "1 Box (100 Gloves)" or "50 pcs", among other words. */
export function readPackSize(text: string): Quote<number> | undefined {
  const written = text.slice(0, 300);
  const words = folded(written).replace(NUMERAL, (word) => `${Math.max(0, NUMERALS.indexOf(word)) + 2}`);
  if (!/\d/.test(words)) return undefined;
  const nested = NESTED.exec(words);
  if (nested) return { value: Number(nested[1]) * Number(nested[2]), text: nested[0] };
  const isSeveral = (count: Quote<number> | undefined): boolean => count !== undefined && count.value > 1;
  return PACK_FORMS.map((form) => countIn(form, words)).find(isSeveral) ??
    TIMES_FORMS.map((form) => countIn(form, written)).find(isSeveral);
}

const PACKS_IN_PACK = new RegExp(String.raw`${COUNT} ?(${PACK})(?:e?s)?(?: per | ?/ ?)(${PACK})\b`);

/** "100/box, 10 boxes/case" holds two packs: the pieces in each, by its name. */
export function nestedPacks(text: string): Map<string, number> | undefined {
  const words = folded(text.slice(0, 300));
  const [outerWords, count, inner, outer] = PACKS_IN_PACK.exec(words) ?? [];
  const pieces = outerWords && readPackSize(words.replace(outerWords, ""))?.value;
  return pieces ? new Map([[inner, pieces], [outer, pieces * Number(count.replace(/\D/g, ""))]]) : undefined;
}

const BARE_COUNT = new RegExp(`^(?:${PER} ?)?${NUMBER}(?: ?${PIECES}\\.?)?(?: \\(.*)?$`);

/** From words that are known to state it, as under "Pack size". "500 g" is no count of pieces. */
export function readPackCount(words: string): number | undefined {
  return readPackSize(words)?.value ?? countIn(BARE_COUNT, folded(words))?.value;
}

const PER_COUNT = new RegExp(
  `^[ (*]{0,3}(?:${PER}|for) ?${NUMBER}(?: ?${PIECES}\\b|(?! ?[a-z+%-])|(?= (?:ex|inc|\\+ ?vat)))`,
);

/** From the folded words on each side of a price: "£6.00 per 100", "Box of 50: £9". Not "each, in a pack of 10". */
export function packBeside(label: string, sequel: string): Quote<number> | undefined {
  if (/(?<!(?:\/|per) ?\d+ )\b(?:each|ea)\b|in stock|available|left|min|\bor\b|\bbuy\b/.test(`${label} ${sequel}`)) {
    return undefined;
  }
  // The trade writes C for a hundred.
  const inFigures = (words: string): string =>
    words.replace(/\bhundred\b|(?<=^ ?(?:\/|per) ?)c(?= |$)/, "100").replace(/\bthousand\b/, "1000")
      .replace(/(?<=(?:\/|per) ?)(?:dozen|doz)\b/, "12").replace(/(?<=\d) (?:each|ea)\b/, "");
  const counted = countIn(PER_COUNT, inFigures(sequel)) ??
    countIn(PER_COUNT, label.replace(/^preiseinheit:?/, "pro").replace(/^(?:price|preis|prix)/, ""));
  return counted && counted.value > 1 ? counted : readPackSize(sequel) ?? readPackSize(label);
}

/** The quantities that one price holds for. */
export interface Tier {
  from: number;
  to?: number;
  /** The end of one that names no start, such as "up to 49". It starts where the one before it ends. */
  upTo?: number;
  /** Written as a tier, such as "10+" or "10 - 49", and not as a bare number. */
  isWorded: boolean;
}

/** Words that may stand beside the number in a tier: "Buy 10 or more for", "ab 10 Stück". */
const TIER_FROM = phrases(
  `buy, order, purchase, from, min, at least, (or|and|&) (up|over|above|more), ab, kaufen?( sie)?,
  oder mehr, dès, [aà] partir d[eu], achete[rz], (ou|et) plus, desde, compr[ae], o más, da, acquista, vanaf, koop,
  of meer, från, fra, od, от, від, \\+, ≥, >=, 以上, 이상`,
);
const TIER_OVER = phrases(`(?<!(or|and|&) )(over|above), more than, mehr als, plus de, >(?!=)`);
const TIER_UP_TO = phrases(`up to, under, less than, bis, jusqu'à, hasta, fino a, tot, do, до, <=?, ≤`);
const TIER_FILLER = phrases(`for, at, only, just, each, ea, per, qty, quantity, price, units?, items?, pieces?,
  pcs?, packs?, box(es)?, bags?, cases?, rolls?, m, to, and, &, get, pay, save, off, discount, when you, on, orders of,
  any, stück, stk, stck, st, für, je, zu, und, sparen( sie)?, rabatt, pour, de, et, pièces?, unités?, à, unidad(es)?, uds?, por,
  a, pezzi, pz, stuks?, voor, korting, szt, ks, шт, 個, 个, 件, 개, multi-?buy`);

const TIER_WORDS = new RegExp(
  `${TIER_FROM.source}|${TIER_OVER.source}|${TIER_UP_TO.source}|${TIER_FILLER.source}`,
  "g",
);
/** A quick way out for most lines: they hold a decimal, a code or a long word. */
const NO_TIER = /\d[.,]\d\d?(?!\d)|[a-z]\d+[a-z]|\d{8}|[a-z]{11}/i;
const RANGE = /^(\d{1,3}(?:[,. ]\d{3}){1,2}|\d{1,7})(?: *[-–—~〜] *|  +)?([\d,.]{1,9})?$/;

export function readTier(text: string): Tier | undefined {
  if (text.length > 60 || !/\d/.test(text) || NO_TIER.test(text)) return undefined;
  // The commonest two need none of the words.
  const bare = /^([1-9]\d{0,6}) ?(\+?)$/.exec(text);
  if (bare) return { from: Number(bare[1]), isWorded: bare[2] !== "" };
  const words = folded(text);
  const range = RANGE.exec(words.replace(TIER_WORDS, " ").replace(/^[ .,:;(/|*–-]+|[ .,:=@()!*–—-]+$/g, ""));
  if (!range || (range[2] && !/[-–—~〜] *[\d,.]+\D*$|to|bis| a /.test(words))) return undefined;
  const [first, to] = [range[1], range[2]].map((digits) => digits ? Number(digits.replace(/\D/g, "")) : undefined);
  if (!first || to! < first) return undefined;
  if (to) return { from: first, to, isWorded: true };
  if (TIER_UP_TO.test(words) || words.startsWith("to ")) {
    return { from: 1, upTo: first - Number(/under|less|<(?!=)/.test(words)), isWorded: true };
  }
  if (TIER_OVER.test(words)) return { from: first + 1, isWorded: true };
  return { from: first, isWorded: TIER_FROM.test(words) || first > 1 && /\d for ?$/.test(words) };
}

const NOT_THE_TIER = new RegExp(`${PRICE_LABEL.source}|${WITH_TAX.source}|${WITHOUT_TAX.source}|[()£$€]`, "g");
const LEAST = new RegExp(`^${MINIMUM}`);

/** From a column's heading, such as "Price 10+ (ex VAT)". */
export const tierIn = (heading: string): Tier | undefined => readTier(folded(heading).replace(NOT_THE_TIER, ""));
export const isLeast = (heading: string): boolean => LEAST.test(heading);

/** Quantities and prices in turn: "10+ £4.20, 100+ £3.90". */
export function breaksIn(text: string, locale: Locale): PriceBreaks | undefined {
  const tiers = findPrices(text, locale).flatMap(({ amount, start }, index, prices) => {
    const minQuantity = firstCount(text.slice(prices[index - 1]?.end ?? 0, start).replace(/\d{1,3} ?%/g, ""));
    return minQuantity ? { minQuantity, price: amount } : [];
  });
  return asScale(tiers);
}
