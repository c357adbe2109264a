// Frozen: a rejection is stored as this id and nothing else, so any change here would void it.
import { createHash } from "node:crypto";
import { RECORD_TYPES } from "../record-types/registry.ts";

export function suggestionId(
  { type, site, key }: Record<"type" | "site" | "key", string>,
  field: string,
  value: unknown,
): string {
  const named = JSON.stringify([type, site, key, field, identityOf(type, field, value), spelling(priceOf(value))]);
  return createHash("sha256").update(named).digest("hex").slice(0, 16);
}

/** The same for every spelling of a value, and for a service at any price. */
export function identityOf(type: string, field: string, value: unknown): string {
  const identity = RECORD_TYPES.get(type)?.identitiesV1[field];
  const isOneEntry = !Array.isArray(value);
  return identity && isOneEntry ? identity(value as never) : spelling(value);
}

/** A service's price, which makes it another suggestion though it is the same service. */
export function priceOf(value: unknown): string | undefined {
  return (value as { price?: string } | null)?.price;
}

function spelling(value: unknown): string {
  if (typeof value !== "string") return JSON.stringify(value) ?? "";
  return /^\d{1,15}\.\d+$/.test(value) ? String(Number(value)) : value.toLowerCase().replace(/[\s,]/g, "");
}
