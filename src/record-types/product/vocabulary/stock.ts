/** The words for stock, delivery and buying. */
import { phrases } from "../../../parse/values/phrases.ts";
import type { Availability } from "./schema.ts";

/** In order: "not in stock" must be tried before "in stock". */
export const STOCK_STATES: readonly [Availability, RegExp][] = [
  [
    "Discontinued",
    phrases(`discontinued, no longer (available|manufactured|stocked|sold|made), obsolete, end of life, abgekündigt,
      nicht mehr (lieferbar|verfügbar|erhältlich), n'est plus (disponible|commercialisé|en vente), descatalogado,
      ya no está disponible, descontinuado, fuori produzione, non (è )?più disponibile,
      niet meer (leverbaar|verkrijgbaar), utgått, udgået, wycofany, prodej (ukončen|skončil), снят с производства,
      販売終了, 生産終了, 廃番, 停产, 已下架, 단종, 판매종료`),
  ],
  [
    "PreOrder",
    phrases(`pre-? ?order~, vorbestell~, précommande~, pre-?venta, pré-?venda, preordin~, przedsprzedaż,
      předobjedn~, предзаказ, 予約受付, 预售, 예약판매`),
  ],
  [
    "BackOrder",
    phrases(`back-? ?order~, (available|made|built) to order(?! online), special order, on order, im zulauf,
      nachbestellt, auf bestellung, sur commande, en réapprovisionnement, bajo pedido, sob encomenda, su ordinazione,
      nabestelling, beställningsvara, restordre, na zamówienie, na objedn~, под заказ, під замовлення, 取り寄せ`),
  ],
  [
    "OutOfStock",
    phrases(`out[ -]of[ -]stock, sold[ -]?out, (not|none) in stock, no stock, unavailable,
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
      品切れ, 完売, 缺货, 缺貨, 无货, 售罄, 售完, 품절, สินค้าหมด, hết hàng, stok habis`),
  ],
  [
    "InStock",
    phrases(`in[ -]?stock, (low|limited) stock, available (now|online|to order online|for delivery),
      ready to (ship|dispatch), auf lager, lagernd, vorrätig, sofort (lieferbar|verfügbar|versandfertig), en stock,
      en existencias?, hay existencias, em (estoque|stock), pronta entrega, disponibilità immediata,
      subito disponibile, in magazzino, op voorraad, i lager, på lager, varastossa, w magazynie, na stanie, skladem,
      skladom, na sklade, raktáron, készleten, în stoc, na zalihi, na stanju, ir noliktavā, sandėlyje, laos, stokta,
      в наличии, на складе, в наявності, в наличност, σε απόθεμα, במלאי, متوفر, 在庫あり, 有货, 现货, 現貨,
      재고 ?있음, มีสินค้า, còn hàng,
      ^(available|lieferbar|verfügbar|disponible|disponibile|disponivel|leverbaar|dostepny|наличен|διαθεσιμο)[.!]?$`),
  ],
];

/** A line with these is about stock in general, a branch or a service. */
export const NOT_ABOUT_STOCK = phrases(`if, when, whether, once, notify, alert, check, hide, show, filter, items,
  products, in[ -]stores?, collect~, pick-? ?up,
  (image|video|photo|review|rating|size|colou?r|combination|option|gift|financ)~, wenn, sobald, falls, filiale,
  abholung, si, quand, magasin, cuando, tienda, quando, negozio, loja, если, когда`);

export const NOTIFY = phrases(
  "notify, (email|alert|tell) me when, stock alert, wait(ing)? list, benachrichtig~, prévenez, avísame",
);

export const STOCK_LABEL = phrases(`availability, available, stock~, inventory, status, verfügbar~, lager~, bestand,
  disponibili~, existencias, estoque, voorraad, beschikbaar~, saatavuus, dostępność, dostupnos~, pieejamība,
  készlet, наличие, наявність, наличност, остаток, διαθεσιμότητα, 在庫, 库存(?!编), 재고`);

/** What follows is a date, and no count. */
export const STOCK_DUE = /^(?:(?:expected|due)(?: back)? in stock|(?:next )?stock (?:is )?(?:expected|due))\b/;

export const STOCK_CLASS = /stock|availab|inventory|sold-?out|lager|dispon|voorraad/;

const PIECES =
  "(?:(?:units?|items?|pcs|pieces?|stuck|stk|st|articles?|exemplaires?|unidades|pezzi|stuks|szt|ks|шт)\\.? )?";
const COUNT = "(?<![\\d.,/-])(\\d{1,3}(?:[,. ]\\d{3}){1,2}|\\d{1,7})(?![.,]?\\d)";

