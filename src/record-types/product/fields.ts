import type { Money } from "../../core/records.ts";
import {
  AMOUNT,
  COUNT,
  CURRENCY,
  type FieldsOf,
  FLAG,
  matching,
  objectSchema,
  oneOf,
  STRUCTURED,
  TEXT,
} from "../../extract/fields.ts";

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
  /** On a variant, the code of the product that it belongs to. */
  groupSku?: string;
  /** The price is only the lowest of a range. */
  priceIsFrom?: boolean;
  /** How many pieces the price buys. */
  packSize?: number;
}

export const PRODUCT_FIELDS: FieldsOf<Product> = {
  name: TEXT,
  brand: TEXT,
  mpn: { ...TEXT, label: "MPN" },
  sku: { ...TEXT, label: "SKU" },
  gtin: { ...matching(/^(?:\d{8}|\d{12,14})$/, "8, 12, 13 or 14 digits"), label: "GTIN" },
  price: AMOUNT,
  currency: CURRENCY,
  priceIncludesTax: FLAG,
  priceBreaks: {
    ...STRUCTURED,
    jsonSchema: { type: "array", items: objectSchema({ minQuantity: "number", price: "string" }) },
    multiline: true,
    describe: ({ minQuantity, price }: { minQuantity: number; price: Money }) =>
      minQuantity ? `${minQuantity}+ at ${price}` : undefined,
  },
  availability: oneOf("InStock", "OutOfStock", "PreOrder", "BackOrder", "Discontinued"),
  stockQuantity: COUNT,
  delivery: {
    ...STRUCTURED,
    jsonSchema: objectSchema({ text: "string" }, { minDays: "number", maxDays: "number" }),
    describe: ({ text }: { text: string }) => text,
  },
  groupSku: { ...TEXT, label: "Group SKU" },
  priceIsFrom: FLAG,
  packSize: COUNT,
};
