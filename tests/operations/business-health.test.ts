// A business's site, with each fault planted and then mended.
import assert from "node:assert/strict";
import { DAY, HOUR } from "../../src/core/time.ts";
import { KINDS } from "../../src/operations/health/kinds.ts";
import { audit } from "../../src/operations/log/audit.ts";
import { refresh } from "../../src/operations/refresh/refresh.ts";
import { finishErasures } from "../../src/records/holds/holds.ts";
import { addOptOut } from "../../src/registers/opt-outs.ts";
import { chunks } from "../../src/store/statement.ts";
import { bakery, bakeryPage, HOST, PICTURE, SOUND } from "../support/bakery.ts";
import { startDnsServer } from "../support/dns-server.ts";
import { redirect } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { receiver } from "../webhooks/receiver.ts";

const home = (changes) => ({ "/": bakeryPage("/", changes) });
const about = (changes) => ({ "/about": bakeryPage("/about", changes) });
const NOINDEX = '<meta name="robots" content="noindex">';
const mute = Object.fromEntries(["/", "/about", "/contact"].map((path) => [path, bakeryPage(path, { footer: "" })]));

/** Each kind, the path that it is reported at, and the routes that cause it. */
const PLANTED = [
  ["unreachable", "/robots.txt", { "/robots.txt": { status: 500 } }],
  ["unreachable", "/", { "/": { status: 500 } }],
  ["parked", "/", { "/": `<title>${HOST}</title>${NOINDEX}<p>This domain has expired. Renew it now.` }],
  ["parked", "/", { "/": `<title>${HOST}</title><h1>${HOST} is for sale</h1><p>Call 020 7946 0000` }],
  ["parked", "/cgi-sys/suspendedpage.cgi", {
    "/": redirect("/cgi-sys/suspendedpage.cgi"),
    "/cgi-sys/suspendedpage.cgi": "<title>Account Suspended</title><p>Contact your hosting provider.",
  }],
  ["refused", "/", { "/": { status: 403 } }],
  ["blocked-by-robots", "/", { "/robots.txt": "User-agent: *\nDisallow: /" }],
  ["blocked-by-robots", "/contact", { "/robots.txt": "User-agent: Googlebot\nDisallow: /contact" }],
  ["noindex", "/", home({ head: NOINDEX })],
  ["noindex", "/about", { "/about": { body: bakeryPage("/about"), headers: { "x-robots-tag": "noindex" } } }],
  ["noindex", "/about", about({ head: '<meta name="googlebot" content="noindex">' })],
  ["phone-link", "/about", about({ body: '<a href="tel:01134960999">0113 496 0123</a>' })],
  ["phone-link", "/about", about({ body: '<a href="tel:01134960999">Call us</a>' })],
  ["missing-details", "/", mute],
  ["conflicting-details", "/about", about({ footer: "<p>Opening hours: Mon-Fri 8am-4pm" })],
  ["conflicting-details", "/about", about({ footer: "<address>3 Stonegate, York YO1 8AN</address>" })],
  ["wrong-canonical", "/about", about({ head: '<link rel="canonical" href="https://staging.example/about">' })],
  ["wrong-canonical", "/about", about({ head: '<link rel="canonical" href="/">' })],
  ["missing-viewport", "/about", about({ viewport: "" })],
  ["broken-link", "/old", about({ body: '<a href="/old">Cakes</a>' })],
  ["broken-file", "/gone.jpg", about({ body: '<img src="/gone.jpg" alt="A loaf">' })],
  ["broken-file", "/form.pdf", about({ body: '<a href="/form.pdf">Order form</a>' })],
  ["soft-404", "/old", { ...about({ body: '<a href="/old">Cakes</a>' }), "/old": "<h1>Page not found</h1>" }],
  ["unreadable-file", "/menu.pdf", { ...about({ body: '<a href="/menu.pdf">Our menu</a>' }), "/menu.pdf": PICTURE }],
  [
    "markup-conflict",
    "/about",
    about({
      head:
        '<script type="application/ld+json">{"@type": "Bakery", "name": "Mill Bakery", "openingHours": "Mo-Fr 10:00-14:00"}</script>',
    }),
  ],
  ["mixed-content", "/about", about({ head: '<script src="http://cdn.example/a.js"></script>' })],
  ["missing-title", "/about", about({ title: "" })],
  ["duplicate-title", "/about", about({ title: "Page | Mill Bakery" })],
  ["bad-structured-data", "/about", about({ head: '<script type="application/ld+json">{,,</script>' })],
  ["missing-description", "/about", about({ description: "" })],
  ["missing-heading", "/about", about({ heading: "" })],
  ["missing-alt", "/about", about({ body: '<img src="/shop.jpg">' })],
  ["redirect-chain", "/a", { ...about({ body: '<a href="/a">Us</a>' }), "/a": redirect("/b"), "/b": redirect("/") }],
];

