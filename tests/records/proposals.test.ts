import { deepEqual, equal, match, ok, rejects } from "node:assert/strict";
import { audit } from "../../src/audit/audit.ts";
import { DAY } from "../../src/core/time.ts";
import { valueText } from "../../src/operations/review/values.ts";
import { confirmSuggestion, listSuggestions, rejectSuggestion } from "../../src/operations/review/suggestions.ts";
import { lookAtSites } from "../../src/operations/webhooks/site-events.ts";
import { acceptAll, confirmBest, keepReplaced, reviews } from "../../src/records/review.ts";
import { suggestionId } from "../../src/records/suggestion-id-v1.ts";
import { addFact } from "../../src/records/typed-facts.ts";
import { addConsent, removeConsent } from "../../src/registers/consents.ts";
import { makeReviewLink } from "../../src/registers/review-links.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { BRANCHES, crawledSalon, MAIN_PHONE, OTHER_PHONE } from "../support/salon.ts";
import { served, wordsOf } from "../web/console/support.ts";

const HOST = "willow.example";

/** A salon whose owner has confirmed all that its first reading gave. */
async function checkedSalon(settings) {
  const salon = await crawledSalon(settings);
  const { store, policy } = salon.bot;
  const owner = { by: "owner", policy, host: HOST };
  await confirmBest(store, HOST, owner);
  const waiting = async () => (await listSuggestions(store, { site: HOST, limit: 100 })).items;
  const idOf = async (words) => (await waiting()).find(({ value }) => JSON.stringify(value).includes(words)).id;
  return Object.assign(salon, {
    owner,
    asked: async () =>
      (await waiting()).map(({ change, field, value, replaces }) =>
        `${change} ${valueText(field, value)}${replaces ? ` for ${valueText(field, replaces.value)}` : ""}`
      ),
    confirm: async (words, value?) => confirmSuggestion(store, policy, await idOf(words), value),
    reject: async (words) => rejectSuggestion(store, policy, await idOf(words)),
    keep: async (words) => keepReplaced(store, await idOf(words), owner),
    acceptAll: () => acceptAll(store, HOST, "changes", owner),
  });
}

testOnBothEngines("a changed phone is one change, and a dropped one is asked about", async (database) => {
  await using salon = await checkedSalon({ database });
  const before = await salon.profile();
  await salon.recrawl({ phone: "0113 496 0777" });
  deepEqual(await salon.asked(), [`replaces +441134960777 for ${MAIN_PHONE}`]);
  deepEqual([await confirmBest(salon.bot.store, HOST, salon.owner), await salon.profile()], [[], before]);
  await salon.confirm("0777");
  deepEqual([await salon.asked(), (await salon.profile()).phones], [[], ["+441134960777", OTHER_PHONE]]);

  await salon.recrawl({ second: "" });
  deepEqual(await salon.asked(), [`gone ${OTHER_PHONE}`]);
  await salon.reject("0456");
  deepEqual([await salon.asked(), (await salon.profile()).phones], [[], ["+441134960777"]]);
  await salon.recrawl({ second: undefined });
  deepEqual(await salon.asked(), [`new ${OTHER_PHONE}`], "agreeing that it had gone did not reject it");
});

testOnBothEngines("what the owner keeps or types is asked about only once the site has had it", async (database) => {
  await using salon = await checkedSalon({ database });
  await addFact(salon.bot.store, { host: HOST, field: "emails" }, "sam@willow.example", salon.owner);
  await salon.recrawl({ second: "", closes: "6pm" });
  await salon.confirm("0456");
  await salon.keep("18:00");
  const kept = await salon.profile();
  await salon.recrawl();
  deepEqual([await salon.asked(), kept.phones, kept.hours.mon], [[], [MAIN_PHONE, OTHER_PHONE], ["09:00-17:00"]]);

  await salon.recrawl({ second: undefined, extra: "<p>sam@willow.example" });
  await salon.recrawl({ second: "", extra: "" });
  deepEqual(await salon.asked(), [`gone ${OTHER_PHONE}`, "gone sam@willow.example"]);
});

testOnBothEngines("nothing has gone from a page that is on hold, expired or erased", async (database) => {
  await using salon = await checkedSalon({ database });
  await salon.recrawl({ extra: '<meta name="robots" content="noindex">' });
  deepEqual(await salon.asked(), []);
  await salon.recrawl({ extra: "" });
  await salon.bot.store.db.updateTable("suggestions").set({ expires_at: 1 }).where("field", "=", "emails").execute();
  deepEqual(await salon.asked(), []);
  await removeConsent(salon.bot.store, HOST);
  deepEqual(await salon.asked(), []);
});

