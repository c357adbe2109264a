import type { Element } from "domhandler";
import { decodeHTMLStrict } from "entities/decode";
import { rawTextOf } from "../html/elements.ts";
import { collapseSpaces } from "../html/lines.ts";
import { Item, type Value } from "./item.ts";
import { isJsonObject, type Json, type JsonObject, parseJson, repairJson } from "./json.ts";

const MAX_DEPTH = 32;
const MAX_ITEMS = 20_000;
/** After this many bad blocks, no more are repaired or listed. */
const MAX_PROBLEMS = 10;

export function isJsonLd(script: Element): boolean {
  return script.attribs.type?.toLowerCase().includes("ld+json") ?? false;
}

/** Every item in the page's JSON-LD blocks, outer ones first, and what was wrong with the blocks. */
export function readJsonLd(scripts: readonly Element[], base: URL): { items: Item[]; problems: string[] } {
  const graph = new Graph(base.href);
  const problems: string[] = [];
  scripts.filter(isJsonLd).forEach((script, index) => {
    const source = rawTextOf(script).trim();
    if (!source) return;
    let json = parseJson(source);
    if (json === undefined && problems.length < MAX_PROBLEMS) {
      json = repaired(source);
      const outcome = json && typeof json === "object" ? "was read after repair" : "could not be read";
      problems.push(`JSON-LD block ${index + 1} is not valid JSON, and ${outcome}`);
    }
    graph.read(json ?? null, 0);
  });
  return { items: graph.link(), problems };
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

class Graph {
  readonly #items: Item[] = [];

  constructor(private readonly base: string) {}

  read(json: Json, depth: number, owner?: Item, property = ""): void {
    if (json === null || depth > MAX_DEPTH) return;
    if (Array.isArray(json)) return json.forEach((entry) => this.read(entry, depth + 1, owner, property));
    if (!isJsonObject(json)) return owner?.add(property, tidied(String(json)));
    const wrapped = json["@value"] ?? json["@list"] ?? json["@set"];
    if (wrapped !== undefined) return this.read(wrapped, depth + 1, owner, property);
    if (json["@graph"] === undefined || json["@type"] !== undefined) this.#readNode(json, depth, owner, property);
    this.read(json["@graph"] ?? null, depth + 1, owner, property);
  }

  /** Points each bare `{"@id": …}` at the node that it names. One that names no node here is kept as an address, unless it is a fragment's. */
  link(): Item[] {
    const isBare = (value: Value): boolean =>
      value instanceof Item && value.id !== undefined && value.properties.size === 0;
    const items = this.#items.filter((item) => !isBare(item));
    if (items.length === this.#items.length) return items;
    const byId = new Map(items.toReversed().map((item) => [item.id, item]));
    const target = (value: Value): Value | Value[] => {
      if (!isBare(value)) return value;
      const id = (value as Item).id!;
      return byId.get(id) ?? (/#|^_:/.test(id) ? [] : id);
    };
    for (const item of items) {
      for (const [name, values] of item.properties) {
        if (values.some(isBare)) item.properties.set(name, values.flatMap(target));
      }
    }
    return items;
  }

  #readNode(node: JsonObject, depth: number, owner: Item | undefined, property: string): void {
    if (this.#items.length >= MAX_ITEMS) return;
    const item = new Item("json-ld");
    this.#items.push(item);
    owner?.adopt(property, item);
    const id = node["@id"];
    if (typeof id === "string" && id) item.id = /^[#/]/.test(id) ? URL.parse(id, this.base)?.href ?? id : id;
    const types = node["@type"] ?? node.type;
    for (const type of Array.isArray(types) ? types : [types]) if (typeof type === "string") item.addType(type);
    for (const name in node) if (!name.startsWith("@")) this.read(node[name], depth + 1, item, name);
  }
}
