// A business's branches, from what its pages say of each.
import type { Finding } from "../../core/records.ts";
import { wordSet } from "../../parse/urls/url-parts.ts";
import { type Hours, hoursText } from "../../parse/values/hours/schedules.ts";
import { readStreetAddress } from "../../parse/values/street-address-v1.ts";
import type { Suggested } from "../record-type.ts";
import { hoursKey, nameKey } from "./identities-v1.ts";
import { postcodeIn } from "./wording.ts";

export interface Location {
  name?: string;
  address: string;
  postcode?: string;
  phones?: string[];
  hours?: Hours;
}

/** What a business calls its premises, when it has several. */
export const BRANCH_WORDS = wordSet(
  `branches locations practices surgeries clinics salons stores shops offices showrooms
  studios centres centers restaurants cafes gyms clubs garages depots nurseries venues filialen standorte agences`,
);

/** Whether a part of a path, such as `our-salons` or `branch`, is a folder of branches. */
export function namesBranches(segment: string): boolean {
  const word = segment.toLowerCase().replace(/^our[-_]?/, "");
  return BRANCH_WORDS.has(word) || /^(?:branch|location|find-us|contact(?:-us)?)$/.test(word);
}

/** In one order and without empty members, since a suggestion's id is made from its JSON. */
export function locationOf({ name, address, postcode, phones, hours }: Location): Location {
  const own = phones?.length ? { phones: [...new Set(phones)] } : undefined;
  return { ...name && { name }, address, ...postcode && { postcode }, ...own, ...hours && { hours } };
}

export function locationText({ name, address, phones, hours }: Location): string {
  return [name, address, phones?.join(", "), hours && hoursText(hours)].filter(Boolean).join(" | ");
}

/** The same however the address is written. A postcode of digits covers too many streets to say that alone. */
function areaKey({ address, postcode }: Location): string {
  if (!postcode) return nameKey(address);
  return /[A-Z]/.test(postcode) ? postcode : `${postcode.slice(0, 5)} ${/\d+(?= \p{L})|\d+(?=,)/u.exec(address)?.[0]}`;
}

/** `12a` counts as `12` too, which may be the same door written more briefly. */
function doorNumbers({ address, postcode = "" }: Location): Set<string> {
  const words = address.replace(/\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}\b/i, "").replace(postcode, "").toLowerCase();
  return new Set(
    [/\d+/g, /\b\d+[a-z]\b|(?<=\b(?:unit|suite|shop|block) )[a-z]\b/g].flatMap((door) => words.match(door) ?? []),
  );
}

/** The building or street that each part of the address names, in one spelling. */
function namesIn({ address }: Location): string[] {
  return address.split(",").map((part) => {
    const { door, street } = readStreetAddress(part);
    return nameKey(door ?? street).replace(/^\d+/, "");
  });
}

export function placeKey(place: Location): string {
  const doors = doorNumbers(place);
  return [areaKey(place), ...doors.size > 0 ? doors : namesIn(place).slice(0, 1)].join(" ");
}

/**
 * Neighbours share a postcode, but each has a number that the other lacks, or else opens with a name that the other
 * lacks. A shorter spelling only leaves some out.
 */
export function isSamePlace(a: Location, b: Location): boolean {
  if (areaKey(a) !== areaKey(b)) return false;
  const [ours, theirs] = [a, b].map(doorNumbers);
  if (ours.size > 0 && theirs.size > 0) return ours.isSubsetOf(theirs) || theirs.isSubsetOf(ours);
  const [here, there] = [a, b].map(namesIn);
  // One spelling may open with the business's name, and another with its building's.
  return !new Set(a.phones).isDisjointFrom(new Set(b.phones)) || here.join("").includes(there[0]) ||
    there.join("").includes(here[0]);
}

/** One location for each place. One that has no name of its own, or shares it, is called by its town or street. */
export function mergeLocations(sightings: readonly Location[]): Location[] {
  const fullestFirst = sightings.toSorted((a, b) =>
    doorNumbers(b).size - doorNumbers(a).size || b.address.length - a.address.length
  );
  const places = [...Map.groupBy(sightings, (one) => fullestFirst.find((other) => isSamePlace(one, other))).values()];
  const names = places.map((same) => {
    const given = same.flatMap(({ name }) => name ?? []).sort((a, b) => a.length - b.length || a.localeCompare(b));
    return [...given, ...placeNamesIn(same[0])];
  });
  return places.map((same, at) => {
    const fullest = <Value>(values: (Value | undefined)[]): Value | undefined =>
      values.filter(Boolean).sort((a, b) => JSON.stringify(b).length - JSON.stringify(a).length)[0];
    return locationOf({
      name: names[at].find((name) => !names.some((others, index) => index !== at && others.includes(name))),
      address: fullest(same.map(({ address }) => address))!,
      postcode: same[0].postcode,
      phones: same.flatMap(({ phones }) => phones ?? []),
      hours: fullest(same.map(({ hours }) => hours)),
    });
  });
}

