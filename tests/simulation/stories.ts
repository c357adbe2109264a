// What happens to the shops. All of it is over by day 30, which leaves the crawl time to catch up by day 40.
import { DAY, HOUR } from "../../src/core/time.ts";
import { addOptOut, removeOptOut } from "../../src/registers/opt-outs.ts";
import { CHALLENGES } from "../support/challenges.ts";
import { redirect } from "../support/mock-site.ts";
import type { Chance } from "./chance.ts";
import type { Shop } from "./shop.ts";
import { BOT, type Simulation } from "./simulation.ts";

type Story = (shop: Shop, simulation: Simulation, chance: Chance) => void;

const isRobots = (url: URL) => url.pathname === "/robots.txt";
const ours = (rules: string) => `User-agent: *\nDisallow: /private\n\nUser-agent: ${BOT}\nDisallow: /private\n${rules}`;
const challenge = (vendor: string) => CHALLENGES.find((page) => page.vendor === vendor);

/** The shop takes on `changes` between two days, and drops them again after one of `lengths`. */
function spell(changes: (shop: Shop, chance: Chance) => Partial<Shop>, days = [2, 20], lengths = [2 * DAY, 9 * DAY]) {
  return ((shop, simulation, chance) => {
    const from = chance.between(days[0] * DAY, days[1] * DAY);
    const after = changes(shop, chance);
    const before = Object.fromEntries(Object.keys(after).map((key) => [key, shop[key]]));
    simulation.at(from, () => Object.assign(shop, after));
    const length = chance.pick(lengths);
    if (length < Infinity) simulation.at(from + length, () => Object.assign(shop, before));
  }) as Story;
}

const FOR_GOOD_OR_NOT = [3 * DAY, Infinity];
const newRules = (rules: string[]) =>
  spell((_, chance) => ({ robots: ours(chance.pick(rules)) }), [2, 20], FOR_GOOD_OR_NOT);

/** An early refusal, so that the 30 days' stop ends in time to see whether the site has recovered. */
const refuses = (trouble: Shop["trouble"]) => spell(() => ({ trouble }), [0.2, 0.9], FOR_GOOD_OR_NOT);

function pagesTurn(...states): Story {
  return (shop, simulation, chance) =>
    states.forEach((state, id) =>
      simulation.at(chance.between(2 * DAY, 28 * DAY), (now) => shop.change(id, now, { state }))
    );
}

function throttles(retryAfter: (now: number, chance: Chance) => string | undefined): Story {
  return spell((_, chance) => ({
    trouble(_url, now) {
      const wait = retryAfter(now, chance);
      const reply = { status: chance.pick([429, 430, 503]), headers: wait ? { "retry-after": wait } : {} };
      return chance.next() < 0.6 ? reply : undefined;
    },
  }));
}

export const STORIES: Record<string, Story> = {
  "has a sitemap": (shop) => shop.hasSitemap = true,
  "has no robots.txt": (shop) => shop.trouble = (url) => /^\/(robots|private)/.test(url.pathname) && { status: 404 },
  "disallows a page": newRules(["Disallow: /p/1", "Disallow: /p/\nAllow: /p/1"]),
  "disallows everything": newRules(["Disallow: /"]),
  "sets a Crawl-delay": newRules(["Crawl-delay: 7.5", "Crawl-delay: 45", "Crawl-delay: 900"]),
  "sets a Crawl-delay of half a day": newRules(["Crawl-delay: 43200"]),
  "sets a Content-Signal": newRules(["Content-Signal: ai-train=no"]),
  "fails on robots.txt": spell((_, chance) => {
    const reply = chance.pick([{ status: 500 }, { status: 502 }, { silence: "hangs-up" }]);
    return { trouble: (url) => isRobots(url) && reply };
  }),
  "redirects robots.txt": spell(
    (shop, chance) => ({
      rulesAt: `https://${chance.pick(["", "static."])}${shop.name}/rules.txt`,
      robots: ours("Disallow: /p/2"),
    }),
    [2, 20],
    FOR_GOOD_OR_NOT,
  ),
  "goes down": spell(
    (_, chance) => {
      const reply = chance.pick([{ status: 500 }, { silence: "hangs-up" }, { silence: "hangs" }]);
      return { trouble: (url) => !isRobots(url) && reply };
    },
    [2, 20],
    [6 * HOUR, 2 * DAY],
  ),
  "throttles": throttles(() => undefined),
  "throttles with Retry-After": throttles((now, chance) =>
    chance.pick(["30", "600", "100000", new Date(now + 3 * HOUR).toUTCString()])
  ),
  "refuses with 403": refuses(() => ({ status: 403 })),
  "refuses late with 401": spell(() => ({ trouble: () => ({ status: 401 }) }), [12, 25]),
  "shows a challenge": refuses((url) => !isRobots(url) && challenge("Anubis")),
  "puts up a login wall": refuses((url) => !isRobots(url) && redirect("/login")),
  "opts out": (shop, simulation, chance) => {
    const from = chance.between(DAY, 25 * DAY);
    simulation.tell(from, shop, "opted out", (store) => addOptOut(store, `www.${shop.name}`, { by: "form" }));
    if (chance.next() < 0.6) return;
    simulation.tell(
      from + 3 * DAY,
      shop,
      "opted back in",
      (store) => removeOptOut(store, shop.name, "the owner asked"),
    );
  },
  "adds noindex": pagesTurn("noindex", "noindex-header"),
  "drops pages": pagesTurn(404, 410, "emptied"),
  "moves pages to its twin": pagesTurn("moved", "moved"),
};

/** Whatever its story, a shop changes its prices and adds a product. */
export function trade(shop: Shop, simulation: Simulation, chance: Chance) {
  for (let id = 0; id < 4; id++) shop.change(id, simulation.start, { price: chance.between(100, 9900) });
  for (const id of [3, 3, 4]) {
    const price = chance.between(100, 9900);
    simulation.at(chance.between(DAY, 28 * DAY), (now) => shop.change(id, now, { price }));
  }
}
