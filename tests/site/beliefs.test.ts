import assert from "node:assert/strict";
import * as fc from "fast-check";
import { audit } from "../../src/audit/audit.ts";
import { DAY } from "../../src/core/time.ts";
import { beliefsOf, forget, isHeld, pin, weigh } from "../../src/site/profile/beliefs.ts";
import { RECALL, rest } from "../../src/site/profile/resting.ts";
import { stepJobs } from "../../src/store/jobs.ts";
import { testBot } from "../support/bot.ts";
import { compared, framed, partsList, shopRoutes, SHOPS } from "../support/generated-sites.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";

const range = (length) => Array.from({ length }, (_, index) => index);
const KIND = { name: "trial", needs: 3, needsAgain: 5, does: "skip", describe: () => "" };

/** A crawled shop whose items each link to `views` other views of themselves. */
async function shop({ items = 1, views = 0, ...settings } = {}) {
  const stack = new AsyncDisposableStack();
  const site = stack.use(
    await mockSite(({ path }) => {
      if (path === "/") return links(...range(items).map((n) => `/p/${n}`));
      const id = /^\/p\/(\d+)/.exec(path)?.[1];
      return id && productPage(`AB-${id}`, "4.20", links(...range(views).map((n) => `/p/${id}?tab=t${n}`)));
    }),
  );
  const bot = stack.use(await testBot(settings));
  await bot.crawl([site.url()]);
  const origin = await bot.store.db.selectFrom("origins").selectAll().executeTakeFirst();
  const write = (work) => bot.store.write((tx) => work({ tx, policy: bot.policy, origin }));
  return { site, bot, origin, write, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

Deno.test("a belief is held only after a run of agreement, and never outlives two close contradictions", async () => {
  await using crawled = await shop();
  let trial = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.boolean(), { maxLength: 20, size: "max" }),
      (verdicts) =>
        crawled.write(async (profile) => {
          const subject = String(trial++);
          let [story, wasHeld] = ["", false];
          for (const agrees of verdicts) {
            story += agrees ? "+" : "-";
            const held = isHeld(await weigh(profile, KIND, { subject, agrees, claim: null }));
            if (held && !wasHeld) assert.match(story, /^\+{3}$|-\+{5}$/);
            if (wasHeld) assert.equal(held, !/-\+{0,2}-$/.test(story), story);
            else if (/^\+{3}$|\+{5}$/.test(story)) assert.ok(held, story);
            wasHeld = held;
          }
        }),
    ),
    { seed: 22 },
  );
});

Deno.test("one witness counts once, and what is pinned stands until it is forgotten", async () => {
  await using crawled = await shop();
  await crawled.write(async (profile) => {
    const stored = () => beliefsOf(profile.tx, crawled.origin.id, [KIND]);
    for (const _ of range(9)) await weigh(profile, KIND, { subject: "a", agrees: true, witness: "same" });
    assert.equal((await stored())[0].state, "forming");
    await pin(profile, KIND, "a", "taught");
    for (const _ of range(9)) await weigh(profile, KIND, { subject: "a", agrees: false });
    assert.deepEqual((await stored()).map(({ state, claim }) => [state, claim]), [["pinned", "taught"]]);
    await forget(profile, KIND, "a");
    assert.deepEqual(await stored(), []);
  });
});

testOnBothEngines("a dropped belief is undone in steps", async (database) => {
  await using crawled = await shop({ database, items: 36, views: 7 });
  const { store } = crawled.bot;
  const skipped = store.db.selectFrom("urls").select("id").where("reason", "=", "alias");
  const pages = (await skipped.execute()).map(({ id }) => id);
  const due = async () => (await skipped.where("due_at", "<=", await store.now()).execute()).length;
  assert.ok(pages.length > 200);
  await crawled.write(async (profile) => {
    await rest(profile, pages, [{ kind: KIND.name, subject: "" }]);
    await forget(profile, KIND, "");
  });
  assert.equal(await due(), 200);
  await stepJobs(store, [RECALL]);
  assert.equal(await due(), pages.length);
});

