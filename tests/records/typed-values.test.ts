import { deepEqual, equal, ok, rejects, throws } from "node:assert/strict";
import * as fc from "fast-check";
import { FieldError } from "../../src/core/errors.ts";
import { valueText } from "../../src/operations/review/values.ts";
import { confirmBest, rejectSuggestions } from "../../src/records/review.ts";
import { addFact, correctSuggestion } from "../../src/records/typed-facts.ts";
import { boxesFor, readTyped } from "../../src/records/typed-values.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { crawledSalon } from "../support/salon.ts";

const SEEDED = { seed: 16, numRuns: 400 };
const WEEK = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const NAMES = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const SETTING = {
  host: "willow.co.uk",
  data: { services: [{ name: "Trim", price: "9", currency: "GBP" }] },
};

const read = (field, typed, old?) => readTyped({ type: "business", field, old }, typed, SETTING).value;

function readOrRefuse(field, typed) {
  try {
    return { value: read(field, typed) };
  } catch (error) {
    if (!(error instanceof FieldError)) throw error;
    return { refusal: error };
  }
}

const two = (number) => String(number).padStart(2, "0");
const clock = (minutes) => `${two(Math.floor(minutes / 60))}:${two(minutes % 60)}`;
const twelveHour = (minutes) =>
  `${(Math.floor(minutes / 60) + 11) % 12 + 1}${minutes % 60 ? `.${two(minutes % 60)}` : ""}${
    minutes < 720 ? "am" : " PM"
  }`;

/** None, one or two spans in order, with the words for them in one of the ways that people write. */
const day = fc.tuple(
  fc.uniqueArray(fc.integer({ min: 1, max: 95 }), { maxLength: 5 }),
  fc.constantFrom(clock, twelveHour),
  fc.constantFrom("-", " - ", "–", " to "),
  fc.constantFrom(", ", " and ", " & "),
).map(([quarters, write, dash, joint]) => {
  const times = quarters.sort((a, b) => a - b).map((quarter) => quarter * 15);
  const pairs = [times.slice(0, 2), times.slice(2, 4)].filter((pair) => pair.length === 2);
  return {
    spans: pairs.map((pair) => pair.map(clock).join("-")),
    words: pairs.map((pair) => pair.map(write).join(dash)).join(joint) || "Closed",
  };
});
const week = fc.array(fc.option(day, { nil: undefined }), { minLength: 7, maxLength: 7 }).filter((days) =>
  days.some(Boolean)
);
const hoursOf = (days) => Object.fromEntries(days.flatMap((day, at) => day ? [[WEEK[at], day.spans]] : []));
const partsOf = (days, length) => days.flatMap((day, at) => day ? [`${NAMES[at].slice(0, length)} ${day.words}`] : []);

Deno.test("typed hours are stored whole, on one line or in rows, and what is shown reads back the same", () => {
  fc.assert(
    fc.property(week, fc.constantFrom(3, 9), fc.constantFrom("; ", "\n", ", "), (days, length, separator) => {
      const hours = hoursOf(days);
      deepEqual(read("hours", partsOf(days, length).reverse().join(separator)), hours);
      deepEqual(read("hours", Object.fromEntries(days.map((day, at) => [WEEK[at], day?.words ?? ""]))), hours);
      deepEqual(read("hours", boxesFor("business", "hours", hours)), hours);
      deepEqual(read("hours", valueText("hours", hours)), hours);
    }),
    SEEDED,
  );
});

Deno.test("hours with a slip anywhere in them are refused, and the slip is named", () => {
  const slip = fc.constantFrom(
    "Satruday 09:00-13:00",
    "Bank holidays 10-4",
    "Sun 25:00-26:00",
    "Sun by appointment",
    "Sun 09:00",
  );
  fc.assert(
    fc.property(week, slip, fc.nat(7), (days, slip, at) => {
      const { refusal } = readOrRefuse("hours", partsOf(days, 3).toSpliced(at, 0, slip).join("; "));
      ok(refusal.message.includes(slip.replace(/^Sun /, "")), refusal.message);
    }),
    SEEDED,
  );
  deepEqual(readOrRefuse("hours", { mon: "9-5", thu: "9-5 except August" }).refusal.field, "thu");
});

