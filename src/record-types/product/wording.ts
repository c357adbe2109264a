/** Reads stock and delivery from a few words, wherever they came from. */
import { longPattern } from "../../core/long-pattern.ts";
import { anyOf, phrases, terms } from "../../parse/values/phrases.ts";
import { byWord, folded, matchesIn } from "../../parse/values/text.ts";

export type Availability = "InStock" | "OutOfStock" | "PreOrder" | "BackOrder" | "Discontinued";

const AVAILABILITY = byWord<Availability>({
  InStock: "instock limitedavailability onlineonly instoreonly available lowstock",
  OutOfStock: "outofstock soldout oos unavailable notavailable reserved",
  PreOrder: "preorder presale",
  BackOrder: "backorder onbackorder madetoorder availablefororder",
  Discontinued: "discontinued",
});

/** Reads `https://schema.org/InStock`, `in stock` and `IN_STOCK` alike. */
export function availabilityTerm(term: string | undefined): Availability | undefined {
  const last = term && /(?<![^/:#])[^/:#]+(?=[/:#]*$)/.exec(term.slice(-60))?.[0];
  return last ? AVAILABILITY.get(last.toLowerCase().replace(/[^a-z]/g, "")) : undefined;
}

/** In order: "not in stock" must be tried before "in stock". */
const STOCK_WORDS: Record<Availability, string> = {
  Discontinued: `discontinued, no longer (available|manufactured|stocked|sold|made), obsolete, end of life, abgekündigt,
    nicht mehr (lieferbar|verfügbar|erhältlich), n'est plus (disponible|commercialisé|en vente), descatalogado,
    ya no está disponible, descontinuado, fuori produzione, non (è )?più disponibile,
    niet meer (leverbaar|verkrijgbaar), utgått, udgået, wycofany, prodej (ukončen|skončil), снят с производства,
    販売終了, 生産終了, 廃番, 停产, 已下架, 단종, 판매종료`,
  PreOrder: `pre-? ?order~, vorbestell~, précommande~, pre-?venta, pré-?venda, preordin~, przedsprzedaż,
    předobjedn~, предзаказ, 予約受付, 预售, 예약판매`,
  BackOrder: `back-? ?order~, (available|made|built) to order(?! online), special order, on order, im zulauf,
    nachbestellt, auf bestellung, sur commande, en réapprovisionnement, bajo pedido, sob encomenda, su ordinazione,
    nabestelling, beställningsvara, restordre, na zamówienie, na objedn~, под заказ, під замовлення, 取り寄せ`,
  OutOfStock: `out[ -]of[ -]stock, sold[ -]?out, (not|none) in stock, no stock, unavailable,
    not (currently )?available, (listing|auction|sale) (has|was) ended, ausverkauft, vergriffen,
    nicht (auf lager|lagernd|vorrätig|verfügbar|lieferbar), rupture, épuisée?, indisponible, (non|pas) disponible,
    hors stock, (pas|plus) en stock, agotad[oa], sin (stock|existencias), no (está )?disponible, fuera de stock,
    esgotad[oa], indisponível, (sem|fora de) (estoque|stock), esaurit[oa], non disponibile, uitverkocht,
    niet (op voorraad|leverbaar|beschikbaar), slutsåld, slut i lager, (ej|inte) i lager, udsolgt, utsolgt,
    ikke på lager, loppuunmyyty, ei (varastossa|saatavilla), niedostępny, wyprzedan~,
    brak (w magazynie|towaru|na stanie), vyprodáno, vypredané, (není|nie je) (skladem|skladom|na sklade),
    nedostupn~, elfogyott, nincs (raktáron|készleten), epuizat, indisponibil, rasprodano, nema na (stanju|zalihi),
    nav (pieejam[sa]|noliktavā), izpārdots, išparduota, tükendi, stokta yok, нет (в наличии|в продаже|на складе),
    не в наличии, распродан~, закончился, раскупили, разобрали, нема[єe]? в наявності, изчерпан~, не е наличен,
    εξαντλ~, μη διαθέσιμο, אזל, אינו במלאי, לא במלאי, חסר במלאי, غير متوفر, ناموجود, 在庫切れ, 在庫なし, 売り切れ,
    品切れ, 完売, 缺货, 缺貨, 无货, 售罄, 售完, 품절, สินค้าหมด, hết hàng, stok habis`,
  InStock: `in[ -]?stock, (low|limited) stock, available (now|online|to order online|for delivery),
    ready to (ship|dispatch), auf lager, lagernd, vorrätig, sofort (lieferbar|verfügbar|versandfertig), en stock,
    en existencias?, hay existencias, em (estoque|stock), pronta entrega, disponibilità immediata,
    subito disponibile, in magazzino, op voorraad, i lager, på lager, varastossa, w magazynie, na stanie, skladem,
    skladom, na sklade, raktáron, készleten, în stoc, na zalihi, na stanju, ir noliktavā, sandėlyje, laos, stokta,
    в наличии, на складе, в наявності, в наличност, σε απόθεμα, במלאי, متوفر, 在庫あり, 有货, 现货, 現貨,
    재고 ?있음, มีสินค้า, còn hàng,
    ^(available|lieferbar|verfügbar|disponible|disponibile|disponivel|leverbaar|dostepny|наличен|διαθεσιμο)[.!]?$`,
};
const STOCK_STATES = terms(STOCK_WORDS);
const ANY_STATE = phrases(Object.values(STOCK_WORDS).join(", "));

export const STOCK_LABEL = phrases(`availability, available, stock~, inventory, status, verfügbar~, lager~, bestand,
  disponibili~, existencias, estoque, voorraad, beschikbaar~, saatavuus, dostępność, dostupnos~, pieejamība,
  készlet, наличие, наявність, наличност, остаток, διαθεσιμότητα, 在庫, 库存(?!编), 재고`);

export function availabilityIn(foldedText: string): Availability | undefined {
  return ANY_STATE.test(foldedText) ? STOCK_STATES.find(([, pattern]) => pattern.test(foldedText))?.[0] : undefined;
}

/** Units of time for folded text. */
const DAYS = anyOf(`days?, (?:werk|arbeits)?tag(?:en?)?, jours?, dias?, giorn[oi], gg,
  (?:werk|arbets|var|virke|hver)?dag(?:en|ar|er?)?, (?:arki)?paiva\\w{0,4}, dn[iuy], den, (?:munka)?nap\\w{0,2}, zile,
  dien\\w{0,3}, gun\\w{0,3}, дн(?:еи|я|ів|и), день, ημερες, ימים, ימי, 営業日, 日, 天, 个工作日, 일`);
const WEEKS = anyOf(`weeks?, wks?, wochen?, semaines?, semanas?, settiman[ae], weken, veckor, uger, uker, tygodni\\w?,
  tydn\\w, недел[иья], 週間, 周, 주`);
const HOURS = "h|hrs?|hours?|std|stunden|heures|horas|ore|uur|godz\\w{0,4}|hodin|час[аов]{0,2}|時間|小时";

const WORKING = "working|business|work|pracovnich|prac\\.|is|рабочих|робочих|εργασιμες";
const AT_MOST = phrases(`within, up to, under, max~, innerhalb, binnen, bis zu, sous, hasta, até, entro, inom,
  do, до, עד, 以内, 이내`);
const NEXT_DAY = `next[ -](working |business )?day, tomorrow, overnight, morgen, demain, mañana, domani, завтра, 翌日`;
const SAME_DAY =
  `same[ -](working |business )?day, (ships|d[ie]spatched|shipped) today, le jour même, 当日, 即日, 당일`;
const TODAY = phrases(SAME_DAY);
export const NAMED_DAY = phrases(`${NEXT_DAY}, ${SAME_DAY}`);

export const SPAN = new RegExp(
  `(\\d(?<![\\d.,:/].)\\d{0,2})(?: ?(?:[-–—~〜～/]|to|bis|a|et|y|e|tot|do|до) ?(\\d{1,3}))?` +
    `[ -]?(?:(?:${WORKING}) )?(?:${DAYS}|(${WEEKS})|(${HOURS}))(?![a-zа-я\\d])`,
);
const EVERY_SPAN = new RegExp(SPAN, "g");
/** "Order within 2 hours" and "before 14h" are deadlines, and "3月5日" is a date. */
const NOT_A_WAIT = longPattern()`
  (?:order(?:ed)? (?:with)?in(?: the next)?|before|avant|antes de las|bestell\w{0,4} (?:sie )?innerhalb(?: von)?
  |月) ?$`;

export interface Delivery {
  minDays?: number;
  maxDays?: number;
  text: string;
}

/** Reads words that are known to be about delivery. Days are as the shop counts them, working or not. */
export function deliveryIn(text: string): Delivery | undefined {
  const words = folded(text);
  const span = matchesIn(words, EVERY_SPAN, 4).find(({ index }) => !NOT_A_WAIT.test(words.slice(0, index)));
  if (!span) {
    const days = TODAY.test(words) ? 0 : NAMED_DAY.test(words) ? 1 : undefined;
    return days === undefined ? undefined : { minDays: days, maxDays: days, text };
  }
  const length = span[3] ? 7 : span[4] ? 1 / 24 : 1;
  const [minDays, maxDays] = [span[1], span[2] ?? span[1]].map((count) => Math.ceil(Number(count) * length));
  if (minDays > maxDays) return undefined;
  return !span[2] && AT_MOST.test(words) ? { maxDays, text } : { minDays, maxDays, text };
}
