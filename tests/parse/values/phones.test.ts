import assert from "node:assert/strict";
import * as fc from "fast-check";
import { findPhones, guessCountry, parsePhone } from "../../../src/parse/values/phones.ts";

const found = (text: string, country?: "GB" | "US" | "DE") =>
  findPhones(text, country).map(({ number, kind }) => `${kind} ${number}`);

Deno.test("numbers are read as people write them", () => {
  for (const text of ["020 7946 0018", "+44 (0)20 7946 0018", "(020) 7946-0018", "0044 20 7946 0018", "02079460018"]) {
    assert.deepEqual(found(`We are on ${text}.`, "GB"), ["phone +442079460018"], text);
  }
  for (const text of ["(212) 555-0143", "212.555.0143", "1-212-555-0143", "+1 212 555 0143", "212‑555‑0143"]) {
    assert.deepEqual(found(`We are on ${text}.`, "US"), ["phone +12125550143"], text);
  }
  assert.deepEqual(found("1-800-555-LEAK", "US"), ["phone +18005555325"]);
  assert.deepEqual(found("Telefon 030 / 901820", "DE"), ["phone +4930901820"]);
  assert.deepEqual(found("020 7946 0018 or +44 113 496 0000"), ["phone +441134960000"]);
});

Deno.test("a number is cut from the digits around it", () => {
  assert.deepEqual(found("Albany, NY 12207 518-555-0100 9-5", "US"), ["phone +15185550100"]);
  assert.deepEqual(found("0113 496 0000 / 07400 123456", "GB"), ["phone +441134960000", "mobile +447400123456"]);
});

Deno.test("faxes and mobiles are told from the phone", () => {
  const phoneThenFax = ["phone +12125550143", "fax +12125550144"];
  assert.deepEqual(found("Tel: 212-555-0143 Fax: 212-555-0144", "US"), phoneThenFax);
  assert.deepEqual(found("P. 212-555-0143 | F. 212-555-0144", "US"), phoneThenFax);
  assert.deepEqual(found("212-555-0143 (office) 212-555-0144 (fax)", "US"), phoneThenFax);
  assert.deepEqual(found("Tel/Fax: 020 7946 0018", "GB"), ["phone +442079460018"]);
  assert.deepEqual(found("Cell: 212-555-0143", "US"), ["mobile +12125550143"]);
  assert.deepEqual(found("Call 07700 900123", "GB"), ["mobile +447700900123"]);
});

Deno.test("other numbers are not phones", () => {
  assert.deepEqual(found("Company No. 01134960000, VAT 207 946 0018, on 01.12.2026 10, £1 134 960 000", "GB"), []);
  assert.deepEqual(
    found(
      "Tel: 123-456-7890, page 1 2 3 4 5 6 7 8 9 10, 800 JACKSON ST, item 2125550143, licence # 212-555-0143",
      "US",
    ),
    [],
  );
});

Deno.test("a link's number may have a misplaced plus", () => {
  for (const link of ["tel:+2125550143", "tel://1-212-555-0143", "tel:(212)%20555-0143", "2125550143"]) {
    assert.equal(parsePhone(link, "US")?.number, "+12125550143", link);
  }
  assert.equal(parsePhone("tel:+02079460018", "GB")?.number, "+442079460018");
  assert.equal(parsePhone("tel:", "GB"), undefined);
});

Deno.test("the country comes from the domain, else from the text, else from the language", () => {
  const guess = (host: string, language: string, text: string) => guessCountry({ host, language, text });
  assert.equal(guess("a.co.uk", "en-US", "$5"), "GB");
  assert.equal(guess("a.com", "en-US", "Leeds LS1 4AP"), "GB");
  assert.equal(guess("a.co", "en-GB", "Albany, NY 12207"), "US");
  assert.equal(guess("a.com", "en", "Perth WA 6000, $5"), "AU");
  assert.equal(guess("a.com", "de", ""), "DE");
  assert.equal(guess("a.com", "?", ""), undefined);
});

Deno.test("whatever is found is E.164 and is where it is said to be", async () => {
  const piece = fc.constantFrom("020", "7946", "0018", "+44", "(0)", " ", "-", "/", "Tel ", "212", "555", "\n", ".");
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 30, size: "max" }), fc.constantFrom("GB", "US"), (pieces, country) => {
      const text = `Tel 020 7946 0018, (212) 555-0143, ${pieces.join("")}`;
      const phones = findPhones(text, country);
      assert.ok(phones.length > 0);
      for (const phone of phones) {
        assert.match(phone.number, /^\+\d{6,17}$/);
        assert.ok(text.startsWith(phone.text, phone.index));
      }
    }),
    { seed: 1 },
  );
});
