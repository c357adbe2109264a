import { deepEqual, doesNotMatch, equal, match } from "node:assert/strict";
import { Buffer } from "node:buffer";
import { DAY } from "../../../src/core/time.ts";
import { confirmSuggestion } from "../../../src/operations/review/suggestions.ts";
import { reviewLink } from "../../../src/registers/review-links.ts";
import { testBot } from "../../support/bot.ts";
import { testOnBothEngines } from "../../support/postgres.ts";
import { crawledSalon } from "../../support/salon.ts";
import { served, wordsOf } from "../console/support.ts";

async function pathFor({ store, policy }, host) {
  return new URL(await reviewLink({ store, policy }, host, await store.now() + DAY)).pathname;
}

// The two share a registrable domain, as a web host's customers do.
const NEIGHBOURS = ["willow.hosting.example", "rival.hosting.example"];

testOnBothEngines("an owner's link shows and decides that host alone", async (database) => {
  await using salon = await crawledSalon({ database, hosts: NEIGHBOURS });
  await using web = served(salon.bot);
  const path = await pathFor(salon.bot, NEIGHBOURS[0]);
  const page = await web.outside.get(path);
  match(page.text, /Willow Hair/);
  doesNotMatch(page.text, /rival/i);
  deepEqual(["referrer-policy", "cache-control", "set-cookie"].map((name) => page.headers.get(name)), [
    "no-referrer",
    "no-store",
    null,
  ]);

  const ids = await salon.idOf("Rival Cuts", NEIGHBOURS[1]);
  for (const verdict of ["confirm", "reject", "correct"]) {
    equal((await web.outside.post(path, { ids, verdict, value: "Closed down" })).status, 404);
  }
  const decisions = () => salon.bot.store.db.selectFrom("decisions").select("decided_by").execute();
  equal((await decisions()).length, 0);
  equal((await web.outside.post(path, { ids: await salon.idOf("Willow Hair"), verdict: "confirm" })).status, 303);
  deepEqual([await salon.profile(), (await decisions())[0].decided_by], [{ name: "Willow Hair" }, "owner"]);

  match(
    wordsOf(await web.read("/review")),
    /rival.hosting.example Rival Cuts \d+ 0 0 willow.hosting.example Willow Hair \d+ 1 0/,
  );
});

Deno.test("a link that is altered, expired or from another crawl decides nothing", async () => {
  await using salon = await crawledSalon();
  await using stranger = await testBot();
  await using web = served(salon.bot);
  const path = await pathFor(salon.bot, "willow.example");
  const form = { ids: await salon.idOf("Willow Hair"), verdict: "confirm" };
  const [own, other] = ["willow.example", "other.example"].map((host) => Buffer.from(host).toString("base64url"));
  const invalid = [
    path.slice(0, -1),
    path.replace(/\.\d/, ".9"),
    (await pathFor(salon.bot, "other.example")).replace(other, own),
    await pathFor(stranger, "willow.example"),
    "/bot/review/x",
  ];
  for (const wrong of invalid) equal((await web.outside.post(wrong, form)).status, 403, wrong);
  salon.bot.skip(DAY);
  equal((await web.outside.post(path, form)).status, 410);
  equal(await salon.profile(), undefined);
});

Deno.test("the console says who made each decision, and an owner's page names no app", async () => {
  await using salon = await crawledSalon();
  await using web = served(salon.bot);
  const { store, policy } = salon.bot;
  const path = await pathFor(salon.bot, "willow.example");
  await web.outside.post(path, { ids: await salon.idOf("Willow Hair"), verdict: "confirm" });
  await web.send("/review/willow.example", { ids: await salon.idOf("0456"), verdict: "reject" });
  await confirmSuggestion(store.actingAs("bookings"), policy, await salon.idOf("hello@"));
  const entries = (await web.read("/review/willow.example")).text.split('<li class="entry');
  const deciderOf = (value) => /\w+ by [\w ]+(?= on \d{4})/.exec(entries.find((entry) => entry.includes(value)))?.[0];
  deepEqual(["Willow Hair", "496 0456", "hello@", "Blow dry"].map(deciderOf), [
    "Confirmed by the owner",
    "Rejected by staff",
    "Confirmed by the app bookings",
    undefined,
  ]);
  doesNotMatch((await web.outside.get(path)).text, /bookings/);
});
