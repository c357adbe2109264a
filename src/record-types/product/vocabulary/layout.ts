/** How pages mark what is not their own product. */
import { longPattern } from "../../../core/long-pattern.ts";
import { phrases } from "../../../parse/values/phrases.ts";

/** Classes and ids of boxes that hold other products, the basket or reviews. */
export const FOREIGN_BOX = longPattern()`
  related|up-?_?sell|cross-?_?sell|recommend|similar|also[-_]?(?:bought|like|viewed|purchased)|recently|accessories
  |bought-?together|best-?sellers|sponsored|suggest|comparison|mini-?_?(?:cart|basket)
  |(?:cart|basket)[-_]{0,2}(?:drawer|dropdown|preview|summary|total)|(?:header|block)[-_]?cart|breadcrumb|mega-?menu
  |cookie|newsletter`;

export const OPTION_BOX = /swatch|(?:size|colou?r|variant|option)s?[-_]{0,2}(?:item|list|select|picker|value|option)/;

/** Headings over other products. */
export const OTHER_PRODUCTS = phrases(
  `(related|similar|recommended|sponsored|other|more|alternative) (products|items|ads),
  (may|might) also, also (bought|viewed|like|purchased), bought together, recently viewed, compare with,
  ähnliche (artikel|produkte), verwandte produkte, kunden (kauften|die), zusammen gekauft,
  auch (gefallen|interessieren), (produits|articles) (similaires|associés|liés), aimerez aussi, ont également,
  achetés ensemble, productos (relacionados|similares), también (te|le|compraron|vieron),
  produtos (relacionados|similares), prodotti (correlati|simili), hanno (anche|visto), comprati insieme, gerelateerde,
  podobne produkty, související, похожие товары, с этим товаром, 関連商品, 相关商品, 관련 ?상품`,
);

/** A query alone is no sign, since a search's results carry it on to the products' pages. */
export const SEARCH_ADDRESS =
  /\/(?:search|catalogsearch|suche|recherche|buscar?|ricerca|zoeken|szukaj)(?:[/.?]|$)|^\/\?(?:s|q|query|search)=/i;

/** A page of reviews or questions repeats its product's name and price. */
export const REVIEW_ADDRESS = /[/=](?:product-|(?:[a-z]{1,10}_){0,2})(?:reviews?|questions?)(?:_[a-z]+)?(?:[/.?&]|$)/i;

/** Body classes that shop platforms give to pages that list products. */
export const LISTING_BODY = longPattern()`
  (?:^|\s)(?:catalog-category-view|catalogsearch-result-index|cms-index-index|post-type-archive-product
  |tax-product_cat|search-results|template-(?:collection|index|search|blog|article|cart)
  |page-(?:category|index|search)|is--?ctl-(?:listing|navigation|search)|single-post|woocommerce-cart
  |checkout-cart-index)(?:\s|$)`;

/** And to a product's own page. */
export const PRODUCT_BODY = longPattern()`
  (?:^|\s)(?:catalog-product-view|single-product|template-product|page-product|product-product(?:-\d+)?
  |is--?ctl-(?:detail|product))(?:\s|$)`;

/** An estate agent's advert has a price and a reference, but is not a product. */
export const HOME_FOR_SALE = phrases(
  "(house|flat|apartment|bungalow|villa|property|land) (for sale|for rent|to rent|to let)",
);

/** The heading or title of a search's results, or of an error that is sent as an ordinary page. */
export const NO_PRODUCT_HEADING = phrases(`search results?, results? for, you searched, ^search( ?[-:–]| for|$),
  no (results|products|matches), suchergebnis~, résultats? (de (la |votre )?recherche|pour), resultados (de|para),
  risultati (della|di|per), zoekresultaten, ^(error )?404( error)?( ?[-:–|]|$), (page|product|item|404) not found,
  ^not found, (page|product) (does not|doesn't) exist, nicht gefunden, introuvable, no encontrad[oa], niet gevonden`);

/** What stands above a list of products. */
export const LIST_CONTROL = phrases(`^(sort|order|filter|refine|narrow)(ed)?( (your )?(results|products|search))? by,
  ^sort:?$, ^(default sorting|filters?|refine)$,
  ^(showing|displaying|items|viewing) (all )?\\d.{0,16} (of|results?|products?),
  ^\\d{1,6} (results?|products?|items?)( found)?$, (products|items|results) per page, ^sortier~, ^trier par,
  ^ordenar por, ^ordina per, ^sorteren`);

export const BASKET_HEADING = phrases(`^(your |my |shopping )*(basket|cart|bag|checkout|wish ?list)$, warenkorb$,
  panier$`);
