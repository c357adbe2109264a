// Times an owner's page and health report among 5,000 customers, each with 12 pages, 3 branches and 30 services, and changes to decide.
import { DAY } from "../../src/core/time.ts";
import { seedFrontier } from "../../src/frontier/queue/seeding.ts";
import { updateUrl, waitUntil } from "../../src/frontier/queue/states.ts";
import { confirmBest } from "../../src/records/review.ts";
import { saveSuggestions } from "../../src/records/suggestions.ts";
import { makeReviewLink } from "../../src/registers/review-links.ts";
import { healthColumns, linkDigest } from "../../src/site/health/survey.ts";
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
    // Each page has 60 links, 20 files and a fault, and the last is missing.
    const links = [...pages.map(({ url }) => linkDigest(url)), ...Array(48).keys()];
    const files = Array.from({ length: 20 }, (_, at) => `https://${host}/uploads/${page}-${at}.jpg`);
    const survey = {
      problems: [{ kind: "missing-alt", detail: "No description." }],
      links,
      files,
      title: page % 6 + 1,
    };
    const visit = page < PAGES - 1
      ? { reason: "read", ...healthColumns([], survey) }
      : { reason: "not-found", status: 404 };
    await updateUrl(tx, { id, fetched_at: tx.now, ...waitUntil(tx.now + DAY), ...visit });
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
  const faults = [];
  const views = [
    { name: "The owner's page", query: "", shows: "1 change to check", times: [] },
    { name: "Their health report", query: "?view=health", shows: "Broken links", times: [] },
  ];
  for (let view = 0; view < VIEWS; view++) {
    const host = hosts[Math.floor(view / VIEWS * hosts.length)];
    await store.write((tx) => savePages(tx, host, true));
    const { pathname } = new URL((await makeReviewLink(store, policy, host)).url);
    for (const { query, shows, times } of views) {
      const askedAt = performance.now();
      const page = await (await fetch(server.origin + pathname + query)).text();
      times.push(performance.now() - askedAt);
      if (!page.includes(shows)) faults.push(`the page of ${host} did not show "${shows}"`);
    }
  }
  paragraph(`**owners**: ${figure(hosts.length)} customers, and one view each for ${VIEWS} of them.`);
  const rows = views.map(({ name, times }) => [name, figure(medianBy(times, (ms) => ms)), figure(Math.max(...times))]);
  table(["Page", "Median, ms", "Worst, ms"], rows);
  const worst = Math.max(...views.flatMap(({ times }) => times));
  reportFaults("owners", worst < LIMIT_MS ? faults : [...faults, `a page took over ${LIMIT_MS} ms`]);
}
