// Each preset crawls for real, and then one breach at a time is planted in its database.
import assert from "node:assert/strict";
import { audit } from "../../src/audit/audit.ts";
import { CORE_PROMISES, OPTIONAL_PROMISES } from "../../src/core/promises.ts";
import { DAY } from "../../src/core/time.ts";
import { confirmBest } from "../../src/records/review.ts";
import { addConsent } from "../../src/registers/consents.ts";
import { confirmTakedown } from "../../src/registers/takedowns/action.ts";
import { receiveTakedown } from "../../src/registers/takedowns/register.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage, redirect } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { ADVERT, assertClean, breached, businessPage, execute, resultFor, withEtag } from "./support.ts";

// deno-fmt-ignore
const TABLES = ["requests", "runs", "robots_copies", "urls", "records", "record_sources", "suggestions", "decisions",
  "exclusions", "consents", "takedowns", "copies", "changes", "sites"];

const at = (path, site = "127.0.0.1") => `site = '${site}' and url like '%${path}'`;
const first = (path, site?) => `id = (select min(id) from requests where ${at(path, site)})`;
const last = (path, site?) => `id = (select max(id) from requests where ${at(path, site)})`;
const PREVIOUS_END =
  "(select max(ended_at) from requests earlier where earlier.site = requests.site and earlier.id < requests.id)";
const terms = (from, to) => `update runs set terms = replace(terms, '${from}', '${to}')`;
const setJson = (table, column, from, to) => `update ${table} set ${column} = replace(${column}, '${from}', '${to}')`;
const age = (by, site = "127.0.0.1") =>
  `update requests set started_at = started_at - ${by}, ended_at = ended_at - ${by} where site = '${site}'`;
/** One more request to the site, a copy of its last one, a minute later. */
const again = (site, url = "url", purpose = "purpose", robotsFor = "robots_for") =>
  `insert into requests (run_id, site, url, purpose, robots_for, gap_ms, user_agent, key_id, conditional, started_at,
    ended_at, status, outcome)
  select run_id, site, ${url}, ${purpose}, ${robotsFor}, 0, user_agent, key_id, 1, ended_at + 60000, ended_at + 60001,
    404, 'not-found' from requests where ${last("", site)}`;
const page = (site, path) =>
  again(site, `(select origin from origins where site = '${site}') || '${path}'`, "'discovery'", "null");

/** The promise, what happened, and the statements that make the database say so. */
/** A stop also hides the site's records, and that is another promise. */
const NONE_SHOWN = "update records set state = 'expired'";

