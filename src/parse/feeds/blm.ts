// Rightmove's BLM, versions 3 and 3i: the sections #HEADER#, #DEFINITION#, #DATA# and #END#.
import { UsageError } from "../../core/errors.ts";
import { count } from "../../core/text.ts";
import { cutOff, FEED_LIMITS, type FeedRow, rowTooLong } from "./feed.ts";

interface Layout {
  fieldEnd: string;
  rowEnd: string;
  columns: string[];
  /** Whether a separator follows the last column too. */
  isClosed: boolean;
  statedRows?: number;
}

export async function* readBlm(text: AsyncIterable<string>): AsyncGenerator<FeedRow> {
  let layout: Layout | undefined;
  let rest = "";
  let number = 0;
  let hasEnded = false;

  for await (const chunk of text) {
    rest += chunk;
    if (!layout) {
      const data = /#DATA#/i.exec(rest);
      if (data) [layout, rest] = [layoutOf(rest.slice(0, data.index)), rest.slice(data.index + data[0].length)];
    }
    if (layout && !hasEnded) {
      const end = endIn(rest, layout);
      hasEnded = end >= 0;
      const pieces = (hasEnded ? rest.slice(0, end) : rest).split(layout.rowEnd);
      const unfinished = hasEnded ? [] : pieces.splice(-1);
      const rows = rejoined(pieces, layout);
      // The last row waits, since what follows may turn out to be more of it.
      rest = hasEnded ? rest.slice(end + "#END#".length) : [...rows.splice(-1), ...unfinished].join(layout.rowEnd);
      for (const row of rows) if (row.trim()) yield rowOf(row, ++number, layout);
    }
    if (rest.length > FEED_LIMITS.rowCharacters) throw rowTooLong(number + 1);
  }
  if (!layout || !hasEnded) throw cutOff(`it has no ${layout ? "#END#" : "#DATA#"} line`);
  if (/#DATA#/i.test(rest)) throw new UsageError("Another BLM file follows this one's #END#. Send each by itself.");
  if (number < (layout.statedRows ?? 0)) {
    throw cutOff(`its Property Count is ${layout.statedRows}, but it has ${count(number, "row")}`);
  }
}

/** A `~` is also text, as in `~20 sq m` or `/~agent/1.jpg`, where it is inside a line and its row is not yet whole. */
function rejoined(pieces: string[], layout: Layout): string[] {
  const { fieldEnd, rowEnd, columns, isClosed } = layout;
  const rows = pieces.slice(0, 1);
  for (const piece of pieces.slice(1)) {
    const row = rows.at(-1)!;
    const isText = !/^\s*(?:[\r\n]|$)/.test(piece) && row.trim() !== "" &&
      (!fits(row.split(fieldEnd), layout) || (isClosed && !row.trimEnd().endsWith(fieldEnd))) &&
      lengthOf((row + piece).split(fieldEnd)) <= columns.length;
    rows.push(isText ? rows.pop() + rowEnd + piece : piece);
  }
  return rows;
}

/** Where #END# stands, as opposed to being quoted in a description. */
function endIn(text: string, { rowEnd }: Layout): number {
  for (const { index } of text.matchAll(/#END#/gi)) {
    const before = text.slice(0, index);
    if (before.trim() === "" || before.trimEnd().endsWith(rowEnd) || /[\r\n]$/.test(before)) return index;
  }
  return -1;
}

function layoutOf(preamble: string): Layout {
  const [header, definition] = preamble.split(/#DEFINITION#/i);
  const setting = (key: string): string | undefined =>
    new RegExp(`^[ \\t]*${key}[ \\t]*[:=](.*)$`, "im").exec(header)?.[1].trim().replace(/^['"‘’](.+)['"‘’]$/, "$1");
  const [fieldEnd, rowEnd] = [setting("EOF") || "^", setting("EOR") || "~"];
  if (fieldEnd === rowEnd) throw new UsageError("The BLM file's EOF and EOR are the same, so its rows cannot be told.");
  const columns = (definition ?? "").split(rowEnd)[0].split(fieldEnd).map((name) => name.trim().toUpperCase());
  const isClosed = columns.at(-1) === "";
  while (columns.at(-1) === "") columns.pop();
  if (!columns.includes("AGENT_REF")) {
    throw new UsageError(`The BLM file's #DEFINITION#, split at its EOF (${fieldEnd.slice(0, 5)}), has no AGENT_REF.`);
  }
  return { fieldEnd, rowEnd, columns, isClosed, statedRows: Number(setting("Property ?Count")) || undefined };
}

function rowOf(text: string, number: number, layout: Layout): FeedRow {
  const { fieldEnd, rowEnd, columns } = layout;
  const values = text.split(fieldEnd);
  const problem = fits(values, layout)
    ? undefined
    : `It has ${count(lengthOf(values), "value")} for ${count(columns.length, "column")}. ` +
      `One of them may hold a ${fieldEnd} or a ${rowEnd}.`;
  return { number, names: columns, values, problem };
}

/** A stray separator moves private values into public columns, so a row of the wrong length is not read. */
function fits(values: string[], { columns, isClosed }: Layout): boolean {
  // Many exporters leave out the media that a row lacks.
  const lacksOnlyMedia = columns.slice(values.length).every((name) => name.startsWith("MEDIA_"));
  // A row that lacks some other value is as short, but then its later codes have moved.
  const channel = values[columns.indexOf("TRANS_TYPE_ID")];
  if (isClosed && lengthOf(values) < columns.length && channel !== undefined && !/^\s*[12]\s*$/.test(channel)) {
    return false;
  }
  if (lengthOf(values) <= columns.length && lacksOnlyMedia) return true;
  // Some miscount their empty columns. The flag that follows the display address then shows that nothing has moved.
  const flag = columns.indexOf("DISPLAY_ADDRESS") + 1;
  return flag > 0 && columns[flag] === "PUBLISHED_FLAG" && /^\s*[01]\s*$/.test(values[flag] ?? "") &&
    values.slice(columns.length).every((value) => !value.trim()) && values.length > columns.indexOf("TRANS_TYPE_ID");
}

/** The last value may or may not be closed by a separator. */
function lengthOf(values: string[]): number {
  return values.length - Number(values.at(-1)!.trim() === "");
}
