// A small model of a document, so that the bot page is written once and rendered as HTML and as Markdown.
import { html } from "hono/html";
import { figure } from "../../core/text.ts";
import type { Html } from "../shell.ts";

/** A link's `href` comes from the policy or from us, never from a site. */
export type Inline = string | { code: string } | { label: string; href: string };
export type Text = Inline[];

export type Block =
  | { paragraph: Text }
  | { heading: string }
  | { sample: string }
  | { list: Text[] }
  | { facts: [term: string, value: Text][] }
  | { actions: { label: string; href: string }[] }
  | { promises: { id: string; title: string; text: Text }[] };

export interface Section {
  id: string;
  title: string;
  blocks: Block[];
}

export interface Article {
  title: string;
  lead: Text;
  summary: Block[];
  sections: Section[];
}

type Piece = Inline | Text | number | false | undefined;

/** A template of running text. Line breaks in it are spaces, and a false piece is left out. */
export function text(words: TemplateStringsArray, ...pieces: Piece[]): Text {
  return words.flatMap((run, index) => {
    const piece = pieces[index];
    return [run.replace(/\s+/g, " "), typeof piece === "number" ? figure(piece) : piece || []].flat();
  });
}

export function paragraph(words: TemplateStringsArray, ...pieces: Piece[]): Block {
  return { paragraph: text(words, ...pieces) };
}

export function code(literal: string): Inline {
  return { code: literal };
}

export function link(href: string, label: string = href.replace(/^mailto:/, "")): Inline {
  return { label, href };
}

export function articleHtml({ title, lead, summary, sections }: Article): Html {
  const contents = sections.map(({ id, title }) => html`<li><a href="#${id}">${title}</a></li>`);
  return html`
    <h1>${title}</h1>
    <p class="lead">${lead.map(inlineHtml)}</p>
    <div class="card">${summary.map(blockHtml)}</div>
    <nav class="contents" aria-label="On this page">
      <ol>${contents}</ol>
    </nav>
    ${sections.map(({ id, title, blocks }) =>
      html`<section id="${id}"><h2>${title}</h2>${blocks.map(blockHtml)}</section>`
    )}
  `;
}

// deno-fmt-ignore
function blockHtml(block: Block): Html {
  if ("paragraph" in block) return html`<p>${block.paragraph.map(inlineHtml)}</p>\n`;
  if ("heading" in block) return html`<h3>${block.heading}</h3>\n`;
  if ("sample" in block) return html`<pre>${block.sample}</pre>\n`;
  if ("list" in block) return html`<ul>${block.list.map((item) => html`<li>${item.map(inlineHtml)}</li>`)}</ul>\n`;
  if ("facts" in block) {
    const rows = block.facts.map(([term, value]) => html`<dt>${term}</dt><dd>${value.map(inlineHtml)}</dd>\n`);
    return html`<dl class="facts">${rows}</dl>\n`;
  }
  if ("actions" in block) {
    const buttons = block.actions.map(({ label, href }, index) =>
      html`<a class="${index === 0 ? "button" : "button quiet"}" href="${href}">${label}</a>\n`);
    return html`<p class="actions">${buttons}</p>\n`;
  }
  const rows = block.promises.map(({ id, title, text }) =>
    html`<div id="${id}"><dt>${title} <a href="#${id}">${id}</a></dt><dd>${text.map(inlineHtml)}</dd></div>\n`);
  return html`<dl class="promises">${rows}</dl>\n`;
}

function inlineHtml(inline: Inline): Html | string {
  if (typeof inline === "string") return inline;
  return "code" in inline ? html`<code>${inline.code}</code>` : html`<a href="${inline.href}">${inline.label}</a>`;
}

export function articleMarkdown({ title, lead, summary, sections }: Article): string {
  const parts = sections.flatMap(({ id, title, blocks }) => [
    `## ${anchor(id)}${escaped(title)}`,
    ...blocks.map(blockMarkdown),
  ]);
  return [`# ${escaped(title)}`, textMarkdown(lead), ...summary.map(blockMarkdown), ...parts].join("\n\n") + "\n";
}

function blockMarkdown(block: Block): string {
  if ("paragraph" in block) return textMarkdown(block.paragraph);
  if ("heading" in block) return `### ${escaped(block.heading)}`;
  if ("sample" in block) return `\`\`\`text\n${block.sample}\n\`\`\``;
  const items = "list" in block
    ? block.list.map(textMarkdown)
    : "facts" in block
    ? block.facts.map(([term, value]) => `**${escaped(term)}:** ${textMarkdown(value)}`)
    : "actions" in block
    ? block.actions.map((action) => textMarkdown([action]))
    : block.promises.map(({ id, title, text }) => `${anchor(id)}**${title}** (\`${id}\`). ${textMarkdown(text)}`);
  return items.map((item) => `- ${item}`).join("\n");
}

function textMarkdown(text: Text): string {
  return text.map((inline) => {
    if (typeof inline === "string") return escaped(inline);
    if ("code" in inline) return `\`${inline.code.replaceAll("`", "%60")}\``;
    return `[${escaped(inline.label)}](${
      inline.href.replace(/[()<>\\\s]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`)
    })`;
  }).join("").replace(/ {2,}/g, " ").trim().replace(/^(\d*)([-+.)])(?= )/, "$1\\$2");
}

function anchor(id: string): string {
  return `<a id="${id}"></a>`;
}

function escaped(words: string): string {
  return words.replace(/\s+/g, " ").replace(/[\\`*_[\]<>#&|~]/g, "\\$&");
}
