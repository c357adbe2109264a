import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { inspect } from "node:util";
import { sql } from "kysely";
import { systemClock } from "../../src/core/clock.ts";
import { DAY } from "../../src/core/time.ts";
import { applyNewBounds } from "../../src/frontier/queue/new-bounds.ts";
import { seedFrontier } from "../../src/frontier/queue/seeding.ts";
import { SALE_ENDS } from "../../src/records/expiry.ts";
import { openStore, openStoreOn } from "../../src/records/record-store.ts";
import { markClock } from "../../src/store/clock-guard.ts";
import { runJobs } from "../../src/store/jobs.ts";
import { addSites, lockSites } from "../../src/store/sites.ts";
import { feed } from "../feeds/support.ts";
import { finished, scratchFolder, spawnCommand, testBot } from "../support/bot.ts";
import { links, mockSite, pause, productPage } from "../support/mock-site.ts";
import { freshDatabase, PASSWORD, postgresMissing, queryPostgres, startPostgres } from "../support/postgres.ts";
import { inBrief, pageOf, rowsOf } from "./fixtures.ts";

const test = (name, body) => Deno.test(name, { ignore: postgresMissing }, body);

test("the server compiles no query, since that takes longer than any of ours", async () => {
  await using store = await openStore(await freshDatabase());
  assert.deepEqual((await sql`show jit`.execute(store.db)).rows, [{ jit: "off" }]);
});

test("reads and writes wait for a server that restarts, and give up on one that stays down", async () => {
  await using server = await startPostgres();
  let skipped = 0;
  const clock = { ...systemClock, monotonic: () => performance.now() + skipped };
  await using store = await openStoreOn(clock, await server.createDatabase());

  let restarted;
  await store.write(async (tx) => {
    await addSites(tx, ["a.example"]);
    await (restarted ??= server.restart("immediate"));
  });
  await server.stop();
  const [rows] = await Promise.all([rowsOf(store, "sites"), store.now(), pause(300).then(server.start)]);
  assert.deepEqual(rows.map((row) => row.site), ["a.example"]);

  await server.stop();
  const timer = setInterval(() => skipped += 5000, 100);
  const failures = await Promise.allSettled([store.now(), store.write((tx) => addSites(tx, ["b.example"]))]);
  clearInterval(timer);
  for (const { reason } of failures) assert.match(String(reason), /^FaultError: The database postgres:.*ECONNREFUSED/);

  await server.start();
  assert.equal((await rowsOf(store, "sites")).length, 1);
});

test("a deadlock is tried again, and both sides commit", async () => {
  const database = await freshDatabase();
  await using one = await openStore(database);
  await using other = await openStore(database);
  await one.write((tx) => addSites(tx, ["a", "b"]));
  const held = { a: Promise.withResolvers(), b: Promise.withResolvers() };
  let attempts = 0;
  const lockBoth = (first, second) => async (tx) => {
    attempts++;
    await lockSites(tx, [first]);
    held[first].resolve();
    await held[second].promise;
    await lockSites(tx, [second]);
    await addSites(tx, [first + second]);
  };
  await Promise.all([one.write(lockBoth("a", "b")), other.write(lockBoth("b", "a"))]);
  assert.equal(attempts, 3);
  assert.equal((await rowsOf(one, "sites")).length, 4);
});

/** Starts `other` once `bot` holds the site, and runs `then` in that transaction when `other` is waiting for it. */
async function whileWaitedFor(bot, database, site, other, then) {
  await using store = await openStore(database);
  const waiting = "select 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
  let started;
  const result = await bot.store.write(async (tx) => {
    await lockSites(tx, [site]);
    started ??= other(store);
    while ((await queryPostgres(database, waiting)).length === 0) await pause(10);
    return await then(tx);
  });
  await started;
  return result;
}

test("a changed policy takes a site's lock before its URLs, as a crawl does", async () => {
  const database = await freshDatabase();
  await using bot = await testBot({ database });
  await pageOf(bot, "https://a.example/");
  const changes = [
    [{ state: "queued", reason: "read", fetched_at: Date.now() }, { revisit: { ...bot.policy.revisit, min: 7e7 } }],
    [{ state: "dropped", reason: "capped" }, { pace: { ...bot.policy.pace, min_gap: 9000 } }],
  ];
  for (const [url, terms] of changes) {
    await bot.store.write(({ db }) => db.updateTable("urls").set(url).execute());
    const apply = (store) =>
      terms.revisit
        ? applyNewBounds(store, { ...bot.policy, ...terms })
        : seedFrontier(store, { ...bot.policy, file: undefined, ...terms }, []);
    const free = ({ db }) => db.selectFrom("urls").select("id").forUpdate().skipLocked().execute();
    assert.equal((await whileWaitedFor(bot, database, "a.example", apply, free)).length, 1, url.state);
  }
});

test("a sale that a feed prolongs just as it ends goes on", async () => {
  const database = await freshDatabase();
  await using bot = await testBot({ database });
  const day = (days) => new Date(Date.now() + days * DAY).toISOString();
  await feed(bot, `id,name,price,sale price,sale ends,expiration date\na,Nut,5.00,4.00,${day(1)},${day(3)}\n`);
  const endIn = (length) => ({ db, now }) => db.updateTable("records").set({ expires_at: now + length }).execute();
  await bot.store.write(endIn(-1));
  await whileWaitedFor(bot, database, "site.example", (store) => runJobs(store, [SALE_ENDS]), endIn(2 * DAY));
  assert.deepEqual((await bot.records()).map(({ data }) => data.price), ["4.00"]);
});

