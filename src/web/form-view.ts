// Draws forms. One that was refused comes back with what was typed, and with the box at fault marked and focused.
import { randomBytes } from "node:crypto";
import type { Context } from "hono";
import { html, raw } from "hono/html";
import { capitalised } from "../core/text.ts";
import { type Form, type Refusal, refusalOf } from "./forms.ts";
import type { Html } from "./shell.ts";

/** It has no `maxlength`, with which a browser would cut a paste short without a word. */
export interface Box {
  name: string;
  label: string;
  hint?: Html | string;
  placeholder?: string;
  value?: string;
  required?: boolean;
  /** `address` is a host or a URL. `menu` and `radio` offer `choices`. */
  kind?: "text" | "address" | "lines" | "password" | "tick" | "menu" | "radio" | "file";
  /** Each value's words. */
  choices?: Record<string, string>;
}

/** A form is a list of these. `wrap` puts some inside an element, and what is false is left out. */
export type Part = Box | Html | { parts: Part[]; wrap(parts: Html): Html } | false | undefined;

export interface FormOptions {
  style?: string;
  /** Tells apart the forms of a page that are sent to one path. */
  id?: string;
  /** `seen`, for one, says what the page showed, so that a stale page overwrites nothing. */
  hidden?: Form;
  /** Folds the form away behind these words. */
  folded?: { summary: string; label?: string };
  hasFile?: boolean;
}

/** What forms carry for the server's sake, and nobody typed. */
const UNTYPED = new Set(["csrf", "once", "form", "seen", "ids", "verdict", "record", "field", "next", "held"]);

export function button(words: string, style?: string): Html {
  return html`<button class="${style}">${words}</button>`;
}