Deno.test("each planted fault is found alone, and is fixed once it is mended", async (test) => {
  // These three are of the connection, and are tested beside the report on any site.
  const others = ["certificate", "missing-https", "slow-page"];
  assert.deepEqual(new Set([...PLANTED.map(([kind]) => kind), ...others]), new Set(Object.keys(KINDS)));
  for (const [kind, path, routes] of PLANTED) {
    await test.step(`${kind} at ${path}`, async () => {
      await using shop = await bakery(routes);
      assert.deepEqual(await shop.faults(), [`${kind} ${path}`]);
      await shop.later(SOUND, 31 * DAY);
      const { unread, fixed } = await shop.report();
      assert.deepEqual([await shop.faults(), unread, fixed.map(({ kind }) => kind)], [[], undefined, [kind]]);
    });
  }
});

Deno.test("what only looks like a fault is none", async () => {
  const body =
    `<p>Has your domain expired? Our cakes are for sale. <img src="/shop.jpg" alt=""><img src="/shop.jpg" width="1">
    <a href="tel:+44(0)113 496 0123">0113 496 0123</a> <a href="tel:+441134960123">Call us</a>
    <a href="/menu.pdf">Menu</a><h2>Prices</h2><p>Sourdough loaf £4.50<p>Birthday cake £30<p>Roll £1<p>Bun £2<p>Pie £3
    <nav><a href="/privacy">Privacy</a><a href="/christmas">Christmas</a><a href="/index.html">Home</a></nav>`;
  await using shop = await bakery({
    ...home({ body }),
    "/index.html": bakeryPage("/", { head: '<link rel="canonical" href="/">' }),
    "/menu.pdf": PICTURE,
    "/privacy": bakeryPage("/privacy", { head: NOINDEX }),
    "/christmas": bakeryPage("/christmas", { footer: "<p>Opening hours: Mon-Fri 10am-2pm" }),
    "/robots.txt": "User-agent: *\nDisallow: /admin",
  });
  assert.deepEqual(await shop.faults(), []);
  assert.match((await shop.bot.run("health", HOST)).stdout, /no problem found/);
});

Deno.test("a site that cannot be read is never called sound, and nothing on it is called fixed", async () => {
  for (
    const routes of [
      () => ({ status: 403 }),
      { "/robots.txt": "User-agent: TestBot\nDisallow: /" },
      {
        "/":
          '<title>Mill Bakery</title><meta name="description" content="Bread"><div id="app"></div><script src="/app.js"></script>',
      },
      { "/": redirect("https://elsewhere.example/") },
      { "/": redirect("https://www.hugedomains.com/domain_profile.cfm?d=bakery") },
      { "/": { status: 404 } },
    ]
  ) {
    await using shop = await bakery(about({ heading: "" }));
    assert.deepEqual(await shop.faults(), ["missing-heading /about"]);
    await shop.later(typeof routes === "function" ? routes : { ...SOUND, ...routes }, 29 * DAY);
    const { stdout } = await shop.bot.run("health", HOST);
    assert.match(stdout, /the site could not be checked, because/);
    assert.doesNotMatch(stdout, /no problem found|Fixed/);
  }
});

