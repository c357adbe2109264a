// Parts are one by maker and part number, or by GTIN. A group never holds two makers' parts or two numbers.
import { crc32 } from "node:zlib";
import { DisjointSets, type Known, type Matcher, type MatchKeys } from "../../matching.ts";
import type { Product } from "../fields.ts";
import { makerKey } from "./makers.ts";
import { haveTwoMakers, likeness, Part } from "./part.ts";

/** Numbers of one maker that begin alike for this long are two parts of one range, whatever their GTINs say. */
const RANGE_PREFIX = 3;
/** Among more different parts than this, only what shops state outright is compared. */
const MOST_COMPARED = 100;
/** So many of the listings that are one by what they state speak for the rest. */
const SAMPLE = 4;

/** What a listing states outright. `name` is its number and its brand together, where it has both. */
type Claim = Record<"brand" | "number" | "name" | "gtin", string> & { part: Part };

export const KEYS = {
  part: (number: string, maker: string): string => `part ${number} ${makerKey(maker)}`,
  gtin: (gtin: string): string => `gtin ${gtin}`,
  number: (number: string): string => `number ${number}`,
};

function keysOfPart(part: Part): MatchKeys {
  const { mpn, maker, gtin, sku, name, title, hasMpn, numbers: [first = "", ...others] } = part;
  const numbers = new Set(hasMpn ? [mpn] : [first, mpn, sku, ...others, name.last]);
  for (const number of [...part.formsOf(first), name.numbers[0]]) numbers.add(number);
  const [third, fourth, fifth, sixth] = [...numbers].flatMap((number) => number ? KEYS.number(number) : []);
  const weak = title && `title ${crc32(title).toString(36)}`;
  return [mpn && KEYS.part(mpn, maker), gtin && KEYS.gtin(gtin), third, fourth, fifth, sixth, weak];
}

export const PART_MATCHER: Matcher<Product, Part> = {
  keys: ({ data }) => keysOfPart(new Part(data)),
  traits: ({ data, site }) => new Part(data, site),
  links: (a, b, known) =>
    (a.gtin !== "" && a.gtin === b.gtin) || (a.mpn === b.mpn && (mayBorrowBrand(a) || mayBorrowBrand(b))) ||
    likeness(a, b, known) > 0,

  groups(parts, known) {
    const sets = new DisjointSets<Part>();
    const claims = claimsOf(parts);
    const byName = Map.groupBy(claims.filter(({ name }) => name), ({ name }) => name);
    const join = (some: Claim[]): void => sets.join(...some.map(({ part }) => part));
    byName.forEach(join);
    for (const claimants of Map.groupBy(claims.filter(({ gtin }) => gtin), ({ gtin }) => gtin).values()) {
      join(ownersOfGtin(claimants, byName));
    }
    const [...listings] = Map.groupBy(parts, (part) => sets.of(part)).values();
    if (listings.length <= MOST_COMPARED) joinAlike(listings.flatMap((some) => some.slice(0, SAMPLE)), sets, known);
    return sets.all();
  },
};

/** The surest first. A listing that is like two parts which are not one joins neither. */
function joinAlike(parts: readonly Part[], sets: DisjointSets<Part>, known: Known): void {
  type Listings = readonly Part[];
  const clash = (a: Listings, b: Listings): boolean =>
    a !== b && a.some((one) => b.some((other) => areTwo(one, other, known)));
  const levels = parts.map((a) => parts.map((b) => sets.of(a) === sets.of(b) ? 0 : likeness(a, b, known)));
  for (const least of [3, 2, 1]) {
    const clear = new Map<Part, Part[]>();
    const [all, rivals] = [[...new Set(parts.map((part) => sets.of(part)))], new Map<Listings, Listings[]>()];
    const rivalsOf = (set: Listings): Listings[] =>
      rivals.getOrInsertComputed(set, () => all.filter((other) => clash(set, other)));
    parts.forEach((part, row) => {
      const alike = parts.filter((other, column) => levels[row][column] >= least && sets.of(other) !== sets.of(part));
      const theirs = new Set(alike.map((other) => sets.of(other)));
      const isTorn = theirs.size > 1 && theirs.values().some((set) => rivalsOf(set).some((rival) => theirs.has(rival)));
      if (!isTorn) clear.set(part, alike);
    });
    for (const [part, alike] of clear) {
      for (const other of alike) if (clear.has(other) && !clash(sets.of(part), sets.of(other))) sets.join(part, other);
    }
  }
}

function areTwo(a: Part, b: Part, known: Known): boolean {
  const [one, other] = [a, b].map((part) => part.numbers[0] ?? "");
  const isOneRange = other !== "" && one.startsWith(other.slice(0, RANGE_PREFIX));
  const haveTwoNumbers = one !== other && (isOneRange || (a.hasMpn && b.hasMpn));
  const haveTwoColours = a.colours.length > 0 && b.colours.length > 0 && a.colours[0] !== b.colours[0];
  return (haveTwoNumbers || haveTwoMakers(a, b, known) || haveTwoColours) && likeness(a, b, known) === 0;
}

function mayBorrowBrand({ maker, mpn, gtin }: Part): boolean {
  return !maker && mpn !== "" && gtin !== "";
}

/** One shop may give a GTIN's part number, and another its maker. */
function claimsOf(parts: readonly Part[]): Claim[] {
  const borrowed = new Map<string, string>();
  const borrow = ({ mpn, gtin }: Part): string =>
    borrowed.getOrInsertComputed(`${gtin} ${mpn}`, () => {
      const lenders = parts.filter((other) => other.maker && other.gtin === gtin && (!other.mpn || other.mpn === mpn));
      const [first = "", rival] = new Set(lenders.map(({ maker }) => makerKey(maker)));
      return rival ? "" : first;
    });
  return parts.map((part) => {
    const { mpn: number, gtin } = part;
    const brand = mayBorrowBrand(part) ? borrow(part) : makerKey(part.maker);
    return { part, brand, number, gtin, name: brand && number && `${number} ${brand}` };
  });
}

/** One shop's wrong GTIN must not join two parts. So each part's listings vote on whether it is theirs. */
function ownersOfGtin(claimants: Claim[], byName: Map<string, Claim[]>): Claim[] {
  const [{ gtin }] = claimants;
  const rivals = [...new Map(claimants.filter(({ name }) => name).map((claim) => [claim.name, claim])).values()];
  const support = ({ name }: Claim): number =>
    byName.get(name)!.reduce((sum, claim) => sum + (claim.gtin === gtin ? 1 : claim.gtin ? -1 : 0), 0);
  const owners = rivals.filter((claim) =>
    support(claim) > 0 && !rivals.some((other) => isSibling(claim, other) && support(other) >= support(claim))
  );
  const unnamed = claimants.filter(({ name }) => !name);
  // A listing with no brand may still have a number, and so disown them.
  const disowning = (owner: Claim): Claim[] =>
    unnamed.filter((claim) => claim.number && isSibling(owner, { ...claim, brand: owner.brand }));
  return [...unnamed, ...owners.filter((owner) => support(owner) > disowning(owner).length)];
}

function isSibling(a: Claim, b: Claim): boolean {
  return a.brand === b.brand && a.number !== b.number && a.number.startsWith(b.number.slice(0, RANGE_PREFIX));
}
