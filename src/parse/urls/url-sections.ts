import { wordSet } from "./url-parts.ts";

// The words that sites name their sections with, as they stand in a path.

/** What follows is one product: `/product/m8-bolt`. */
export const PRODUCT_SECTIONS = wordSet(`
  product products p dp pd ip prod item items itm part parts sku product-detail product-details productdetail
  productdetails product_info product-page produkt produkte artikel produit produits producto productos prodotto
  prodotti produto produtos producten`);

/** What follows is a list of products: `/category/bolts`. */
export const CATALOGUE_SECTIONS = wordSet(`
  category categories c cat collection collections product-category department departments range ranges brand brands
  manufacturer manufacturers kategorie kategorien produkt-kategorie categorie categorie-produit categoria categorias
  kategoria`);

/** A shop's front door. Its basket and login may be inside as well. */
export const SHOP_SECTIONS = wordSet("shop store catalog catalogue katalog boutique tienda negozio winkel sklep");

/** What follows is one advert: `/property/12-high-street`. */
export const PROPERTY_SECTIONS = wordSet(`
  property properties property-details property-detail propertydetails details listing listings lot lots lot-details
  plot plots development developments expose immobilie annonce`);

/** Articles, and the archives that list them. */
export const EDITORIAL_SECTIONS = wordSet(`
  blog blogs news article articles post posts press magazine journal stories insights guides advice tag tags author
  archive archives forum forums topic topics wiki nachrichten ratgeber actualites noticias nieuws`);

export const CALENDAR_SECTIONS = wordSet("calendar calendars kalender calendrier calendario agenda events whats-on");
