import { reviews } from "../../src/records/review.ts";
import { addConsent } from "../../src/registers/consents.ts";
import { wakeAllSites } from "../../src/store/sites.ts";
import { testBot } from "./bot.ts";
import { mockSite } from "./mock-site.ts";

export const MAIN_PHONE = "+441134960123";
export const OTHER_PHONE = "+441134960456";

export const BRANCHES = [
  { town: "Leeds", address: "12 Mill Road, Leeds LS1 4AP", phone: "0113 496 0001", hours: "9am - 5pm" },
  { town: "York", address: "3 Castle Street, York YO1 8AN", phone: "01904 496002", hours: "8am - 6pm" },
  { town: "Harrogate", address: "40 Station Parade, Harrogate HG1 1TS", phone: "01423 496003", hours: "10am - 4pm" },
];

/**
 * A hairdresser's three pages, and one for each of its `branches` if it has any. `facts` is read on each request, so a
 * test can change what the site says.
 */
export function salonPages(facts = {}) {
  const page = (title, body) => () => {
    const { name = "Willow Hair", phone = "0113 496 0123", origin = "", branches = [] } = facts;
    const salons = branches.map(({ town }) => `<a href="/salons/${town.toLowerCase()}">${town}</a>`).join(" ");
    const office = salons && "<p>Registered office: 1 Accountants Way, Manchester M1 4BT</p>";
    return `<!doctype html><html lang="en-GB"><title>${title} | ${name}</title>
      <meta property="og:site_name" content="${name}"><header><a href="/">${name}</a>
      <nav><a href="${origin}/prices">Prices</a> <a href="${origin}/contact">Contact</a>${salons}</nav></header>
      <main>${
      body(facts)
    }</main><footer><p>Call us on <a href="tel:${phone}">${phone}</a></p><p>© 2026 ${name}</p>${office}</footer>`;
  };
  const branchPage = (town) => () => {
    const branch = facts.branches?.find((branch) => branch.town === town);
    const body = () =>
      `<h1>${town}</h1><p>${branch.address}<p>Tel: ${branch.phone}<p>Open Monday to Friday ${branch.hours}`;
    return branch ? page(town, body)() : { status: 404 };
  };
  return {
    "/": page(
      "Home",
      ({ closes = "5pm", branches }) =>
        branches
          ? "<h1>Welcome</h1>"
          : `<h1>Welcome</h1><h2>Opening hours</h2><p>Monday to Friday 9am - ${closes}</p><p>Saturday 9am - 1pm</p>
      <p>Sunday closed</p>`,
    ),
    "/prices": page(
      "Prices",
      ({ cut = "Dry cut", price = "18" }) =>
        `<h1>Price list</h1><table><tr><td>${cut}</td><td>£${price}</td></tr><tr><td>Blow dry</td><td>£25</td></tr>
      <tr><td>Full head colour</td><td>£60</td></tr></table>`,
    ),
    "/contact": page("Contact", ({ phone = "0113 496 0123", email = "hello@willow.example", extra = "", branches }) => {
      const { second = "0113 496 0456", address = "12 Mill Road, Leeds LS1 4AP" } = facts;
      const mail = `<p>Email: <a href="mailto:${email}">${email}</a></p>`;
      const details = branches
        ? mail + branches.map(({ town, address }) => `<h2>${town}</h2><p>${address}</p>`).join("")
        : `<p>Tel: ${phone}</p><p>${second && `Tel: ${second}`}</p>${mail}<address>${address}</address>`;
      return `${extra}<h1>Contact us</h1>${details}`;
    }),
    ...Object.fromEntries(BRANCHES.map(({ town }) => [`/salons/${town.toLowerCase()}`, branchPage(town)])),
  };
}

/** A business bot that has crawled a salon at each of `hosts`. The first one's `facts` can be changed. */
export async function crawledSalon({ hosts = ["willow.example"], paths = ["/"], facts = {}, ...settings } = {}) {
  const stack = new AsyncDisposableStack();
  const [own, others] = [salonPages(facts), salonPages({ name: "Rival Cuts", phone: "0113 496 0999" })];
  const site = stack.use(
    await mockSite((hit) => (hit.host.replace(/^www\./, "").startsWith(hosts[0]) ? own : others)[hit.path]),
  );
  const bot = stack.use(
    await testBot({
      preset: "business",
      seeds: hosts.flatMap((host) => paths.map((path) => `http://${host}:${site.port}${path}`)),
      network: {
        resolve: Object.fromEntries(hosts.flatMap((host) => [[host, site.address], [`www.${host}`, site.address]])),
      },
      ...settings,
    }),
  );
  for (const host of hosts) await addConsent(bot.store, host, { kind: "owner" });
  await bot.crawl();
  const entries = async (host = hosts[0]) =>
    (await Array.fromAsync(reviews(bot.store.db, await bot.store.now(), { host }))).flatMap((review) => review.entries);
  return {
    bot,
    site,
    facts,
    entries,
    /** The id of the entry whose value holds `words`. */
    idOf: async (words, host?) => (await entries(host)).find(({ value }) => JSON.stringify(value).includes(words)).id,
    profile: async () => (await bot.records()).find(({ key }) => key.endsWith(hosts[0]))?.data,
    async recrawl(changes = {}) {
      Object.assign(facts, changes);
      // PostgreSQL keeps its own time, so the pages are made due instead of waited for.
      await bot.store.write(async (tx) => {
        await tx.db.updateTable("urls").set({ due_at: tx.now }).where("state", "=", "waiting").execute();
        await wakeAllSites(tx);
      });
      await bot.crawl();
    },
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}
