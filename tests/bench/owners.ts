// Times an owner's page among 5,000 customers, each with 12 pages, 3 branches and 30 services, and changes to decide.
import { DAY } from "../../src/core/time.ts";
import { seedFrontier } from "../../src/frontier/queue/seeding.ts";
import { confirmBest } from "../../src/records/review.ts";
import { saveSuggestions } from "../../src/records/suggestions.ts";
import { makeReviewLink } from "../../src/registers/review-links.ts";
import { listen } from "../../src/web/listen.ts";
import { publicApp } from "../../src/web/public/app.ts";
import { testBot } from "../support/bot.ts";
import { figure, medianBy, paragraph, progress, reportFaults, table } from "./report.ts";

const [CUSTOMERS, PAGES, VIEWS, LIMIT_MS] = [5000, 12, 50, 100];

function dataOn(page, isChanged) {
  const everywhere = { name: "Willow Hair", phones: [isChanged ? "+441134960777" : "+441134960123"] };
  const services = Array.from({ length: 30 }, (_, at) => ({ name: `Cut ${at}`, price: `${20 + at}`, currency: "GBP" }));
  const branch = {
    address: `${page} Mill Road, Leeds LS${page} 4AP`,
    postcode: `LS${page} 4AP`,
    hours: { mon: ["09:00-17:00"] },
  };
  return { ...everywhere, ...page === 0 && { services }, ...page > 0 && page <= 3 && { locations: [branch] } };
}

async function savePages(tx, host, isChanged) {
  const pages = await tx.db.selectFrom("urls").innerJoin("origins", "origins.id", "origin_id").select([
    "urls.id",
    "url",
  ])
    .where("site", "=", host).orderBy("urls.id").execute();
  for (const [page, { id, url }] of pages.entries()) {
    const finding = { type: "business", key: host, url, data: dataOn(page, isChanged), evidence: {}, confidence: {} };
    await saveSuggestions(tx, [finding], { urlId: id, site: host, host, signals: {}, expiresAt: tx.now + DAY });
  }
}

export async function ownersPages(scale: number) {
  await using bot = await testBot({ preset: "business" });
  const { store, policy } = bot;
  const hosts = Array.from({ length: Math.ceil(CUSTOMERS * scale) }, (_, at) => `firm-${at}.example`);
  progress("Building the database…");
  const urls = hosts.flatMap((host) => Array.from({ length: PAGES }, (_, page) => `https://${host}/${page || ""}`));
  await seedFrontier(store, policy, urls);
  await Promise.all(hosts.map((host) => store.write((tx) => savePages(tx, host, false))));
  await Promise.all(hosts.map((host) => confirmBest(store, host, { by: "owner", policy })));

  await using server = listen(publicApp({ store, policy }), { host: "127.0.0.1", port: 0 });
  const [times, faults] = [[], []];
  for (let view = 0; view < VIEWS; view++) {
    const host = hosts[Math.floor(view / VIEWS * hosts.length)];
    await store.write((tx) => savePages(tx, host, true));
    const { pathname } = new URL((await makeReviewLink(store, policy, host)).url);
    const askedAt = performance.now();
    const page = await (await fetch(server.origin + pathname)).text();
    times.push(performance.now() - askedAt);
    if (!page.includes("1 change to check")) faults.push(`the page of ${host} did not show its change`);
  }
  paragraph(`**owners**: ${figure(hosts.length)} customers, and one view each for ${VIEWS} of them.`);
  const [median, worst] = [medianBy(times, (ms) => ms), Math.max(...times)];
  table(["Page", "Median, ms", "Worst, ms"], [["The owner's page", figure(median), figure(worst)]]);
  reportFaults("owners", worst < LIMIT_MS ? faults : [...faults, `a page took over ${LIMIT_MS} ms`]);
}