Deno.test("hours are read as people mean them, or refused where they could mean two things", () => {
  const late = read("hours", "Tue-Fri 09:00-17:00; Thu 09:00-20:00; Sat 09:00-13:00");
  equal(valueText("hours", late), "Tue-Wed 09:00-17:00; Thu 09:00-20:00; Fri 09:00-17:00; Sat 09:00-13:00");
  const meant = {
    "9-5": "09:00-17:00",
    "9-1, 2-6": "09:00-13:00, 14:00-18:00",
    "2-6pm": "14:00-18:00",
    "12-3": "12:00-15:00",
    "930-1730": "09:30-17:30",
    "6pm till 2am": "18:00-02:00",
    "noon to midnight": "12:00-24:00",
    "10:00-02:00": "10:00-02:00",
    "24 hours": "00:00-24:00",
  };
  for (const [typed, spans] of Object.entries(meant)) equal(read("hours", { mon: typed }).mon.join(", "), spans, typed);
  equal(
    valueText("hours", read("hours", "Fri-Mon: 10-4, Wed - closed")),
    "Mon 10:00-16:00; Wed closed; Fri-Sun 10:00-16:00",
  );
  for (const mon of ["9-5, 9-5", "9-12, 10-11", "9-1, 12-5", "24 hours, 09:00-17:00"]) {
    throws(() => read("hours", { mon }), { field: "mon", message: /overlaps/ }, mon);
  }
  for (const typed of ["Mon 2-6", "Mon 7-11pm", "Mon 9-5; Mon 10-6", "Mon 9-5 closed", "Mon-Fir 9-5", "9-5", "Mon"]) {
    ok(readOrRefuse("hours", typed).refusal, typed);
  }
});

const WORDS = [
  "Ladies",
  "cut",
  "-",
  "short",
  "hair",
  "&",
  "(45 min)",
  "Men's",
  "2",
  "from",
  "Café",
  "£5",
  "x3",
  "50%",
  "/",
];
const serviceName = fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 6 }).map((words) => words.join(" "));
const price = fc.option(
  fc.tuple(fc.integer({ min: 1, max: 2000 }), fc.constantFrom("", ".50", ".99")).map((parts) => parts.join("")),
  { nil: undefined },
);

Deno.test("a typed service is stored whole or refused, and its boxes can be saved again", () => {
  let kept = 0;
  fc.assert(
    fc.property(serviceName, price, fc.constantFrom("£", ""), (name, price, sign) => {
      const whole = price ? { name, price, currency: "GBP" } : { name };
      const { value } = readOrRefuse("services", { name, price: price && sign + price });
      if (/\p{L}/u.test(name) && !name.includes("£")) ok(value, name);
      if (value) {
        kept++;
        deepEqual(value, whole);
        deepEqual(read("services", boxesFor("business", "services", value)), whole);
      }
      deepEqual(read("services", boxesFor("business", "services", whole), whole), whole);

      const line = `${name}${price ? ` £${price}` : ""}`;
      const stored = readOrRefuse("services", line).value;
      const bare = (text) => text.replace(/ to (?=\p{Sc})|[\s,-]/gu, "");
      if (stored) equal(bare(valueText("services", stored)), bare(line));
    }),
    SEEDED,
  );
  ok(kept > 200);
  for (
    const typed of [
      "Dry cut 20",
      "Dry cut 20 pounds",
      "Trim:9.50",
      "Bobble 50p",
      "Colour up to £40",
      "Cut £30-£20",
      "Cut £20 per child",
      {
        name: "Cut",
        price: "about £20",
      },
    ]
  ) {
    ok(readOrRefuse("services", typed).refusal, JSON.stringify(typed));
  }
});

