import { deepEqual, equal, match, ok, rejects } from "node:assert/strict";
import { DAY } from "../../src/core/time.ts";
import { confirmBest, confirmSuggestions, rejectSuggestions, reviews } from "../../src/records/review.ts";
import { updateIndex, VALUES } from "../../src/records/search/indexes.ts";
import { correctSuggestion } from "../../src/records/typed-facts.ts";
import { addConsent, removeConsent } from "../../src/registers/consents.ts";
import { rowsOf } from "../store/fixtures.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { crawledSalon, MAIN_PHONE, OTHER_PHONE } from "../support/salon.ts";

const MERGED = { promises: { "owner-confirms": false } };
const WEEKDAYS = (span) => Object.fromEntries(["mon", "tue", "wed", "thu", "fri"].map((day) => [day, [span]]));

function staffOf({ bot, idOf, entries }) {
  const as = (decide) => decide(bot.store, { by: "staff", policy: bot.policy });
  const ids = (words) => Promise.all(words.map((some) => idOf(some)));
  return {
    confirm: (...words) => ids(words).then((ids) => as((store, staff) => confirmSuggestions(store, ids, staff))),
    reject: (...words) => ids(words).then((ids) => as((store, staff) => rejectSuggestions(store, ids, staff))),
    correct: (words, typed) =>
      idOf(words).then((id) => as((store, staff) => correctSuggestion(store, id, typed, staff))),
    best: () => as((store, staff) => confirmBest(store, "willow.example", staff)),
    waiting: async () => (await entries()).filter(({ change }) => change).map(({ value }) => value),
  };
}

testOnBothEngines("only what is confirmed becomes a record, in its evidence too", async (database) => {
  await using salon = await crawledSalon({ database });
  const staff = staffOf(salon);
  deepEqual([await salon.bot.records(), await salon.bot.changes()], [[], []]);

  await staff.confirm("Willow Hair", MAIN_PHONE, "Dry cut");
  const [record, ...others] = await salon.bot.records();
  deepEqual([record.key, others], ["willow.example", []]);
  deepEqual(record.data, {
    name: "Willow Hair",
    phones: [MAIN_PHONE],
    services: [{ name: "Dry cut", price: "18", currency: "GBP" }],
  });
  match(record.evidence.services.text, /Dry cut/);
  ok(!/0456|Blow dry/.test(JSON.stringify(record)));

  await staff.best();
  deepEqual(await staff.waiting(), []);
  const { phones, emails, postcode, hours, services } = await salon.profile();
  deepEqual([phones, emails, postcode], [[MAIN_PHONE, OTHER_PHONE], ["hello@willow.example"], "LS1 4AP"]);
  deepEqual(hours, { ...WEEKDAYS("09:00-17:00"), sat: ["09:00-13:00"], sun: [] });
  deepEqual(services.map(({ name }) => name), ["Dry cut", "Blow dry", "Full head colour"]);
});

testOnBothEngines("a changed page suggests beside a fact, and confirming that replaces it", async (database) => {
  await using salon = await crawledSalon({ database });
  const staff = staffOf(salon);
  await staff.best();
  const [before, changes] = [await salon.profile(), await salon.bot.changes()];

  await salon.recrawl({ closes: "6pm", price: "20" });
  deepEqual([await salon.profile(), await salon.bot.changes()], [before, changes]);
  equal((await staff.waiting()).length, 2);
  deepEqual(await staff.best(), []);

  await staff.confirm("09:00-18:00", '"20"');
  const { hours, services } = await salon.profile();
  deepEqual(hours.mon, ["09:00-18:00"]);
  deepEqual(services.map(({ price }) => price), ["20", "25", "60"]);

  await salon.recrawl({ closes: "5pm" });
  deepEqual((await staff.waiting()).map(({ mon }) => mon), [["09:00-17:00"]], "last season's hours may come back");
});

