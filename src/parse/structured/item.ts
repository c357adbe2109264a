import type { Element } from "domhandler";

/** Numbers and booleans are given as text, with JSON's decimal point. */
export type Value = string | Item;

/**
 * One thing that JSON-LD, microdata or RDFa describes. Names of types and properties are short (`Product`, `price`)
 * and are matched in any letter case. Items can refer to each other in a cycle.
 */
export class Item {
  readonly types: string[] = [];
  /** By lower-case name. */
  readonly properties: Map<string, Value[]> = new Map();
  /** `@id`, `itemid` or `resource`. */
  id?: string;
  /** The item that it was written inside, and the lower-case property that holds it there. */
  parent?: { item: Item; property: string };
  #elements?: Map<string, Element>;

  /** `element` is the scope of a microdata or RDFa item. */
  constructor(readonly source: "json-ld" | "microdata" | "rdfa", readonly element?: Element) {}

  is(...types: string[]): boolean {
    return this.types.some((own) => types.some((type) => type.toLowerCase() === own.toLowerCase()));
  }

  values(property: string): readonly Value[] {
    return this.properties.get(property.toLowerCase()) ?? [];
  }

  /** The property's texts. A nested item stands for its `name`, so `brand` reads the same in either form. */
  texts(property: string): string[] {
    return this.values(property)
      .map((value) => value instanceof Item ? value.values("name")[0] : value)
      .filter((value) => typeof value === "string");
  }

  text(property: string): string | undefined {
    const first = this.values(property).at(0);
    return first instanceof Item ? this.texts(property)[0] : first;
  }

  items(property: string): Item[] {
    return this.values(property).filter((value) => value instanceof Item);
  }

  item(property: string): Item | undefined {
    return this.items(property)[0];
  }

  /** In microdata and RDFa, the element that gave the property's first value. */
  elementOf(property: string): Element | undefined {
    return this.#elements?.get(property.toLowerCase());
  }

  addType(type: string): void {
    if (type && this.types.length < 20) this.types.push(shortName(type));
  }

  add(name: string, value: Value, element?: Element): void {
    if (value === "") return;
    const property = shortName(name).toLowerCase();
    const values = this.properties.get(property);
    if (values) return void values.push(value);
    this.properties.set(property, [value]);
    if (element) (this.#elements ??= new Map()).set(property, element);
  }

  /** Adds an item that is written inside this one. */
  adopt(name: string, child: Item, element?: Element): void {
    child.parent ??= { item: this, property: shortName(name).toLowerCase() };
    this.add(name, child, element);
  }
}

/** `https://schema.org/InStock` and `schema:InStock` both give `InStock`. */
export function shortName(term: string): string {
  if (!/[/#:]/.test(term)) return term.trim();
  const name = term.endsWith("/") ? term.slice(0, -1) : term;
  return name.slice(Math.max(name.lastIndexOf("/"), name.lastIndexOf("#"), name.lastIndexOf(":")) + 1).trim();
}
