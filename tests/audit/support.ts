import assert from "node:assert/strict";
import { sql } from "kysely";
import { audit } from "../../src/audit/audit.ts";
import { agentPage } from "../record-types/property/support.ts";

export const ADVERT = agentPage(`<h1>3 bedroom house for sale in Mill Lane, Truro, TR1</h1><p>£350,000</p>
  <ul><li>3 bedrooms</li><li>2 bathrooms</li><li>Freehold</li></ul><img src="/photos/front.jpg" width="800">`);

export function businessPage(extra = "") {
  const bakery = {
    "@context": "https://schema.org",
    "@type": "Bakery",
    name: "Crumb & Co",
    telephone: "+441872496000",
  };
  return `<!doctype html><html lang="en-GB"><title>Crumb & Co</title>
    <script type="application/ld+json">${JSON.stringify(bakery)}</script><h1>Crumb & Co</h1>${extra}`;
}

/** A page with an ETag, which answers 304 to it. */
export const withEtag = (body) => (hit) =>
  hit.headers["if-none-match"] ? { status: 304 } : { body, headers: { etag: '"1"' } };

export const execute = (bot, text) => sql.raw(text).execute(bot.store.db);

export async function assertClean(bot, options?) {
  const report = await audit(bot.store, bot.policy, options);
  assert.deepEqual(report.breaches, []);
  assert.ok(report.ok && report.requests > 0);
  return report;
}

export const resultFor = (report, name) => report.promises.find(({ promise }) => promise === name);
export const breached = (report) => report.promises.filter((p) => p.status === "breached").map((p) => p.promise);
