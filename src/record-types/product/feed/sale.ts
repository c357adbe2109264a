import { DAY, MINUTE } from "../../../core/time.ts";
import { type Listing, quoted } from "../../feed-mapping.ts";
import type { Product } from "../fields.ts";

const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d?):(\d\d)(:\d\d)?(?:\.\d+)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** Whether the sale price holds now, by Merchant's `START/END` in ISO 8601 or by two columns. Either may be open. */
export function isOnSale(row: Listing<Product>): boolean {
  const dates = row.text("saleDates") ?? `${row.text("saleStart") ?? ""}/${row.text("saleEnd") ?? ""}`;
  const [from, until, ...others] = dates.split("/").map((part) => part.trim());
  const startAt = from ? spanOf(from)[0] : -Infinity;
  const endAt = until ? spanOf(until)[1] : Infinity;
  if (until !== undefined && others.length === 0 && startAt < endAt) return startAt <= row.now && row.now < endAt;
  row.warn(`Its sale dates, ${quoted(dates)}, are not START/END in ISO 8601, so the regular price is used.`);
  return false;
}

/** When that day or minute starts and ends. With no zone it is UTC's. */
function spanOf(text: string): [number, number] {
  const [, day, hour, minute = "00", seconds = "", zone = "Z"] = MOMENT.exec(text) ?? [];
  const offset = zone.toUpperCase().replace(
    /^([+-]\d\d):?(\d\d)?$/,
    (_, hours, minutes = "00") => `${hours}:${minutes}`,
  );
  const at = Date.parse(`${day}T${(hour ?? "0").padStart(2, "0")}:${minute}${seconds}${offset}`);
  return [at, at + (hour === undefined ? DAY : seconds ? 1 : MINUTE)];
}
