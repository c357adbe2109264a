import type { Element } from "domhandler";
import { decodeHTMLStrict } from "entities/decode";
import { rawTextOf } from "../html/elements.ts";
import { collapseSpaces } from "../html/lines.ts";
import { Item, type Value } from "./item.ts";
import { isJsonObject, type Json, parseJson, repairJson } from "./json.ts";

const MAX_DEPTH = 32;
const MAX_ITEMS = 20_000;
/** After this many bad blocks, no more are repaired or listed. */
const MAX_PROBLEMS = 10;

export function isJsonLd(script: Element): boolean {
  return script.attribs.type?.toLowerCase().includes("ld+json") ?? false;
}

/** Every item in the page's JSON-LD blocks, outer ones first, and what was wrong with the blocks. */
export function readJsonLd(scripts: readonly Element[], base: URL): { items: Item[]; problems: string[] } {
  const items: Item[] = [];
  const problems: string[] = [];

  function read(json: Json | undefined, depth: number, owner?: Item, property = ""): void {
    if (json === null || json === undefined || depth > MAX_DEPTH) return;
    if (Array.isArray(json)) return json.forEach((entry) => read(entry, depth + 1, owner, property));
    if (!isJsonObject(json)) return owner?.add(property, tidied(String(json)));
    const wrapped = json["@value"] ?? json["@list"] ?? json["@set"];
    if (wrapped !== undefined) return read(wrapped, depth + 1, owner, property);
    if ((json["@graph"] === undefined || json["@type"] !== undefined) && items.length < MAX_ITEMS) {
      const item = new Item("json-ld");
      items.push(item);
      owner?.adopt(property, item);
      const [id, types] = [json["@id"], json["@type"] ?? json.type];
      if (typeof id === "string" && id) item.id = /^[#/]/.test(id) ? URL.parse(id, base.href)?.href ?? id : id;
      for (const type of Array.isArray(types) ? types : [types]) if (typeof type === "string") item.addType(type);
      for (const name in json) if (!name.startsWith("@")) read(json[name], depth + 1, item, name);
    }
    read(json["@graph"], depth + 1, owner, property);
  }

  scripts.filter(isJsonLd).forEach((script, index) => {
    const source = rawTextOf(script).trim();
    if (!source) return;
    let json = parseJson(source);
    if (json === undefined && problems.length < MAX_PROBLEMS) {
      json = repaired(source);
      const outcome = json && typeof json === "object" ? "was read after repair" : "could not be read";
      problems.push(`JSON-LD block ${index + 1} is not valid JSON, and ${outcome}`);
    }
    read(json, 0);
  });
  return { items: linked(items), problems };
}

function repaired(source: string): Json | undefined {
  const bare = source.replace(/(?:\/\/ ?|\/\* ?)?(?:<!\[CDATA\[|\]\]>|<!--|-->)(?: ?\*\/)?/g, "");
  const unescaped = bare.includes('"') ? bare : decodeHTMLStrict(bare);
  const start = unescaped.search(/[[{]/);
  if (start < 0) return undefined;
  const end = Math.max(unescaped.lastIndexOf("}"), unescaped.lastIndexOf("]")) + 1;
  const wasCutShort = end <= start || unescaped.includes('"', end);
  const text = unescaped.slice(start, wasCutShort ? undefined : end);
  // The commonest faults, raw line breaks, trailing commas and several values in a row, are mended at any size.
  return parseJson(`[${text.replace(/\p{Cc}|,(?=\s*[\]}])/gu, " ")}]`) ?? repairJson(text);
}

/** Templates escape their strings for HTML, though nothing decodes them inside a script. */
function tidied(text: string): string {
  return collapseSpaces(text.includes("&") ? decodeHTMLStrict(text) : text);
}

/** Points each bare `{"@id": …}` at the node that it names. Any other is kept as an address, unless it is a fragment's. */
function linked(nodes: Item[]): Item[] {
  const isBare = (value: Value): value is Item & { id: string } =>
    value instanceof Item && value.id !== undefined && value.properties.size === 0;
  const items = nodes.filter((item) => !isBare(item));
  if (items.length === nodes.length) return items;
  const byId = new Map(items.toReversed().map((item) => [item.id, item]));
  const target = (value: Value): Value | Value[] =>
    isBare(value) ? byId.get(value.id) ?? (/#|^_:/.test(value.id) ? [] : value.id) : value;
  for (const { properties } of items) {
    for (const [name, values] of properties) if (values.some(isBare)) properties.set(name, values.flatMap(target));
  }
  return items;
}
