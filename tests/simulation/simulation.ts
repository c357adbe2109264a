import { DAY, HOUR } from "../../src/core/time.ts";
import { createCrawlerIn } from "../../src/crawl/crawler.ts";
import { generateKeys } from "../../src/net/keys.ts";
import { definePolicy } from "../../src/operations/policy.ts";
import { openStoreOn } from "../../src/records/record-store.ts";
import { scratchFolder } from "../support/bot.ts";
import { chanceFrom } from "./chance.ts";
import type { Entry } from "./checker.ts";
import { VirtualClock } from "./virtual-clock.ts";
import { type Server, transportTo } from "./web.ts";

export const BOT = "SimBot";
/** Set SIMULATION_SEED to try another history. */
export const SEED = Number(Deno.env.get("SIMULATION_SEED") ?? 1);

/** The real crawler and store, on a virtual clock, started by a timer. */
export class Simulation {
  readonly start = Date.UTC(2030, 0, 1);
  readonly clock = new VirtualClock(this.start);
  readonly chance = chanceFrom(SEED);
  readonly #folder = scratchFolder();
  readonly #events: { after: number; happen(now: number): unknown }[] = [];
  store;
  policy;

  constructor(private readonly timerHours = 1) {}

  /** Has something happen so long after the start, whether or not a run is under way then. */
  at(after: number, happen: (now: number) => unknown) {
    this.#events.push({ after, happen });
  }

  /** An owner tells the operator something, and notes in the site's log that it has been done. */
  tell(after: number, server: Server, note: Entry["note"], work) {
    this.at(after, async () => {
      await work(this.store);
      server.log.push({ at: this.clock.now(), note });
    });
  }

  async run(days: number, servers: Server[], settings = {}) {
    const { clock, chance } = this;
    const keys = this.#folder.file("keys.json");
    generateKeys(keys, this.start - DAY);
    const identity = { name: BOT, version: "1.0", info_url: "https://bot.example/bot", contact: "bot@bot.example" };
    const policy = this.policy = definePolicy({
      identity,
      signing: { keys },
      pace: { sites_at_once: 12 },
      ...settings,
    });
    const store = this.store = await openStoreOn(clock, ":memory:");
    const transport = transportTo(servers, clock, chance);
    const crawl = (options?) =>
      createCrawlerIn({ connect: () => transport, random: chance.next, workers: 0 }, { policy, store }).run(options);
    const until = (after: number) => clock.sleep(this.start + after - clock.now());

    const timer = async () => {
      await crawl({ seeds: servers.map((server) => `https://${server.name}/`) });
      for (let hour = this.timerHours; hour < days * 24; hour += this.timerHours) {
        await until(hour * HOUR);
        // Now and then, someone starts a second run by hand.
        const extra = chance.next() < 0.1 && crawl(chance.pick([{ for: "5m" }, { maxPages: 3 }, {}]));
        await Promise.all([crawl(), extra]);
      }
      await until(days * DAY);
    };
    const happenings = async () => {
      for (const { after, happen } of this.#events.sort((a, b) => a.after - b.after)) {
        await until(after);
        await happen(clock.now());
      }
    };
    await clock.run(Promise.all([happenings(), timer()]));
  }

  async [Symbol.asyncDispose]() {
    await this.store?.db.destroy();
    this.#folder[Symbol.dispose]();
  }
}