const PLANTS = {
  parts: [
    ["identity", "a browser's name", `update requests set user_agent = 'Mozilla/5.0' where ${first("/p/1")}`],
    ["identity", "no such run", `update requests set run_id = 99 where ${first("/p/1")}`],
    ["public-only", "a logout link", page("127.0.0.1", "/logout")],
    ["public-only", "credentials", `update requests set url = replace(url, '//', '//a:b@') where ${first("/new")}`],
    ["robots-first", "a disallowed page", page("127.0.0.1", "/private/x")],
    [
      "robots-first",
      "no read",
      `delete from requests where ${at("/robots.txt")}`,
      "delete from urls where hops > 0 or url like '%/new'",
    ],
    [
      "robots-first",
      "a page passed off as robots.txt",
      again("127.0.0.1", "url || 'x'", "'robots'", "(select origin from origins where site = '127.0.0.1')"),
    ],
    ["robots-fresh", "an old copy", `${age(DAY + 1000)} and purpose = 'robots'`, "update runs set ending = 'time'"],
    ["robots-fresh", "no daily read", age(2 * DAY), "update sites set due_at = 1"],
    ["robots-failure", "a page after a 500", `update requests set status = 500 where ${at("/robots.txt")}`],
    [
      "robots-redirect",
      "a disallowed target",
      ...["requests set url", "urls set url", "urls set redirect_to"].map((target) =>
        `update ${target} = replace(${target.split(" ")[2]}, '/new', '/private/new')`
      ),
    ],
    ["one-at-a-time", "an overlap", `update requests set ended_at = ended_at + 60000 where ${first("/p/1")}`],
    [
      "one-at-a-time",
      "another site's turn",
      page("127.0.0.2", "/x"),
      `update requests set url = replace(url, '127.0.0.2', '127.0.0.1') , purpose = 'robots' where ${
        last("", "127.0.0.2")
      }`,
      `update requests set robots_for = (select origin from origins where site = '127.0.0.1'), url = (select origin from origins where site = '127.0.0.1') || '/robots.txt' where ${
        last("", "127.0.0.2")
      }`,
    ],
    [
      "gap",
      "under the Crawl-delay",
      `update requests set gap_ms = 0, started_at = ${PREVIOUS_END} + 49 where ${first("/p/1")}`,
    ],
    [
      "gap",
      "under the policy's gap",
      terms('"min_gap":0', '"min_gap":60000'),
      "delete from requests where site = '127.0.0.2'",
    ],
    [
      "back-off",
      "under 2 s after a 429",
      `update requests set started_at = ${PREVIOUS_END} + 1999 where id = (select min(id) from requests where site = '127.0.0.2' and id > (select id from requests where status = 429))`,
    ],
    [
      "back-off",
      "a 503 that the outcome hides",
      `update requests set status = 503 where ${last("")}`,
      again("127.0.0.1"),
      `update requests set started_at = ${PREVIOUS_END} + 50 where ${last("")}`,
    ],
    ["back-off", "inside Retry-After", "update requests set retry_after_ms = 3600000 where status = 429"],
    ["stop-on-refusal", "after a 403", again("127.0.0.3")],
    [
      "stop-on-refusal",
      "a 401 that the outcome hides",
      `update requests set status = 401 where ${first("/")}`,
      NONE_SHOWN,
    ],
    ["stop-on-refusal", "a 402", `update requests set status = 402 where ${first("/")}`, NONE_SHOWN],
    ["back-off", "too soon after a 430", `update requests set status = 430 where ${first("/")}`],
    [
      "stop-on-refusal",
      "after a challenge",
      `update requests set outcome = 'challenge' where ${first("/p/1")}`,
      NONE_SHOWN,
    ],
    [
      "stop-on-refusal",
      "a public page leads to a login",
      `update requests set status = 302, outcome = 'redirect', location = 'http://127.0.0.1/login' where ${
        last("/p/1")
      }`,
      page("127.0.0.1", "/x"),
      NONE_SHOWN,
    ],
    ["directives", "links of a nofollow page", `update requests set nofollow = 1 where ${first("/")}`],
    ["directives", "a record of a noindex page", `update requests set noindex = 1 where ${at("/p/1")}`],
    ["conditional", "no validator", `update requests set conditional = 0 where ${last("/p/1")}`],
    ["no-private", "a private address", `update requests set remote_address = '10.0.0.8' where ${first("/p/1")}`],
    [
      "opt-out",
      "after an opt-out",
      `insert into exclusions (kind, target, created_at, created_by) select 'opt-out', site, started_at - 5000, 'form' from requests where ${
        last("/p/1")
      }`,
      "update records set state = 'hidden'",
    ],
    [
      "withdraw",
      "records on show after an unverified opt-out",
      `insert into exclusions (kind, target, created_at, created_by) select 'opt-out', site, max(started_at), 'form'
        from requests group by site`,
    ],
    [
      "withdraw",
      "records after noindex",
      `update requests set noindex = 1 where ${last("/p/1")}`,
      "update record_sources set confirmed_at = 1",
    ],
    [
      "withdraw",
      "records 8 days after an opt-out",
      "update records set state = 'hidden'",
      age(9 * DAY),
      "update runs set ending = 'time'",
      `insert into exclusions (kind, target, created_at, created_by) select 'opt-out', site, started_at + ${DAY}, 'form' from requests where ${
        last("/p/1")
      }`,
    ],
    ["withdraw", "a record on show after a 403", `update requests set status = 403 where ${last("/p/1")}`],
    [
      "withdraw",
      "a disallowed page's record",
      `update robots_copies set first_read_at = first_read_at - ${8 * DAY}`,
      "update urls set url = replace(url, '/p/1', '/private/9')",
    ],
    ["content-signal", "a lost signal", "update records set signals = '{}'"],
    ["content-signal", "a model's value", setJson("records", "evidence", "json-ld", "model")],
    ["signed", "no key", `update requests set key_id = null where ${at("/robots.txt")}`],
  ],
  business: [
    ["consent", "none given", "delete from consents where kind = 'owner'"],
    ["consent", "withdrawn", "update consents set given_at = 1, withdrawn_at = 2 where kind = 'owner'"],
    ["consent", "competitors off", terms('"competitors":true', '"competitors":false')],
    ["consent", "a competitor's third page", page("127.0.0.2", "/x")],
    ["budget", "one discovery too many", page("127.0.0.1", "/x")],
    [
      "budget",
      "a discovery that calls itself a revisit",
      page("127.0.0.1", "/x"),
      `update requests set purpose = 'revisit' where ${last("/x")}`,
    ],
    ["budget", "one request too many", terms('"requests":100', '"requests":3')],
    ["never-google", "a listed domain", terms('"googleDomains":[]', '"googleDomains":["127.0.0.2"]')],
    ["structured-only", "text under ai-input=no", setJson("suggestions", "evidence", "json-ld", "text")],
    ["owner-confirms", "no decision", "delete from decisions where field = 'phones'"],
    ["owner-confirms", "another value", setJson("records", "data", "Crumb", "Crust")],
  ],
  property: [
    ["facts-only", "a description", setJson("records", "data", '"bedrooms"', '"description":"Lovely","bedrooms"')],
    ["facts-only", "a paragraph as evidence", setJson("records", "evidence", "£350,000", "Lovely. ".repeat(50))],
    ["no-photos", "a download", page("127.0.0.1", "/photos/front.JPG")],
    [
      "no-photos",
      "an embedded picture",
      setJson("records", "data", '"imageUrls":["', '"imageUrls":["data:image/png;base64,AA","'),
    ],
    ["address-precision", "a coordinate", setJson("records", "data", "Mill Lane", "50.26314, -5.05104")],
    ["address-precision", "a fuller postcode", setJson("records", "data", '"TR1"', '"TR1 9ZZ"')],
    ["branch-contacts", "a mobile", setJson("records", "data", "+441872496000", "+447911123456")],
    ["branch-contacts", "an email", setJson("records", "data", "Harbourside", "sam@harbourside.example")],
    ["short-copies", "an expired copy", `update copies set expires_at = taken_at - ${DAY}`],
    ["short-copies", "a copy kept too long", `update copies set taken_at = taken_at - ${5 * DAY}`],
    [
      "takedown",
      "no reply",
      "update takedowns set state = 'received', replied_at = null, confirmed_at = null, closed_at = null, reply_due_at = 1",
    ],
    [
      "takedown",
      "no action",
      "update takedowns set state = 'confirmed', replied_at = 1, closed_at = null, act_due_at = 1",
    ],
    [
      "takedown",
      "a removed advert is back",
      "update records set url = replace(url, '1041', '2052'), key = replace(key, '1041', '2052')",
    ],
    ["traceable", "a deleted row", `delete from requests where ${at("/property/1041")}`],
  ],
};

