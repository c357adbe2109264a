// From one page's right value, to a preview of all that would change, to a saved rule.
import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { FieldError, NotFoundError } from "../../../core/errors.ts";
import type { Finding } from "../../../core/records.ts";
import { parseAddress, siteOf } from "../../../core/site.ts";
import { count } from "../../../core/text.ts";
import { fieldLabel, valueText } from "../../../operations/review/values.ts";
import { changesIn, Sample } from "../../../operations/sites/sample.ts";
import { pageOfRecord, type Taught, type Teaching, teachPage } from "../../../operations/sites/teaching.ts";
import { totalsOf } from "../../../operations/sites/totals.ts";
import { fieldNamesOf } from "../../../record-types/registry.ts";
import type { WebDeps } from "../../deps.ts";
import { button, postForm, searchForm } from "../../form-view.ts";
import { type Form, lookUp } from "../../forms.ts";
import { badge, facts, type Html, notice, safeLink } from "../../shell.ts";
import { post, show } from "../frame.ts";
import { empty, long, parameter, sitePath, table, time, urlCell, withParameters } from "../parts.ts";

export function teachPath(url: string, field?: string): string {
  return `/teach?${new URLSearchParams({ url, ...field && { field } })}`;
}

export function teachRoutes(app: Hono, deps: WebDeps): void {
  const { store, policy } = deps;
  const qualityPath = (c: Context): string => `${sitePath(siteOf(addressIn(c).hostname))}/quality`;
  app.get("/records/:id{[0-9]{1,15}}/teach", async (c) => {
    const url = await pageOfRecord(store, Number(c.req.param("id")));
    if (!url) throw new NotFoundError("There is no such record from a page. It may have been withdrawn, or fed.");
    return await teachingPage(c, url);
  });
  app.get("/teach", (c) => teachingPage(c, addressIn(c)));
  post(app, "/teach/fetch", (c) => teachPath(addressIn(c).href, parameter(c, "field")), async (_, c) => {
    await (await Sample.of(store, policy, addressIn(c))).askForPages();
    return "Asked for the page, and for a few like it.";
  });
  post(app, "/teach/save", qualityPath, async (form, c) => {
    const { saved } = await teachPage(deps, { ...teachingIn(addressIn(c), form), save: true });
    return saved.length > 0
      ? "The rule is saved and in force. A crawl will read the site's other pages again."
      : { warn: "Nothing was saved, since the page's copy has expired. It has been asked for again." };
  });

  async function teachingPage(c: Context, url: URL): Promise<Response> {
    const sample = await Sample.of(store, policy, url);
    const [page] = await sample.pages(1);
    const { dueAt, failure } = page ? {} : await sample.progress();
    const content = html`
      <p class="crumb"><a href="${sitePath(sample.origin.site)}/quality">Quality of ${sample.origin.site}</a></p>
      <h1>Teach a value</h1>
      <p class="about">Give the right value for ${long(safeLink(url.href))}, as that page shows it.</p>
      ${failure && notice("warn", `Its last visit gave nothing to teach from: ${failure}.`)}
      ${page ? await lessonView(c, deps, url, (await sample.read(page))[0]) : await waitingView(c, deps, url, dueAt)}
    `;
    return show(c, "Teach a value", content, dueAt && 2);
  }
}

function addressIn(c: Context): URL {
  const url = parseAddress(parameter(c, "url") ?? "");
  if (!url) throw new FieldError("url", "Give the address of one of the site's pages.");
  return url;
}

function teachingIn(url: URL, { field = "", value, none }: Form): Teaching {
  return none ? { url, noItem: true } : { url, set: { [field]: value ?? "" } };
}

async function waitingView(c: Context, { store, policy }: WebDeps, url: URL, dueAt?: number): Promise<Html> {
  if (dueAt === undefined) {
    const path = teachPath(url.href, parameter(c, "field")).replace("?", "/fetch?");
    const words =
      "There is no working copy of it. The crawl can fetch it and a few like it, and keep them to teach from.";
    return html`<p class="about">${words}</p> ${postForm(c, path, [html`<button autofocus>Fetch the pages</button>`])}`;
  }
  const start = !(await totalsOf(store, policy)).running &&
    html`No crawl is running, so run <code>houseguest crawl</code>.`;
  const from = time(dueAt, { seconds: true });
  return notice("warn", html`It may be fetched from ${from}. ${start} This page waits for it.`);
}

async function lessonView(c: Context, deps: WebDeps, url: URL, item?: Finding): Promise<Html> {
  const asked = { field: parameter(c, "field"), value: parameter(c, "value"), none: parameter(c, "none") };
  const taught = (asked.value || asked.none) && await lookUp(c, () => teachPage(deps, teachingIn(url, asked)));
  const fields = fieldNamesOf(item?.type ?? deps.policy.collect[0]) ?? [];
  const choices = Object.fromEntries(fields.map((name) => [name, fieldLabel(name)]));
  const form = searchForm(c, [
    html`<input type="hidden" name="url" value="${url.href}">`,
    { name: "field", label: "Field", kind: "menu", choices },
    { name: "value", label: "Right value", required: true },
    button("Preview"),
    html`<a class="button quiet" href="${withParameters(c, { value: undefined, none: 1 })}">This is no item</a>`,
  ]);
  const save = postForm(c, teachPath(url.href).replace("?", "/save?"), [button("Save the rule")], { hidden: asked });
  if (taught) return html`${form} ${previewView(taught)} ${save}`;
  const values = Object.entries(item?.data ?? {})
    .map(([name, value]): [string, Html] => [fieldLabel(name), long(valueText(name, value))]);
  const now = item ? html`<div class="card">${facts(values)}</div>` : empty("It gives no record.");
  return html`${form} <h2>What it gives now</h2> ${now}`;
}

function previewView({ toml, previews }: Taught): Html {
  const rows = previews.map((preview) => {
    const changes = changesIn(preview).map((words) => html`<div class="long">${words}</div>`);
    const isIdle = toml && Object.keys(preview.read).length === 0;
    return [
      urlCell(preview.url),
      changes.length > 0 ? html`${changes}` : isIdle ? badge("warn", "Not found") : badge("plain", "Same"),
    ];
  });
  const changed = previews.filter((preview) => preview.lacks.length === 0 && changesIn(preview).length > 0).length;
  return html`
    <h2>What would change</h2>
    <p class="about">It changes ${changed} of the ${count(previews.length, "record")} tried. Once saved, it holds for
      ${toml ? "all of the site's items" : "all pages with such an address and such a heading"}.</p>
    ${table(["Page", "With the rule"], rows)}
  `;
}
