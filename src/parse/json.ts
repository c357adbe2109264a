import { jsonrepair } from "jsonrepair";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** Repair takes quadratic time on some input: about 40 ms at this length. */
const MAX_REPAIRED_LENGTH = 20_000;

export function isJsonObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Reads nearly-JSON, such as a JavaScript object literal. Nothing is run. */
export function repairJson(text: string): Json | undefined {
  try {
    return text.length > MAX_REPAIRED_LENGTH ? undefined : JSON.parse(jsonrepair(text));
  } catch {
    return undefined;
  }
}

/** Each object in `json`, shallowest first, with the key that holds it (an array's entries get the array's key). */
export function* objectsIn(json: Json | undefined, limit = 20_000): Generator<{ key: string; object: JsonObject }> {
  const queue: [string, Json | undefined][] = [["", json]];
  for (const [key, value] of queue) {
    if (typeof value !== "object" || value === null) continue;
    if (!Array.isArray(value)) yield { key, object: value };
    for (const [name, child] of Object.entries(value)) {
      if (typeof child === "object" && queue.length < limit) queue.push([Array.isArray(value) ? key : name, child]);
    }
  }
}
