// Each address is given to psql too, so that libpq itself says what its sslmode should mean.
import assert from "node:assert/strict";
import { chmodSync, readFileSync } from "node:fs";
import { sql } from "kysely";
import { openStore } from "../../src/records/record-store.ts";
import { planTls } from "../../src/store/postgres-tls.ts";
import { finished, scratchFolder, spawnCommand } from "../support/bot.ts";
import { postgresMissing, psql, startPostgres } from "../support/postgres.ts";

const IS_ENCRYPTED = "select ssl from pg_stat_ssl where pid = pg_backend_pid()";

/** Self-signed and no authority, as Debian's ssl-cert package makes it, unless `extra` says otherwise. */
function certificate(folder, name: string, subject: string, ...extra: string[]) {
  const [key, crt] = [folder.file(`${name}.key`), folder.file(`${name}.crt`)];
  const args = [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    "-keyout",
    key,
    "-out",
    crt,
    "-subj",
    `/CN=${subject}`,
  ];
  assert.ok(new Deno.Command("openssl", { args: [...args, ...extra] }).outputSync().success);
  chmodSync(key, 0o600);
  return { key, crt };
}

const leaf = (altName: string) => ["-addext", "basicConstraints=CA:FALSE", "-addext", `subjectAltName=${altName}`];

async function outcomeOf(address: string) {
  try {
    await using store = await openStore(address);
    return (await sql.raw(IS_ENCRYPTED).execute(store.db)).rows[0].ssl ? "encrypted" : "plain";
  } catch (error) {
    assert.match(error.name, /FaultError|UsageError/, error.stack);
    return error.message;
  }
}

async function assertAsLibpq(database: string, cases: [string, string | RegExp][]) {
  for (const [query, expected] of cases) {
    const [ours, theirs] = await Promise.all([
      outcomeOf(`${database}?${query}`),
      psql(`${database}?${query}`, IS_ENCRYPTED),
    ]);
    if (typeof expected === "string") assert.equal(ours, expected, query);
    else assert.match(ours, expected, query);
    assert.equal({ t: "encrypted", f: "plain" }[theirs], typeof expected === "string" ? expected : undefined, query);
  }
}

Deno.test("sslmode means what it does in libpq", { ignore: postgresMissing }, async (t) => {
  using folder = scratchFolder();
  const debian = certificate(folder, "debian", "db", ...leaf("DNS:db"));
  const authority = certificate(folder, "authority", "Our own CA");
  const signed = ["-CA", authority.crt, "-CAkey", authority.key];
  const named = certificate(folder, "named", "db", ...signed, ...leaf("IP:127.0.54.32"));
  const client = certificate(folder, "client", "houseguest", ...signed, ...leaf("DNS:houseguest"));
  await using server = await startPostgres();
  const database = await server.createDatabase();
  const serve = ({ key, crt }, hba: string) =>
    server.reconfigure({
      "server.key": readFileSync(key),
      "server.crt": readFileSync(crt),
      "root.crt": readFileSync(authority.crt),
      "pg_hba.conf": hba,
      "postgresql.auto.conf": "ssl = on\nssl_ca_file = 'root.crt'",
    });

  await t.step("a server without TLS", () =>
    assertAsLibpq(database, [
      ["", "plain"],
      ["sslmode=prefer", "plain"],
      ["sslmode=require", /does not support SSL/],
      ["channel_binding=require", /channel_binding=require needs TLS/],
      ["channel_binding=required", /channel_binding must be one of/],
      ["sslmode=required", /sslmode must be one of disable, allow/],
    ]));

  await t.step("the documented recipe, on Debian's certificate", async () => {
    await serve(debian, "hostssl all houseguest 127.0.0.0/8 scram-sha-256");
    await assertAsLibpq(database, [
      ["", "encrypted"],
      ["sslmode=disable", /no pg_hba.conf entry/],
      ["sslmode=allow", "encrypted"],
      ["sslmode=require", "encrypted"],
      ["sslmode=require&channel_binding=require", "encrypted"],
      ["channel_binding=disable", "encrypted"],
      [`sslmode=verify-ca&sslrootcert=${debian.crt}`, "encrypted"],
      [`sslmode=require&sslrootcert=${authority.crt}`, /Set sslrootcert to the certificate of the server/],
      [`sslmode=prefer&sslrootcert=${authority.crt}`, /Set sslrootcert/],
      ["sslmode=verify-ca", /sslrootcert must be a file/],
      ["sslmode=verify-full", /Set sslrootcert/],
      [`sslmode=verify-full&sslrootcert=${debian.crt}`, /does not match.*use sslmode=verify-ca/],
      [`sslmode=verify-ca&sslrootcert=${folder.file("none")}`, /sslrootcert cannot be read/],
    ]);
    assert.match(await outcomeOf(database.replace("hunter2", "wrong")), /password authentication failed/);
  });

  await t.step("the command reads libpq's variables", async () => {
    const env = { HOUSEGUEST_DATABASE: database, PGSSLMODE: "verify-ca" };
    const status = (root) =>
      finished(spawnCommand(["status"], { cwd: folder.path, env: { ...env, PGSSLROOTCERT: root } }));
    const runs = await Promise.all([status(debian.crt), status(authority.crt)]);
    assert.deepEqual(runs.map(({ code }) => code), [0, 1], runs[0].stderr);
  });

  await t.step("a company's own authority, and a client's certificate", async () => {
    await serve(named, "hostssl all all 127.0.0.0/8 cert\nhostnossl all all 127.0.0.0/8 scram-sha-256");
    const login = `sslcert=${client.crt}&sslkey=${client.key}`;
    await assertAsLibpq(database, [
      [`sslmode=verify-full&sslrootcert=${authority.crt}&${login}`, "encrypted"],
      [`sslmode=verify-full&sslrootcert=${authority.crt}`, /requires a valid client certificate/],
      [`sslmode=verify-full&sslrootcert=${debian.crt}&${login}`, /Set sslrootcert/],
      ["sslmode=allow", "plain"],
      ["sslmode=prefer", "plain"],
    ]);
  });

  for (const login of ["password", "trust"]) {
    await t.step(`channel_binding=require refuses a server that logs in by ${login}`, async () => {
      await serve(named, `hostssl all all 127.0.0.0/8 ${login}`);
      await assertAsLibpq(database, [
        ["sslmode=require", "encrypted"],
        ["sslmode=require&channel_binding=require", /channel_binding=require needs TLS and a SCRAM login/],
      ]);
    });
  }
});

Deno.test("a server on another machine must prove its name, unless the URL says otherwise", () => {
  const checks = (rest) =>
    planTls(`postgres://houseguest@${rest}`).ways
      .map((way) => !way ? "plain" : way.rejectUnauthorized && !way.checkServerIdentity ? "checked" : "unchecked");
  for (
    const rest of ["db.example/x", "192.0.2.7/x", "[2001:db8::1]/x", "localhost/x?host=db.example", "127.example/x"]
  ) {
    assert.deepEqual(checks(rest), ["checked"], rest);
  }
  for (const rest of ["localhost/x", "127.0.0.1:6432/x", "[::1]/x", "db.example/x?sslmode=prefer"]) {
    assert.deepEqual(checks(rest), ["unchecked", "plain"], rest);
  }
  for (const rest of ["db.example/x?sslmode=disable", "%2Frun%2Fpostgresql/x"]) {
    assert.deepEqual(checks(rest), ["plain"]);
  }
});