Deno.test("a phone or an email with anything else beside it is refused", () => {
  for (const typed of ["0113 496 0777", "+44 (0)113 496-0777", "Tel: 0044 113 4960777"]) {
    equal(read("phones", typed), "+441134960777");
  }
  for (const typed of ["0113 496 0777 ext 12", "0113 496 0777 / 0778", "0113 496 0777 or 0113 496 0778"]) {
    throws(() => read("phones", typed), FieldError, typed);
  }
  throws(() => read("emails", "sam@willow.example (weekdays)"), FieldError);
});

Deno.test("a typed address is stored whole, and never stands beside another's postcode", async () => {
  await using salon = await crawledSalon();
  const { store, policy } = salon.bot;
  const staff = { by: "staff", policy };
  await confirmBest(store, "willow.example", staff);
  const address = fc.tuple(
    fc.constantFrom("3", "Unit B1, 14", "Tŷ Gwyn,", "Flat 2/1, 7"),
    fc.constantFrom("Mill Road", "St. Mary's Lane", "Kingsway"),
    fc.constantFrom("Leeds", "York", "Ely"),
    fc.constantFrom("", "YO1 7HH", "ls2 9jt", "CB74AA"),
    fc.constantFrom(", ", "\r\n"),
  );
  const idOfAddress = async () =>
    (await salon.entries()).find(({ field, state }) => field === "address" && state === "confirmed").id;
  await fc.assert(
    fc.asyncProperty(address, async ([door, street, town, code, separator]) => {
      const before = await salon.profile();
      const lines = [`${door} ${street}`, `${town} ${code}`.trim()];
      await correctSuggestion(store, await idOfAddress(), lines.join(separator), staff);
      const after = await salon.profile();
      const isSameStreet = !code && before.postcode && before.address.includes(`${street}, ${town}`);
      equal(after.address, lines.join(", ") + (isSameStreet ? ` ${before.postcode}` : ""));
      if (code) equal(after.postcode.replace(" ", ""), code.toUpperCase().replace(" ", ""));
      else equal(after.postcode, isSameStreet ? before.postcode : undefined);
      await correctSuggestion(store, await idOfAddress(), boxesFor("business", "address", after.address), staff);
      deepEqual(await salon.profile(), after);
    }),
    { ...SEEDED, numRuns: 30 },
  );
});

testOnBothEngines("an owner adds what is missing, and no edit touches another service", async (database) => {
  await using salon = await crawledSalon({ database, facts: { cut: "Ladies cut short" } });
  const { store, policy } = salon.bot;
  const owner = { by: "owner", policy, host: "willow.example" };
  const add = (field, typed, host = owner.host) => addFact(store, { host, field }, typed, { ...owner, host });
  await add("services", "Ladies cut - short hair £30");
  await add("services", { name: "Ladies cut - long hair", price: "40" });
  await correctSuggestion(store, await salon.idOf("- short hair"), "Ladies cut - short hair £32", owner);
  const listed = async () => (await salon.profile()).services.map((service) => valueText("services", service)).sort();
  deepEqual(await listed(), ["Ladies cut - long hair £40", "Ladies cut - short hair £32"]);
  await rejects(
    correctSuggestion(store, await salon.idOf("- short hair"), "Ladies cut - long hair £1", owner),
    /Edit that one/,
  );
  await rejects(add("bedrooms", "3"), /business record has no field bedrooms/);

  const [{ id }] = await rejectSuggestions(store, [await salon.idOf("Willow Hair")], owner);
  await correctSuggestion(store, id, "Willow Studio", owner);
  await rejects(add("name", "Someone else"), /Edit that one/);
  equal((await salon.profile()).name, "Willow Studio");

  await add("name", "Willow Spa", "spa.willow.example");
  deepEqual((await salon.bot.records()).find(({ key }) => key === "spa.willow.example").data, { name: "Willow Spa" });
});

