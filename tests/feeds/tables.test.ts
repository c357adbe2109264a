import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { openFeed } from "../../src/parse/feeds/open.ts";
import { spool } from "../../src/records/feeds/spool.ts";
import { xlsx, zip } from "./support.ts";

const isHeading = (cell) => /^(?:code|name|qty|(?:trade )?price(?: \d+\+)?)$/i.test(cell);

async function read(body, options = {}) {
  await using file = await spool([Buffer.from(body)], Infinity);
  await using table = await openFeed(file, { isHeading, ...options });
  const rows = await Array.fromAsync(table.rows);
  return { headings: table.headings, rows: rows.map(({ number, values, problem }) => problem ?? [number, ...values]) };
}

Deno.test("a title and merged headings read alike in a workbook and in the CSV saved from it", async () => {
  const rows = [
    ["Trade list 2027"],
    [],
    ["Code", "Name", "Price", "", "Cost", "Trade"],
    ["", "", "1+", "10+", "Price", "Price"],
    ["A", "Bolt", "4", "3", "1", "2"],
  ];
  const expected = {
    headings: ["Code", "Name", "Price 1+", "Price 10+", "Cost Price", "Trade Price"],
    rows: [[5, "A", "Bolt", "4", "3", "1", "2"]],
  };
  assert.deepEqual(await read(xlsx({ Prices: rows })), expected);
  assert.deepEqual(await read(rows.map((row) => `${row.join(";")}\r\n`).join("")), expected);
  assert.deepEqual((await read("Code,Name\nA,Bolt\nB,Nut\n")).rows, [[2, "A", "Bolt"], [3, "B", "Nut"]]);
  assert.deepEqual((await read("Code,Notes\nA,\n", { examples: ["code"] })).rows, [[2, "A", ""]]);
  assert.deepEqual((await read("Code,Name,Other\n,,x\nA,Bolt,\n")).headings, ["Code", "Name", "Other"]);
});

Deno.test("a workbook's cells are what it shows, unrounded", async () => {
  const cells = [
    [[42, "00000"], "00042"],
    [[4.1999999999999993, '"£"#,##0.00'], "£4.2"],
    [[0.125, "[$€-407]0.00"], "€0.125"],
    [[0.2, "0%"], "20%"],
    [[46450, "dd/mm/yyyy"], "2027-03-04"],
    [{ xml: 't="d"><v>2027-03-04</v>' }, "2027-03-04"],
    [5012345678900, "5012345678900"],
    ["Café <b> & co", "Café <b> & co"],
    [{ xml: "><f>A1*2</f><v>8.4</v>" }, "8.4"],
    [{ xml: "><f>A1*0</f><v>0</v>" }, "0"],
    [{ xml: "><f>A1*2</f>" }, "#N/A"],
    [{ xml: 't="e"><f>1/0</f><v>#DIV/0!</v>' }, "#VALUE!"],
    [{ xml: 't="b"><v>0</v>' }, "false"],
    [{ xml: 't="inlineStr"><is><r><t>M8 </t></r><r><rPr><b/></rPr><t>bolt</t></r></is>' }, "M8 bolt"],
    [{ xml: 't="inlineStr"><is><t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh></is>' }, "東京"],
  ];
  const sheets = { Prices: [["Code", "Name"], cells.map(([cell]) => cell)] };
  for (const edit of [undefined, (xml) => xml.replace(/<\/?/g, "$&x:"), (xml) => xml.replace(/ r="\w+"/g, "")]) {
    assert.deepEqual((await read(xlsx(sheets, { edit }))).rows, [[2, ...cells.map(([, text]) => text)]]);
  }
});

Deno.test("the sheet that has the table is read, and a choice between two is never guessed", async () => {
  const table = (code) => [["Code", "Price"], [code, 1]];
  const book = { Cover: [["Welcome"]], _Old: table("old"), Bolts: table("bolt") };
  assert.deepEqual((await read(xlsx(book))).rows, [[2, "bolt", "1"]]);
  const two = xlsx({ ...book, Nuts: table("nut") });
  await assert.rejects(read(two), /several sheets: "Bolts", "Nuts". Give --sheet/);
  assert.deepEqual((await read(two, { sheet: "nuts" })).rows, [[2, "nut", "1"]]);
  await assert.rejects(read(two, { sheet: "Screws" }), /no such sheet. It has "Cover"/);
  await assert.rejects(read(two, { sheet: "Cover" }), /No row near the top of the sheet "Cover"/);
});

Deno.test("a workbook that is damaged, too large or of another kind is refused with the cause", async () => {
  const sheets = { Prices: [["Code", "Price"], ["A", 1]] };
  await assert.rejects(read(xlsx(sheets).subarray(0, 400)), /cut off or damaged/);
  await assert.rejects(read(xlsx(sheets, { edit: (xml) => xml.replace(/<\/row><\/sheetData.*/, "") })), /damaged/);
  await assert.rejects(read(xlsx(sheets, { edit: (xml) => xml.replace("</t>", "</b>") })), /damaged/);
  await assert.rejects(read(xlsx(sheets, { statedSize: 2 ** 29 })), /too large/);
  await assert.rejects(read(Buffer.from("d0cf11e0a1b11ae1", "hex")), /\.xls .* Save it as \.xlsx/);
  await assert.rejects(read(zip({ "list.xlsx": xlsx(sheets) })), /workbook itself/);
});

Deno.test("the other rows show one whose cells have moved", async () => {
  const problems = async (text) => (await read(text)).rows.map((row) => typeof row === "string");
  assert.deepEqual(await problems("Code,Price,Notes\nA,300,\nB,325,000,\nC,4,\nD,4\n"), [false, true, false, true]);
  assert.deepEqual(await problems("Code,Price,Notes\nA,300,Sold\nB,325\nC,4,New\n"), [false, false, false]);
  assert.deepEqual(await problems("Code,Price,Notes\nA,300,000,\nB,325,000,\n"), [true, true]);
  assert.deepEqual(await problems("Code,Price\nA,300,\nB,325,\n"), [false, false]);
  assert.deepEqual(await problems("Code,Name,Price,Qty\nA,Bolt,3,10\nB,4,20\n"), [false, true]);
});
