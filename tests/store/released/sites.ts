// The sites that `format-1-decisions.db.gz` was crawled from, served in memory under their fixed names.
import { createCrawlerIn } from "../../../src/crawl/crawler.ts";
import { definePolicy } from "../../../src/operations/policy.ts";
import { chanceFrom } from "../../simulation/chance.ts";
import { transportTo } from "../../simulation/web.ts";
import { advertPage } from "../../support/adverts.ts";
import { links } from "../../support/mock-site.ts";
import { salonPages } from "../../support/salon.ts";

export const ADVERTS = {
  "/property/removed-by-url": { ref: "FE101", address: "Fen Lane, Ely CB7", photos: ["101-a", "101-b"] },
  "/property/removed-by-address": { ref: "FE102", address: "12 Mill Road, Ely CB7 4AA", price: "£310,000" },
  "/property/corrected": { ref: "FE103", address: "4 Church Street, Soham CB7 5ED", price: "£199,000" },
  "/property/untouched": { ref: "FE104", address: "14 Mill Road, Ely CB7 4AA", price: "£320,000" },
};

export function agentPages(adverts) {
  const pages = Object.entries(adverts).map(([path, advert]) => [path, advertPage(advert)]);
  return { "/": links(...Object.keys(adverts)), ...Object.fromEntries(pages) };
}

export const SALON = Object.fromEntries(Object.entries(salonPages()).map(([path, page]) => [path, page()]));

export function policyFor(preset, seeds = []) {
  const identity = { name: "TestBot", info_url: "https://bot.example/bot", contact: "bot@bot.example" };
  return definePolicy({ preset, seeds, identity, pace: { min_gap: "0s", max_gap: "0s" } });
}

/** `sites` gives each site's pages by path. Returns the URLs that were asked for. */
export async function crawlSites(store, policy, sites) {
  const servers = Object.entries(sites).map(([name, pages]) => ({
    name,
    log: [],
    reply: ({ pathname }) => pathname in pages ? { body: pages[pathname] } : { status: 404 },
  }));
  const chance = chanceFrom(1);
  const transport = transportTo(servers, { ...store.clock, sleep: () => Promise.resolve() }, chance);
  await createCrawlerIn({ connect: () => transport, random: chance.next, workers: 0 }, { policy, store }).run();
  return servers.flatMap(({ log }) => log.map(({ url }) => url));
}