Deno.test("hours that may be a morning's or an evening's are asked about", () => {
  for (const span of ["5-11", "6-10", "7-11", "5:30-11:30", "6-12", "6-midnight", "5-1", "7-1", "9-11", "2-6"]) {
    throws(() => read("hours", `Fri ${span}`), /is not clear/, span);
    throws(() => read("hours", { fri: span }), /is not clear/, span);
  }
  const clear = ["9-5", "7-3", "8-1", "9-12", "8:30-11:30", "5pm-11", "5-11am", "05:00-11:00", "5-11pm", "10-midnight"];
  deepEqual(clear.map((span) => read("hours", { fri: span }).fri[0]), [
    "09:00-17:00",
    "07:00-15:00",
    "08:00-13:00",
    "09:00-12:00",
    "08:30-11:30",
    "17:00-23:00",
    "05:00-11:00",
    "05:00-11:00",
    "17:00-23:00",
    "10:00-24:00",
  ]);
});

Deno.test("a price is typed as a site writes it, and what is shown of it reads back the same", () => {
  const gbp = (terms) => ({ name: "Plan", currency: "GBP", ...terms });
  deepEqual(read("services", "Plan from £45 a month"), gbp({ price: "45", priceIsFrom: true, per: "month" }));
  deepEqual(read("services", { name: "Plan", price: "15-25" }), gbp({ price: "15", priceMax: "25" }));
  deepEqual(
    read("services", "Plan [NHS] £60/hr + VAT"),
    gbp({ group: "NHS", price: "60", per: "hour", priceIncludesTax: false }),
  );
  const service = fc.record({
    name: fc.constantFrom("Plan", "Gents cut - dry", "Massage (60 min)"),
    price: fc.constantFrom("5", "18.50", "2400"),
    currency: fc.constantFrom("GBP", "EUR", "USD"),
    group: fc.constantFrom("NHS", "Ladies, Senior Stylist"),
    priceMax: fc.constant("3000"),
    per: fc.constantFrom("hour", "day", "week", "month", "year", "person"),
    priceIncludesTax: fc.boolean(),
  }, { requiredKeys: ["name", "price", "currency"], noNullPrototype: true });
  fc.assert(
    fc.property(service, fc.boolean(), (terms, isFrom) => {
      const value = { ...terms, ...isFrom && !terms.priceMax && { priceIsFrom: true } };
      deepEqual(read("services", valueText("services", value)), value);
      deepEqual(read("services", boxesFor("business", "services", value)), value);
    }),
    SEEDED,
  );
});

Deno.test("a branch is typed in boxes or on one line, and a refusal names its box", () => {
  const york = {
    name: "York",
    address: "3 Stonegate, York YO1 8AN",
    postcode: "YO1 8AN",
    phones: ["+441904496000", "+441904496001"],
    hours: { sat: ["09:00-13:00"], sun: [] },
  };
  deepEqual(
    read("locations", "York | 3 Stonegate, York YO1 8AN | 01904 496000, 01904 496001 | Sat 9-1; Sun closed"),
    york,
  );
  deepEqual(read("locations", valueText("locations", york)), york);
  deepEqual(read("locations", boxesFor("business", "locations", york)), york);
  const boxAtFault = (typed) => readOrRefuse("locations", { address: york.address, ...typed }).refusal.field;
  deepEqual([{ phones: "ask" }, { hours: "Fri 5-11" }, { address: "" }].map(boxAtFault), [
    "phones",
    "hours",
    "address",
  ]);
});

Deno.test("three days between dashes are not taken for a range and one more", () => {
  throws(() => read("hours", "Mon-Wed-Fri 9-5"), /cannot be read as hours/);
  deepEqual(Object.keys(read("hours", "Mon-Wed - closed")), ["mon", "tue", "wed"]);
});
