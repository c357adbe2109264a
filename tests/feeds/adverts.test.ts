import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { audit } from "../../src/audit/audit.ts";
import { importFeed } from "../../src/mod.ts";
import { testBot } from "../support/bot.ts";
import { sharedData, withoutSharedData } from "../support/shared-data.ts";
import { AGENT, blm, counts, dataByKey, everythingIn, feed, removeMessage, sendMessage, zip } from "./support.ts";

const HOUSE = {
  advertiser: "site.example",
  transaction: "sale",
  price: "250000",
  currency: "GBP",
  propertyType: "house",
  bedrooms: 3,
  status: "available",
  address: "Mill Road, Ely",
  town: "Ely",
  district: "CB7",
};

Deno.test(
  "a real agent's BLM gives its 37 adverts, with no hidden address",
  { ignore: withoutSharedData },
  async () => {
    await using bot = await testBot(AGENT);
    const file = sharedData("feeds/agent.blm");
    const again = () => importFeed(bot.store, bot.policy, file, { site: "agent.example" });
    assert.deepEqual(counts(await again()), [37, 0, 0, 0, 0]);
    assert.deepEqual(counts(await again()), [0, 0, 0, 37, 0]);
    assert.equal((await bot.changes()).length, 37);

    const rows = readFileSync(file, "utf8").split("#DATA#")[1].split("~").slice(0, -1).map((row) =>
      row.trim().split("|")
    );
    const [stored, adverts] = [await everythingIn(bot), await dataByKey(bot)];
    const shown = rows.map((row) => row[23]).join();
    for (const row of rows) {
      assert.equal(adverts[row[0]].address, row[23]);
      assert.equal(adverts[row[0]].price, row[18].startsWith("-") ? undefined : row[18].replace(",", ""));
      const secrets = [row[1].replace(/["',]/g, "").trim(), `${row[6]} ${row[7]}`, row[13].slice(0, 40)];
      for (const secret of secrets) assert.ok(shown.includes(secret) || !stored.includes(secret), secret);
    }
    assert.ok((await audit(bot.store, bot.policy)).ok);
  },
);

Deno.test("BLM's codes become our words, and what is private is stored nowhere", async () => {
  await using bot = await testBot(AGENT);
  const photo = "https://cdn.example/a/1.jpg";
  const report = await feed(
    bot,
    blm([
      "sale",
      { AGENT_REF: "poa", PRICE: "987654", PRICE_QUALIFIER: "1", STATUS_ID: "2" },
      { AGENT_REF: "student", TRANS_TYPE_ID: "2", PRICE: "95.50", LET_RENT_FREQUENCY: "5", STATUS_ID: "5" },
      { AGENT_REF: "monthly", TRANS_TYPE_ID: "2", PRICE: "1,200", LET_RENT_FREQUENCY: "" },
      { AGENT_REF: "shop", TRANS_TYPE_ID: "2", PRICE: "4000", LET_RENT_FREQUENCY: "2", PROP_SUB_ID: "137" },
      { AGENT_REF: "hidden", PUBLISHED_FLAG: "0", PRICE: "876543" },
      { AGENT_REF: "town", DISPLAY_ADDRESS: "Saffron Walden", PROP_SUB_ID: "999", PRICE_QUALIFIER: "10" },
      { AGENT_REF: "bare", DISPLAY_ADDRESS: "" },
      { AGENT_REF: "coded", DISPLAY_ADDRESS: "Mill Road, Ely, cb7" },
      {
        AGENT_REF: "photos",
        MEDIA_IMAGE_00: photo,
        MEDIA_IMAGE_01: "https://cdn.example/quince-cottage-front.jpg",
        MEDIA_IMAGE_60: "https://cdn.example/a/60.jpg",
      },
      { AGENT_REF: "unsaid", TRANS_TYPE_ID: "" },
      { AGENT_REF: "shifted", DESCRIPTION: "Up^down" },
    ]),
  );
  assert.deepEqual(report.rejected.map(({ row }) => row), [12]);
  const { price: _price, currency: _currency, ...unpriced } = HOUSE;
  const { address: _address, town: _town, district: _district, ...unplaced } = HOUSE;
  const { propertyType: _type, ...untyped } = unplaced;
  const { transaction: _transaction, ...unsaid } = HOUSE;
  const rented = { ...HOUSE, transaction: "let" };
  const expected = {
    sale: HOUSE,
    poa: { ...unpriced, priceQualifier: "POA", status: "sold STC" },
    student: {
      ...rented,
      price: "95.50",
      monthlyRent: "414",
      rentPeriod: "week",
      rentPerPerson: true,
      status: "let agreed",
    },
    monthly: { ...rented, price: "1200", monthlyRent: "1200", rentPeriod: "month" },
    shop: { ...rented, price: "4000", monthlyRent: "1333", rentPeriod: "quarter", propertyType: "commercial" },
    town: { ...untyped, address: "Saffron Walden", priceQualifier: "offers over" },
    bare: unplaced,
    unsaid,
    coded: { ...HOUSE, address: "Mill Road, Ely, cb7", postcode: "CB7" },
    photos: { ...HOUSE, imageUrls: [photo] },
  };
  for (const [reference, data] of Object.entries(expected)) expected[reference] = { ...data, reference };
  assert.deepEqual(await dataByKey(bot), expected);
  assert.doesNotMatch(await everythingIn(bot), /quince|4ZZ|sunlit|987654|876543/i);
  const { breaches, promises } = await audit(bot.store, bot.policy);
  assert.deepEqual(breaches, []);
  assert.equal(promises.find(({ promise }) => promise === "address-precision").checked, 10);
});

Deno.test("BLM is read as exporters really write it", async () => {
  await using bot = await testBot(AGENT);
  const clean = blm(["a", "b"]);
  await feed(bot, clean);
  const forms = {
    "other separators": blm(["a", "b"], { eof: "|" }),
    "a bar for rows": blm(["a", "b"], { eor: "|" }),
    "lower case and indents": clean.replace(/^(#\w+#|EO[FR]|Property Count)/gm, (key) => `\t${key.toLowerCase()}`),
    "a definition over two lines, not closed": clean.replace("^TOWN", "^\n\tTOWN").replace("_60^~", "_60"),
    "no closing separator": clean.replaceAll("^~", "~"),
    "spare separators": clean.replaceAll(".jpg^", ".jpg^^^"),
    "no unused media": clean.replaceAll(".jpg^^^~", ".jpg^~"),
    "a byte order mark and no count": `\ufeff${clean.replace(/Property Count.*/, "")}`,
    "a ~ in a description": clean.replaceAll("pantry", "~ 2 sq m ~ pantry"),
    "a ~ in a photograph's name": clean.replace("77_1_IMG", "PHOTO~1"),
    "one line, with no closing separator": clean.replaceAll("^~", "~").replace("~\r\nb", "~b"),
    "#END# in a description": clean.replace("pantry", "#END# pantry"),
    "Windows-1252 in what is not kept": Buffer.from(clean.replaceAll("pantry", "caf\xe9"), "latin1"),
    "a zip with photographs": zip({ "1.jpg": "x", "__MACOSX/._77.blm": "x", "notes.txt": "x", "77.BLM": clean }),
  };
  for (const [form, body] of Object.entries(forms)) {
    assert.deepEqual(counts(await feed(bot, body)), [0, 0, 0, 2, 0], form);
  }
});

Deno.test("BLM 3i's address is private too, and a price abroad is not taken for pounds", async () => {
  await using bot = await testBot(AGENT);
  await feed(
    bot,
    `#HEADER#\nVersion : 3i\n#DEFINITION#
    AGENT_REF^HOUSE_NAME_NUMBER^STREET_NAME^OS_TOWN_CITY^COUNTRY_CODE^PRICE^DISPLAY_ADDRESS^MEDIA_IMAGE_00^MEDIA_IMAGE_01^~
    #DATA#
    a^Villa Quince^Calle Mayor^Altea^ES^350000^Altea^https://site.example/villa-quince.jpg^https://site.example/2.jpg^~
    #END#`,
  );
  assert.deepEqual((await dataByKey(bot)).a, {
    price: "350000",
    address: "Altea",
    town: "Altea",
    reference: "a",
    advertiser: "site.example",
    imageUrls: ["https://site.example/2.jpg"],
  });
});

Deno.test("an agent's spreadsheet may word a price as the advert does", async () => {
  await using bot = await testBot(AGENT);
  await feed(
    bot,
    `Ref;Price;Status\na;OIEO £1.2m;For Sale\nb;£250,000 - £275,000;For Sale\nc;£950 pcm (£219 pw);\nd;£1;Draft\n`,
  );
  assert.deepEqual(Object.values(await dataByKey(bot)).map((data) => [data.transaction, data.price, data.rentPeriod]), [
    ["sale", "1200000", undefined],
    ["sale", "250000", undefined],
    ["let", "950", "month"],
  ]);
});

Deno.test("bytes that do not fit cost a row only in a kept field, and the reason names the option", async () => {
  await using bot = await testBot(AGENT);
  const body = Buffer.from(blm(["a", { AGENT_REF: "b", DISPLAY_ADDRESS: "St Mary\x92s Road, Ely" }]), "latin1");
  const { added, rejected: [{ row, reason }] } = await feed(bot, body);
  assert.deepEqual([added, row], [1, 2]);
  assert.match(reason, /--encoding/);
  await feed(bot, body, { encoding: "windows-1252" });
  assert.equal((await dataByKey(bot)).b.address, "St Mary’s Road, Ely");
  await assert.rejects(feed(bot, body, { encoding: "klingon" }), /not an encoding/);
});

Deno.test("Rightmove's messages send and remove one advert each, by codes of their own", async () => {
  await using bot = await testBot(AGENT);
  const media = [[1, "b", 2], [2, "plan", 0], [1, "a", 1]]
    .map(([media_type, name, sort_order]) => ({
      media_type,
      media_url: `https://cdn.example/${name}.jpg`,
      sort_order,
    }));
  const messages = [
    sendMessage("flat", { status: 2, price: { tenure_type: 2 }, media }),
    sendMessage("let", { channel: 2, status: 6, price: { price: 230.5, rent_frequency: 52 } }),
    sendMessage("daily", { channel: 2, price: { price: 80, rent_frequency: 365 } }),
    sendMessage("poa", { price: { price: 987654, price_qualifier: 1 } }),
    sendMessage("gone"),
    removeMessage("gone"),
    removeMessage("flat", 78),
    sendMessage("draft", { published: false }),
    sendMessage("broken", { address: undefined }),
  ];
  const report = await feed(bot, JSON.stringify(messages, null, 2));
  assert.deepEqual(counts(report), [5, 0, 1, 0, 1]);
  assert.match(report.rejected[0].reason, /display_address/);
  const { flat, let: rented, daily, poa, ...others } = await dataByKey(bot);
  assert.deepEqual(flat, {
    ...HOUSE,
    price: "180000",
    propertyType: "flat",
    bedrooms: 2,
    tenure: "leasehold",
    status: "sold STC",
    address: "Mill Road, Ely, CB7",
    postcode: "CB7",
    point: { lat: 52.4, lon: 0.26 },
    reference: "flat",
    imageUrls: ["https://cdn.example/a.jpg", "https://cdn.example/b.jpg"],
  });
  assert.deepEqual([rented.price, rented.rentPeriod, rented.status], ["230.50", "week", "let agreed"]);
  assert.deepEqual([daily.price, poa.price, others], [undefined, undefined, {}]);
  assert.doesNotMatch(await everythingIn(bot), /quince|4ZZ|sunlit|987654|52\.399/i);
  const lines = messages.slice(0, 2).map((message) => JSON.stringify(message)).join("\n");
  assert.deepEqual(counts(await feed(bot, lines)), [0, 0, 0, 2, 0]);
});

Deno.test("an agent's spreadsheet keeps the promises too", async () => {
  await using bot = await testBot(AGENT);
  const report = await feed(
    bot,
    `Ref,Address,Town,Post code,Price,Beds,Property type,Agent,Phone,Description,Image 1,Image 2
    a,Mill Road,Ely,CB7 4ZZ,"Offers over £250,000",3,Semi-detached,Fenside Estates,01353 661234 (Jane),Sunlit,\
    https://cdn.example/1.jpg,https://cdn.example/2.jpg
    b,4 Fen Lane,Ely,cb61aa,£950 pcm,Studio,Flat,Mrs Jane Doe,07700 900123,Sunlit,,
    c,Fen Lane,Ely,,POA (987654),2,Flat,,,Sunlit,,\n`,
  );
  assert.deepEqual(counts(report), [3, 0, 0, 0, 0]);
  const { a, b, c } = await dataByKey(bot);
  assert.deepEqual(a, {
    price: "250000",
    currency: "GBP",
    priceQualifier: "offers over",
    propertyType: "house",
    bedrooms: 3,
    address: "Mill Road, Ely",
    postcode: "CB7",
    town: "Ely",
    district: "CB7",
    reference: "a",
    advertiser: "Fenside Estates",
    branchPhone: "+441353661234",
    imageUrls: ["https://cdn.example/1.jpg", "https://cdn.example/2.jpg"],
  });
  assert.deepEqual([b.transaction, b.rentPeriod, b.bedrooms, b.postcode], ["let", "month", 0, "CB6 1AA"]);
  assert.equal(c.priceQualifier, "POA");
  assert.doesNotMatch(await everythingIn(bot), /4ZZ|sunlit|jane|900123|987654/i);
});
