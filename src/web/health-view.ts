// The one view of a health report: for the console, for the owner's link, and as a file.
import { html } from "hono/html";
import { capitalised, count } from "../core/text.ts";
import { type HealthFinding, type HealthReport, verdictOf } from "../operations/health/health.ts";
import { type Asset, asset, badge, hint, type Html, longDate, notice, pageAsFile, safeLink } from "./shell.ts";
import { SHARED_ASSETS } from "./stylesheet.ts";

export const HEALTH_STYLE: Asset = asset(
  "/bot/review/health",
  "css",
  `
.health { max-width: 47.5rem; overflow-wrap: anywhere; }
.health .card { margin: 1rem 0; }
.health .card h2 { margin: .5rem 0 .35rem; font-size: 1.25rem; }
.health .card p, .health .card ul, .health details { margin: 0 0 .6rem; }
.health ul { padding: 0; list-style: none; }
.health li { margin: 0; padding-block: .45rem; border-top: 1px solid var(--line); }
.health summary { color: var(--accent); cursor: pointer; }
`,
);

const SHOWN_PLACES = 3;
const BADGES = { grave: ["bad", "Fix now"], serious: ["warn", "Fix soon"], minor: ["", "When you can"] };

export function healthView(report: HealthReport): Html {
  const { site, lastVisitAt, pagesWaiting, filesChecked, findings, fixed } = report;
  const [worst] = findings;
  const tone = worst?.severity === "grave" ? "bad" : worst || report.unread ? "warn" : "good";
  const mended = [...Map.groupBy(fixed, ({ title }) => title)].map(([title, places]) =>
    html`<li>${title} ${hint(places.length > 1 ? count(places.length, "place") : nameOf(places[0].url, site))}</li>`
  );
  const heading = html`${badge("good", "Fixed")}<h2>Fixed since the last report</h2>`;
  return html`
    <div class="health">
      ${notice(tone, capitalised(verdictOf(report)))}
      <p class="muted">
        ${lastVisitAt && `Last visited on ${longDate(lastVisitAt)}.`}
        ${filesChecked > 0 && `${count(filesChecked, "file")} checked.`}
        ${pagesWaiting > 0 && `Not visited yet: ${count(pagesWaiting, "page")}.`}
      </p>
      ${findings.map((finding) => findingView(finding, site))}
      ${fixed.length > 0 && html`<section class="card">${heading}<ul>${mended}</ul></section>`}
    </div>
  `;
}

function findingView({ severity, title, cost, fix, count, places }: HealthFinding, site: string): Html {
  const [tone, urgency] = BADGES[severity];
  const link = (url: string): Html => safeLink(url, nameOf(url, site));
  const items = places.map(({ url, detail, linkedFrom }, index) =>
    html`<li>${link(url)} <span class="hint">${detail !== places[index - 1]?.detail && detail} ${
      linkedFrom && html`Linked from ${link(linkedFrom)}`
    }</span></li>`
  );
  const unlisted = count - new Set(places.map(({ url }) => url)).size;
  const more = items.slice(SHOWN_PLACES);
  return html`
    <section class="card">
      <span class="badge ${tone}">${urgency}</span>
      <h2>${title}</h2>
      <p>${cost}</p>
      <ul>${items.slice(0, SHOWN_PLACES)}</ul>
      ${more.length > 0 && html`
        <details>
          <summary>${more.length + unlisted} more</summary>
          <ul>${more}</ul>
        </details>
      `}
      <p><b>The fix:</b> ${fix}</p>
    </section>
  `;
}

/** A path is enough on the site's own host. */
function nameOf(address: string, site: string): string {
  const url = URL.parse(address);
  if (url?.hostname.replace(/^www\./, "") !== site.replace(/^www\.|\/.*/g, "")) return address;
  return url.pathname + url.search === "/" ? "Home page" : url.pathname + url.search;
}

/** A whole page that loads nothing. `from` is who it comes from. */
export function healthFile(report: HealthReport, from: { name: string; info_url?: string }): Promise<string> {
  const title = `Health of ${report.site}`;
  const brand = { name: from.name, href: from.info_url ?? "#" };
  const content = html`<h1 class="health">${title}</h1>${healthView(report)}`;
  return pageAsFile({ title, brand, assets: [...SHARED_ASSETS, HEALTH_STYLE] }, content);
}
