import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "smol-toml";
import { systemClock } from "../../src/core/clock.ts";
import { createCrawler, loadPolicy } from "../../src/mod.ts";
import { generateKeys } from "../../src/net/keys.ts";
import { openStore, openStoreOn } from "../../src/records/record-store.ts";
import { canRunHere, runHere } from "./in-process.ts";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

const BASE = {
  identity: { name: "TestBot", version: "1.0", info_url: "https://bot.example/bot", contact: "bot@bot.example" },
  pace: { min_gap: "0s", max_gap: "0s" },
  network: { allow_private: ["127.0.0.0/8"] },
};

function merged(base, over) {
  const isTable = (value) => typeof value === "object" && !Array.isArray(value);
  const keys = new Set([...Object.keys(base), ...Object.keys(over)]);
  const entries = [...keys].map((
    key,
  ) => [
    key,
    isTable(base[key]) && isTable(over[key]) ? merged(base[key], over[key]) : key in over ? over[key] : base[key],
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Starts the real command, with the permissions that its task gives it. */
export function spawnCommand(args: string[], { cwd, env = {}, stdin = "null", wrapper = [] } = {} as never) {
  const task = JSON.parse(Deno.readTextFileSync(join(ROOT, "deno.json"))).tasks.houseguest;
  const [program, ...rest] = [
    ...wrapper,
    Deno.execPath(),
    ...[
      "run",
      "--quiet",
      "--config",
      join(ROOT, "deno.json"),
      ...task.match(/--(allow|v8)-\S+/g),
      join(ROOT, "src/cli/main.ts"),
      ...args,
    ],
  ];
  return new Deno.Command(program, {
    args: rest,
    cwd,
    env: { NO_COLOR: "1", ...env },
    stdin,
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

export async function finished(child: Deno.ChildProcess) {
  return resultOf(await child.output());
}

/**
 * Runs a command line in `cwd`, and in this process where it can, which is far quicker. Use `spawnCommand` to test
 * signals, permissions, stdin, the environment, memory, or two processes at once.
 */
export async function runCommand(args: string[], cwd: string) {
  return canRunHere() ? resultOf(await runHere(args, cwd)) : await finished(spawnCommand(args, { cwd }));
}

function resultOf({ code, stdout, stderr }) {
  const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes));
  return {
    code,
    stdout: out,
    stderr: err,
    json: () => out.split("\n").filter(Boolean).map((line) => JSON.parse(line)),
  };
}

export function scratchFolder() {
  const path = mkdtempSync(join(tmpdir(), "houseguest-"));
  return {
    path,
    file: (name) => join(path, name),
    [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }),
  };
}

let newDatabase: Promise<Uint8Array> | undefined;

/** Making the tables takes longer than most tests do, so bots start from a copy of a file that was just made. */
async function makeDatabase() {
  using folder = scratchFolder();
  await (await openStore(folder.file("new.db"))).close();
  return readFileSync(folder.file("new.db"));
}

/**
 * A policy file, key and database in a folder of their own. `settings` are the policy's keys, over a bot that has no
 * gap and may reach loopback. `crawl` runs in this process, on a clock that `skip` moves on. `run` is `runCommand`,
 * and `spawn` starts a real process.
 */
export async function testBot(settings = {}) {
  const folder = scratchFolder();
  const file = folder.file("houseguest.toml");
  let current = merged(BASE, settings);
  let skipped = 0;
  writeFileSync(file, stringify(current));
  generateKeys(folder.file("houseguest.keys.json"), Date.now() - 60_000);
  const { database } = loadPolicy(file);
  if (dirname(database) === folder.path) writeFileSync(database, await (newDatabase ??= makeDatabase()));
  const store = await openStoreOn({ ...systemClock, now: () => Date.now() + skipped }, database);
  const bot = {
    folder,
    store,
    events: [],
    get policy() {
      return loadPolicy(file);
    },
    configure: (changes) => writeFileSync(file, stringify(current = merged(current, changes))),
    skip: (ms) => void (skipped += ms),
    crawl: (seeds = [], { extractors, ...options } = {} as never) =>
      createCrawler({ policy: bot.policy, store, extractors }).run({
        seeds,
        onEvent: (event) => bot.events.push(event),
        ...options,
      }),
    records: (query = {}) => Array.fromAsync(store.records(query)),
    changes: (query = {}) => Array.fromAsync(store.changes(query)),
    spawn: (args, options = {}) => spawnCommand(args, { cwd: folder.path, ...options }),
    run: (...args) => runCommand(args, folder.path),
    async [Symbol.asyncDispose]() {
      await store.close();
      folder[Symbol.dispose]();
    },
  };
  return bot;
}