Deno.test("explain names the belief behind a skipped page, and audit sees a check that came too soon", async () => {
  await using crawled = await shop({ items: 8, views: 1 });
  const { site, bot } = crawled;
  const skipped = range(8).map((n) => `/p/${n}?tab=t0`).find((path) => !site.pages().includes(path));
  const { stdout } = await bot.run("explain", site.url(skipped));
  assert.match(stdout, /It is skipped \(passed over as another address of http/);
  assert.match(stdout, /Belief: +an item's page with the parameter tab shows the same item \(held, last checked 20/);
  assert.match((await bot.run("bot-page")).stdout, /to check that this still holds/);

  bot.skip(6 * DAY);
  await bot.crawl();
  const checks = await bot.store.db.selectFrom("requests").select("url").where("is_check", "=", 1).execute();
  assert.deepEqual(checks.map(({ url }) => url), [site.url(skipped)]);
  assert.equal((await audit(bot.store, bot.policy)).breachCount, 0);
  await bot.store.db.updateTable("requests").set({ is_check: 1, url: site.url("/p/0") }).where(
    "url",
    "=",
    site.url("/p/1"),
  ).execute();
  assert.ok((await audit(bot.store, bot.policy)).breaches.some(({ owed }) => /as a check/.test(owed)));
});

Deno.test("what format 2 had capped or parked is judged afresh", async () => {
  await using crawled = await shop({ items: 8, views: 1 });
  const { site, bot: { store: { db } }, bot } = crawled;
  const [first, second] = await db.selectFrom("urls").select(["id", "url"]).where("reason", "=", "alias").execute();
  await db.updateTable("urls").set({ state: "dropped", reason: "capped", due_at: null }).where("id", "=", first.id)
    .execute();
  await db.updateTable("urls").set({ due_at: Date.now() + 30 * DAY }).where("id", "=", second.id).execute();
  await db.deleteFrom("beliefs").execute();
  await db.deleteFrom("meta").where("key", "=", "policy").execute();
  site.log.length = 0;
  await bot.crawl();
  assert.deepEqual(site.pages().map((path) => site.url(path)).sort(), [first.url, second.url].sort());
});

const [unlabelled] = Object.values(SHOPS);
const neighbour = (part) =>
  `<div class="sheet"><a href="/goods/g${part.n + 1}"><img src="/a.jpg"></a><h3><a href="/goods/g${
    part.n + 1
  }">Another</a></h3>
  <div class="m">Zenith</div><div class="w">£3.00</div></div>`;

const TEMPTING = {
  "a neighbour's brand": {
    path: unlabelled.path,
    page: (part) => {
      const page = unlabelled.page(part);
      const others = `<h2>Similar Products</h2>${neighbour(part)}`;
      return (part.n === 20 ? page.replace(/<div class="m">.*?<\/div>/, "") : page).replace(
        "last.</p></div>",
        `$&${others}`,
      );
    },
    wanted: ({ n, brand, price }) => ({ price, brand: n === 20 ? undefined : brand }),
  },
  "an amount in the item's name": {
    path: ({ n }) => `/product/p${n}`,
    page: ({ n, sku, price }) =>
      framed(
        `Voucher £${price}`,
        `<div class="item"><h1>Voucher £${price}</h1><p>SKU: ${sku}</p><p>By post</p><p>Boxed</p><p class="${
          n % 8 === 7 ? "special-price" : "price"
        }">£${n % 8 === 7 ? "5.00" : price}</p><button>Add to basket</button></div>`,
      ),
    wanted: ({ n, price }) => ({ price: n % 8 === 7 ? "5.00" : price }),
  },
};

for (const [name, shape] of Object.entries(TEMPTING)) {
  Deno.test(`a template never supplies ${name}`, async () => {
    await using site = await mockSite(shopRoutes(shape));
    await using bot = await testBot({ seeds: [site.url()] });
    await bot.crawl();
    assert.deepEqual(...compared(await bot.records(), partsList(), shape));
  });
}
