import type { Command } from "commander";
import { isoTime } from "../../core/time.ts";
import { siteStatus } from "../../operations/sites/site-status.ts";
import { pauseSite, resumeSite } from "../../registers/pauses.ts";
import { addCommand, type CommonOptions } from "../command.ts";
import { hostArgument, withStore } from "../context.ts";
import { log, print, printJson } from "../output.ts";

export function register(program: Command): void {
  addCommand(program, "pause <site>", {
    does: "stop fetching a site until you resume it",
    example: "pause shop.example",
  })
    .action(pause);
  addCommand(program, "resume <site>", {
    does: "lift your pause, but no stop that the site asked for",
    example: "resume shop.example",
  })
    .action(resume);
}

async function pause(typed: string, options: CommonOptions): Promise<void> {
  const host = hostArgument(typed);
  const site = await withStore({ ...options, create: true }, async (store) => {
    const site = await pauseSite(store, host, { beforeCrawl: true });
    const { requests, queued } = (await siteStatus(store, site))!;
    if (requests + queued === 0) log(`${site} has not been crawled. If the name is mistyped, nothing else is paused.`);
    return site;
  });
  await (options.json ? printJson({ site, paused: true }) : print(`Paused ${site}.`));
}

async function resume(typed: string, options: CommonOptions): Promise<void> {
  const host = hostArgument(typed);
  const { site, wasPaused, stoppedUntil, optedOut } = await withStore(options, (store) => resumeSite(store, host));
  const until = stoppedUntil && isoTime(stoppedUntil);
  if (options.json) return await printJson({ site, paused: false, stoppedUntil: until, optedOut });
  await print(wasPaused ? `Resumed ${site}.` : `${site} was not paused.`);
  if (until) await print(`It refused us, so it stays stopped until ${until}. That cannot be lifted.`);
  if (optedOut) await print("It has opted out, so it is still not fetched.");
}
