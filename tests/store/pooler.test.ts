import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { sql } from "kysely";
import { eventually } from "../api/support.ts";
import { scratchFolder, testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { freshDatabase, PASSWORD, postgresMissing, psql } from "../support/postgres.ts";

const PGBOUNCER = [...Deno.env.get("PATH").split(delimiter), "/usr/sbin"].map((folder) => join(folder, "pgbouncer"))
  .find((path) => existsSync(path));
/** An address of its own, so that no other test takes the port between its choice and the pooler's start. */
const HOST = "127.0.64.32";

/** PgBouncer with its default settings, in front of a new database. */
async function startPooler(mode: string) {
  const stack = new AsyncDisposableStack();
  const folder = stack.use(scratchFolder());
  const url = new URL(await freshDatabase());
  const listener = Deno.listen({ hostname: HOST, port: 0 });
  listener.close();
  writeFileSync(folder.file("users"), `"houseguest" "${PASSWORD}"\n`);
  writeFileSync(
    folder.file("pgbouncer.ini"),
    `[databases]\n* = host=${url.hostname} port=${url.port}\n[pgbouncer]\nlisten_addr = ${HOST}\n` +
      `listen_port = ${listener.addr.port}\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\n` +
      // It refuses to run as root.
      `pool_mode = ${mode}\n${Deno.uid() === 0 ? "user = postgres" : ""}\n`,
  );
  Deno.chmodSync(folder.path, 0o755);
  const child = new Deno.Command(PGBOUNCER, { args: ["-q", "pgbouncer.ini"], cwd: folder.path }).spawn();
  stack.defer(async () => void (child.kill("SIGKILL"), await child.status));
  url.host = `${HOST}:${listener.addr.port}`;
  await eventually(async () => await psql(url.href, "select 1") === "1");
  return { url: url.href, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

for (const mode of ["session", "transaction"]) {
  Deno.test(`a crawl works behind PgBouncer's ${mode} pooling`, { ignore: postgresMissing || !PGBOUNCER }, async () => {
    await using pooler = await startPooler(mode);
    const paths = Array.from({ length: 8 }, (_, index) => `/p/${index}`);
    const pages = {
      "/": links(...paths),
      ...Object.fromEntries(paths.map((path) => [path, productPage(path.at(-1))])),
    };
    await using one = await mockSite(pages);
    await using two = await mockSite(pages, { address: "127.0.0.2" });
    await using bot = await testBot({ database: pooler.url, seeds: [one.url(), two.url()] });
    await bot.crawl();
    assert.deepEqual([one.pages().length, two.pages().length], [9, 9]);
    assert.equal((await bot.run("export", "--changes")).json().length, 16);
    assert.equal((await bot.run("backup", "one.db")).code, 0);
    const timeOut = await bot.store.write(({ db }) => sql`show lock_timeout`.execute(db));
    assert.deepEqual(timeOut.rows, [{ lock_timeout: "15s" }]);
  });
}
