/** The words and class names around a price. */
import { longPattern } from "../../../core/long-pattern.ts";
import { phrases } from "../../../parse/values/phrases.ts";

/** Before an amount that the item used to cost, or costs elsewhere. */
export const FORMER_PRICE = phrases(`was, rrp, msrp, srp, mrp, m\\.r\\.p, list price, list, retail( price)?, old price,
  (reduced|down) from, original~, previous~, compare~, before, don't pay, elsewhere, statt, uvp, bisher, vorher, ehem~,
  ursprünglich~, listenpreis, unverb~, alter preis, avant, ancien~, au lieu de, conseillé, prix public, antes, anterior,
  pvpr, recomendado, precio de lista, listino, consigliato, anziché, invece di, precedente, adviesprijs, van,
  ord\\.? ?pris, førpris, før, tidigare, vejl~, norm\\.?, katalogowa, najniższa, lowest price, běžná cena, bežná cena,
  původn~, pôvodn~, eredeti, preț vechi, prp, стара~, 定価, 参考価格, 希望小売, 原价, 原價, 市场价, 정가, 소비자가`);

/** "Regular price" is the price, unless a lower one stands beside it. */
export const USUAL_PRICE = phrases(`regular~, reg, normal~, habituel, standard, de, обычная`);

/** Before an amount that is not a price of the item. */
export const OTHER_AMOUNT_BEFORE = phrases(`sav(e|ing|ings), discount, reduc(ed by|tion), (money|amount) off, rebate,
  coupon, voucher, cashback, earn, shipping, delivery, postage, p&p, freight, orders?, over, above, under, spend,
  minimum, deposit, fees?, finance, credit, payments?, instal+ments?, (sub)?total(?! [(]\\d), basket, cart, warranty, protection,
  insurance, worth, approx~, estimated?, gift, trade-in, core charge, surcharge, used, spar(en|st), ersparnis, rabatt,
  versand~, lieferung, gutschein, pfand, grundpreis, raten?, économi~, remise, livraison, frais, dont, éco-?part~,
  ahorr~, descuento, envío, cuotas?, risparmi~, sconto, spedizione, consegna, economi[zs]~, desconto, frete, portes,
  parcelas?, bespaar~, korting, verzend~, frakt, fragt, oszczędz~, dostawa, wysyłka, rat[ay], ušetří~, sleva, zľava,
  doprava, szállítás~, kargo, taksit, скидка, экономия, выгода, доставк~, кредит, рассрочк~, знижка, משלוח, 送料, ポイント,
  运费, 優惠券, 优惠券, 배송비, 쿠폰, 적립, \\d ?x( de)? ?$, \\+ ?$, (^|[(]) ?[-−–] ?$`);

/** Straight after an amount that is not a price of the item. */
export const OTHER_AMOUNT_AFTER = new RegExp(
  `^[ *(]{0,3}(?:${
    phrases(`off, less, cheaper, saved, reduction, gespart, discount, savings?, cashback, coupon, voucher, deposit,
      shipping(?! incl), delivery(?! incl), postage, or more, rabatt, gutschein,
      de (réduction|remise|descuento|desconto|envío), di sconto, korting, monthly, monatlich, mtl, p/?m,
      (/ ?|(per|a|pro|par|al|por|в)\\s)(mo|mth|month|week|wk|monat|mois|mes|mese|maand|мес)~, sem juros, sin interés,
      이상, 적립, 할인, 以上`).source
  })`,
);

/** Straight after a price for comparison, which is the item's price only where there is no other. */
export const PER_MEASURE = longPattern()`
  ^ ?(?:\/|per |pro |je |par |le |al |por |за ) ?(?:1|10|100)? ?(?:kg|kilo\w*|g|l|ml|lit\w+|oz|fl oz|ounce|lb
  |count|m|metre|meter|lfm|кг|л)(?![a-z])`;

/** Straight after, or before, the price of one piece. */
export const PER_PIECE = /^ ?(?:\/ ?\p{L}|(?:each|ea|apiece|per|pro|je|par|l'unite|por|cada|cad)(?![a-z]))/u;
export const PIECE_LABEL = phrases(`each, (unit|piece) price, (price|cost) per, per (unit|item|piece), works out at,
  equivalent to, stückpreis, prix unitaire, precio unitario`);

/** Beside a price that only some buyers get. */
export const FOR_SOME_BUYERS = phrases(`(?<!non.?)members?(hip)?( price)?, club( card)? price, club card, loyalty, vip,
  rewards? price, (trade|account|staff|student|prime|nectar|app|card ?holders?) price,
  with (prime|code|coupon|voucher|(your |a )?card), subscri(be|ption|bers?), auto ship, auto delivery,
  (log|sign)(ged|ed)? in (price|to pay), mitglieder~, kundenkarte, adhérents?, membres?, socios?, soci, leden~, medlem~,
  по карте, 会員~, 会员~`);

/** Ends the words before the lowest price of a range. */
export const FROM = new RegExp(
  `${
    phrases("from, starting, starts, as low as, ab, dès, à partir de, desde, a partire da, vanaf, från, fra, od, от")
      .source
  }(?: at| only| just)?[ :]{0,2}$`,
);
export const ON_REQUEST = phrases(
  `call for (price|pricing), price (up)?on (request|application), (log|sign) in (for|to see) price~,
  request a (price|quote), poa, preis auf anfrage, prix sur demande`,
);
/** A line under an amount that is only a label for it. */
export const CAPTION = /^(?:(?:for|with) \S+(?: \S+)?|\S+(?: price| only)?)$/;
export const RANGE_JOINT = /^ ?(?:[-–—~〜]|to|bis|à|a|tot) ?$/;
/** Before the price that replaces those shown ahead of it. */
export const NEW_PRICE = phrases("(sale|now|offer|special)( price)?[ :]{0,2}$");

export const PRICE_LABEL = phrases(`price, now, only, sale, buy it now, (current|winning|starting) bid, sold for, preis,
  jetzt, nur, prix, precio, ahora, preço, por, prezzo, prijs, pris, hinta, cena, ár, preț, kaina, hind, fiyat~, цена,
  ціна, τιμή, מחיר, السعر, 価格, 价格, 售价, 售價, 판매가, 가격, ราคา, giá, harga`);

export const PRICE_CLASS = /pric|preis|prix|prec[io]|prezz|prijs|pris|cena|fiyat|amount|cost/;
export const CURRENT_CLASS =
  /special|sale|final|current|now|new|our|actual|offer|promo|main|primary|selling|reduced|deal/;
export const FORMER_CLASS = longPattern()`
  (?:^|[^a-z])(?:old|was|rrp|msrp|uvp|before|previous|prev|former|original|compare|pseudo|non-sale)(?![a-z])
  |(?:old|was|list|retail|market|orig\w{0,4}|compare\w{0,2})[-_]{0,2}price
  |price[-_]{0,2}(?:old|was|list|retail|standard)|strike|barre|tachado`;
export const BASE_CLASS = /base[-_]{0,2}price/;
export const OTHER_CLASS = longPattern()`
  saving|(?:^|[^a-z])(?:you)?save|shipping|delivery|instal+ment|financ|monthly|coupon|warranty|ecotax|per-?unit
  |cuota|parcel
  |discount[-_]{0,2}(?:amount|value|badge|label|tag)`;
