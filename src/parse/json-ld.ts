import type { Element } from "domhandler";
import { rawTextOf } from "./elements.ts";
import { Item } from "./item.ts";
import { isJsonObject, type Json, type JsonObject, parseJson, repairJson } from "./json.ts";
import { collapseSpaces } from "./lines.ts";

const MAX_DEPTH = 32;
const MAX_ITEMS = 20_000;
const MAX_PROBLEMS = 10;

export function isJsonLd(script: Element): boolean {
  return script.attribs.type?.toLowerCase().includes("ld+json") ?? false;
}

/** Every item in the page's JSON-LD blocks, outer ones first, and what was wrong with the blocks. */
export function readJsonLd(scripts: readonly Element[]): { items: Item[]; problems: string[] } {
  const graph = new Graph();
  const problems: string[] = [];
  scripts.filter(isJsonLd).forEach((script, index) => {
    const source = rawTextOf(script).trim();
    if (!source) return;
    let json = parseJson(source);
    if (json === undefined && problems.length < MAX_PROBLEMS) {
      json = repairJson(source.slice(Math.max(source.search(/[[{]/), 0), source.search(/[\]}][^\]}]*$/) + 1));
      const outcome = json && typeof json === "object" ? "was read after repair" : "could not be read";
      problems.push(`JSON-LD block ${index + 1} is not valid JSON, and ${outcome}`);
    }
    graph.read(json ?? null, 0);
  });
  return { items: graph.link(), problems };
}

class Graph {
  readonly #items: Item[] = [];

  read(json: Json, depth: number, owner?: Item, property = ""): void {
    if (json === null || depth > MAX_DEPTH) return;
    if (Array.isArray(json)) return json.forEach((entry) => this.read(entry, depth + 1, owner, property));
    if (!isJsonObject(json)) return owner?.add(property, collapseSpaces(String(json)));
    const wrapped = json["@value"] ?? json["@list"] ?? json["@set"];
    if (wrapped !== undefined) return this.read(wrapped, depth + 1, owner, property);
    if (json["@graph"] === undefined || json["@type"] !== undefined) this.#readNode(json, depth, owner, property);
    this.read(json["@graph"] ?? null, depth + 1, owner, property);
  }

  /** Points each bare `{"@id": …}` at the node that it names. One that names none is just its address. */
  link(): Item[] {
    const isBare = (item: Item): boolean => item.id !== undefined && item.properties.size === 0;
    const items = this.#items.filter((item) => !isBare(item));
    const byId = new Map(items.toReversed().map((item) => [item.id, item]));
    for (const item of items) {
      for (const values of item.properties.values()) {
        values.forEach((value, index) => {
          if (value instanceof Item && isBare(value)) values[index] = byId.get(value.id) ?? value.id!;
        });
      }
    }
    return items;
  }

  #readNode(node: JsonObject, depth: number, owner: Item | undefined, property: string): void {
    if (this.#items.length >= MAX_ITEMS) return;
    const item = new Item("json-ld");
    this.#items.push(item);
    owner?.adopt(property, item);
    if (typeof node["@id"] === "string" && node["@id"]) item.id = node["@id"];
    for (const type of [node["@type"] ?? node.type].flat()) if (typeof type === "string") item.addType(type);
    for (const name in node) if (!name.startsWith("@")) this.read(node[name], depth + 1, item, name);
  }
}
