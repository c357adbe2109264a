import assert from "node:assert/strict";
import * as fc from "fast-check";
import {
  districtOf,
  findPostcodes,
  normalisePostcode,
  postcodeOfAddress,
} from "../../../src/parse/values/postcodes-v1.ts";

Deno.test("an address gives its postcode in the usual spelling", () => {
  const addresses = {
    "4 Mill Lane, Ely, CB74AA": "CB7 4AA",
    "Unit B2, Dock Road, London EC1V 9BD, UK": "EC1V 9BD",
    "Lime Walk, Oxford, OX3": "OX3",
    "Off the A14, Quay Street, London, SW1W": "SW1W",
    "12000 Cedar Ridge Road, Austin, TX 78701-1234": "78701-1234",
    "9 Elm St, Salem, Oregon 97301": "97301",
    "20 King St W, Toronto, ON M5H1C4": "M5H 1C4",
    "3 The Green, Naas, Co. Kildare, W91 X2R7": "W91 X2R7",
    "8 Beach Pde, Manly NSW 2095": "2095",
    "Lindenstraße 12, 10969 Berlin": "10969",
    "Hauptplatz 3 8010 Graz": "8010",
    "5 rue Neuve, 69002 Lyon": "69002",
    "Maison à Nantes (44000)": "44000",
    "Kerkstraat 1, 1017GC Amsterdam": "1017 GC",
    "Rua Nova 4, 1200-192 Lisboa": "1200-192",
    "Storgatan 2, 114 51 Stockholm": "114 51",
    "2 Queen Street, Auckland 1010": "1010",
    "MG Road, Pune - 411001": "411001",
  };
  for (const [address, code] of Object.entries(addresses)) {
    assert.equal(postcodeOfAddress(address)?.code, code, address);
  }
});

Deno.test("roads, house numbers, prices and phones are not postcodes", () => {
  for (
    const text of ["Close to the M4 motorway", "12000 Cedar Ridge Road", "£1250 Deposit", "Tel 01865 123456", "QQ1"]
  ) {
    assert.equal(postcodeOfAddress(text), undefined, text);
  }
});

Deno.test("a field is normalised, or refused", () => {
  assert.equal(normalisePostcode(" sw1a1aa "), "SW1A 1AA");
  assert.equal(normalisePostcode("ox3"), "OX3");
  assert.equal(normalisePostcode("1017gc"), "1017 GC");
  assert.equal(normalisePostcode("02134"), "02134");
  for (const value of ["", "n/a", "00000", "London"]) assert.equal(normalisePostcode(value), undefined);
});

Deno.test("a code's district drops the part that names a street", () => {
  assert.deepEqual(["OX3 7AB", "OX3", "94110-1234", "114 51"].map(districtOf), ["OX3", "OX3", "94110", "114 51"]);
});

Deno.test("what is found is in the text, in order and apart", async () => {
  const piece = fc.constantFrom(
    "OX3",
    "7AB",
    " ",
    ", ",
    "TX",
    "78701",
    "Berlin",
    "1017",
    "GC",
    "-",
    "\n",
    "M5H",
    "1C4",
  );
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
      const text = pieces.join("");
      let last = 0;
      for (const { code, start, end } of findPostcodes(text)) {
        assert.equal(text.slice(start, end).replace(/[\s-]/g, ""), code.replace(/[\s-]/g, ""));
        assert.ok(start >= last);
        last = end;
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("a house number before a compass point is not a Dutch postcode", () => {
  assert.deepEqual(findPostcodes("7233 SW Kable Ln"), []);
  assert.equal(findPostcodes("Lindelaan 12, 3581 SW Utrecht")[0].code, "3581 SW");
});
