import * as z from "zod";
import { isoTime } from "../../core/time.ts";
import * as pauses from "../../registers/pauses.ts";
import { HOST, SITE, TIME } from "../fields.ts";
import { operation } from "../operation.ts";
import { siteStatus } from "./site-status.ts";

export const pauseSite = operation({
  summary: "Stop fetching a site until you resume it",
  route: "POST /sites/{site}/pause",
  input: { site: SITE },
  output: z.object({ site: z.string(), paused: z.boolean() }),
  async run({ site }, { store, front, note }) {
    // Only a command can warn of a mistyped name, so only it pauses a site that is not in the crawl yet.
    await pauses.pauseSite(store, site, { beforeCrawl: front === "command" });
    const { requests, queued } = (await siteStatus(store, site))!;
    if (requests + queued === 0) note(`${site} has not been crawled. If the name is mistyped, nothing else is paused.`);
    return { site, paused: true };
  },
  command: {
    usage: "pause <site>",
    example: "pause shop.example",
    creates: true,
    print: ({ site }, { print }) => print(`Paused ${site}.`),
  },
});

export const resumeSite = operation({
  summary: "Lift your pause, but no stop that the site asked for",
  route: "POST /sites/{site}/resume",
  input: { site: HOST },
  output: z.object({
    site: z.string(),
    paused: z.boolean(),
    wasPaused: z.boolean(),
    stoppedUntil: TIME.optional(),
    optedOut: z.boolean(),
  }),
  async run({ site }, { store }) {
    const { stoppedUntil, ...resumed } = await pauses.resumeSite(store, site);
    return { ...resumed, paused: false, stoppedUntil: stoppedUntil ? isoTime(stoppedUntil) : undefined };
  },
  command: {
    usage: "resume <site>",
    example: "resume shop.example",
    async print({ site, wasPaused, stoppedUntil, optedOut }, { print }) {
      await print(wasPaused ? `Resumed ${site}.` : `${site} was not paused.`);
      if (stoppedUntil) await print(`It refused us, so it stays stopped until ${stoppedUntil}. That cannot be lifted.`);
      if (optedOut) await print("It has opted out, so it is still not fetched.");
    },
  },
});
