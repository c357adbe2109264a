import { DAY } from "../../src/core/time.ts";
import { saveRecord } from "../../src/records/save-record.ts";
import { links, mockSite } from "./mock-site.ts";

export function advertPage({ ref, address = "Mill Road, Ely CB7", price = "£250,000", photos = [] }) {
  const heading = `3 bedroom house ${price.includes("pcm") ? "to rent" : "for sale"} in ${address}`;
  return `<!doctype html><html lang="en-GB"><title>${heading} | Fenside Estates</title><main><h1>${heading}</h1>
    <p class="price">${price}</p><p>Reference: ${ref}</p>
    <div class="gallery">${photos.map((name) => `<img src="/media/${name}.jpg">`).join("")}</div></main>`;
}

/** An estate agent whose home page links to each advert. `show` replaces the adverts. */
export async function agentSite(adverts, address = "127.0.0.1") {
  const site = await mockSite({}, { address });
  function show(adverts) {
    const pages = Object.entries(adverts).map(([path, advert]) => [path, advertPage(advert)]);
    site.routes = { "/": links(...Object.keys(adverts)), ...Object.fromEntries(pages) };
  }
  show(adverts);
  return Object.assign(site, { show });
}

/** Stores adverts, each given as its key and its fields, as a feed would. */
export function saveAdverts(bot, adverts, site = "agent.example") {
  return bot.store.write(async (tx) => {
    const from = { site, host: site, signals: {}, urlId: null, expiresAt: tx.now + DAY, feedBranch: "" };
    for (const { key, ...data } of adverts) {
      await saveRecord(tx, { type: "property", key, url: `https://${site}/${key}`, data, evidence: {} }, from);
    }
  });
}
