// A record's suggestions beside its owner's decisions, and the changes that follow from the two.
import type { Fields } from "../core/records.ts";
import { fieldNamesOf, RECORD_TYPES } from "../record-types/registry.ts";
import type { Db, Row } from "../store/schema.ts";
import { identityOf, priceOf, suggestionId } from "./suggestion-id-v1.ts";
import { idOf, isList, type RecordName, reviewingOf, type Suggestion, suggestionsFor } from "./suggestions.ts";

/** A suggestion with what was decided about it. A confirmed fact that no page gives has no `pages`. */
export interface Entry extends Suggestion {
  state: "suggested" | "confirmed" | "rejected";
  /** What its owner is asked. A suggestion without one was passed over for the fact in its slot. */
  change?: "new" | "replaces" | "gone";
  /** The fact that confirming it would take out. */
  replaces?: Entry;
  /** The other fields that it gives, as an address does its postcode. */
  parts?: Fields;
  /** For a fact. */
  decidedAt?: number;
}

export type Decision = Row<"decisions">;

export function decisionsOn(db: Db, { site, type, key }: RecordName): Promise<Decision[]> {
  return db.selectFrom("decisions").selectAll().where((where) => where.and({ site, type, key })).execute();
}

/** All that is suggested or confirmed for a record, in the order of its fields, and the surest first. */
export async function entriesOf(db: Db, name: RecordName, now: number, { merged = false } = {}): Promise<Entry[]> {
  const { type } = name;
  const rows = await decisionsOn(db, name);
  const decisions = new Map(rows.map((row) => [digestIn(row.id), row]));
  const isRejected = (field: string, value: unknown): boolean => {
    // A rejection of the same name and price covers any terms, and one of the name alone covers any price.
    const bare = priceOf(value) === undefined ? value : { ...value as object, price: undefined };
    const ids = [idOf(name, field, value), suggestionId(name, field, value), suggestionId(name, field, bare)];
    const [own, ...wider] = ids.map((id) => decisions.get(id)?.verdict);
    return own ? own === "rejected" : wider.includes("rejected");
  };

  const { shown, unseen } = await suggestionsFor(db, name, now, merged);
  const entries = new Map<string, Entry>();
  for (const suggestion of RECORD_TYPES.get(type)?.arrange?.(shown, isRejected) ?? shown) {
    const { field, value } = suggestion;
    // No row holds a value that was merged from several, so its id starts with one that leads to the record.
    const digest = shown.includes(suggestion) ? suggestion.id : idOf(name, field, value);
    const id = decisions.get(digest)?.id ?? (digest === suggestion.id ? digest : `${suggestion.id}-${digest}`);
    entries.set(id, { ...suggestion, id, state: isRejected(field, value) ? "rejected" : "suggested" });
  }
  const facts = rows.filter(({ verdict }) => verdict === "confirmed");
  for (const { id, field, value, evidence, confidence, decided_at: decidedAt } of facts) {
    // The spelling that was confirmed stands, whatever the pages write now.
    const fact = { id, field, value: JSON.parse(value!), evidence: JSON.parse(evidence!), state: "confirmed" } as const;
    entries.set(id, { pages: [], confidence, firstSeen: 0, decidedAt, ...entries.get(id), ...fact });
  }

  const order = fieldNamesOf(type) ?? [];
  const listed = withoutBareServices(type, withParts(type, [...entries.values()], isRejected)).sort((a, b) =>
    order.indexOf(a.field) - order.indexOf(b.field) || a.field.localeCompare(b.field) || b.confidence - a.confidence ||
    a.id.localeCompare(b.id)
  );
  // A page that is on hold, or could not be read for long, has not said that anything is gone.
  const isDropped = (fact: Entry): boolean =>
    shown.length > 0 && fact.pages.length === 0 && !unseen.has(rowIdIn(fact.id)) &&
    !isOffSite(decisions.get(digestIn(fact.id))!);
  proposeChanges(type, listed, isDropped);
  return listed;
}

