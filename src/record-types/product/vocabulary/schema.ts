/** Terms of schema.org, Open Graph and shop feeds. */
// deno-fmt-ignore
export const PRODUCT_TYPES: ReadonlySet<string> = new Set([
  "product", "productgroup", "individualproduct", "productmodel", "someproducts", "vehicle", "car", "motorcycle",
]);

/** Works that are products only where they are on offer. */
export const WORK_TYPES: ReadonlySet<string> = new Set(["book", "videogame", "musicalbum", "softwareapplication"]);

// deno-fmt-ignore
export const ARTICLE_TYPES = [
  "Article", "NewsArticle", "BlogPosting", "TechArticle", "ReviewNewsArticle", "Recipe", "HowTo",
  "DiscussionForumPosting",
];

/** Properties that hold something other than the page's own product. */
// deno-fmt-ignore
export const ASIDE_PROPERTIES: ReadonlySet<string> = new Set([
  "itemlistelement", "item", "isrelatedto", "issimilarto", "isaccessoryorsparepartfor", "isconsumablefor", "mentions",
  "itemreviewed", "makesoffer", "hasoffercatalog", "addon", "haspart", "includesobject", "supply", "tool", "owns",
]);

export const GTIN_PROPERTIES = ["gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn", "ean", "upc"];

/** Price types that are not what the buyer pays. */
export const NOT_THE_PRICE = /list|strike|msrp|srp|regular|minimumadvertised|installment|subscription|downpayment/i;
/** Those of them that it pays when a sale is over. */
export const REGULAR_PRICE = /list|strike|regular/i;

// deno-fmt-ignore
const AVAILABILITY = new Map<string, Availability>(Object.entries({
  instock: "InStock", limitedavailability: "InStock", onlineonly: "InStock", instoreonly: "InStock",
  available: "InStock", lowstock: "InStock", outofstock: "OutOfStock", soldout: "OutOfStock", oos: "OutOfStock",
  unavailable: "OutOfStock", notavailable: "OutOfStock", reserved: "OutOfStock", preorder: "PreOrder",
  presale: "PreOrder", backorder: "BackOrder", onbackorder: "BackOrder", madetoorder: "BackOrder",
  availablefororder: "BackOrder", discontinued: "Discontinued",
} as const));

/** Reads `https://schema.org/InStock`, `in stock` and `IN_STOCK` alike. */
export function availabilityTerm(term: string | undefined): Availability | undefined {
  const last = term?.slice(-60).split(/[/:#]/).findLast(Boolean);
  return AVAILABILITY.get(last?.toLowerCase().replace(/[^a-z]/g, "") ?? "");
}

export type Availability = "InStock" | "OutOfStock" | "PreOrder" | "BackOrder" | "Discontinued";