Deno.test("a broken link stands until the last page drops it, also a page that is read only once", async () => {
  const link = '<a href="/old">Cakes</a>';
  const post = (body) => ({
    ...home({ body: '<a href="/our-first-year-of-baking">News</a>' }),
    "/our-first-year-of-baking": bakeryPage("/post", { body }),
  });
  await using shop = await bakery({ ...about({ body: link }), ...post(link) });
  const linkedFrom = async () =>
    (await shop.report()).findings.flatMap(({ places }) => new URL(places[0].linkedFrom).pathname);
  assert.deepEqual(await linkedFrom(), ["/about"]);
  await shop.later({ ...SOUND, ...post(link) }, 29 * DAY);
  assert.deepEqual(await linkedFrom(), ["/our-first-year-of-baking"]);
  await shop.later({ ...SOUND, ...post("") }, 29 * DAY);
  assert.deepEqual([await linkedFrom(), (await shop.report()).fixed.length], [[], 1]);
  await shop.later({ ...SOUND, ...post("") }, 29 * DAY);
  assert.deepEqual((await shop.report()).fixed, []);
  assert.equal(shop.site.paths().filter((path) => path === "/our-first-year-of-baking").length, 3);
});

Deno.test("a fault on a page that has stopped answering is not called fixed", async () => {
  await using shop = await bakery(about({ heading: "", body: '<a href="/old">Cakes</a>' }));
  assert.equal((await shop.faults()).length, 2);
  await shop.later({ ...SOUND, "/about": { status: 500 } }, 29 * DAY);
  assert.deepEqual([await shop.faults(), (await shop.report()).fixed], [["broken-link /about"], []]);
});

Deno.test("new hours are no conflict with a page that has yet to be read again", async () => {
  await using shop = await bakery();
  const readAgain = async (path) => {
    shop.bot.skip(2 * DAY);
    await refresh(shop.bot.store, shop.bot.policy, { urls: [shop.origin + path] });
    await shop.later({ ...SOUND, ...home({ footer: "<p>Tel: 0113 496 0123<p>Opening hours: Mon-Fri 8am-4pm" }) }, 0);
    return await shop.faults();
  };
  assert.deepEqual([await readAgain("/"), await readAgain("/about")], [[], ["conflicting-details /about"]]);
});

Deno.test("a domain that no longer resolves is unreachable, and an event", async () => {
  await using app = receiver();
  await using dns = await startDnsServer();
  await using shop = await bakery({}, { webhooks: [app.hook] });
  await shop.bot.crawl();
  shop.bot.configure({ network: { resolve: undefined, dns_servers: [dns.address] } });
  shop.bot.skip(29 * DAY);
  await shop.bot.crawl();
  const { unread, findings: [{ fix }] } = await shop.report();
  assert.match(`${unread} ${fix}`, /cannot be reached.*has not lapsed/);
  assert.deepEqual(app.ofType("site.health").map(({ kind }) => kind), ["unreachable"]);
});

Deno.test("a rescan also asks again for what was missing", async () => {
  await using shop = await bakery(about({ body: '<a href="/old">Cakes</a><img src="/new.jpg" alt="">' }));
  assert.equal((await shop.faults()).length, 2);
  shop.bot.skip(HOUR);
  await refresh(shop.bot.store, shop.bot.policy, { urls: [`${shop.origin}/`] });
  await shop.later({ ...shop.site.routes, "/old": bakeryPage("/old"), "/new.jpg": PICTURE }, 0);
  assert.deepEqual(await shop.faults(), []);
});

const pictures = (from) => Array.from({ length: 20 }, (_, at) => `<img src="/${from + at}.png" alt="">`).join("");
const filesAsked = ({ site }) => site.paths().filter((path) => /\.(?:jpg|png|pdf)/.test(path));