Deno.test("a rejected value is not suggested again, in another spelling or after an erasure", async () => {
  await using salon = await crawledSalon();
  const staff = staffOf(salon);
  await staff.reject("Willow Hair", MAIN_PHONE, "Dry cut");
  await staff.best();
  await removeConsent(salon.bot.store, "willow.example");
  await addConsent(salon.bot.store, "willow.example", { kind: "owner" });

  await salon.recrawl({ name: "The WILLOW Hair Ltd", phone: "+44 (0)113 496-0123", cut: "DRY CUTS", price: "18.00" });
  const rejected = (await salon.entries()).filter(({ state }) => state === "rejected");
  deepEqual(rejected.map(({ field }) => field), ["name", "phones", "services"]);
  match(rejected[0].value, /WILLOW/);
  deepEqual(await staff.waiting(), []);
  deepEqual((await salon.profile()).phones, [OTHER_PHONE]);
});

Deno.test("the main phone stays first, whatever the order of confirming, and when it is corrected", async () => {
  await using salon = await crawledSalon();
  const staff = staffOf(salon);
  await staff.confirm(OTHER_PHONE);
  await staff.confirm(MAIN_PHONE);
  deepEqual((await salon.profile()).phones, [MAIN_PHONE, OTHER_PHONE]);

  await staff.correct(MAIN_PHONE, "0113 496 0777");
  await removeConsent(salon.bot.store, "willow.example");
  await staff.confirm(OTHER_PHONE);
  deepEqual((await salon.profile()).phones, ["+441134960777", OTHER_PHONE]);
});

testOnBothEngines("a fact outlives its suggestions, and can still be withdrawn", async (database) => {
  await using salon = await crawledSalon({ database });
  const staff = staffOf(salon);
  await staff.confirm("Willow Hair", "hello@");
  await removeConsent(salon.bot.store, "willow.example");
  salon.bot.skip(400 * DAY);
  await salon.bot.crawl();
  deepEqual(await salon.profile(), { name: "Willow Hair", emails: ["hello@willow.example"] });
  deepEqual((await salon.entries()).map(({ field, state }) => `${field} ${state}`), [
    "name confirmed",
    "emails confirmed",
  ]);

  await staff.reject("hello@");
  deepEqual(await salon.profile(), { name: "Willow Hair" });
  await staff.reject("Willow Hair");
  equal(await salon.profile(), undefined);
  deepEqual((await salon.bot.changes()).map(({ change }) => change), ["added", "updated", "withdrawn"]);
  ok(
    !/willow hair|hello@/i.test(JSON.stringify(await salon.bot.store.db.selectFrom("decisions").selectAll().execute())),
  );
});

Deno.test("a correction is read and typed like the site's own words, or refused", async () => {
  await using salon = await crawledSalon();
  const staff = staffOf(salon);
  await rejects(staff.correct(MAIN_PHONE, "ask for Sam"), /cannot be read as phones/);
  await rejects(staff.correct("hello@", "a@willow.example, b@willow.example"), /one at a time/);
  await rejects(staff.correct("09:00-17:00", "whenever"), /Write it like/);
  await rejects(staff.correct("Willow Hair", "  "), /cannot be read/);
  await rejects(staff.correct("Willow Hair", "x".repeat(501)), /500 characters at most/);
  equal(await salon.profile(), undefined);

  await staff.correct("Willow Hair", "Willow Hair Ltd");
  await staff.correct("LS1 4AP", "12 Mill Road, Leeds ls14aq");
  await staff.correct("09:00-17:00", "Mon-Fri 8:30-6");
  await staff.correct("Dry cut", "Dry cut £19.50");
  const { name, postcode, hours, services } = await salon.profile();
  deepEqual([name, postcode, hours], ["Willow Hair Ltd", "LS1 4AQ", WEEKDAYS("08:30-18:00")]);
  deepEqual(services, [{ name: "Dry cut", price: "19.50", currency: "GBP" }]);
  deepEqual((await salon.bot.records())[0].evidence.postcode, { source: "review", text: "12 Mill Road, Leeds ls14aq" });

  await salon.recrawl();
  equal((await salon.profile()).name, "Willow Hair Ltd");
  ok(!/LS1 4AP|Dry cut|09:00-17:00/.test(JSON.stringify(await staff.waiting())));
});

