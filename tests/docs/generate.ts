// `deno task generate` rewrites all that follows from the declarations. generated.test.ts holds that it is current.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { Command } from "commander";
import { addCommands } from "../../src/cli/declared.ts";
import * as OPERATIONS from "../../src/operations/all.ts";
import { declarationsIn } from "../../src/operations/operation.ts";
import { RECORD_TYPES } from "../../src/record-types/registry.ts";
import { endpointOf } from "../../src/web/api/route.ts";
import { referencePage } from "../policy/reference-page.ts";
import { bullets } from "./markdown.ts";

const inCheckout = (path) => new URL(`../../${path}`, import.meta.url);
export const textOf = (path) => readFileSync(inCheckout(path), "utf8");

/** A new user needs these first. The rest follow by name. */
const FIRST = ["demo", "init", "crawl", "export", "status"];

/** Where the manual says more, by a command's first word. */
const TOPICS = {
  "audit": "audit.md#audit",
  "backup": "deploy.md#backup-and-restore",
  "restore": "deploy.md#backup-and-restore",
  "copy": "postgresql.md#copy-a-sqlite-crawl",
  "crawl": "crawling.md",
  "doctor": "deploy.md#doctor",
  "explain": "audit.md#explain",
  "export": "records.md",
  "places": "search.md#places",
  "health": "health.md",
  "import": "feeds.md",
  "init": "policy.md",
  "keys": "promises.md#signatures",
  "offers": "parts.md#offers",
  "quote": "parts.md#quotes",
  "optout": "serve.md#opt-outs",
  "quality": "quality.md",
  "reextract": "extraction.md#when-a-site-is-misread",
  "refresh": "refresh.md",
  "requests": "audit.md#requests",
  "review": "business.md",
  "serve": "serve.md",
  "systemd": "deploy.md#systemd",
  "takedown": "takedowns.md",
  "teach": "quality.md#teach",
  "rules": "quality.md#teach",
  "remove": "quality.md#remove-a-site",
  "tokens": "api.md#tokens",
  "webhooks": "webhooks.md",
};

/** Each file that adds commands, as `src/cli` imports it, with the commands that it adds. */
export async function commandModules() {
  const paths = [
    ...[...textOf("src/operations/all.ts").matchAll(/from "\.\/(.*)"/g)].map(([, path]) => `../operations/${path}`),
    ...readdirSync(inCheckout("src/cli/commands")).sort().map((name) => `./commands/${name}`),
  ];
  const modules = [];
  for (const path of paths) {
    const program = new Command();
    addCommands(program, await import(new URL(path, inCheckout("src/cli/")).href));
    if (program.commands.length > 0) modules.push({ path, commands: program.commands });
  }
  const place = ({ commands: [first] }) => `${[...FIRST, first.name()].indexOf(first.name())} ${first.name()}`;
  return modules.sort((a, b) => place(a).localeCompare(place(b), "en"));
}

/** The commands that can be run: `optout add`, but not `optout`. */
export function runnable(modules) {
  return modules.flatMap(({ commands }) => commands).flatMap((command) =>
    command.commands.length > 0
      ? command.commands.map((part) => ({ name: `${command.name()} ${part.name()}`, command: part }))
      : [{ name: command.name(), command }]
  );
}

function moduleList(modules) {
  const lines = modules.map(({ path, commands }) =>
    `  [[${commands.map((command) => `"${command.name()}"`).join(", ")}], "${path}"],`
  );
  return `// Written by \`deno task generate\`, from operations/all.ts and the files in commands/.

/** In the order of \`--help\`. */
export const MODULES: [commands: string[], path: string][] = [
${lines.join("\n")}
];
`;
}

const code = (names) => names.map((name) => `\`${name}\``).join(", ");

function commandList(modules) {
  const rows = runnable(modules).map(({ name, command }) => {
    const words = command.registeredArguments.map((argument) => {
      const word = argument.name().toUpperCase() + (argument.variadic ? "…" : "");
      return argument.required ? word : `[${word}]`;
    });
    const flags = command.options.filter(({ long }) => long !== "--config" && long !== "--json")
      .map(({ long, mandatory }) => mandatory ? long : `[${long}]`);
    const [usage, topic] = [code([[name, ...words, ...flags].join(" ")]), TOPICS[name.split(" ")[0]]];
    const does = command.description().replace(/^./, (first) => first.toUpperCase());
    return `${topic ? `[${usage}](${topic})` : usage}: ${does}.`;
  });
  return bullets(rows);
}

function operationList() {
  const rows = declarationsIn(OPERATIONS).map(([name, declared]) => {
    const { params = {} } = declared.route ? endpointOf(name, declared) : {};
    const isList = "limit" in declared.input;
    const isPaging = (field) => isList && /^(limit|after)$/.test(field);
    const fields = Object.keys(declared.input).filter((field) => !(field in params) && !isPaging(field));
    const call = fields.length > 0 ? `${name}({${fields.join(", ")}})` : name;
    return { route: declared.route, call: code([call]) + (isList ? " (list)" : "") };
  });
  const routed = rows.filter(({ route }) => route)
    .sort((a, b) => a.route.split(" ")[1].localeCompare(b.route.split(" ")[1], "en"));
  return bullets([
    ...routed.map(({ route, call }) => `${code([route])}: ${call}`),
    `With no route: ${rows.filter(({ route }) => !route).map(({ call }) => call).join(", ")}`,
  ]);
}

function fieldLists() {
  const KINDS = { text: "Text", decimal: "Money", integer: "A whole number", boolean: "`true` or `false`", json: "" };
  return [...RECORD_TYPES].map(([type, { fields }]) => {
    const meaningOf = ({ about, choices, kind }) =>
      [choices && code(choices), about].filter(Boolean).join(". ") || KINDS[kind];
    const rows = [...Map.groupBy(Object.keys(fields), (name) => meaningOf(fields[name]))]
      .map(([meaning, names]) => `${code(names)}: ${meaning}`);
    return `### ${code([type])}\n\n${bullets(rows)}`;
  }).join("\n\n");
}

/** A page with new text between its two marks. */
function withPart(path, part) {
  const marks = /(<!-- generated -->\n)[^]*(\n<!-- end -->)/;
  if (!marks.test(textOf(path))) throw new Error(`${path} has lost the marks around its generated part.`);
  return textOf(path).replace(marks, (_, start, end) => `${start}\n${part}\n${end}`);
}

/** What each file should hold. */
export async function generated() {
  const modules = await commandModules();
  return {
    "src/cli/modules.ts": moduleList(modules),
    "docs/commands.md": withPart("docs/commands.md", commandList(modules)),
    "docs/api.md": withPart("docs/api.md", operationList()),
    "docs/records.md": withPart("docs/records.md", fieldLists()),
    "docs/policy.md": referencePage(),
  };
}

if (import.meta.main) {
  for (const [path, text] of Object.entries(await generated())) writeFileSync(inCheckout(path), text);
}