/** The id under which `suggestions` has a row for an entry. */
export function rowIdIn(id: string): string {
  return id.split("-")[0];
}

export function digestIn(id: string): string {
  return id.split("-").at(-1)!;
}

/** Whether the owner typed or kept the fact while no page gave it. */
export function isOffSite({ off_site, evidence }: Pick<Decision, "off_site" | "evidence">): boolean {
  return off_site === null ? JSON.parse(evidence ?? "{}").source === "review" : off_site === 1;
}

/** Gives each value its parts, which then need no decision of their own. */
function withParts(type: string, entries: Entry[], isRejected: (field: string, value: unknown) => boolean): Entry[] {
  const wholes = entries.filter((entry) => {
    const parts = Object.entries(reviewingOf(type, entry.field).parts?.(entry.value as never) ?? {})
      .filter(([field, value]) => value !== undefined && !isRejected(field, value));
    if (parts.length > 0) entry.parts = Object.fromEntries(parts);
    return entry.parts;
  });
  return entries.filter(({ field, value, state }) =>
    !wholes.some((whole) =>
      state === "confirmed" ? whole.state === state && whole.parts![field] === value : field in whole.parts!
    )
  );
}

/** A menu's "Haircut" is no news beside a price list's "Haircut £18". */
function withoutBareServices(type: string, entries: Entry[]): Entry[] {
  const onSite = entries.filter(({ value, pages }) => priceOf(value) && pages.length > 0);
  const priced = new Set(onSite.map((entry) => familyOf(type, entry)));
  return entries.filter((entry) =>
    entry.state !== "suggested" || priceOf(entry.value) || !priced.has(familyOf(type, entry))
  );
}

function proposeChanges(type: string, entries: Entry[], isDropped: (fact: Entry) => boolean): void {
  const [fresh, dropped]: Entry[][] = [[], []];
  for (const slot of Map.groupBy(entries, (entry) => slotOf(type, entry)).values()) {
    const fact = slot.find(({ state }) => state === "confirmed");
    const rivals = slot.filter(({ state }) => state === "suggested");
    if (!fact) {
      for (const rival of rivals) rival.change = "new";
      fresh.push(...rivals.slice(0, 1));
      continue;
    }
    // The owner has already preferred the fact to what the site said then, unless the site has dropped it since.
    const heir = rivals.find(({ firstSeen }) => firstSeen > fact.decidedAt!) ?? (isDropped(fact) && rivals[0]);
    if (heir) Object.assign(heir, { change: "replaces", replaces: fact });
    else if (isDropped(fact)) dropped.push(fact);
  }
  for (const fact of dropped) {
    const heir = fresh.find((entry) =>
      !entry.replaces && entry.firstSeen > fact.decidedAt! && familyOf(type, entry) === familyOf(type, fact)
    );
    if (heir) Object.assign(heir, { change: "replaces", replaces: fact });
    else fact.change = "gone";
  }
}

/** Values that share a slot are rivals: a record holds one name, and one price for a service. */
export function slotOf(type: string, { field, value }: Pick<Entry, "field" | "value">): string {
  if (!isList(type, field)) return field;
  return `${field} ${reviewingOf(type, field).slot?.(value as never) ?? identityOf(type, field, value)}`;
}

function familyOf(type: string, { field, value }: Entry): string {
  return `${field} ${reviewingOf(type, field).family?.(value as never) ?? ""}`;
}

/** For each slot, the confirmed fact or else the surest suggestion. */
export function bestOf(type: string, entries: readonly Entry[]): Entry[] {
  const rivals = Map.groupBy(entries.filter(({ state }) => state !== "rejected"), (entry) => slotOf(type, entry));
  return [...rivals.values()].map((slot) => slot.find(({ state }) => state === "confirmed") ?? slot[0]);
}

/** What would make the record say what the site does: its changes, with only the surest for an empty slot. */
export function proposalsIn(type: string, entries: readonly Entry[]): Entry[] {
  const best = new Set(bestOf(type, entries));
  return entries.filter((entry) => entry.change === "new" ? best.has(entry) : entry.change);
}