testOnBothEngines(
  "files are checked last, by their first byte, within the rules and the spare budget",
  async (database) => {
    let isCutOff = false;
    const endless = (_, response) => {
      response.writeHead(200, { "content-type": "application/pdf" }).write(new Uint8Array(1000));
      response.on("close", () => isCutOff = true);
    };
    const body = `<a href="/big.pdf">Form</a><a rel="nofollow" href="/no.pdf">Form</a><img alt="" src="/private/a.png">
    <img alt="" src="/a.png?token=1"><img alt="" src="/logout/a.png">`;
    await using shop = await bakery({
      ...home({ body }),
      ...about({ body: pictures(0) }),
      "/contact": bakeryPage("/contact", { body: pictures(20) }),
      "/big.pdf": endless,
      "/robots.txt": "User-agent: *\nDisallow: /private",
    }, { database });
    const asked = filesAsked(shop);
    assert.ok(
      isCutOff && asked.length > 30 && asked.every((path) => /^\/(?:big|shop|\d+)\.\w+$/.test(path)),
      asked.join(),
    );
    assert.deepEqual(shop.site.paths().slice(-asked.length), asked);
    assert.ok(
      shop.site.log.slice(-asked.length).every(({ method, headers }) =>
        method === "GET" && headers.range === "bytes=0-0"
      ),
    );
    assert.ok(shop.site.paths().filter((path) => path !== "/robots.txt").length <= 40);
    const { store, policy } = shop.bot;
    assert.deepEqual((await audit(store, policy)).breaches, []);
    await store.write(({ db }) =>
      db.updateTable("requests").set({ bytes: 900 }).where("url", "like", "%/big.pdf").execute()
    );
    assert.deepEqual((await audit(store, policy)).breaches.map(({ promise }) => promise), ["conditional"]);
    assert.match((await shop.bot.run("bot-page")).stdout, /pictures and documents are\s+there/);
  },
);

Deno.test("a picture that is served only to the site's own pages costs nothing", async () => {
  const guarded = ({ headers }) => headers.referer?.startsWith(`https://${HOST}:`) ? PICTURE : { status: 403 };
  await using shop = await bakery({ "/shop.jpg": guarded });
  assert.deepEqual([filesAsked(shop), await shop.faults()], [["/shop.jpg"], []]);
  assert.deepEqual(shop.site.log.flatMap(({ headers }) => headers.referer ?? []), [`${shop.origin}/`]);
  assert.match((await shop.bot.run("bot-page")).stdout, /as the Referer/);
});

for (const refusal of ["any", "confirmed"]) {
  Deno.test(`a refused file is the last that is asked for, under pace.refusal = "${refusal}"`, async () => {
    const refused = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`/${at}.png`, { status: 403 }]));
    const routes = (from) => ({ ...SOUND, ...about({ body: pictures(from) }), ...refused });
    await using shop = await bakery(routes(0), { pace: { refusal, min_gap: "0s", max_gap: "0s" } });
    const asked = filesAsked(shop);
    assert.deepEqual([asked.filter((path) => path in refused), shop.site.paths().at(-1)], [["/0.png"], "/0.png"]);
    assert.deepEqual(await shop.faults(), refusal === "any" ? ["refused /0.png"] : []);
    await shop.later(routes(20), 31 * DAY);
    assert.deepEqual([filesAsked(shop), await shop.faults(), (await shop.report()).unread], [asked, [], undefined]);

    const { store, policy } = shop.bot;
    assert.deepEqual((await audit(store, policy)).breaches, []);
    const last = store.db.selectFrom("requests").select("id").orderBy("id", "desc").limit(1);
    await store.db.updateTable("requests").set({ purpose: "file", bytes: 1 }).where("id", "=", last).execute();
    assert.deepEqual((await audit(store, policy)).breaches.map(({ promise }) => promise), ["stop-on-refusal"]);
  });
}