testOnBothEngines("the postcode moves with the address, and is no decision of its own", async (database) => {
  await using salon = await checkedSalon({ database });
  const { store, policy } = salon.bot;
  ok(!(await salon.entries()).some(({ field }) => field === "postcode"));
  // As an earlier release stored it.
  const address = await store.db.selectFrom("decisions").selectAll().where("field", "=", "address").executeTakeFirst();
  const old = {
    id: suggestionId(address, "postcode", "LS1 4AP"),
    field: "postcode",
    value: '"LS1 4AP"',
    off_site: null,
  };
  await store.db.insertInto("decisions").values({ ...address, ...old }).execute();

  await salon.recrawl({ address: "3 Castle Street, York YO1 8AN" });
  deepEqual(await salon.asked(), ["replaces 3 Castle Street, York YO1 8AN for 12 Mill Road, Leeds LS1 4AP"]);
  await salon.confirm("Castle");
  deepEqual([(await salon.profile()).postcode, await salon.asked()], ["YO1 8AN", []]);
  deepEqual((await audit(store, policy)).breaches, []);
  await rejectSuggestion(store, policy, await salon.idOf("Castle"));
  deepEqual([(await salon.profile()).postcode, await salon.asked()], [undefined, []]);
});

testOnBothEngines("hours that go back are offered again, even if a page kept them all along", async (database) => {
  await using salon = await checkedSalon({
    database,
    facts: { extra: "<p>Open Mon-Fri 9am-5pm, Sat 9am-1pm, Sun closed" },
  });
  for (const [closes, span] of [["6pm", "09:00-18:00"], ["5pm", "09:00-17:00"], ["6pm", "09:00-18:00"]]) {
    await salon.recrawl({ closes });
    match((await salon.asked()).join("\n"), new RegExp(`^replaces Mon-Fri ${span}.*$`));
    await salon.confirm(span);
    deepEqual([await salon.asked(), (await salon.profile()).hours.mon], [[], [span]]);
  }
  ok(!(await salon.entries()).some(({ state }) => state === "rejected"));
});

testOnBothEngines("a price that gains terms is a change, and its rejection still holds", async (database) => {
  await using salon = await checkedSalon({ database });
  await salon.recrawl({ price: "18 a month" });
  deepEqual(await salon.asked(), ["replaces Dry cut £18 per month for Dry cut £18"]);
  await salon.recrawl({ price: "20" });
  await salon.reject('"20"');
  await salon.recrawl({ price: "20 + VAT" });
  deepEqual(await salon.asked(), ["gone Dry cut £18"]);
});

testOnBothEngines("a season's hours are proposed on its first day, with no request", async (database) => {
  const day = (ahead) => new Date(Date.now() + ahead * DAY).toISOString().slice(0, 10);
  const season = (opens, from, through) => ({
    dayOfWeek: "Saturday",
    opens,
    closes: "17:00",
    validFrom: day(from),
    validThrough: day(through),
  });
  const markup = { "@type": "Bakery", openingHoursSpecification: [season("10:00", -90, 4), season("08:00", 5, 200)] };
  await using site = await mockSite({ "/": `<script type="application/ld+json">${JSON.stringify(markup)}</script>` });
  await using bot = await testBot({ database, preset: "business", promises: { consent: false } });
  await bot.crawl([site.url()]);
  await confirmBest(bot.store, site.address, { by: "staff", policy: bot.policy });
  const askedAt = async (time) =>
    (await Array.fromAsync(reviews(bot.store.db, time)))[0].entries.filter(({ change }) => change)
      .map(({ change, value }) => [change, value.sat]);
  deepEqual(await askedAt(Date.parse(day(5)) - 1), []);
  deepEqual(await askedAt(Date.parse(day(5))), [["replaces", ["08:00-17:00"]]]);
});