export function postForm(c: Context, path: string, parts: Part[], options: FormOptions = {}): Html {
  const { style = "actions", id, hidden, folded, hasFile } = options;
  const refusal = refusalFor(c, id ?? path.split(/[?#]/)[0]);
  const carried = { csrf: c.get("csrf"), once: randomBytes(9).toString("base64url"), form: id, ...hidden };
  const encoding = hasFile && raw('enctype="multipart/form-data"');
  const inside = [hiddenFields(carried), drawn(parts, refusal, refusal?.typed)];
  const form = html`<form method="post" action="${path}" class="${style}" ${encoding}>${inside}</form>`;
  if (!folded) return form;
  const { summary, label = summary } = folded;
  return html`<details ${refusal && "open"}><summary aria-label="${label}">${summary}</summary>${form}</details>`;
}

/** A form that only reads. Its boxes hold what the page's address asks for, and `lookUp` gives it its errors. */
export function searchForm(c: Context, parts: Part[], style: string = "filters"): Html {
  const boxes = drawn(parts, refusalFor(c, "search"), c.req.query());
  return html`<form action="${c.req.path}" class="${style}" role="search">${boxes}</form>`;
}

/** For the top of a page that no longer has the form that was refused. Ask once the page's forms are drawn. */
export function strayRefusal(c: Context): Html | undefined {
  const refusal = refusalOf(c);
  if (!refusal || refusal.isShown) return undefined;
  const words = typedEntries(refusal.typed).map(([, value]) => value).filter(Boolean).join("\n");
  return html`${alert(refusal)}${
    words && html`
      <p class="hint">What you typed:</p>
      <pre>${words}</pre>
    `
  }`;
}

/** Any form again, from its fields alone, for when its own page cannot be drawn. */
export function formAgain(c: Context, typed: Form): Html {
  const { pathname, search } = new URL(c.req.url);
  const hidden = Object.fromEntries(Object.entries(typed).filter(([name]) => UNTYPED.has(name)));
  hidden.csrf = c.get("csrf") ?? typed.csrf;
  const boxes = typedEntries(typed)
    .map(([name, value]): Box => ({
      name,
      value,
      label: capitalised(name),
      kind: /\n|.{80}/.test(value) ? "lines" : "text",
    }));
  const path = pathname.replace(/^\/+/, "/") + search;
  return postForm(c, path, [...boxes, html`<button autofocus>Send it again</button>`], { style: "card", hidden });
}

function typedEntries(typed: Form): [string, string][] {
  return Object.entries(typed as Record<string, string>).filter(([name]) => !UNTYPED.has(name) && name !== "token");
}

function refusalFor(c: Context, form: string): Refusal | undefined {
  const refusal = refusalOf(c);
  if (!refusal || refusal.isShown || refusal.form !== form && encodeURI(refusal.form) !== form) return undefined;
  return Object.assign(refusal, { isShown: true });
}

function hiddenFields(fields: Form): Html[] {
  return Object.entries(fields).filter(([, value]) => value !== undefined)
    .map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`);
}

/** The message stands by the box at fault, where a phone will scroll to. Without one, it takes the focus itself. */
function drawn(parts: Part[], refusal: Refusal | undefined, typed: Form | undefined): Html {
  let isMarked = false;
  function draw(part: Part): Html {
    if (part && "wrap" in part) return part.wrap(html`${part.parts.map(draw)}`);
    if (!part || !("name" in part)) {
      return html`
        ${part}
      `;
    }
    const isAtFault = refusal?.field === part.name;
    isMarked ||= isAtFault;
    const value = typed?.[part.name] ?? (typed && part.kind === "tick" ? "" : part.value);
    return boxView({ ...part, value }, isAtFault ? refusal.message : undefined);
  }
  const boxes = parts.map(draw);
  return html`${refusal && !isMarked && alert(refusal)}${boxes}`;
}

function alert({ message }: Refusal): Html {
  return html`<div class="notice bad" role="alert" tabindex="-1" autofocus>${message}</div>`;
}

function boxView(box: Box, fault: string | undefined): Html {
  const { name, label, hint, value, kind = "text", choices = {} } = box;
  const id = `${name}-${randomBytes(4).toString("hex")}`;
  const marks = fault !== undefined && html`aria-invalid="true" aria-describedby="${id}-fault" autofocus`;
  const message = fault !== undefined && html`<p class="fault" id="${id}-fault" role="alert">${fault}</p>`;
  function choice(type: string, key: string, words: string, isChosen: boolean): Html {
    const input = html`<input type="${type}" name="${name}" value="${key}" ${isChosen && "checked"} ${marks}>`;
    return html`<label class="choice">${input}${words}</label>`;
  }
  if (kind === "tick") return html`<div class="field">${choice("checkbox", "on", label, !!value)}${message}</div>`;
  if (kind === "radio") {
    const options = Object.entries(choices).map(([key, words]) => choice("radio", key, words, key === value));
    return html`<fieldset><legend>${label}</legend>${options}${message}</fieldset>`;
  }
  return html`
    <div class="field ${kind}">
      <label for="${id}">${label} ${hint && html`<span class="hint">${hint}</span>`}</label>
      ${control(box, html`id="${id}" name="${name}" ${box.required && "required"} ${marks}`)} ${message}
    </div>
  `;
}

function control({ kind, value, placeholder, choices = {} }: Box, common: Html): Html {
  // deno-fmt-ignore
  if (kind === "lines") return html`<textarea ${common} rows="4" placeholder="${placeholder}">${value}</textarea>`;
  if (kind === "file") return html`<input ${common} type="file">`;
  if (kind === "password") return html`<input ${common} type="password" autocomplete="current-password" autofocus>`;
  if (kind === "menu") {
    const options = Object.entries(choices).map(([key, words]) =>
      html`<option value="${key}" ${key === value && "selected"}>${words}</option>`
    );
    return html`<select ${common}>${options}</select>`;
  }
  const typing = kind === "address" && html`inputmode="url" autocapitalize="none" spellcheck="false"`;
  return html`<input ${common} value="${value}" placeholder="${placeholder}" ${typing}>`;
}
