import type { Engine } from "../engine.ts";

/** One feature's statements, with a semicolon between them. */
type Part = (engine: Engine) => string;

const PARTS: Part[] = [];

export function format3(engine: Engine): string {
  return PARTS.map((part) => part(engine)).join(";");
}
