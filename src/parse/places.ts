// Reads GeoNames' postal codes or the ONS Postcode Directory, plain or packed, in bounded memory.
import type { FileHandle } from "node:fs/promises";
import { decoderFor } from "../core/bytes.ts";
import { UsageError } from "../core/errors.ts";
import { openZip, unpack } from "./feeds/unpack.ts";
import type { Point } from "./values/points.ts";

export interface PlaceRow {
  /** A postcode or a district. */
  code: string;
  point?: Point;
  town?: string;
  county?: string;
  isTerminated?: boolean;
}

/** The Directory unpacks to about 1.5 GiB. */
const MOST = { bytes: 4 * 2 ** 30, lineLength: 10_000, titleRows: 20 };
/** Each zip also holds notes, and the Directory's has the same rows again by area. The surest name is first. */
const NAMES = [/(?:^|\/)(?:GB(?:_full)?\.txt|\w+_UK\.csv)$/i, /^(?!.*(?:readme|__MACOSX)).*\.(?:csv|tsv|txt)$/i];
const SEPARATORS = ["\t", ",", ";"];

/** The rows, some at a time. */
export async function* readPlaces(file: FileHandle): AsyncGenerator<PlaceRow[]> {
  const zip = await openZip(file, MOST.bytes);
  const [name, other] = NAMES.map((like) => zip?.names.filter((name) => like.test(name)) ?? []).find(([one]) => one) ??
    [];
  if (zip && (!name || other)) throw notPlaces("The zip file does not hold one file of places");
  let read: ((line: string) => PlaceRow) | undefined;
  let passed = 0;
  for await (const lines of linesOf(zip ? zip.read(name) : unpack(file, undefined, MOST.bytes))) {
    const rows: PlaceRow[] = [];
    for (const line of lines) {
      read ??= readerFor(line);
      if (read) rows.push(read(line));
      else if (++passed > MOST.titleRows) throw notPlaces();
    }
    yield rows.filter(({ code }) => code && !/^pcds$/i.test(code));
  }
  if (!read) throw notPlaces();
}

/** The lines that are not blank. No cell of either file has a line break, so this is all the parsing that they need. */
async function* linesOf(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<string[]> {
  let [decoder, rest]: [TextDecoder | undefined, string] = [undefined, ""];
  for await (const chunk of bytes) {
    const lines: string[] = (rest + (decoder ??= decoderFor(chunk)).decode(chunk, { stream: true })).split(/[\r\n]+/);
    if ((rest = lines.pop()!).length > MOST.lineLength) throw notPlaces();
    yield lines.filter(Boolean);
  }
  if (rest) yield [rest];
}

/** Undefined unless the line is the Directory's header or a row of GeoNames. */
function readerFor(first: string): ((line: string) => PlaceRow) | undefined {
  for (const separator of SEPARATORS) {
    const names = cellsOf(first, separator).map((cell) => bare(cell).toLowerCase());
    const [code, end, lat, lon] = ["pcds", "doterm", "lat", "long"].map((name) => names.indexOf(name));
    if (Math.min(code, lat, lon) >= 0) {
      return (line) => {
        const cells = cellsOf(line, separator);
        // A row that is cut off could end inside its longitude.
        const point = cells.length === names.length ? pointOf(cells[lat], cells[lon]) : undefined;
        return { code: bare(cells[code]), point, isTerminated: bare(cells[end]) !== "" };
      };
    }
    if (names.length < 11 || !/^[a-z]{2}$/.test(names[0]) || !pointOf(names[9], names[10])) continue;
    return (line) => {
      const [country, code, town, nation, , county, , borough, , lat, lon] = cellsOf(line, separator).map(bare);
      const point = /^(?:GB|GG|IM|JE)$/i.test(country) ? pointOf(lat, lon) : undefined;
      return { code, point, town, county: county || borough || nation };
    };
  }
}

/** Only a separator that is followed by a space stands inside a cell, as in "Bristol, City of". */
function cellsOf(line: string, separator: string): string[] {
  return (separator === "," && line.includes(", ")
    ? line.replace(/"[^"]*"/g, (cell) => cell.replaceAll(",", ""))
    : line)
    .split(separator);
}

function bare(cell = ""): string {
  return cell.replaceAll('"', "").trim();
}

/** The Directory gives a latitude of 99.999999 where it has none. */
function pointOf(...cells: (string | undefined)[]): Point | undefined {
  const [lat, lon] = cells.map((cell) => Number(bare(cell).replace(",", ".") || NaN));
  return Math.abs(lat) <= 90 && Math.abs(lon) <= 180 && (lat !== 0 || lon !== 0) ? { lat, lon } : undefined;
}

function notPlaces(cause: string = "That is not a file of places"): UsageError {
  return new UsageError(
    `${cause}. Give GeoNames' postal codes (GB.zip), or the ONS Postcode Directory as CSV with pcds, lat and long.`,
  );
}
