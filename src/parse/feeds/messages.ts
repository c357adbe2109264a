// Rightmove's JSON messages: one, an array of them, or one after another.
import { JSONParser } from "@streamparser/json";
import { UsageError } from "../../core/errors.ts";
import { cutOff, FEED_LIMITS, type FeedRow, rowTooLong } from "./feed.ts";

/** `property.media.0.media_url` is the deepest value that is read. */
const MAX_DEPTH = 4;

/** Only the messages of one chunk are held at a time. */
export async function* readMessages(text: AsyncIterable<string>): AsyncGenerator<FeedRow> {
  let parser: JSONParser | undefined;
  const rows: FeedRow[] = [];
  let [number, sinceLastRow] = [0, 0];
  for await (const chunk of text) {
    if (!parser) {
      if (chunk.trim() === "") continue;
      parser = new JSONParser({ paths: [/^\s*\[/.test(chunk) ? "$.*" : "$"], keepStack: false, separator: "" });
      parser.onValue = ({ value }) => rows.push(rowOf(value, ++number));
    }
    try {
      parser.write(chunk);
    } catch {
      // The parser's own message quotes the text, which may be a private address.
      throw new UsageError(`The feed is not valid JSON after message ${number}.`);
    }
    sinceLastRow = rows.length > 0 ? 0 : sinceLastRow + chunk.length;
    if (sinceLastRow > FEED_LIMITS.rowCharacters) throw rowTooLong(number + 1);
    yield* rows.splice(0);
  }
  try {
    parser?.end();
  } catch {
    throw cutOff("its JSON is not closed");
  }
}

function rowOf(message: unknown, number: number): FeedRow {
  const row = { number, names: [] as string[], values: [] as string[] };
  function flatten(value: unknown, path: string[]): void {
    if (typeof value !== "object") {
      row.names.push(path.join("."));
      row.values.push(String(value));
    } else if (value && path.length < MAX_DEPTH) {
      for (const [name, part] of Object.entries(value)) flatten(part, [...path, name]);
    }
  }
  flatten(message, []);
  return row;
}
