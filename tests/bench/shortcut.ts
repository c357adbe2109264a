// The part `shortcut`: whether knowing a page by its checksum changes any record, on real sites and saved pages.
import { Buffer } from "node:buffer";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { testBot } from "../support/bot.ts";
import { mockSite } from "../support/mock-site.ts";
import { recordedAnswers, savedPages } from "../support/saved-pages.ts";
import { sharedData } from "../support/shared-data.ts";
import { figure, paragraph, progress, reportFaults, table } from "./report.ts";

const ADDRESS = "127.27.0.1";
const PRESETS = { product: "parts", "product-more": "parts", property: "property", business: "business" };

export async function shortcutOnAndOff() {
  const rows = [];
  for (const site of [...recordedSites(), ...savedSites()]) {
    const seeds = site.seeds.map((seed) => new URL(seed));
    const answers = new Map(site.answers().map((answer) => [pageAt(answer.url), answer]));
    await using _server = await mockSite(({ url }) => replyWith(answers.get(pageAt(url))), {
      address: ADDRESS,
      port: Number(seeds[0].port || 80),
    });
    const [on, off] = [await visitTwice(site, seeds, true), await visitTwice(site, seeds, false)];
    const isSame = isDeepStrictEqual(on.records, off.records);
    rows.push([site.name, figure(on.records.length), figure(on.revisits), figure(on.hits), isSame ? "yes" : "no"]);
    progress(rows.at(-1).join(", "));
    if (!isSame || off.hits > 0) reportFaults(site.name, ["the shortcut changed its records, or was not off"]);
  }
  paragraph("## shortcut: two visits with it, and two without");
  table(["Pages", "Records", "Revisits", "Not parsed", "Same records"], rows);
}

async function visitTwice({ preset, scope = {} }, seeds: URL[], isOn: boolean) {
  const hosts = seeds.map(({ hostname }) => hostname);
  const resolve = Object.fromEntries(hosts.map((host) => [host, ADDRESS]));
  const promises = { "consent": false, "owner-confirms": false, "budget": false };
  await using bot = await testBot({ preset, scope, promises, seeds: seeds.map(String), network: { resolve } });
  await bot.crawl();
  await bot.store.write(async ({ db }) => {
    await db.updateTable("urls").set({ due_at: 0 }).where("state", "=", "waiting")
      .where("reason", "=", "read").execute();
    if (!isOn) await db.updateTable("urls").set({ stamp: null }).execute();
    await db.updateTable("sites").set({ due_at: 0, revisit_count: 0, unchanged_count: 0 }).execute();
  });
  await bot.crawl();
  const sites = await bot.store.db.selectFrom("sites").selectAll().execute();
  const [revisits, hits] = ["revisit_count", "unchanged_count"].map((n) => sites.reduce((sum, row) => sum + row[n], 0));
  const records = (await bot.records()).map(({ site, key, data }) => JSON.stringify([site, key, data])).sort();
  return { records, revisits, hits };
}

function recordedSites() {
  return ["sites", "more-sites"].flatMap((folder) =>
    readdirSync(sharedData(folder)).filter((file) => file.endsWith(".json")).map((file) => {
      const { preset, seed } = JSON.parse(readFileSync(sharedData(`${folder}/${file}`), "utf8"));
      const name = file.replace(".json", "");
      return { name, preset, seeds: [seed], answers: () => recordedAnswers([`${folder}/${name}.warc.xz`]) };
    })
  );
}

/** Each saved page is a site of its own, and none of its links is followed. */
function savedSites() {
  return [...Map.groupBy(savedPages(), ({ folder }) => folder)].map(([name, pages]) => {
    const answers = pages.map(({ bytes }, n) => ({ url: `http://page-${n}.example:8027/item/1`, status: 200, bytes }));
    const seeds = answers.map(({ url }) => url);
    return { name, preset: PRESETS[name], scope: { max_depth: 0 }, seeds, answers: () => answers };
  });
}

function pageAt(address: string) {
  const url = new URL(address);
  url.searchParams.sort();
  return `${url.host}${url.pathname}?${url.searchParams}`;
}

/** A page comes with a new token, and with no validators. */
function replyWith(answer) {
  if (!answer) return undefined;
  const { status, bytes, headers: { location, "content-type": type = "text/html; charset=utf-8" } = {} } = answer;
  const token = /html/.test(type) ? `<input type="hidden" name="csrf" value="${randomUUID()}">` : "";
  const body = Buffer.concat([bytes, Buffer.from(token)]);
  return { status, body, headers: { "content-type": type, ...location && { location } } };
}