/** For folded text. The first group is the count. */
export const STOCK_COUNTS: readonly RegExp[] = [
  `${COUNT}\\+? ${PIECES}(?:in stock|left|remaining|available|auf lager|lagernd|vorratig|verfugbar|lieferbar` +
  `|en stock|disponibles?|em estoque|disponibili|op voorraad|i lager|pa lager|w magazynie|skladem|в наличии)(?![a-z])`,
  `(?:in stock|auf lager|en stock|op voorraad|skladem|в наличии|осталось|在庫|残り|库存|재고) ?[:(-]? ?${COUNT}\\+? ?${
    PIECES.replace(" )?", ")?")
  }(?:[).点個件개]|$)`,
  `(?:nur noch|plus que|solo quedan?|restam|disponibilita: solo|nog maar) ${COUNT}` +
  `(?! ?(?:[€%:]|stunden|tage|jours|dias))`,
].map((source) => new RegExp(source));

export const BARE_COUNT = new RegExp(`^>? ?${COUNT}\\+?(?: [^\\d ]{1,8})?$`);

export const BUY = phrases(`add (item )?to (my |your |shopping )?(cart|basket|bag|trolley|order|quote),
  buy( it)?( now)?, order now, place bid, in den (warenkorb|einkaufswagen), (jetzt )?(kaufen|bestellen), au panier,
  acheter, commander, (al|a la|a mi) (carrito|carro|cesta|bolsa), comprar, ao (carrinho|cesto), [aà] sacola,
  (al|nel) carrello, acquista, compra, winkel(wagen|mand)~, (i|till?) (varukorg|kundvagn|kurv|handlekurv)~, köp, køb,
  kjøp, ostoskoriin, do koszyka, kup teraz, do košík[ua], koupit, kúpiť, kosárba, în coș, [uv] košaric[uo], grozā,
  į krepšelį, korvi, sepete ekle, в корзину, купить, [ву] кошик, купити, в количката, купи, στο καλάθι, לסל, לעגלה,
  إلى السلة, カートに, かごに, 加入购物车, 加入購物車, 立即购买, 장바구니, 구매하기, 바로구매, ใส่ตะกร้า, vào giỏ, mua ngay, ke keranjang`);

export const BUY_CLASS = /add[-_]?(?:to|2)[-_]?(?:cart|basket|bag)|buy[-_]?(?:now|button|btn)|btn[-_](?:buy|cart)/;

export const DELIVERY = phrases(`deliver~, ships?, shipped, shipping, d[ie]spatch~, lead[ -]?time, arriv~, sent,
  posted (with)?in, liefer~, geliefert, versand~, versendet, livr[aé]~, expédi~, délai, entrega~, env[ií]~, despacho,
  plazo, prazo, consegna~, spedi~, lever~, verzonden, verzend~, bezorg~, skickas, sendes, toimitus~, wysył~, dostaw~,
  realizacj~, doruč~, dodán~, dodac~, expedic~, szállít~, livrare, piegād~, pristatym~, teslimat, kargo~, достав~,
  отправ~, відправ~, παράδοση, משלוח, אספקה, 発送, 出荷, お届け, 納期, 发货, 出貨, 배송, 출고`);

export const NOT_DELIVERY = phrases(`returns?, refund~, warranty, guarantee, money.back, cancel~, trial, ago, windows?,
  slots?, 최근, rückgabe~, widerruf~, retour~, devoluc~, res[oi], zwrot~, возврат~, 返品, 반품`);

/** Units of time for folded text, with their length in days. */
export const TIME_UNITS: readonly [source: string, days: number][] = [
  [
    "days?|(?:werk|arbeits)?tag(?:en?)?|jours?|dias?|giorn[oi]|gg|(?:werk|arbets|var|virke|hver)?dag(?:en|ar|er?)?" +
    "|(?:arki)?paiva\\w{0,4}|dn[iuy]|den|(?:munka)?nap\\w{0,2}|zile|dien\\w{0,3}|gun\\w{0,3}" +
    "|дн(?:еи|я|ів|и)|день|ημερες|ימים|ימי|営業日|日|天|个工作日|일",
    1,
  ],
  [
    "weeks?|wks?|wochen?|semaines?|semanas?|settiman[ae]|weken|veckor|uger|uker|tygodni\\w?|tydn\\w|недел[иья]|週間|周|주",
    7,
  ],
  ["h|hrs?|hours?|std|stunden|heures|horas|ore|uur|godz\\w{0,4}|hodin|час[аов]{0,2}|時間|小时", 1 / 24],
];

export const WORKING = "working|business|work|pracovnich|prac\\.|is|рабочих|робочих|εργασιμες";
export const AT_MOST = phrases(`within, up to, under, max~, innerhalb, binnen, bis zu, sous, hasta, até, entro, inom,
  do, до, עד, 以内, 이내`);
export const NEXT_DAY = phrases(`next[ -](working |business )?day, tomorrow, overnight, morgen, demain, mañana, domani,
  завтра, 翌日`);
export const SAME_DAY = phrases(`same[ -](working |business )?day, (ships|d[ie]spatched|shipped) today, le jour même,
  当日, 即日, 당일`);