/** Its town or district, and then its street. */
export function placeNamesIn({ address, postcode = "" }: Location): string[] {
  const parts = address.replace(postcode, "").split(",").map((part) => part.trim().replace(/ [A-Z]{2,3}$/, ""));
  const street = parts.findLastIndex((part, at) => at === 0 || /\d/.test(part));
  const places = parts.slice(street + 1).filter((part) => /^\p{Lu}.*\p{Ll}/u.test(part));
  return [...places, parts[street].replace(/^\S*\d\S* /, "")];
}

/** The facts that are a branch's own, where there are branches. */
export const BRANCH_FIELDS: readonly string[] = ["address", "postcode", "phones", "hours"];
/** An address that is less sure than this may be a registered office. */
const PREMISES_CONFIDENCE = 0.5;

/** Where the pages show several places, gives a suggestion for each, and leaves at the top only what is no one's own. */
export function arrangeBranches<One extends Suggested>(
  suggestions: One[],
  isRejected: (field: string, value: unknown) => boolean,
): One[] {
  const { seen = [], rest = [] } = Object.groupBy(suggestions, ({ field }) => field === "locations" ? "seen" : "rest");
  if (seen.length === 0) return rest;
  const placeOf = ({ value }: One): Location => value as Location;
  const sightings = [...seen, ...mainPlace(rest, seen)].filter((one) => !isRejected("address", placeOf(one).address));
  const branches = mergeLocations(sightings.map(placeOf));
  if (branches.length < 2) return rest;

  const weeks = new Set(branches.map(({ hours }) => hours && hoursKey(hours)));
  const shared = rest.filter(({ field, value }) => {
    if (field === "hours") return !weeks.has(hoursKey(value as Hours));
    if (field !== "phones") return !BRANCH_FIELDS.includes(field);
    // A number that every branch gives is the business's too.
    return [0, branches.length].includes(branches.filter(({ phones }) => phones?.includes(value as string)).length);
  });
  return shared.concat(branches.map((branch) => {
    const same = sightings.filter((one) => isSamePlace(placeOf(one), branch));
    const value = locationOf({ ...branch, phones: branch.phones?.filter((phone) => !isRejected("phones", phone)) });
    const pages = [...new Map(same.flatMap(({ pages }) => pages).map((page) => [page.urlId, page])).values()];
    return { ...same[0], value, pages, firstSeen: Math.max(...same.map(({ firstSeen }) => firstSeen)) };
  }));
}

/** A business with one branch left has its details at the top, as any other with one address. */
export function settleBranches({ data, evidence }: Pick<Finding, "data" | "evidence">): void {
  const [only, another] = data.locations as Location[] | undefined ?? [];
  if (!only || another || data.address) return;
  const { name: _, ...own } = locationOf({ ...only, phones: [...only.phones ?? [], ...data.phones as string[] ?? []] });
  Object.assign(data, own);
  for (const field of BRANCH_FIELDS) if (field in only) evidence[field] = evidence.locations;
  delete data.locations;
  delete evidence.locations;
}

/** The first branch may have no page of its own, but only the address on the contact page, with what stands there. */
function mainPlace<One extends Suggested>(rest: One[], seen: One[]): One[] {
  const branchPages = new Set(seen.flatMap(({ pages }) => pages.map(({ urlId }) => urlId)));
  const [main] = rest.filter(({ field, confidence }) => field === "address" && confidence >= PREMISES_CONFIDENCE)
    .filter(({ pages }) => pages.some(({ urlId }) => !branchPages.has(urlId)))
    .sort((a, b) => b.confidence - a.confidence);
  if (!main) return [];
  const place = { address: main.value as string, postcode: postcodeIn(main.value as string)?.code };
  if (seen.some(({ value }) => isSamePlace(value as Location, place))) return [];
  const beside = (wanted: string): unknown[] =>
    rest.filter(({ field, pages }) =>
      field === wanted &&
      pages.some(({ urlId }) => !branchPages.has(urlId) && main.pages.some((page) => page.urlId === urlId))
    ).map(({ value }) => value);
  const value = { ...place, phones: beside("phones") as string[], hours: beside("hours")[0] as Hours | undefined };
  return [{ ...main, field: "locations", value }];
}