testOnBothEngines("each branch is one decision, from its opening to its closing", async (database) => {
  const [leeds, york, harrogate] = BRANCHES;
  await using salon = await checkedSalon({ database, facts: { branches: [leeds, york] } });
  const { locations, ...top } = await salon.profile();
  deepEqual(locations.map((one) => valueText("locations", one)).sort(), [
    "Leeds | 12 Mill Road, Leeds LS1 4AP | +441134960001 | Mon-Fri 09:00-17:00",
    "York | 3 Castle Street, York YO1 8AN | +441904496002 | Mon-Fri 08:00-18:00",
  ]);
  deepEqual([top.address, top.postcode, top.hours, top.phones], [undefined, undefined, undefined, [MAIN_PHONE]]);
  deepEqual(await salon.asked(), []);

  await salon.recrawl({ branches: [{ ...york, address: "9 Ouse Lane, York YO2 3BB" }, harrogate] });
  deepEqual((await salon.asked()).map((words) => words.split(" |")[0]).sort(), [
    "gone Leeds",
    "new Harrogate",
    "replaces York",
  ]);
  await salon.confirm("Harrogate", {
    ...(await salon.entries()).find(({ value }) => value.name === "Harrogate").value,
    name: "Spa",
  });
  await salon.acceptAll();
  deepEqual((await salon.profile()).locations.map(({ name, postcode }) => `${name} ${postcode}`).sort(), [
    "Spa HG1 1TS",
    "York YO2 3BB",
  ]);

  await salon.recrawl({ branches: [harrogate] });
  await salon.acceptAll();
  const last = await salon.profile();
  deepEqual([last.postcode, last.hours.mon, last.locations.map(({ name }) => name)], ["HG1 1TS", ["10:00-16:00"], [
    "Spa",
  ]]);
  deepEqual((await audit(salon.bot.store, salon.bot.policy)).breaches, []);
});

testOnBothEngines("customers who share a host each have a record and a link", async (database) => {
  const page = (name, phone) =>
    `<html lang="en-GB"><meta property="og:site_name" content="${name}"><nav><a href="/">Hosting</a>
    <a href="/${name.toLowerCase()}/contact">Contact</a></nav><p>${phone && `Tel: ${phone}`}`;
  await using site = await mockSite({
    "/": page("Hosting", "0113 496 0900"),
    "/anna": page("Anna", ""),
    "/anna/contact": page("Anna", "0113 496 0001"),
    "/bob/": page("Bob", ""),
    "/bob/contact": page("Bob", "0113 496 0002"),
  });
  await using bot = await testBot({
    database,
    preset: "business",
    promises: { consent: false },
    network: { resolve: { "pages.example": site.address } },
  });
  await bot.crawl(["/anna", "/bob/"].map((path) => `http://pages.example:${site.port}${path}`));
  await rejects(makeReviewLink(bot.store, bot.policy, "pages.example"), /Name one, such as pages.example\/anna/);
  await using web = served(bot);
  const path = new URL((await makeReviewLink(bot.store, bot.policy, "pages.example/bob")).url).pathname;
  const words = wordsOf(await web.outside.get(path));
  deepEqual([/Bob.*0002/.test(words), /Anna|0001|0900/.test(words)], [true, false]);
  const health = wordsOf(await web.outside.get(`${path}?view=health`));
  deepEqual([/\/bob\/contact/.test(health), /anna|could not be checked/i.test(health)], [true, false]);
  const { items: [annas] } = await listSuggestions(bot.store, { site: "pages.example/anna", limit: 1 });
  equal((await web.outside.post(path, { ids: annas.id, verdict: "reject" })).status, 404);
  match((await web.outside.post(path, { verdict: "rescan" })).headers.get("location"), /pages=2&/);
  match(wordsOf(await web.read("/review/pages.example")), /link for pages.example\/anna.*link for pages.example\/bob/);

  await confirmBest(bot.store, "pages.example", { by: "staff", policy: bot.policy });
  deepEqual((await bot.records()).map(({ key, url, data }) => [key, new URL(url).pathname, data]).sort(), [
    ["pages.example/anna", "/anna", { name: "Anna", phones: ["+441134960001"] }],
    ["pages.example/bob", "/bob", { name: "Bob", phones: ["+441134960002"] }],
  ]);
});

Deno.test("several seeds of one business make one record", async () => {
  await using salon = await crawledSalon({ paths: ["/prices", "/contact"] });
  const all = await Array.fromAsync(reviews(salon.bot.store.db, await salon.bot.store.now()));
  deepEqual(all.map(({ key }) => key), [HOST]);
});

