/** Whether the product can be had, and how soon. */
import type { Element } from "domhandler";
import type { ItemRegion } from "../../../extract/region.ts";
import { isHidden } from "../../../parse/html/appearance.ts";
import { closest, contains, isInNamed, isNamed, sizeOf } from "../../../parse/html/elements.ts";
import { foldedOn, type Line } from "../../../parse/html/lines.ts";
import { firstCount } from "../../../parse/values/amounts.ts";
import { phrases } from "../../../parse/values/phrases.ts";
import { folded } from "../../../parse/values/text.ts";
import { isLabel } from "../identifiers.ts";
import { elementsOf, isOption } from "../region.ts";
import type { Cue, ProductDraft } from "../weights.ts";
import { availabilityIn, deliveryIn, NAMED_DAY, SPAN, STOCK_LABEL } from "../wording.ts";

const MAX_DISTANCE = 90;
const BUTTON_CLASS = /btn|button|cart|basket|buy/i;
const NEAR = 20;
const NOTIFY_LINES = 8;
const MAX_LABEL = 24;
const MAX_STATEMENT = 90;

const BUY = phrases(`add (item )?to (my |your |shopping )?(cart|basket|bag|trolley|order|quote),
  buy( it)?( now)?, order now, place bid, in den (warenkorb|einkaufswagen), (jetzt )?(kaufen|bestellen), au panier,
  acheter, commander, (al|a la|a mi) (carrito|carro|cesta|bolsa), comprar, ao (carrinho|cesto), [aà] sacola,
  (al|nel) carrello, acquista, compra, winkel(wagen|mand)~, (i|till?) (varukorg|kundvagn|kurv|handlekurv)~, köp, køb,
  kjøp, ostoskoriin, do koszyka, kup teraz, do košík[ua], koupit, kúpiť, kosárba, în coș, [uv] košaric[uo], grozā,
  į krepšelį, korvi, sepete ekle, в корзину, купить, [ву] кошик, купити, в количката, купи, στο καλάθι, לסל, לעגלה,
  إلى السلة, カートに, かごに, 加入购物车, 加入購物車, 立即购买, 장바구니, 구매하기, 바로구매, ใส่ตะกร้า, vào giỏ, mua ngay, ke keranjang`);

const BUY_CLASS = /add[-_]?(?:to|2)[-_]?(?:cart|basket|bag)|buy[-_]?(?:now|button|btn)|btn[-_](?:buy|cart)/i;

/** The buttons that would buy the product, enabled or not. */
export function buyButtons(region: ItemRegion): Element[] {
  return elementsOf(region).filter((element) => {
    const { name, attribs } = element;
    if (sizeOf(element) > 20 || !isButton(element)) return false;
    const text = name === "input" ? attribs.value ?? attribs.alt ?? "" : region.page.textOf(element);
    const says = text
      ? text.length <= 50 && BUY.test(folded(text))
      : isNamed(element, BUY_CLASS) || BUY_CLASS.test(attribs.name ?? "");
    return says && !closest(element, isHidden, 4) && region.owns(element) &&
      !["nav", "footer"].includes(region.page.regionOf(element));
  });
}

function isButton({ name, attribs, children }: Element): boolean {
  if (name === "button" || name === "input" && /^(?:submit|button|image)$/i.test(attribs.type ?? "")) return true;
  if (name === "a" && BUTTON_CLASS.test(attribs.href ?? "")) return true;
  return attribs.role === "button" || (name === "a" || children.length === 1) && BUTTON_CLASS.test(attribs.class ?? "");
}

/** A line with these is about stock in general, a branch or a service. */
const NOT_ABOUT_STOCK = phrases(`if, when, whether, once, notify, alert, check, hide, show, filter, items,
  products, in[ -]stores?, collect~, pick-? ?up,
  (image|video|photo|review|rating|size|colou?r|combination|option|gift|financ)~, wenn, sobald, falls, filiale,
  abholung, si, quand, magasin, cuando, tienda, quando, negozio, loja, если, когда`);

const NOTIFY = phrases(
  "notify, (email|alert|tell) me when, stock alert, wait(ing)? list, benachrichtig~, prévenez, avísame",
);

/** What follows is a date, and no count. */
const STOCK_DUE = /^(?:(?:expected|due)(?: back)? in stock|(?:next )?stock (?:is )?(?:expected|due))\b/;

