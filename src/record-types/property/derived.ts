/** The fields that follow from others, and those that the others rule out, whichever source gave them. */
import type { Resolved } from "../../extract/extractor.ts";
import { LONDON_DISTRICT, readDistrict, townOf } from "./addresses.ts";
import type { Property } from "./fields.ts";
import { TIMES_A_YEAR } from "./particulars.ts";

/** A buyer's deposit is a mortgage's or an auction's. */
export const LETTING_FIELDS = ["deposit", "furnishing"] as const;
/** No advertiser halves or doubles a price. Such a sum is of something else. */
const MOST_CHANGE = 2;

export function derive({ data, evidence }: Omit<Resolved<Property>, "confidence">): void {
  function fill<Field extends keyof Property>(field: Field, value: Property[Field], from: keyof Property): void {
    if (value === undefined || field in data && evidence[field]?.source === "rule") return;
    data[field] = value;
    evidence[field] = { source: evidence[from]?.source ?? "text", text: String(value) };
  }
  const { price, rentPeriod, transaction, point } = data;
  fill("district", readDistrict(data.postcode), "postcode");
  fill("town", townOf(data.address ?? ""), "address");
  if (!data.town && LONDON_DISTRICT.test(data.district ?? "")) fill("town", "London", "district");
  // A map's default, or a pin whose two halves have changed places.
  if (point && data.district && !(point.lat > 49 && point.lat < 61 && Math.abs(point.lon + 3.5) < 5.5)) {
    delete data.point;
  }

  if (price && rentPeriod) fill("monthlyRent", (Number(price) * TIMES_A_YEAR[rentPeriod] / 12).toFixed(0), "price");
  if (price && data.sharePercent && data.priceQualifier !== "shared equity") {
    fill("priceQualifier", "shared ownership", "sharePercent");
  }
  if (!isPriceChange(data.previousPrice, price)) delete data.previousPrice;
  for (const field of transaction === "sale" ? LETTING_FIELDS : []) delete data[field];
  if (data.propertyType === "land") delete data.floorAreaSqM;
  if (data.propertyType === "land" || !data.newBuild) delete data.newBuild;
  if (!data.retirement) delete data.retirement;
}

export function isPriceChange(from: string | undefined, to: string | undefined): boolean {
  const ratio = Number(from) / Number(to);
  return ratio !== 1 && ratio < MOST_CHANGE && ratio > 1 / MOST_CHANGE;
}
