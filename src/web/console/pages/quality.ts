import type { Hono } from "hono";
import { html } from "hono/html";
import { shownHost } from "../../../core/site.ts";
import { capitalised, count, figure } from "../../../core/text.ts";
import { MINUTE } from "../../../core/time.ts";
import { fieldLabel } from "../../../operations/review/values.ts";
import {
  exampleText,
  lastQualities,
  qualityTotals,
  type SiteQuality,
  siteQuality,
} from "../../../operations/sites/quality.ts";
import { ofKnownSite } from "../../../operations/sites/site-status.ts";
import { removeRule } from "../../../operations/sites/teaching.ts";
import { RECORD_TYPES } from "../../../record-types/registry.ts";
import { percent } from "../../../site/quality/figures.ts";
import { savedRules } from "../../../site/teaching/rules.ts";
import { badge, type Cell, facts, hint, type Html, notice } from "../../shell.ts";
import type { ConsoleDeps } from "../background.ts";
import { post, show } from "../frame.ts";
import {
  buttonForm,
  empty,
  idParameter,
  long,
  pager,
  sentence,
  siteIn,
  siteLink,
  sitePath,
  table,
  time,
  urlCell,
} from "../parts.ts";
import { teachPath } from "./teach.ts";

const WORST = 10;
const ON_A_PAGE = 40;

/** Starts a check of the sites that have had requests since their last. Says whether that is still going on. */
export async function isCheckingQuality({ qualityChecks }: ConsoleDeps): Promise<boolean> {
  return (await qualityChecks.latest("", MINUTE)).working;
}

export function qualityRoutes(app: Hono, deps: ConsoleDeps): void {
  const { store, policy } = deps;
  const keyFields = [
    ...new Set(policy.collect.flatMap((type) => RECORD_TYPES.get(type)?.keyFields.map(([field]) => field) ?? [])),
  ];
  const sitesTable = (sites: SiteQuality[]): Html =>
    table(
      ["Site", "Warnings", "#Records", ...keyFields.map((field) => `#${fieldLabel(field)}`)],
      sites.map((quality) => rowOf(quality, keyFields)),
      "No site has been checked yet.",
    );

  app.get("/quality", async (c) => {
    const isChecking = await isCheckingQuality(deps);
    const offset = idParameter(c, "from") ?? 0;
    const { sites, warned } = await qualityTotals(store);
    const shown = await lastQualities(store, { offset, limit: ON_A_PAGE });
    const worst = offset === 0 ? shown.splice(0, Math.min(warned, WORST)) : [];
    const summary = warned > 0
      ? notice("warn", `Warnings stand against ${figure(warned)} of ${count(sites, "site")}.`)
      : sites > 0 && notice("good", "No site has a warning.");
    const content = html`
      <h1>Quality</h1>
      <p class="about">How full each site's records are, and what looks wrong.
        ${isChecking && "Sites are being checked. This page refreshes until that is done."}</p>
      ${summary} ${worst.length > 0 && html`<h2>Look at these first</h2>${sitesTable(worst)}`}
      ${worst.length > 0 && shown.length > 0 && html`<h2>The other sites</h2>`}
      ${(worst.length === 0 || shown.length > 0) && sitesTable(shown)}
      ${pager(c, "from", offset + ON_A_PAGE < sites ? offset + ON_A_PAGE : undefined)}
    `;
    return show(c, "Quality", content, isChecking && 2);
  });

  app.get("/sites/:site/quality", async (c) => {
    const site = siteIn(c);
    const quality = ofKnownSite(site, await siteQuality(store, policy, site));
    const fields = Object.entries(quality.fill).map(([field, share]): [string, Cell] => [
      fieldLabel(field),
      html`<span class="share"><meter value="${share}" aria-hidden="true"></meter> ${percent(share)}</span>`,
    ]);
    const rules = (await savedRules(store.db, site)).map(({ id, says, savedAt }) => [
      long(capitalised(says)),
      time(savedAt),
      buttonForm(c, `${sitePath(site)}/rules/${id}/remove`, "Remove"),
    ]);
    const query = new URLSearchParams({ site });
    const content = html`
      <p class="crumb">${siteLink(site)}</p>
      <h1>Quality</h1>
      ${quality.warnings.length > 0 ? quality.warnings.map(warningView) : notice("good", "Nothing looks wrong.")}
      <h2>Fields of its ${count(quality.records, "record")}</h2>
      <p class="about">To have a missing or wrong field read, open one of
        <a href="/records?${query}">its records</a> and teach the right value, or name any of its pages.</p>
      <form action="/teach" class="filters">
        <div class="field address"><label for="url">Page</label><input id="url" name="url" inputmode="url" required></div>
        <button class="quiet">Teach from it</button>
      </form>
      ${fields.length > 0 ? html`<div class="card">${facts(fields)}</div>` : empty("It has no records.")}
      ${rules.length > 0 && html`<h2>Saved rules</h2> ${table(["Rule", "Saved", ""], rules)}`}
    `;
    return show(c, `Quality of ${site}`, content);
  });

  post(app, "/sites/:site/rules/:id/remove", (c) => `${sitePath(siteIn(c))}/quality`, async (_, c) => {
    return `Removed the rule that ${(await removeRule(store, policy, { id: c.req.param("id")! })).says}.`;
  });
}

function warningView({ code, detail, fix, examples }: SiteQuality["warnings"][number]): Html {
  const rows = examples.map((example) => [
    urlCell(example.url),
    long(exampleText(example)),
    code !== "failing" && html`<a class="button quiet small" href="${teachPath(example.url, example.field)}">Teach</a>`,
  ]);
  return html`
    <h2>${codeBadge(code)}</h2>
    <p class="long">${sentence(detail)} <b>${sentence(fix)}</b></p>
    ${rows.length > 0 && table(["For example", "Gives", ""], rows)}
  `;
}

function rowOf({ site, records, fill, warnings }: SiteQuality, fields: readonly string[]): Cell[] {
  const lines = warnings.map(({ code, detail }) =>
    html`<div class="long warning">${codeBadge(code)} ${hint(sentence(detail))}</div>`
  );
  return [
    html`<a href="${sitePath(site)}/quality">${shownHost(site)}</a>`,
    lines.length > 0 ? html`${lines}` : "None",
    figure(records),
    ...fields.map((field) => field in fill ? percent(fill[field]) : ""),
  ];
}

function codeBadge(code: string): Html {
  return badge("warn", capitalised(code.replace("-", " ")));
}