test("a first import finds its keys without reading the site's records over and over", async () => {
  const database = await freshDatabase();
  await using bot = await testBot({ database });
  await queryPostgres(database, "alter table records set (autovacuum_enabled = off)");
  await feed(bot, `sku,price\n${Array.from({ length: 1000 }, (_, at) => `S${at},1.50\n`).join("")}`);
  // A connection reports its figures as it ends.
  const others = "from pg_stat_activity where datname = current_database() and pid != pg_backend_pid()";
  await queryPostgres(database, `select pg_terminate_backend(pid, 5000) ${others}`);
  const bySite = "select sum(idx_tup_read) as read from pg_stat_user_indexes where indexrelname like 'records_site%'";
  const [{ read }] = await queryPostgres(database, bySite);
  assert.ok(Number(read) < 1000, `${read} entries were read`);
});

test("a process that stalls while it marks the clock holds up no other", async () => {
  const database = await freshDatabase();
  await using stalled = await openStore(database);
  await using other = await openStore(database);
  await other.write(markClock);
  await pause(5);
  let attempts = 0;
  await stalled.write(async (tx) => {
    // Were the other made to wait, the server would end this transaction for idling, and it would run again.
    assert.equal(++attempts, 1);
    await markClock(tx);
    await other.write(markClock);
  });
});

/** Passes a connection on to the server, but hangs up in place of the answer to a commit that `loses` picks. */
async function lossyLink(database: string, loses: (transaction: string) => boolean) {
  const url = new URL(database);
  const [host, port] = [url.hostname, Number(url.port)];
  const link = createServer((client) => {
    const server = connect({ host, port, noDelay: true });
    let sent = "";
    client.setNoDelay().on("data", (bytes) => (sent += bytes, server.write(bytes)));
    server.on("data", (bytes) => {
      const committed = bytes.includes("COMMIT\0");
      if (committed && loses(sent)) client.destroy();
      else client.write(bytes);
      if (committed) sent = "";
    });
    for (const socket of [client, server]) {
      socket.on("error", () => {}).on("close", () => (client.destroy(), server.destroy()));
    }
  });
  await once(link.listen(0, host), "listening");
  url.port = String(link.address().port);
  return { url: url.href, [Symbol.dispose]: () => link.close() };
}

test("a commit whose answer is lost does not repeat a page, a change or spoil the log", async () => {
  await using site = await mockSite({ "/": links("/a"), "/a": productPage("LOST-1") });
  let lost = 0;
  using link = await lossyLink(await freshDatabase(), (transaction) => transaction.includes("LOST-1") && !lost++);
  await using bot = await testBot({ database: link.url, seeds: [site.url()] });
  await bot.crawl();
  assert.ok(lost > 0);
  assert.deepEqual(site.pages(), ["/", "/a"]);
  assert.deepEqual(inBrief(await bot.changes()), ["added LOST-1"]);
  const logged = (await rowsOf(bot.store, "requests")).find((row) => row.url === site.url("/a"));
  assert.deepEqual([logged.outcome, logged.ended_at !== null], ["read", true]);
});

test("each way of failing to open names its cause, and never the password", async () => {
  const good = await freshDatabase();
  const { host, pathname } = new URL(good);
  using unused = Deno.listen({ hostname: "127.0.54.33", port: 0 });
  const nobody = `127.0.54.34:${unused.addr.port}`;
  await queryPostgres(good, `create role guest login password '${PASSWORD}'; revoke all on schema public from public`);
  const cases = [
    [good.replace(PASSWORD, `${PASSWORD}x`), /password authentication failed/],
    [`postgres://houseguest@${host}${pathname}?password=${PASSWORD}x`, /password authentication failed/],
    [good.replace(pathname, "/missing"), /database "missing" does not exist/],
    [good.replace("houseguest", "guest"), /no schema has been selected|permission denied/],
    [good.replace(host, nobody), /ECONNREFUSED/],
    [`${good}?sslmode=verify-full`, /does not support SSL/],
    ...["a/", "12/", "12?", "12#", "a#"].map((start) => [good.replace(PASSWORD, start + PASSWORD), /Percent-encode/]),
  ];
  for (const [address, cause] of cases) {
    const error = await openStore(address).then(() => assert.fail(`${address} opened`), (error) => error);
    assert.match(error.name, /FaultError|UsageError/, error.stack);
    assert.match(error.message, cause);
    assert.ok(!inspect(error, { depth: 10, showHidden: true }).includes(PASSWORD), error.message);
  }

  using folder = scratchFolder();
  const env = { HOUSEGUEST_DATABASE: cases[0][0] };
  const { code, stdout, stderr } = await finished(spawnCommand(["status"], { cwd: folder.path, env }));
  assert.deepEqual([code, stdout], [1, ""]);
  assert.equal(
    stderr,
    `error: The database postgres://${host}${pathname} cannot be used: password authentication failed for user "houseguest".\n`,
  );
});

test("the password can come from PGPASSWORD, and is stored nowhere", async () => {
  const database = await freshDatabase();
  await using site = await mockSite({ "/": productPage("A") });
  await using bot = await testBot({ database, seeds: [site.url()] });
  await bot.crawl();
  for (const table of ["meta", "runs", "hosts"]) assert.ok(!inspect(await rowsOf(bot.store, table)).includes(PASSWORD));

  bot.configure({ database: database.replace(`:${PASSWORD}`, "") });
  const run = await finished(bot.spawn(["export"], { env: { PGPASSWORD: PASSWORD } }));
  assert.deepEqual(run.json().map((record) => record.key), ["A"], run.stderr);
  assert.match((await bot.run("export")).stderr, /cannot be used: it wants a password/);
});