async function catchesEach(bot, plants) {
  const clean = await assertClean(bot);
  for (const table of TABLES) await execute(bot, `create table clean_${table} as select * from ${table}`);
  for (const [promise, what, ...statements] of plants) {
    assert.equal(resultFor(clean, promise).status, "kept", promise);
    for (const statement of statements) await execute(bot, statement);
    const report = await audit(bot.store, bot.policy);
    assert.deepEqual(breached(report), [promise], `${what}: ${JSON.stringify(report.breaches)}`);
    const [{ site, at, owed, happened }] = report.breaches;
    assert.ok(!report.ok && site && Date.parse(at) && owed && happened, what);
    for (const table of TABLES) {
      await execute(bot, `delete from ${table}`);
      await execute(bot, `insert into ${table} select * from clean_${table}`);
    }
  }
  await assertClean(bot);
}

Deno.test("a breach of every promise is planted", () => {
  const planted = new Set(Object.values(PLANTS).flat().map(([promise]) => promise));
  assert.deepEqual([...planted].sort(), [...CORE_PROMISES, ...OPTIONAL_PROMISES].sort());
});

testOnBothEngines("audit names each breach of the core promises, and of signed", async (database) => {
  await using shop = await mockSite({
    "/robots.txt": "User-agent: *\nDisallow: /private\nCrawl-delay: 0.05\nContent-Signal: ai-input=no",
    "/": links("/p/1", "/old", "/private/1"),
    "/p/1": withEtag(productPage("A-1")),
    "/old": redirect("/new"),
    "/new": links(),
  });
  await using busy = await mockSite({ "/": () => busy.pages().length === 1 ? { status: 429 } : links() }, {
    address: "127.0.0.2",
  });
  await using closed = await mockSite({ "/robots.txt": { status: 403 } }, { address: "127.0.0.3" });
  await using bot = await testBot({ database, scope: { sitemaps: false } });
  await bot.crawl([shop.url(), busy.url(), closed.url()]);
  await execute(bot, "update urls set due_at = 0 where state = 'waiting' and (url like '%/p/1' or url like '%/new')");
  await execute(bot, "update sites set due_at = 0");
  await bot.crawl();
  await catchesEach(bot, PLANTS.parts);
});

testOnBothEngines("audit names each breach of the business preset's promises", async (database) => {
  const routes = {
    "/robots.txt": "User-agent: *\nContent-Signal: ai-input=no",
    "/": businessPage(links("/contact", "/about", "/prices", "/hours", "/services")),
  };
  await using customer = await mockSite(routes);
  await using rival = await mockSite(routes, { address: "127.0.0.2" });
  const budget = { discovery: 4, competitors: true, competitor_pages: 2 };
  await using bot = await testBot({ database, preset: "business", budget, scope: { sitemaps: false } });
  await addConsent(bot.store, customer.address, { kind: "owner" });
  await addConsent(bot.store, rival.address, { kind: "competitor" });
  await bot.crawl([customer.url(), rival.url()]);
  await confirmBest(bot.store, customer.address, { by: "owner", policy: bot.policy });
  await catchesEach(bot, PLANTS.business);
});

testOnBothEngines("audit names each breach of the property preset's promises", async (database) => {
  await using agent = await mockSite({
    "/": links("/property/1041", "/property/2052"),
    "/property/1041": ADVERT,
    "/property/2052": ADVERT.replace("Mill Lane", "Quay Road").replace("front.jpg", "side.jpg"),
  });
  await using bot = await testBot({ database, preset: "property" });
  await bot.crawl([agent.url()]);
  const request = { kind: "remove", url: agent.url("/property/2052"), role: "occupier", contact: "a@b.example" };
  const { reference } = await receiveTakedown(bot.store, bot.policy, request);
  await confirmTakedown(bot.store, bot.policy, reference);
  await catchesEach(bot, PLANTS.property);
});
