import { chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import pg from "pg";

/** Distinctive, so that a test can look for it in whatever was printed. */
export const PASSWORD = "hunter2-Zq9x";
/** An address of its own, so that no other test's socket takes the port while the server is down. */
const HOST = "127.0.54.32";

function printedBy(program: string, ...args: string[]) {
  try {
    return new TextDecoder().decode(new Deno.Command(program, { args }).outputSync().stdout).trim();
  } catch {
    return "";
  }
}

function findBinaries() {
  const debian = "/usr/lib/postgresql";
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  return [
    printedBy("pg_config", "--bindir"),
    ...(Deno.env.get("PATH") ?? "").split(delimiter),
    ...versions.map((version) => join(debian, version, "bin")),
  ].find((folder) => folder && existsSync(join(folder, "initdb")) && existsSync(join(folder, "pg_ctl")));
}

const BINARIES = findBinaries();

/** For a test's `ignore`. */
export const postgresMissing = BINARIES === undefined;

/** PostgreSQL refuses to run as root. */
function serverUser() {
  if (Deno.uid() !== 0) return undefined;
  return { uid: Number(printedBy("id", "-u", "postgres")), gid: Number(printedBy("id", "-g", "postgres")) };
}

function freePort() {
  using listener = Deno.listen({ hostname: HOST, port: 0 });
  return listener.addr.port;
}

/** Runs one statement on a connection of its own, and gives its rows. */
export async function queryPostgres(url: string, text: string) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

/** What libpq's own client prints for a query, or nothing if it cannot connect. */
export async function psql(url: string, text: string) {
  const { stdout } = await new Deno.Command(join(BINARIES, "psql"), { args: ["-XAtw", "-c", text, url] }).output();
  return new TextDecoder().decode(stdout).trim();
}

/** The URL of a new database, which is empty unless it is a copy of `template`. */
async function createDatabase(serverUrl: string, template = "template0") {
  const name = `crawl_${crypto.randomUUID().slice(0, 8)}`;
  await queryPostgres(serverUrl, `create database ${name} template ${template}`);
  return new URL(name, serverUrl).href;
}

/** A throwaway server, for a test that stops or restarts it. Other tests use `freshDatabase`. */
export async function startPostgres(extraSettings = "") {
  const folder = mkdtempSync(join(tmpdir(), "houseguest-postgres-"));
  const [data, log, passwordFile] = ["data", "log", "password"].map((name) => join(folder, name));
  const user = serverUser();
  const port = freePort();
  writeFileSync(passwordFile, PASSWORD);
  if (user) chownSync(folder, user.uid, user.gid);

  // It wakes when its input closes, which happens however this process ends.
  const sweep = `trap '' INT TERM HUP; read _; "$0" stop -D "$1/data" -m immediate; rm -rf "$1"`;
  const sweeper = new Deno.Command("sh", {
    args: ["-c", sweep, join(BINARIES, "pg_ctl"), folder],
    ...{ ...user, cwd: "/", stdin: "piped", stdout: "null", stderr: "null" },
  }).spawn();
  sweeper.unref();

  async function run(program: string, ...args: string[]) {
    const command = new Deno.Command(join(BINARIES, program), { args: ["-D", data, ...args], ...user, cwd: folder });
    const { success, stderr } = await command.output();
    if (success) return;
    throw new Error(
      `${program} failed: ${new TextDecoder().decode(stderr)}${existsSync(log) ? readFileSync(log) : ""}`,
    );
  }

  const settings = `-h ${HOST} -p ${port} -k '' -c fsync=off -c shared_buffers=32MB ${extraSettings}`;
  const urlOf = (name: string) => `postgres://houseguest:${PASSWORD}@${HOST}:${port}/${name}`;
  const server = {
    url: urlOf("postgres"),
    createDatabase: () => createDatabase(server.url),
    start: () => run("pg_ctl", "start", "-l", log, "-o", settings),
    /** `immediate` is a crash: the next start has to recover. */
    stop: (mode: "fast" | "immediate" = "fast") => run("pg_ctl", "stop", "-m", mode),
    async restart(mode?: "fast" | "immediate") {
      await server.stop(mode);
      await server.start();
    },
    /** Writes files into the data folder, and restarts with them. */
    async reconfigure(files: Record<string, string | Uint8Array>) {
      for (const [name, content] of Object.entries(files)) {
        writeFileSync(join(data, name), content, { mode: 0o600 });
        if (user) chownSync(join(data, name), user.uid, user.gid);
      }
      await server.restart();
    },
    async [Symbol.asyncDispose]() {
      sweeper.ref();
      await sweeper.stdin.close();
      await sweeper.status;
    },
  };
  const login = ["-U", "houseguest", "--pwfile", passwordFile, "-A", "scram-sha-256"];
  await run("initdb", ...login, "-E", "UTF8", "--locale=C", "--no-sync");
  await server.start();
  return server;
}

/** Making the tables takes longer than most tests do, so it is done once, in the database of this name. */
const WITH_TABLES = "with_tables";

/** The server that all the tests of a run share. */
export async function startSharedPostgres() {
  const [server, { openStore }] = await Promise.all([
    startPostgres("-c max_connections=500 -c full_page_writes=off"),
    import("../../src/records/record-store.ts"),
  ]);
  await queryPostgres(server.url, `create database ${WITH_TABLES} template template0`);
  await (await openStore(new URL(WITH_TABLES, server.url).href)).close();
  return server;
}

let ownServer: ReturnType<typeof startPostgres> | undefined;

/** A file that is run alone starts its own on first use. */
async function sharedServer() {
  return Deno.env.get("HOUSEGUEST_TEST_POSTGRES") ?? (await (ownServer ??= startSharedPostgres())).url;
}

/** The URL of an empty database, on the whole run's server. */
export async function freshDatabase() {
  return await createDatabase(await sharedServer());
}

/**
 * Runs `body` once for each engine, with a `database` to give to `testBot({ database })`. On PostgreSQL its tables are
 * already made: use `testOnBareEngines` to test the making of them.
 */
export const testOnBothEngines = onBothEngines(WITH_TABLES);
export const testOnBareEngines = onBothEngines("template0");

function onBothEngines(template: string) {
  return (name: string, body: (database: string) => Promise<void>) => {
    Deno.test(`${name} (SQLite)`, () => body("houseguest.db"));
    Deno.test(`${name} (PostgreSQL)`, { ignore: postgresMissing }, async () => {
      const server = await sharedServer();
      const database = await createDatabase(server, template);
      await body(database);
      // A whole run would otherwise write gigabytes to the disk.
      await queryPostgres(server, `drop database ${new URL(database).pathname.slice(1)} with (force)`);
    });
  };
}
