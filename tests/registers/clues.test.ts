import assert from "node:assert/strict";
import * as fc from "fast-check";
import { plainProbe } from "../../src/registers/takedowns/digests.ts";
import { addressFingerprints } from "../../src/registers/takedowns/fingerprints-v1.ts";
import { homeFingerprints } from "../../src/registers/takedowns/fingerprints-v2.ts";
import { streetLikeNameFingerprints } from "../../src/registers/takedowns/fingerprints-v3.ts";
import { addressClues } from "../../src/registers/takedowns/stored-items.ts";
import { readStreetAddress } from "../../src/parse/values/street-address-v1.ts";

const ADDRESS = fc.tuple(
  fc.constantFrom(
    "",
    "Flat 2, ",
    "Apartment 2 ",
    "Rose Cottage, ",
    "The Rosé Cottage ",
    "St Mary's, ",
    "Saint Marys, ",
    "Windy Hill, ",
    "Crescent House, ",
    "Cres Hse, ",
  ),
  fc.constantFrom("", "12 ", "No. 12, ", "12 a ", "12A "),
  fc.constantFrom("Mill Road, ", "MILL RD ", "Pymoor, ", ""),
  fc.constantFrom("Ely", "Ely CB7", "Ely, cb7 4aa", "CB7 4AA"),
).map((parts) => parts.join(""));

Deno.test("an address's clues never pass over an advert that its fingerprints would catch", () => {
  let caught = 0;
  fc.assert(
    fc.property(ADDRESS, ADDRESS, (asked, address) => {
      const stored = [
        ...addressFingerprints(readStreetAddress(asked), "stored"),
        ...homeFingerprints(asked, "", "stored"),
        ...streetLikeNameFingerprints(asked, "", "stored"),
      ];
      const { sure } = plainProbe({ type: "property", site: "a.example", key: "1", urls: [], data: { address } });
      if (!sure.some((fingerprint) => stored.includes(fingerprint))) return;
      caught++;
      assert.match(JSON.stringify({ address }), new RegExp(addressClues(asked).join("|"), "i"));
    }),
    { seed: 1, numRuns: 3000 },
  );
  assert.ok(caught > 100);
});
