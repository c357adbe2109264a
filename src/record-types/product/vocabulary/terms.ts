/** How shops word their terms of sale. All but the classes are for folded text. */
import { anyOf, phrases } from "../../../parse/values/phrases.ts";

export const TAX = anyOf(
  `vat, tax, taxes, gst, mwst, ust, mehrwertsteuer, tva, iva, btw, moms, mva, alv, dph, pdv, ddv, pvn,
  pvm, kdv, áfa, ндс, пдв, ддс, φπα, 增值税`,
);
/** What can come between "including" and the tax: "inkl. gesetzl. 19% MwSt", "inclusive of all taxes". */
const OF_THE_TAX = `[. ]{0,2}(of )?(all |ges[a-z]{0,12}[. ]{1,2}|l'|el |la )?(\\d\\d? ?% ?)?${TAX}`;
const EXCLUDING = anyOf(`ex, exc, excl, excluding, excludes?, exclusive, without, before, plus, zzgl, zuzüglich, exkl,
  ohne, hors, sin, más, sem, senza, exclusief, ekskl, eks, uden, utan, bez, be, fără, без, χωρίς`);
const INCLUDING = anyOf(`inc, incl, inclu[a-z]{1,6}, with, inkl, inklusive, con, com, med, sis, s, z, su, ar, cu, vč,
  včetně, с, з, με`);

export const WITHOUT_TAX = phrases(`${EXCLUDING}${OF_THE_TAX}, \\+${OF_THE_TAX}, ht, htva, netto, net price, 税抜,
  税別, ${TAX}\\.? (e[xs]cl[a-z]{0,6}|no incluido|not included|hariç|extra), 不含(增值)?税, 未稅`);

export const WITH_TAX = phrases(`${INCLUDING}${OF_THE_TAX}, ${TAX}\\.? (incl?[a-z]{0,6}|comprise?|dahil), ttc, tvac,
  brutto, gross price, 税込, 含(\\d\\d?%)?(增值)?税, 含稅`);

export const WITHOUT_TAX_CLASS =
  /(?:ex|excl?|excluding|without)[-_]?(?:vat|tax)|(?:vat|tax)[-_]?excl|price[-_]net|netto/;
export const WITH_TAX_CLASS = /(?:inc|incl|including|with)[-_]?(?:vat|tax)|(?:vat|tax)[-_]?incl|price[-_]gross|brutto/;
export const ALL_PRICES = phrases(
  `prices, preise, les prix, precios, preços, prezzi, prijzen, priser, ceny, цены, 价格`,
);

export const QUANTITY_LABEL = phrases(`qty, quantit~, units, pieces, pcs, (volume|bulk) (pric|disc|sav)~, bulk, breaks?,
  (pack|bag|reel|case)(s|[(]s[)]), box(es|[(]es[)]), menge~, anzahl, stück~, staffel~, qté, cantidad, unidades,
  quantidade, aantal, antal, ilość, množství, počet, количество, кол-во, 数量, 수량`);

/** Words that may stand beside the number in a tier: "Buy 10 or more for", "ab 10 Stück". */
export const TIER_FROM = phrases(
  `buy, order, purchase, from, min, at least, (or|and|&) (up|over|above|more), ab, kaufen?( sie)?,
  oder mehr, dès, [aà] partir d[eu], achete[rz], (ou|et) plus, desde, compr[ae], o más, da, acquista, vanaf, koop,
  of meer, från, fra, od, от, від, \\+, ≥, >=, 以上, 이상`,
);
export const TIER_OVER = phrases(`(?<!(or|and|&) )(over|above), more than, mehr als, plus de, >(?!=)`);
export const TIER_UP_TO = phrases(`up to, under, less than, bis, jusqu'à, hasta, fino a, tot, do, до, <=?, ≤`);
export const TIER_FILLER = phrases(`for, at, only, just, each, ea, per, qty, quantity, price, units?, items?, pieces?,
  pcs?, packs?, box(es)?, bags?, cases?, rolls?, m, to, and, &, get, pay, save, off, discount, when you, on, orders of,
  any, stück, stk, stck, st, für, je, zu, und, sparen( sie)?, rabatt, pour, de, et, pièces?, unités?, à, unidad(es)?, uds?, por,
  a, pezzi, pz, stuks?, voor, korting, szt, ks, шт, 個, 个, 件, 개`);

/** Beside or above a figure that is taken off the price. */
export const REDUCTION = phrases(`off, sav(e|ing|ings), discount(?!ed| price), rabatt, ersparnis, sparen, remise,
  réduction, économi~, descuento, ahorr~, sconto, korting, bespaar~`);
/** A reduction that not every order of the item gets. */
export const STRINGS_ATTACHED = phrases(`code, coupon, voucher, members?, subscri~, next, second, 2nd, cheapest, up to,
  spend, delivery, shipping, gutschein`);

export const PACK = anyOf(`(?:multi-?)?pack(?:et|age)?, pk[gt]?, box, bx, bag, case, cs, carton, ctn, tub, reel, strip,
  tube, tray, sleeve, boite, sachet, paquet, paquete, caja, bolsa, confezione, pacco, doos, zak, pak, verpakking,
  (?:ver)?packung, beutel, karton, schachtel, vp?e`);
/** These often hold many of what is sold, so it takes the price's own words to say that they are what it buys. */
export const OUTER_PACK = phrases(`case, cs, carton, ctn, karton, reel, tube, tray, pallet, outer, master, factory,
  standard, std, full, manufacturer, also, stock`);
export const PIECES = anyOf(`pcs?, pieces?, pce, units?, count, ct, stuck, stk, stck, st, stuks, unites, unidades, uds,
  pezzi, pz, szt, ks, шт`);

export const MINIMUM = anyOf(`min(?:imum|\\.)?(?: (?:purchase|order|buy|ord\\.?|quantity|qty\\.?|amount)){1,3}, moq,
  mindest(?:bestell|abnahme)?menge, mindestabnahme, quantite minim(?:ale|um)(?: de commande)?, minimum de commande,
  (?:cantidad|compra) minima, pedido minimo, quantita minima, ordine minimo, minimale (?:afname|bestelhoeveelheid),
  最少订单数量, 起订量`);
export const MULTIPLE = anyOf(
  `(?:multiples|increments|steps|(?<=ordered in )quantities) of, (?:order|sales?) multiples?, multiplicity,
  (?:order|qty|quantity) increments?, bestellschritte?, abnahmeintervall, vielfachen? von, multiples? de, multiplos de,
  multipli di, veelvoud(?:en)? van, 多重订单数量`,
);
/** These mean the same only near the price, since a specification has its minimums too. */
export const BARE_MINIMUM = anyOf("minimum, min\\.?(?= ?:), minimo, 最少");
export const BARE_MULTIPLE = anyOf(
  "multiples?, mult\\.?, increments?, (?<=min: \\d+ )units, vielfache?s?, mehrfache?s?, 倍数",
);
