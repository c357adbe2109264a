import type { Hono } from "hono";
import { html } from "hono/html";
import { FieldError, NotFoundError } from "../../../core/errors.ts";
import { count } from "../../../core/text.ts";
import { spellDuration } from "../../../core/time.ts";
import { fieldLabel, valueText } from "../../../operations/review/values.ts";
import { type Preview, type Teachable, teachable, teachFromCopy } from "../../../operations/sites/teaching.ts";
import type { Policy, Rule } from "../../../policy/policy.ts";
import { fieldNamesOf } from "../../../record-types/registry.ts";
import { ruleText } from "../../../site/teaching/teach.ts";
import type { WebDeps } from "../../deps.ts";
import { searchForm } from "../../form-view.ts";
import { lookUp } from "../../forms.ts";
import { type Html, notice, safeLink } from "../../shell.ts";
import { consolePage } from "../frame.ts";
import { badge, parameter, table, urlCell } from "../parts.ts";
import { titleOf } from "./records.ts";

export function teachRoutes(app: Hono, { store, policy }: WebDeps): void {
  app.get("/records/:id{[0-9]{1,15}}/teach", async (c) => {
    const id = Number(c.req.param("id"));
    const subject = await teachable(store, policy, id);
    if (!subject) throw new NotFoundError("There is no such record. It may have been withdrawn.");
    const { record, urlId } = subject;
    const [field, value] = [parameter(c, "field"), parameter(c, "value")];
    const taught = field && urlId && await lookUp(c, () => {
      if (!value) throw new FieldError("value", "Type the value as the page shows it.");
      return teachFromCopy(store, policy, subject, { [field]: value });
    });
    const choices = Object.fromEntries((fieldNamesOf(record.type) ?? []).map((name) => [name, fieldLabel(name)]));
    const content = html`
      <p class="crumb"><a href="/records/${id}">${titleOf(record)}</a></p>
      <h1>Teach a value</h1>
      <p class="about">Give the right value for <span class="long">${safeLink(record.url)}</span>, and get a rule that
        finds it on the pages like it. Nothing is changed until you add the rule to the policy.</p>
      ${urlId === undefined ? withoutCopy(subject, policy) : searchForm(c, (box) =>
        html`
          ${box({ name: "field", label: "Field", kind: "menu", choices })}
          ${box({ name: "value", label: "Right value", required: true })}
          <button>Preview the rule</button>
        `)}
      ${taught && ruleView(taught.rule, taught.previews, field, record.site)}
    `;
    return c.html(consolePage(c, policy, { title: "Teach a value" }, content));
  });
}

function withoutCopy({ record }: Teachable, { keep }: Policy): Html {
  const why = keep.copies === 0
    ? "The policy keeps no working copies of pages (keep.copies)."
    : `There is no working copy of this page. One is kept for ${spellDuration(keep.copies)} after a page has changed.`;
  const url = `'${record.url.replaceAll("'", "%27")}'`;
  return html`
    ${notice("warn", `${why} Save the page from a browser, and teach it with the command.`)}
    <pre>houseguest teach page.html --type ${record.type} --url ${url} --set FIELD=VALUE</pre>
  `;
}

function ruleView(rule: Rule, previews: Preview[], field: string, site: string): Html {
  const shown = (value: unknown): string => value === undefined ? "nothing" : valueText(field, value);
  const rows = previews.map(({ url, now, read }) => [
    urlCell(url),
    now ? shown(now[field]) : "no record",
    shown(read[field]),
    read[field] === undefined
      ? badge("warn", "Not found")
      : shown(read[field]) === shown(now?.[field])
      ? badge("plain", "Same")
      : badge("good", "Changes"),
  ]);
  const found = previews.filter(({ read }) => read[field] !== undefined).length;
  return html`
    <h2>The rule</h2>
    <pre>${ruleText(rule)}</pre>
    <p class="about">Append it to the policy file. <code>houseguest reextract --site ${site}</code> then applies it to
      the working copies, and each other page gets it at its next visit.</p>
    <h2>On the working copies</h2>
    <p class="about">It reads ${found} of the ${count(previews.length, "page")} tried.</p>
    ${table(["Page", "Now", "With the rule", "Result"], rows, "")}
  `;
}
