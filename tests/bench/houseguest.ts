import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { fileURLToPath } from "node:url";
import { stringify } from "smol-toml";
import { measure, type Program } from "./measure.ts";
import type { Crawler } from "./race.ts";
import { workFolder } from "./workspace.ts";

const HERE = fileURLToPath(new URL("../../", import.meta.url));

const manifestOf = (checkout: string) => JSON.parse(readFileSync(join(checkout, "deno.json"), "utf8"));

/** A policy, key and database in a folder of their own: the `parts` preset with no gap, under any other `settings`. */
export async function newBot(seeds: string[], settings = {}, checkout = HERE) {
  using stack = new DisposableStack();
  const folder = stack.use(workFolder("houseguest"));
  const policy = folder.file("houseguest.toml");
  writeFileSync(
    policy,
    stringify({
      preset: "parts",
      seeds,
      identity: { name: "BenchBot", version: "1.0", info_url: "https://bot.example/bot", contact: "bot@bot.example" },
      pace: { min_gap: "0s", max_gap: "0s" },
      network: { allow_private: ["127.0.0.0/8"] },
      ...settings,
    }),
  );
  const flags = manifestOf(checkout).tasks.houseguest.match(/--(?!config)\S+/g);
  const [manifest, main] = [join(checkout, "deno.json"), join(checkout, "src/cli/main.ts")];
  const command = (...args: string[]): Program => ({
    argv: [Deno.execPath(), "run", "--config", manifest, ...flags, main, ...args, "--config", policy],
  });
  const run = (...args: string[]) => measure(command(...args));
  await run("keys", "generate");
  const made = stack.move();
  return {
    folder,
    command,
    run,
    countRecords: async () => (await run("export", "--type", "product")).lines,
    [Symbol.dispose]: () => made.dispose(),
  };
}

export type Bot = Awaited<ReturnType<typeof newBot>>;

/** `checkout` may be that of an earlier release. */
export function houseguest(checkout = HERE): Crawler {
  return {
    name: `Houseguest ${manifestOf(checkout).version}${checkout === HERE ? "" : ` in ${basename(checkout)}`}`,
    signs: true,
    async crawl(seeds) {
      using bot = await newBot(seeds, {}, checkout);
      return { usage: await bot.run("crawl"), records: await bot.countRecords() };
    },
    async remembering(seeds) {
      const bot = await newBot(seeds, {}, checkout);
      return { crawl: () => crawlAll(bot), [Symbol.dispose]: bot[Symbol.dispose] };
    },
  };
}

/** Leaves every page due, so that the next crawl is a revisit of them all. */
async function crawlAll(bot: Bot) {
  const usage = await bot.run("crawl");
  using db = new DatabaseSync(bot.folder.file("houseguest.db"));
  db.exec("update urls set due_at = 0 where state = 'waiting' and findings > 0; update sites set due_at = 0");
  const changes = db.prepare("select count(*) as changes from changes where at >= ?").get(usage.startedAt)!.changes;
  return { usage, changes: Number(changes) };
}