const STOCK_CLASS = /stock|availab|inventory|sold-?out|lager|dispon|voorraad/;

const PIECES =
  "(?:(?:units?|items?|pcs|pieces?|stuck|stk|st|articles?|exemplaires?|unidades|pezzi|stuks|szt|ks|шт)\\.? )?";
const COUNT = "(?<![\\d.,/-])(\\d{1,3}(?:[,. ]\\d{3}){1,2}|\\d{1,7})(?![.,]?\\d)";

/** For folded text. The first group is the count. */
const STOCK_COUNTS: readonly RegExp[] = [
  `${COUNT}\\+? ${PIECES}(?:in stock|left|remaining|available|auf lager|lagernd|vorratig|verfugbar|lieferbar` +
  `|en stock|disponibles?|em estoque|disponibili|op voorraad|i lager|pa lager|w magazynie|skladem|в наличии)(?![a-z])`,
  `(?:in stock|auf lager|en stock|op voorraad|skladem|в наличии|осталось|在庫|残り|库存|재고) ?[:(-]? ?${COUNT}\\+? ?${
    PIECES.replace(" )?", ")?")
  }(?:[).点個件개]|$)`,
  `(?:nur noch|plus que|solo quedan?|restam|disponibilita: solo|nog maar) ${COUNT}` +
  `(?! ?(?:[€%:]|stunden|tage|jours|dias))`,
].map((source) => new RegExp(source));

const BARE_COUNT = new RegExp(`^>? ?${COUNT}\\+?(?: [^\\d ]{1,8})?$`);

/** With none of these and no state, a line says nothing of stock, whatever its label. */
const MAY_BE_COUNT = new RegExp(
  [/[:：]/, STOCK_DUE, BARE_COUNT, ...STOCK_COUNTS].map(({ source }) => source).join("|"),
);

/** Reads the first statement about stock near the product, and the first count. */
export function offerStock(draft: ProductDraft, region: ItemRegion, buttons: readonly Element[]): void {
  const canBuy = buttons.some(({ attribs }) => attribs.disabled === undefined && !/disabled/.test(attribs.class ?? ""));
  const counts: { count: number; line: Line }[] = [];
  let statements = 0;

  for (const [index, line] of region.lines.entries()) {
    const distance = region.distanceOf(line);
    if (distance > MAX_DISTANCE || statements > 2) break;
    if (distance < -6 || distance === 0 || line.text.length > MAX_STATEMENT) continue;
    const text = foldedOn(line);
    if (!MAY_BE_COUNT.test(text) && !availabilityIn(text)) continue;
    const { label, value } = splitLabel(text, region.lines[index - 1]?.text ?? "");
    const isDue = STOCK_DUE.test(text);
    const count = isDue ? undefined : countIn(text, label && value);
    const state = isDue ? "BackOrder" : availabilityIn(value) ?? (count === undefined ? undefined : "InStock");
    if (!state || isOption(line)) continue;
    if (count === undefined && NOT_ABOUT_STOCK.test(value.split(/[.!] | [-–] /)[0])) continue;
    if (count !== undefined) counts.push({ count, line });

    const availability = count === 0 ? "OutOfStock" : state;
    const isClassed = isInNamed(line.runs[0].element, STOCK_CLASS, 2) && (canBuy || distance < NEAR);
    const isGone = availability === "OutOfStock" || availability === "Discontinued";
    // Themes keep a "Sold out" badge in every page and hide it by a style sheet. A working button gives it away.
    const said = isClassed ? "classed as out of stock" : "said to be out of stock";
    const gone: Cue = canBuy ? `${said}, beside a working button` : said;
    const isAwaited = isGone && !canBuy && distance < NEAR && value.length <= 20 &&
      region.lines.slice(index, index + NOTIFY_LINES).some(({ text }) => text.length <= 50 && NOTIFY.test(text));
    const open = isClassed && availability !== "InStock" ? "classed as on order" : "said to be available";
    const unlabelled = !isGone ? open : isAwaited && !isClassed ? "out of stock, with an offer to notify" : gone;
    const cue = label ? "labelled or counted as stock" : unlabelled;
    draft.offer({ availability }, line, cue, ["after other statements", statements++]);
  }
  // A table of branches counts each one's stock, and an order comes from the largest.
  const table = counts[0] && closest(counts[0].line.element, ({ name }) => name === "table" || name === "ul", 4);
  const branches = counts.filter(({ line }, at) => at === 0 || table && contains(table, line.element));
  const [most] = branches.sort((a, b) => b.count - a.count);
  if (most) draft.offer({ stockQuantity: most.count }, most.line, "labelled or counted as stock");
}

