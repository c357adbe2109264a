import type { Element } from "domhandler";
import { rawTextOf } from "../html/elements.ts";
import type { Tree } from "../html/tree.ts";
import { isJsonLd } from "./json-ld.ts";
import { type Json, parseJson, repairJson } from "./json.ts";

/** Data that a page carries for its own scripts. */
export class State {
  #parsed?: { value: Json | undefined };

  constructor(
    /**
     * The script's id (`__NEXT_DATA__`), the variable (`window.PAGE_MODEL`), the function that is given it
     * (`dataLayer.push`) or the attribute (`data-product`). Next.js's streamed rows are all named `__next_f`.
     */
    readonly name: string,
    /** The script, or the element with the attribute. */
    readonly element: Element,
    /** The unparsed text. Test it for a word before paying for `value`. */
    readonly source: string,
    private readonly read: Reader,
  ) {}

  /** Parsed on first use. Undefined if it is not data after all. */
  get value(): Json | undefined {
    return (this.#parsed ??= { value: this.read(this.source) }).value;
  }
}

const MAX_STATES = 500;
/** What one page may spend on JavaScript literals that are not JSON, in characters. */
const REPAIR_BUDGET = 100_000;
const MIN_LITERAL = 16;

type Reader = (source: string) => Json | undefined;

export function findState(scripts: readonly Element[], attributes: Tree["jsonAttributes"]): State[] {
  const states: State[] = [];
  const add = (name: string, element: Element, source: string, read: Reader): void => {
    if (states.length < MAX_STATES) states.push(new State(name, element, source, read));
  };
  let budget = REPAIR_BUDGET;
  const readLiteral: Reader = (source) => {
    const json = parseJson(source);
    if (json !== undefined || source.length > budget || /\bfunction\b|=>/.test(source)) return json;
    budget -= source.length;
    return repairJson(source);
  };

  const flight: Element[] = [];
  for (const script of scripts) {
    const source = rawTextOf(script);
    const { type = "", id } = script.attribs;
    if (source.length < MIN_LITERAL || isJsonLd(script)) continue;
    if (source.startsWith(FLIGHT_START)) flight.push(script);
    else if (/^\s*(?:<!--)?(?:\{\s*"|\[\s*\{)/.test(source) || id === "__NUXT_DATA__") {
      add(id ?? type, script, source.trim().replace(/^<!--|-->$/g, ""), id === "__NUXT_DATA__" ? unflatten : parseJson);
    } else if (/^$|script|module/i.test(type)) {
      for (const { name, literal, isQuoted } of literalsIn(source)) {
        add(name, script, literal, isQuoted ? readQuoted : readLiteral);
      }
    }
  }
  for (const row of flightRows(flight)) add("__next_f", flight[0], row, parseJson);
  for (const { element, name } of attributes) add(name, element, element.attribs[name], parseJson);
  return states;
}

const MAX_FLAT_DEPTH = 30;

/** Nuxt writes one flat list, in which each member is the index of its value, and `["Reactive", 1]` wraps one. */
function unflatten(source: string): Json | undefined {
  const flat = parseJson(source);
  if (!Array.isArray(flat)) return undefined;
  const built = new Map<Json, Json>();
  const valueAt = (index: Json, depth: number): Json => {
    const value = typeof index === "number" && depth < MAX_FLAT_DEPTH ? flat[index] ?? null : null;
    if (typeof value !== "object" || value === null) return value;
    if (built.has(index)) return built.get(index)!;
    // A member that leads back here is left out.
    built.set(index, null);
    const inner = (member: Json): Json => valueAt(member, depth + 1);
    const whole = !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).map(([key, member]) => [key, inner(member)]))
      : typeof value[0] === "string"
      ? inner(value[1])
      : value.map(inner);
    return built.set(index, whole).get(index)!;
  };
  return valueAt(0, 0);
}

/** An object with at least one key, a list of them, or `JSON.parse` of a string, that is assigned or passed. */
const LITERAL_START =
  /[=(,]\s{0,40}(?:(?=(?:\[\s{0,80})?\{\s{0,80}(?:["'][^"'\n]{1,60}["']|[\w$]{1,60})\s?:)|(JSON\.parse\(\s?)(?=["'`]))/g;
/** A script with this many literals is a program, not data. */
const MAX_LITERALS_PER_SCRIPT = 40;

function* literalsIn(script: string): Generator<{ name: string; literal: string; isQuoted: boolean }> {
  let from = 0;
  for (let count = 0; count < MAX_LITERALS_PER_SCRIPT; count++) {
    LITERAL_START.lastIndex = from;
    const match = LITERAL_START.exec(script);
    if (!match) return;
    const start = match.index + match[0].length;
    const end = endOfLiteral(script, start);
    if (end === undefined) return;
    const name = nameAtEndOf(script.slice(Math.max(from, match.index - 80), match.index));
    if (end - start >= MIN_LITERAL) yield { name, literal: script.slice(start, end), isQuoted: match[1] !== undefined };
    from = end;
  }
}

const LAST_NAME = /(?<=([\w$.-]+)[^\w$.-]*)/y;

/** `var a.b ` gives `a.b`, and `window["a"]` and `track("a"` give `a`. */
function nameAtEndOf(code: string): string {
  LAST_NAME.lastIndex = code.length;
  return LAST_NAME.exec(code)?.[1] ?? "";
}

const QUOTED = ['"', "'", "`"].map((quote) => String.raw`${quote}[^${quote}\\]*(?:\\[^][^${quote}\\]*)*${quote}`);
const STRING = new RegExp(QUOTED.join("|"), "y");
/** A bracket, or some of what lies between two: code, strings and comments. */
const STEP = new RegExp(String.raw`[[\]{}]|(?:[^"'\x60[\]{}/]+|${STRING.source}|//.*|/\*[^]*?\*/|/(?!\*)){1,200}`, "y");

/** Just past the bracket or quote that closes the one at `start`. */
function endOfLiteral(script: string, start: number): number | undefined {
  const step = "[{".includes(script[start]) ? STEP : STRING;
  for (let at = step.lastIndex = start, depth = 0; step.test(script); at = step.lastIndex) {
    const opening = script[at];
    if (opening === "{" || opening === "[") depth++;
    else if (opening === "}" || opening === "]") depth--;
    if (depth === 0) return step.lastIndex;
  }
}

/** JSON inside a JavaScript string, whose escapes are a superset of JSON's. */
function readQuoted(literal: string): Json | undefined {
  const asJson = literal.slice(1, -1).replace(/\\(x|[^"\\/bfnrtu])|\\.|"/g, (whole, foreign?: string) => {
    return whole === '"' ? '\\"' : foreign === "x" ? "\\u00" : foreign ?? whole;
  });
  const text = parseJson(`"${asJson}"`);
  return typeof text === "string" ? parseJson(text) : undefined;
}

/** Next.js's app router streams one text, cut anywhere, whose rows are an id, a colon and JSON. */
const FLIGHT_START = "self.__next_f.push(";

function flightRows(scripts: Element[]): string[] {
  const pieces = scripts.map((script) => {
    const source = rawTextOf(script);
    const pushed = parseJson(source.slice(FLIGHT_START.length, source.lastIndexOf(")")));
    return Array.isArray(pushed) && typeof pushed[1] === "string" ? pushed[1] : "";
  });
  return pieces.join("").split("\n").flatMap((row) => /^[\da-f]{1,8}:([[{].*)/s.exec(row)?.[1] ?? []);
}
