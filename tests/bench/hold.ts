import { setTimeout } from "node:timers/promises";
import { newBot } from "./houseguest.ts";
import { type Load, serve } from "./loads.ts";
import { progress } from "./report.ts";
import { interrupted } from "./workspace.ts";

const HOURS = 2;

/** Leaves nginx serving a load and prints the command that crawls it afresh, for a profiler. */
export async function hold(load: Load) {
  await using served = await serve(load);
  using bot = await newBot(served.seeds);
  const quoted = (word: string) => /^[\w/.,=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  console.log(`rm -f ${quoted(bot.folder.file("houseguest.db"))}*; ${bot.command("crawl").argv.map(quoted).join(" ")}`);
  progress(`Serving ${load.name} for ${HOURS} hours, or until Ctrl-C or \`kill ${Deno.pid}\`.`);
  await setTimeout(HOURS * 3_600_000, undefined, { signal: interrupted });
}