Deno.test("rival values cannot be confirmed together, and a failed batch confirms nothing", async () => {
  await using salon = await crawledSalon();
  const staff = staffOf(salon);
  await staff.confirm("09:00-17:00");
  await salon.recrawl({ closes: "6pm" });
  await rejects(staff.confirm("hello@", "09:00-17:00", "09:00-18:00"), /rival values for hours/);
  deepEqual(Object.keys(await salon.profile()), ["hours"]);
});

Deno.test("pages under www and under the apex make one record", async () => {
  await using salon = await crawledSalon();
  await salon.recrawl({ origin: `http://www.willow.example:${salon.site.port}` });
  await salon.bot.crawl();
  await staffOf(salon).best();
  const hosts = (await salon.entries()).flatMap(({ pages }) => pages.map(({ host }) => host));
  deepEqual(new Set(hosts), new Set(["willow.example", "www.willow.example"]));
  deepEqual((await salon.bot.records()).map(({ key, data }) => [key, data.phones]), [["willow.example", [
    MAIN_PHONE,
    OTHER_PHONE,
  ]]]);
});

testOnBothEngines("without owner-confirms, pages merge into a profile that decisions override", async (database) => {
  await using salon = await crawledSalon({ database, ...MERGED });
  const staff = staffOf(salon);
  const merged = await salon.profile();
  deepEqual(Object.keys(merged), ["name", "phones", "emails", "address", "postcode", "hours", "services"]);

  await staff.confirm(OTHER_PHONE);
  deepEqual(await salon.profile(), merged);
  await staff.reject("Blow dry");
  await staff.correct("Willow Hair", "Willow Studio");
  await salon.recrawl({ price: "20" });
  const { name, services } = await salon.profile();
  deepEqual([name, services.map(({ price }) => price)], ["Willow Studio", ["20", "60"]]);
});

Deno.test("a page that says noindex takes its share out of a merged profile, and out of its past", async () => {
  await using salon = await crawledSalon(MERGED);
  const indexed = async () => JSON.stringify(await rowsOf(salon.bot.store, "search_values"));
  await updateIndex(salon.bot.store, VALUES);
  const postcode = (await salon.profile()).postcode.toLowerCase();
  ok((await indexed()).includes(postcode));
  await salon.recrawl({ extra: '<meta name="robots" content="noindex">' });
  ok(!(await indexed()).includes(postcode));
  deepEqual(Object.keys(await salon.profile()), ["name", "phones", "hours", "services"]);
  ok(!/hello@|0456/.test(JSON.stringify(await salon.bot.changes())));
});

Deno.test("a merged profile does not change when its pages do not, and it expires", async () => {
  await using salon = await crawledSalon(MERGED);
  const changes = await salon.bot.changes();
  await salon.recrawl();
  deepEqual(await salon.bot.changes(), changes);

  salon.bot.skip(60 * DAY);
  equal(await salon.profile(), undefined);
});

testOnBothEngines("any type can be confirmed, and a long review is listed whole", async (database) => {
  const skus = Array.from({ length: 45 }, (_, index) => `AB-${index}`);
  const pages = skus.map((sku) => [`/p/${sku}`, productPage(sku)]);
  await using site = await mockSite({ "/": links(...pages.map(([path]) => path)), ...Object.fromEntries(pages) });
  await using bot = await testBot({ database, promises: { "owner-confirms": true } });
  await bot.crawl([site.url()]);
  const all = await Array.fromAsync(reviews(bot.store.db, await bot.store.now()));
  deepEqual(all.map(({ key }) => key).sort(), skus.toSorted());

  const { id } = all[0].entries.find(({ field }) => field === "price");
  await correctSuggestion(bot.store, id, "£5", { by: "staff", policy: bot.policy });
  deepEqual((await bot.records()).map(({ url, data }) => [url, data]), [[site.url(`/p/${all[0].key}`), {
    price: "5",
  }]]);
});