testOnBothEngines("a report counts each page of a large site once, whatever its state", async (database) => {
  await using shop = await bakery({}, { database });
  const [{ db }, before] = [shop.bot.store, await shop.report()];
  const { id: _, ...page } = await db.selectFrom("urls").selectAll().where("url", "=", `${shop.origin}/about`)
    .executeTakeFirst();
  const rows = Array.from({ length: 3300 }, (_, at) => ({
    ...page,
    url: `${page.url}/${at}`,
    state: ["waiting", "queued", "dropped"][at % 3],
    reason: at % 2 ? "read" : "not-modified",
    due_at: at % 3 ? null : page.due_at - at % 7,
    priority: -at % 5,
    survey: null,
  }));
  for (const some of chunks(rows)) await db.insertInto("urls").values(some).execute();
  assert.equal((await shop.report()).pagesRead, before.pagesRead + rows.length);
});

Deno.test("no file is asked for where a promise, the page or the policy rules it out", async () => {
  const routes = home({ body: '<a href="/form.pdf">Form</a>' });
  const served = (headers) =>
    Object.fromEntries(
      Object.entries({ ...SOUND, ...routes }).map(([path, body]) => [path, { body: body.body ?? body, headers }]),
    );
  for (
    const [changes, settings, expected] of [
      [routes, {}, ["/form.pdf", "/shop.jpg"]],
      [routes, { promises: { "no-photos": true } }, ["/form.pdf"]],
      [routes, { collect: ["product"] }, []],
      [served({ "x-robots-tag": "nofollow" }), {}, []],
      [served({ server: "AmazonS3" }), {}, []],
    ]
  ) {
    await using shop = await bakery(changes, settings);
    assert.deepEqual(filesAsked(shop), expected);
  }
  await using rival = await bakery(routes, { budget: { competitors: true } }, "competitor");
  assert.deepEqual([rival.site.pages().length > 0, filesAsked(rival)], [true, []]);
});

testOnBothEngines("an opt-out hides what was kept for the report, and erases it", async (database) => {
  const secret = '<a href="tel:01134960999">0113 496 0123</a><script src="http://cdn.example/a.js"></script>';
  await using shop = await bakery({ ...home({ body: '<a href="/bare">More</a>' }), "/bare": secret }, { database });
  assert.ok((await shop.faults()).includes("phone-link /bare"));
  const { store } = shop.bot;
  await addOptOut(store, HOST, { by: "staff" });
  assert.deepEqual([await shop.faults(), (await shop.report()).fixed], [[], []]);
  await finishErasures(store, HOST);
  assert.match((await shop.report()).unread, /may not visit/);
  const rows = await store.db.selectFrom("urls").select(["problems", "survey"]).execute();
  assert.deepEqual(rows.filter(({ problems, survey }) => problems ?? survey), []);
  assert.deepEqual(await store.db.selectFrom("health_reports").selectAll().execute(), []);
});

Deno.test("a grave finding is an event once, and again if it comes back", async () => {
  await using app = receiver();
  await using shop = await bakery(about({ heading: "" }), { webhooks: [app.hook] });
  const told = async () => (await shop.bot.crawl(), app.ofType("site.health").map(({ kind }) => kind));
  assert.deepEqual(await told(), []);
  for (const routes of [home({ head: NOINDEX }), home({ head: NOINDEX }), {}, home({ head: NOINDEX })]) {
    await shop.later({ ...SOUND, ...routes }, 29 * DAY);
    await told();
  }
  assert.deepEqual(await told(), ["noindex", "noindex"]);
});

Deno.test("the report is one file that loads nothing, and a site's text stays text in it", async () => {
  await using shop = await bakery(about({ body: '<a href="tel:">&lt;script>alert(1)&lt;/script></a>' }));
  const { code, stdout } = await shop.bot.run("health", HOST, "--format", "html");
  assert.equal(code, 0);
  assert.match(stdout, /^<!DOCTYPE html>[^]*<style>[^]*Fix now[^]*&lt;script&gt;alert/);
  assert.doesNotMatch(stdout, /<script|<link|<img|url\(/);
  assert.equal((await shop.bot.run("health", HOST, "--format", "html", "--json")).code, 2);
  assert.equal((await shop.bot.run("health", "typo.example", "--format", "html")).code, 2);
});
