import { Buffer } from "node:buffer";
import { crc32, deflateRawSync } from "node:zlib";
import { importStream } from "../../src/operations/feeds/import.ts";

export const AGENT = { preset: "property" };

/** Imports text or bytes as the feed of `site`. */
export function feed(bot, body, { site = "site.example", ...options } = {}) {
  return importStream(bot.store, bot.policy, [Buffer.from(body)], { site, ...options });
}

export function counts({ added, updated, withdrawn, unchanged, rejected }) {
  return [added, updated, withdrawn, unchanged, rejected.length];
}

export async function dataByKey(bot, query = {}) {
  return Object.fromEntries((await bot.records(query)).map(({ key, data }) => [key, data]));
}

/** Every row of every table, to show that some words are nowhere in the database. */
export async function everythingIn({ store: { db } }) {
  const tables = await db.introspection.getTables();
  return JSON.stringify(await Promise.all(tables.map(({ name }) => db.selectFrom(name).selectAll().execute())));
}

const BLM_ROW = {
  AGENT_REF: "",
  ADDRESS_1: "Quince Cottage",
  ADDRESS_2: "Mill Road",
  TOWN: "Ely",
  POSTCODE1: "CB7",
  POSTCODE2: "4ZZ",
  DESCRIPTION: "A <b>sunlit</b> parlour,\r\nand a pantry.",
  BRANCH_ID: "77",
  STATUS_ID: "0",
  BEDROOMS: "3",
  PRICE: "250,000",
  PRICE_QUALIFIER: "",
  PROP_SUB_ID: "4",
  DISPLAY_ADDRESS: "Mill Road, Ely",
  PUBLISHED_FLAG: "1",
  LET_RENT_FREQUENCY: "0",
  TRANS_TYPE_ID: "1",
  MEDIA_IMAGE_00: "77_1_IMG_00.jpg",
  MEDIA_IMAGE_01: "",
  MEDIA_IMAGE_60: "",
};

/** Each row is a reference, or the columns that differ from the usual. */
export function blm(rows, { eof = "^", eor = "~" } = {}) {
  const line = (values) => `${values.join(eof)}${eof}${eor}\r\n`;
  const data = rows.map((row) =>
    line(Object.values({ ...BLM_ROW, ...typeof row === "string" ? { AGENT_REF: row } : row }))
  );
  return `#HEADER#\r\nVersion : 3\r\nEOF : '${eof}'\r\nEOR : '${eor}'\r\nProperty Count : ${rows.length}\r\n\r\n` +
    `#DEFINITION#\r\n${line(Object.keys(BLM_ROW))}\r\n#DATA#\r\n${data.join("")}#END#\r\n`;
}

export function sendMessage(agent_ref, { channel = 1, branch_id = 77, price = {}, ...property } = {}) {
  return {
    network: { network_id: 5 },
    branch: { branch_id, channel },
    property: {
      agent_ref,
      published: true,
      property_type: 28,
      status: 1,
      address: {
        house_name_number: "Quince Court",
        address_2: "Mill Road",
        town: "Ely",
        postcode_1: "CB7",
        postcode_2: "4ZZ",
        display_address: "Mill Road, Ely, CB7",
        latitude: 52.39951,
        longitude: 0.26241,
      },
      price_information: { price: 180000, ...price },
      details: { summary: "Sunlit.", description: 'A "sunlit" {parlour} \\', bedrooms: 2, risks: {}, obligations: {} },
      ...property,
    },
  };
}

export function removeMessage(agent_ref, branch_id = 77) {
  return { network: { network_id: 5 }, branch: { branch_id, channel: 1 }, property: { agent_ref, removal_reason: 7 } };
}

export function rss(...items) {
  return `<?xml version="1.0"?>\n<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0"><channel>
    <title>A shop</title><link>https://site.example/</link>
    ${items.map((item) => `<item>${item}</item>`).join("\n")}</channel></rss>\n`;
}

/** A zip of files by name. `statedSize` makes it lie about how large they are. */
export function zip(files, { statedSize } = {} as never) {
  const [parts, directory] = [[], []];
  let offset = 0;
  const numbers = (...values) => Buffer.from(new Uint32Array(values).buffer);
  for (const [name, content] of Object.entries(files)) {
    const [plain, packed] = [Buffer.from(content), deflateRawSync(content)];
    const about = Buffer.concat([
      Buffer.from([20, 0, 0, 0, 8, 0]),
      numbers(0, crc32(plain), packed.length, statedSize ?? plain.length, name.length),
    ]);
    const local = Buffer.concat([Buffer.from("PK\x03\x04"), about, Buffer.from(name), packed]);
    directory.push(Buffer.from("PK\x01\x02\x14\0"), about, Buffer.alloc(10), numbers(offset), Buffer.from(name));
    parts.push(local);
    offset += local.length;
  }
  const listing = Buffer.concat(directory);
  const end = [Buffer.from("PK\x05\x06"), numbers(0, parts.length * 0x10001, listing.length, offset), Buffer.alloc(2)];
  return Buffer.concat([...parts, listing, ...end]);
}

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

/**
 * A workbook with its parts in Excel's order, from rows by sheet name. A cell is text, a number, `[number, format]` or
 * `{ xml }`, the rest of its element. A sheet whose name starts with `_` is hidden.
 */
export function xlsx(sheets, { edit = (xml) => xml, ...options } = {} as never) {
  const [strings, formats] = [new Map(), new Map([["General", 0]])];
  const indexIn = (map, key) => map.get(key) ?? map.set(key, map.size).get(key);
  const restOf = (cell) =>
    typeof cell === "string"
      ? `t="s"><v>${indexIn(strings, cell)}</v>`
      : cell.xml ?? `s="${indexIn(formats, cell[1] ?? "General")}"><v>${cell[0] ?? cell}</v>`;
  const rowOf = (cells, index) =>
    `<row r="${index + 1}">${
      cells.map((cell, at) =>
        cell === "" ? "" : `<c r="${String.fromCharCode(65 + at)}${index + 1}" ${restOf(cell)}</c>`
      )
        .join("")
    }</row>`;
  const names = Object.keys(sheets);
  const each = (list, xmlOf) => [...list].map(xmlOf).join("");
  const parts = {
    "[Content_Types].xml": "<Types/>",
    "xl/workbook.xml": `<workbook><sheets>${
      each(names, (name, id) =>
        `<sheet name="${name}" sheetId="${id + 1}" r:id="r${id}"${name[0] === "_" ? ' state="hidden"' : ""}/>`)
    }</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${
      each(names, (_, id) => `<Relationship Id="r${id}" Target="worksheets/sheet${id + 1}.xml"/>`)
    }</Relationships>`,
    ...Object.fromEntries(names.map((name, id) => [
      `xl/worksheets/sheet${id + 1}.xml`,
      edit(`<worksheet><sheetData>${each(sheets[name], rowOf)}</sheetData></worksheet>`),
    ])),
    "xl/styles.xml": `<styleSheet><numFmts>${
      each(formats.keys(), (code, id) => `<numFmt numFmtId="${200 + id}" formatCode="${escaped(code)}"/>`)
    }</numFmts><cellXfs>${each(formats, (_, id) => `<xf numFmtId="${200 + id}"/>`)}</cellXfs></styleSheet>`,
    "xl/sharedStrings.xml": edit(`<sst>${each(strings.keys(), (text) => `<si><t>${escaped(text)}</t></si>`)}</sst>`),
  };
  return zip(parts, options);
}
