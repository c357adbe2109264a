// Frozen: users' databases hold digests of what this gives. To compare values differently, write another function.
import type { Weekday } from "../../core/records.ts";
import { districtOf } from "../../parse/values/postcodes-v1.ts";

export const LEGAL_FORM = String
  .raw`(?:ltd|limited|llp|plc|cic|inc|incorporated|llc|l\.l\.c|pllc|p\.?c|p\.?a|corp|pty|gmbh|b\.?v|sarl)`;
export const TRAILING_LEGAL_FORM = new RegExp(`(?:,? ${LEGAL_FORM}\\.?){1,2}$`, "i");

export const IDENTITIES_V1 = {
  name: nameKey,
  postcode: (code: string): string => /^\d/.test(code) ? districtOf(code) : code,
  hours: hoursKey,
  services: ({ name }: { name: string }): string => serviceKey(name),
};

/** The words that tell one name from another. */
export function nameWords(name: string): string[] {
  const words = name.replace(TRAILING_LEGAL_FORM, "").toLowerCase().normalize("NFD").replace(/[\p{M}'’.]/gu, "")
    .match(/[\p{L}\d]+/gu) ?? [];
  return words.filter((word) => word !== "the" && word !== "and");
}

export function nameKey(name: string): string {
  return nameWords(name).join("");
}

export function serviceKey(name: string): string {
  return nameWords(name).map((word) => word.replace(/s$/, "")).join(" ");
}

export function hoursKey(hours: Partial<Record<Weekday, string[]>>): string {
  return (["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const).map((day) => hours[day] ?? "").join(";");
}