/** "Availability: 12", on one line or two. */
function splitLabel(text: string, previous: string): { label?: string; value: string } {
  const colon = text.search(/[:：]/);
  const label = colon > 0 ? text.slice(0, colon) : folded(previous.slice(0, MAX_LABEL + 1));
  const isStock = label.length <= MAX_LABEL && !/\d/.test(label) && STOCK_LABEL.test(label) && !isLabel(label) &&
    (colon > 0 || label.endsWith(":") || !availabilityIn(label));
  return isStock ? { label, value: colon > 0 ? text.slice(colon + 1).trim() : text } : { value: text };
}

function countIn(text: string, labelledValue: string | undefined): number | undefined {
  if (!/\d/.test(text)) return undefined;
  const labelled = labelledValue && !/day|week|tag|jour|dia|dn/.test(labelledValue) &&
    BARE_COUNT.exec(labelledValue);
  const digits = (labelled || STOCK_COUNTS.map((pattern) => pattern.exec(text)).find(Boolean))?.[1];
  return firstCount(digits ?? "");
}

const DELIVERY = phrases(`deliver~, ships?, shipped, shipping, d[ie]spatch~, lead[ -]?time, arriv~, sent,
  posted (with)?in, liefer~, geliefert, versand~, versendet, livr[aé]~, expédi~, délai, entrega~, env[ií]~, despacho,
  plazo, prazo, consegna~, spedi~, lever~, verzonden, verzend~, bezorg~, skickas, sendes, toimitus~, wysył~, dostaw~,
  realizacj~, doruč~, dodán~, dodac~, expedic~, szállít~, livrare, piegād~, pristatym~, teslimat, kargo~, достав~,
  отправ~, відправ~, παράδοση, משלוח, אספקה, 発送, 出荷, お届け, 納期, 发货, 出貨, 배송, 출고`);

const NOT_DELIVERY = phrases(`returns?, refund~, warranty, guarantee, money.back, cancel~, trial, ago, windows?,
  slots?, 최근, rückgabe~, widerruf~, retour~, devoluc~, res[oi], zwrot~, возврат~, 返品, 반품`);

const MAX_SENTENCE = 140;

/** Reads the estimates near the product. One below the name beats a banner above it. */
export function offerDelivery(draft: ProductDraft, region: ItemRegion): void {
  let estimates = 0;
  for (const [index, line] of region.lines.entries()) {
    const isShort = line.text.length <= MAX_SENTENCE;
    const mentionsTime = isShort ? SPAN.test(foldedOn(line)) || NAMED_DAY.test(foldedOn(line)) : SPAN.test(line.text);
    if (!mentionsTime || region.distanceOf(line) === 0) continue;
    const above = region.lines[index - 1];
    const label = above && above.text.length <= 30 ? folded(above.text) : "";
    const isLabelled = DELIVERY.test(label);
    if (isLabelled && NOT_DELIVERY.test(label) && !/[&+]| (?:and|und|et|y|e) /.test(label)) continue;
    for (const sentence of line.text.split(/(?<=[a-zа-я]{3}[.!]) (?=[A-ZА-Я])| [|•·] /)) {
      const said = folded(sentence);
      const isAbout = isLabelled || DELIVERY.test(said) || availabilityIn(said) === "BackOrder";
      if (!isAbout || sentence.length > MAX_SENTENCE || NOT_DELIVERY.test(said)) continue;
      const kind = SPAN.test(said) ? "a time for delivery" : "a day for delivery";
      const cue = region.distanceOf(line) < 0 ? "a banner about delivery" : kind;
      const delivery = deliveryIn(sentence);
      if (delivery) {
        draft.offer({ delivery }, { element: line.element, text: sentence }, cue, [
          "after other estimates",
          estimates++,
        ]);
      }
    }
    if (estimates >= 3) break;
  }
}
