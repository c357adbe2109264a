import { deepEqual, equal, match, ok } from "node:assert/strict";
import { HOUR, MINUTE } from "../../../src/core/time.ts";
import { API_PATH } from "../../../src/web/api/route.ts";
import { consoleApp } from "../../../src/web/console/app.ts";
import { testBot } from "../../support/bot.ts";
import { AS_BROWSER, BEARER, served, TOKEN } from "./support.ts";

const OPEN = /^\/(healthz|sign-in|api\/v1\/openapi\.json|(api\/v1\/)?\*|.*\.(css|svg))$/;

function guardedRoutes({ store, policy }) {
  const routes = consoleApp({ store, policy, token: TOKEN }).routes.filter(({ path }) => !OPEN.test(path));
  ok(routes.length > 20);
  return routes.map(({ method, path }) => ({
    method,
    path: path.replace(/:id\{.*\}/, "1").replace(/:\w+/, "shop.example"),
  }));
}

Deno.test("every route needs the token, and none answers on the public port", async () => {
  await using bot = await testBot();
  await using web = served(bot);
  for (const { method, path } of guardedRoutes(bot)) {
    equal((await web.get(path, { method })).status, 401, path);
    const browsed = await web.get(path, { method, headers: AS_BROWSER });
    if (path.startsWith(API_PATH)) equal(browsed.status, 401, path);
    else match(browsed.headers.get("location"), /^\/sign-in/, path);
    if (path !== "/") equal((await web.outside.get(path, { method, headers: BEARER })).status, 404, path);
  }
  const health = await web.get("/healthz");
  deepEqual([health.status, health.text], [200, "ok\n"]);
});

Deno.test("outside the API, the token opens only the metrics", async () => {
  await using bot = await testBot();
  await using web = served(bot);
  for (const { method, path } of guardedRoutes(bot).filter(({ path }) => !path.startsWith(API_PATH))) {
    equal((await web.get(path, { method, headers: BEARER })).status, path === "/metrics" ? 200 : 401, path);
  }
});

Deno.test("the health check fails, and says no more, when the database does", async () => {
  await using bot = await testBot();
  await using web = served(bot);
  await bot.store.db.schema.dropTable("meta").execute();
  const health = await web.get("/healthz");
  deepEqual([health.status, health.text], [503, "unavailable\n"]);
});

Deno.test("every form of a session needs that session's CSRF token", async () => {
  await using bot = await testBot();
  await using web = served(bot);
  const [{ session, csrf }, other] = [await web.signIn(), await web.signIn()];
  for (const { path } of guardedRoutes(bot).filter(({ method }) => method === "POST")) {
    for (const wrong of [{}, { csrf: other.csrf }]) {
      const { status } = await web.post(path, { host: "shop.example", ...wrong }, session);
      // A cookie counts for nothing in the API.
      equal(status, path.startsWith(API_PATH) ? 401 : 403, path);
    }
  }
  const optOuts = () => bot.store.db.selectFrom("exclusions").select("target").execute();
  equal((await optOuts()).length, 0);
  equal((await web.post("/opt-outs", { host: "shop.example", csrf }, session)).status, 303);
  equal((await optOuts()).length, 1);
  equal((await web.post("/opt-outs", { host: "x".repeat(70_000), csrf }, session)).status, 413);
});

Deno.test("a session's cookie is not the token, and ends at sign-out or after 12 hours", async () => {
  await using bot = await testBot();
  await using web = served(bot);
  const cookie = (await web.post("/sign-in", { token: TOKEN })).headers.get("set-cookie");
  match(cookie, /HttpOnly; SameSite=Lax/);
  ok(!cookie.includes(TOKEN));
  const statusWith = async ({ session }) => (await web.get("/sites", { headers: session })).status;
  equal(await statusWith({ session: { cookie: `houseguest_session=${TOKEN}` } }), 401);

  const [first, second] = [await web.signIn(), await web.signIn()];
  await web.post("/sign-out", { csrf: first.csrf }, first.session);
  bot.skip(11 * HOUR);
  deepEqual([await statusWith(first), await statusWith(second)], [303, 200]);
  bot.skip(HOUR);
  equal(await statusWith(second), 303);
});

Deno.test("signing in leads only to the console's own pages", async () => {
  await using bot = await testBot();
  await using web = served(bot);
  const after = async (next) => (await web.post("/sign-in", { token: TOKEN, next })).headers.get("location");
  equal(await after("/records?q=a%20b"), "/records?q=a%20b");
  for (const next of ["//other.example", "/\\other.example", "https://other.example/", "/a\r\nx: y"]) {
    equal(await after(next), "/");
  }
});

for (const way of ["form", "bearer"]) {
  Deno.test(`after ten wrong guesses by ${way}, even the right token must wait`, async () => {
    await using bot = await testBot();
    const now = Date.now();
    let waited = 0;
    bot.store.clock.now = () => now + waited;
    await using web = served(bot);
    const attempt = async (token) =>
      (await (way === "form"
        ? web.post("/sign-in", { token }, AS_BROWSER)
        : web.get("/metrics", { headers: { authorization: `bearer ${token}` } }))).status;
    for (let guess = 0; guess < 10; guess++) equal(await attempt(TOKEN.slice(0, 10 + guess)), 401);
    equal(await attempt(TOKEN), 429);
    waited = MINUTE;
    ok(await attempt(TOKEN) < 400);
  });
}

Deno.test("a scraper with the right token is not counted as guessing", async () => {
  await using bot = await testBot();
  await using web = served(bot);
  for (let scrape = 0; scrape < 30; scrape++) equal((await web.get("/metrics", { headers: BEARER })).status, 200);
});
