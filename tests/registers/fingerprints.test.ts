import assert from "node:assert/strict";
import { assert as holds, constantFrom, integer, property, string } from "fast-check";
import { isOneHome, readStreetAddress } from "../../src/parse/values/street-address-v1.ts";
import {
  addressFingerprints,
  isCaught,
  probeOf,
  urlFingerprint,
} from "../../src/registers/takedowns/fingerprints-v1.ts";

function catches(removed, address, postcode?) {
  const stored = new Set(addressFingerprints(readStreetAddress(removed), "stored"));
  const item = { type: "property", site: "agent.example", key: "1", urls: [], data: { address, postcode } };
  return isCaught(probeOf(item), (fingerprint) => stored.has(fingerprint));
}

// deno-fmt-ignore
const CASES = [
  ["12 Mill Road, Ely CB7 4AA", {
    same: ["12 MILL RD., ELY", "12, Mill Road, Ely, Cambridgeshire", "12 mill road ely cb74aa", "No. 12 Mill Road, CB7",
      "Rose Cottage, 12 Mill Rd, Ely", "12 Mill Road, Stuntney, Ely", "12 Mill Road", "12 Mill Road, Witchford CB7 4AA"],
    other: ["14 Mill Road, Ely CB7 4AA", "112 Mill Road, Ely", "12a Mill Road, Ely", "12 A Mill Road, Ely", "2 Mill Road",
      "Mill Road, Ely CB7 4AA", "12 Mill Lane, Ely", "12 Mill Road, Cambridge CB1", "12 Mill Road, Cambridge",
      "Flat 2, 12 Mill Road, Ely", "12 Old Mill Road, Ely", "Ely", "12 Mill Road, Ely, CF5"],
  }],
  ["12 High Street, Sutton, Ely CB6", {
    same: ["12 High St, Sutton"],
    other: ["12 High Street, Haddenham, Ely CB6", "12 High Street North, Sutton"],
  }],
  ["Flat 2, 7 St John's Avenue, London N1", {
    same: ["Apartment 2, 7 Saint Johns Ave, Islington, London", "flat 2 7 st. john’s av london"],
    other: ["Flat 3, 7 St John's Avenue, London N1", "Flat 2, 7 St John's Avenue, London SE4", "7 St John's Avenue, N1",
      "Flat 2, 9 St John's Avenue, London N1"],
  }],
  ["Rose Cottage, Mill Lane, Little Downham", {
    same: ["The Rose Cottage Mill Ln Little Downham"],
    other: ["Ivy Cottage, Mill Lane, Little Downham", "Mill Lane, Little Downham", "Rose Cottage, Mill Lane, Little Thetford"],
  }],
  ["3 Broadway, Ely", { same: ["3, Broadway, Ely CB7"], other: ["5 Broadway, Ely", "Broadway, Ely"] }],
  ["8 Mill Hill Road, Ely", { same: ["8 Mill Hill Rd Ely"], other: ["8 Mill Hill, Ely"] }],
] as const;

for (const [removed, { same, other }] of CASES) {
  Deno.test(`removing ${removed} catches its other spellings and no neighbour`, () => {
    assert.deepEqual(same.filter((address) => !catches(removed, address)), []);
    assert.deepEqual(other.filter((address) => catches(removed, address)), []);
  });
}

Deno.test("a postcode in its own field counts as part of the address", () => {
  assert.ok(catches("12 Mill Road CB7 4AA", "12 Mill Road, Ely", "CB7 4AA"));
  assert.ok(!catches("12 Mill Road CB7 4AA", "12 Mill Road", "CB1"));
});

Deno.test("a street, a town or a door with no town is not one home", () => {
  const vague = ["Mill Road, Ely", "CB7 4AA", "Ely, Cambridgeshire", "12 Mill Road", "Manor Farm Road, Ely", "", ", ,"];
  assert.deepEqual(vague.filter((address) => isOneHome(readStreetAddress(address))), []);
  assert.ok(isOneHome(readStreetAddress("Manor Farm, Little Snoring")));
});

Deno.test("only the same number is caught, however it is written", async () => {
  const number = integer({ min: 1, max: 12 });
  const writing = constantFrom((n) => `${n} Mill Rd, Ely`, (n) => `${n}, MILL ROAD ELY CB7 4AA`);
  await holds(
    property(number, number, writing, writing, (a, b, first, second) => catches(first(a), second(b)) === (a === b)),
    { seed: 5, numRuns: 300 },
  );
});

Deno.test("any text that is read as one home catches itself", async () => {
  await holds(
    property(
      string({ unit: constantFrom("12", "a", " ", ",", "Mill", " Road", "Ely", "CB7", "é", "flat", "’") }),
      (text) => !isOneHome(readStreetAddress(text)) || catches(text, text),
    ),
    { seed: 5, numRuns: 1000 },
  );
});

Deno.test("a page has one fingerprint, whatever its scheme, www or closing slash", () => {
  assert.equal(urlFingerprint("http://www.agent.example/p/1/#photos"), urlFingerprint("https://agent.example/p/1"));
  assert.notEqual(urlFingerprint("https://agent.example/p?id=1"), urlFingerprint("https://agent.example/p?id=2"));
});
