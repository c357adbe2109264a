// A record's fields in words, for the terminal, the console and an owner's review alike.
import { WEEK } from "../extract/business/hours/vocabulary.ts";
import type { Business, Fields, Product } from "../model/records.ts";

/** `priceIncludesTax` gives "Price includes tax". */
export function fieldLabel(field: string): string {
  if (/^(mpn|sku|gtin)$/.test(field)) return field.toUpperCase();
  return capitalised(field.replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`));
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A value, or one item of a list, in a form that a correction can be typed in. */
export function valueText(field: string, value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => valueText(field, item)).join("; ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "object" || value === null) return String(value);
  const { name, minQuantity, text } = value as Fields;
  if (field === "hours") return hoursText(value);
  if (field === "services" && name) return `${name} ${priceText(value) ?? ""}`.trim();
  if (field === "priceBreaks" && minQuantity) return `${minQuantity}+ at ${priceText(value)}`;
  return field === "delivery" && text ? String(text) : JSON.stringify(value);
}

/** `£1,250.00`, with the decimals that the site gave. */
export function priceText({ price, currency }: Pick<Product, "price" | "currency">): string | undefined {
  if (price === undefined || !/^\d{1,15}(\.\d{1,10})?$/.test(price) || !/^[A-Z]{3}$/.test(currency ?? "")) return price;
  const [whole, decimals] = String(price).split(".");
  const sign = { GBP: "£", EUR: "€" }[currency!] ?? `${currency} `;
  return `${sign}${Number(whole).toLocaleString("en")}${decimals ? `.${decimals}` : ""}`;
}

/** Days in a row that are alike are joined: `Mon-Fri 09:00-17:00; Sun closed`. */
function hoursText(hours: NonNullable<Business["hours"]>): string {
  const runs: { days: string[]; times?: string }[] = [];
  for (const day of WEEK) {
    const times = hours[day] && ([hours[day]].flat().join(", ") || "closed");
    if (runs.length > 0 && runs.at(-1)!.times === times) runs.at(-1)!.days.push(capitalised(day));
    else runs.push({ days: [capitalised(day)], times });
  }
  return runs.filter(({ times }) => times)
    .map(({ days, times }) => `${days[0]}${days.length > 1 ? `-${days.at(-1)}` : ""} ${times}`).join("; ");
}