testOnBothEngines("a customer is not made a competitor while their consent stands", async (database) => {
  await using bot = await testBot({ database, preset: "business" });
  await addConsent(bot.store, HOST, { kind: "owner" });
  await rejects(addConsent(bot.store, `www.${HOST}`, { kind: "competitor" }), /remove its consent first/);
  deepEqual(await bot.store.db.selectFrom("consents").select(["kind", "withdrawn_at"]).execute(), [{
    kind: "owner",
    withdrawn_at: null,
  }]);
  await removeConsent(bot.store, HOST);
  equal(await addConsent(bot.store, HOST, { kind: "competitor" }), HOST);
});

testOnBothEngines("an app is told once that a fact has gone", async (database) => {
  await using salon = await checkedSalon({ database });
  const { store } = salon.bot;
  for (const changes of [{}, { second: "" }, {}]) {
    await salon.recrawl(changes);
    await lookAtSites(store, { runHasEnded: true });
  }
  const events = await store.db.selectFrom("events").select("data").where("type", "=", "suggestions.ready").execute();
  deepEqual(events.map(({ data }) => JSON.parse(data)), [{ site: HOST, suggestions: 1, new: 0, gone: 1 }]);
});

Deno.test("an owner's rescan stays within the budget, and says so", async () => {
  await using salon = await crawledSalon({ budget: { requests: 7, discovery: 5 }, revisit: { on_request: "1m" } });
  await using web = served(salon.bot);
  const path = new URL((await makeReviewLink(salon.bot.store, salon.bot.policy, HOST)).url).pathname;
  salon.facts.closes = "6pm";
  const answers = [];
  for (let round = 0; round < 3; round++) {
    salon.bot.skip(DAY / 24);
    answers.push(await web.outside.post(path, { verdict: "rescan", form: "rescan" }));
    await salon.bot.crawl();
  }
  match(wordsOf(await web.outside.get(answers[0].headers.get("location"))), /3 pages will be read again.*18:00/);
  match(wordsOf(answers[2]), /cannot be read again now: the site.{1,6}s budget/);
  equal(salon.site.log.filter(({ path }) => path !== "/robots.txt").length, 7);
});

Deno.test("under a small budget, branch pages come before posts, and are enough to tell branches apart", async () => {
  const posts = Array.from({ length: 30 }, (_, at) => `/blog/post-${at}`);
  const paths = BRANCHES.map(({ town }) => `/our-practices/${town.toLowerCase()}`);
  const page = (main) =>
    `<html lang="en-GB"><header>Call 0800 496 0000</header><main>${main}</main>
    <footer>Registered office: 1 Accountants Way, Manchester M1 4BT</footer>`;
  await using site = await mockSite({
    "/": page(links(...posts, "/our-practices")),
    "/our-practices": page(links(...paths)),
    ...Object.fromEntries(posts.map((path) => [path, page("News")])),
    ...Object.fromEntries(
      BRANCHES.map((
        { town, address, phone, hours },
        at,
      ) => [paths[at], page(`<h1>${town}</h1><p>${address}<p>Tel ${phone}<p>Open Mon-Fri ${hours}`)]),
    ),
  });
  await using bot = await testBot({ preset: "business", promises: { consent: false }, budget: { discovery: 7 } });
  await bot.crawl([site.url()]);
  await confirmBest(bot.store, site.address, { by: "staff", policy: bot.policy });
  const [{ data: { locations, ...top } }] = await bot.records();
  deepEqual(locations.map(({ name, phones, hours }) => `${name} ${phones} ${hours.mon}`).sort(), [
    "Harrogate +441423496003 10:00-16:00",
    "Leeds +441134960001 09:00-17:00",
    "York +441904496002 08:00-18:00",
  ]);
  deepEqual(top, { phones: ["+448004960000"] });
});

Deno.test("a customer who had the host alone keeps their record when another arrives", async () => {
  const page = (name) => `<meta property="og:site_name" content="${name}">`;
  await using site = await mockSite({ "/anna": page("Anna"), "/bob": page("Bob") });
  await using bot = await testBot({ preset: "business", promises: { consent: false } });
  for (const path of ["/anna", "/bob"]) {
    await bot.crawl([site.url(path)]);
    await confirmBest(bot.store, site.address, { by: "staff", policy: bot.policy });
  }
  deepEqual((await bot.records()).map(({ key, data }) => [key, data.name]), [[site.address, "Anna"], [
    `${site.address}/bob`,
    "Bob",
  ]]);
});
