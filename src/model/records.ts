/** Where a field's value was read. `review` is a correction that its owner or the staff typed. */
export type Source = "json-ld" | "microdata" | "rdfa" | "meta" | "embedded" | "text" | "rule" | "model" | "review";

export interface Evidence {
  source: Source;
  /** The words that were read. */
  text: string;
}

/** A decimal string, such as `4.20`. */
export type Money = string;

export type Availability = "InStock" | "OutOfStock" | "PreOrder" | "BackOrder" | "Discontinued";

export interface Product {
  name?: string;
  brand?: string;
  mpn?: string;
  sku?: string;
  gtin?: string;
  price?: Money;
  currency?: string;
  priceIncludesTax?: boolean;
  priceBreaks?: { minQuantity: number; price: Money }[];
  availability?: Availability;
  stockQuantity?: number;
  delivery?: { minDays?: number; maxDays?: number; text: string };
}

export interface Property {
  transaction?: "sale" | "let";
  price?: Money;
  currency?: string;
  priceQualifier?: string;
  rentPeriod?: "week" | "month" | "year";
  propertyType?: "house" | "flat" | "bungalow" | "land" | "room" | "commercial" | "other";
  bedrooms?: number;
  bathrooms?: number;
  tenure?: string;
  status?: string;
  auctionDate?: string;
  address?: string;
  postcode?: string;
  advertiser?: string;
  branchPhone?: string;
  imageUrls?: string[];
}

export type Weekday = "mon" | "tue" | "wed" | "thu" | "fri" | "sat" | "sun";

export interface Business {
  name?: string;
  /** E.164, the main one first. */
  phones?: string[];
  emails?: string[];
  address?: string;
  postcode?: string;
  /** `[]` is closed, and an unknown day is left out. */
  hours?: Partial<Record<Weekday, string[]>>;
  services?: { name: string; price?: Money; currency?: string }[];
}

export interface RecordTypes {
  product: Product;
  property: Property;
  business: Business;
}

/** Each built-in type's fields, in the order of a spreadsheet's columns. */
export const FIELDS: { readonly [Type in keyof RecordTypes]: readonly (keyof RecordTypes[Type])[] } = {
  // deno-fmt-ignore
  product: ["name", "brand", "mpn", "sku", "gtin", "price", "currency", "priceIncludesTax", "priceBreaks",
    "availability", "stockQuantity", "delivery"],
  // deno-fmt-ignore
  property: ["transaction", "price", "currency", "priceQualifier", "rentPeriod", "propertyType", "bedrooms",
    "bathrooms", "tenure", "status", "auctionDate", "address", "postcode", "advertiser", "branchPhone", "imageUrls"],
  business: ["name", "phones", "emails", "address", "postcode", "hours", "services"],
};

export const RECORD_TYPES = ["product", "property", "business"] as const;

export type Fields = Record<string, unknown>;

/** A site's Content-Signal answers, such as `{"ai-train": "no"}`. */
export type Signals = Record<string, "yes" | "no">;

/** What one page says about one item. Plain data, so it can cross from a Worker. */
export interface Finding<Data = Fields> {
  type: string;
  /** Unique within a type and site. */
  key: string;
  url: string;
  data: Data;
  evidence: Record<string, Evidence>;
  /** From 0 to 1 for each field. It decides between pages when a business's profile is merged. */
  confidence: Record<string, number>;
}

/** A record as it is exported. */
export interface CrawlRecord<Data = Fields> {
  type: string;
  site: string;
  key: string;
  url: string;
  firstSeen: string;
  lastSeen: string;
  signals: Signals;
  data: Data;
  evidence: Record<string, Evidence>;
}

/** Something on a page that its owner would want to fix. */
export interface PageProblem {
  kind: "missing-title" | "missing-description" | "mixed-content" | "bad-structured-data" | "markup-conflict";
  detail: string;
}
