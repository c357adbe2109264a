import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { stringify } from "csv-stringify/sync";
import * as fc from "fast-check";
import { readSeeds } from "../../src/policy/seeds.ts";
import { withFile } from "./temporary-file.ts";

const read = (content: string | Uint8Array, name = "seeds.csv") => withFile(name, content, readSeeds);
const linesOf = (content: string) => read(content).problems.map(({ line }) => line);
const BOTH = ["https://a.example/", "https://b.example/shop"];

const CLEAN_FORMS = {
  "a plain list": "a.example\nhttps://b.example/shop\n",
  "comments and blank lines": '# "ours, mostly\n\n  a.example  # the first\n#c.example\nb.example/shop',
  "a BOM and CRLF": "\ufeffa.example\r\nb.example/shop\r\n",
  "CR line ends": "a.example\rb.example/shop\r",
  "repeats": "a.example\nHTTPS://A.EXAMPLE/\nb.example/shop",
  "one headed column": "URL\na.example\nb.example/shop",
  "one quoted column": '"Website"\n"a.example"\n"b.example/shop"',
  "closing commas": "a.example,\nb.example/shop,\n",
  "commas": "name,url\nAcme,a.example\nBolt,b.example/shop",
  "semicolons": "Name;WEBSITE;Price\nAcme, Ltd;a.example;4,20\nBolt;b.example/shop;1,5",
  "tabs": "id\tDomain\n\ta.example\n2\tb.example/shop",
  "a sep line": "sep=;\nlink;name\na.example;Acme\nb.example/shop;Bolt",
  "title rows":
    "Websites,,\nMade on 1 May,,\n,,\nname,Company Website,town\nA,a.example,St.Ives\n,,\nB,b.example/shop,",
  "no header": "Acme,a.example,St.Ives\nBolt,b.example/shop,Ely",
  "no header, URL first": "https://a.example/,Acme\nhttps://b.example/shop,Bolt",
  "quoted cells": 'name, url\n"Acme, ""the"" shop\n#4 High St", "a.example"\n5" Bolts,b.example/shop',
  "row numbers": "#,url\n#1,a.example\n# 2,c.example\n#3,b.example/shop",
  "other addresses":
    "Name,Email,Logo URL,site_url\nA.com,a@a.example,https://c.example/a.png,a.example\nB,,,b.example/shop",
  "names that start with #": 'name,url\n#1 Taxis,a.example\n"#Bolt",b.example/shop\n"",""',
  "a repeated header": "name,url\nA,a.example\nname,url\nB,b.example/shop",
  "a column of site names": "Site name,Link\nAcme,a.example\nBolt,b.example/shop",
  "Windows-1252 in another column": Buffer.from("name,url\nCafé,a.example\nB,b.example/shop", "latin1"),
};

for (const [form, content] of Object.entries(CLEAN_FORMS)) {
  Deno.test(`seeds are read from ${form}`, () => assert.deepEqual(read(content), { urls: BOTH, problems: [] }));
}

Deno.test("a URL with a comma or semicolon stays whole", () => {
  const urls = ["https://a.example/p/1,2?x=3,4", "https://b.example/p;v=1"];
  assert.deepEqual(read(urls.join("\n")).urls, urls);
  assert.deepEqual(read(urls[0], "seeds.txt").urls, [urls[0]]);
  assert.deepEqual(read(`url\n${urls[0]}`).urls, [urls[0]]);
  assert.deepEqual(read(`url,name\n"${urls[0]}",A`).urls, [urls[0]]);
});

Deno.test("a bad line is reported by number, and the good ones are kept", () => {
  const bad = [
    "not a url",
    "ftp://c.example",
    "n/a",
    "42",
    "c@c.example",
    "c.example/ d.example",
    "c.example/,www.d.uk",
  ];
  const { urls, problems } = read([bad[0], "a.example", "", ...bad.slice(1), "b.example/shop"].join("\r\n"));
  assert.deepEqual(urls, BOTH);
  assert.deepEqual(problems.map(({ line }) => line), [1, 4, 5, 6, 7, 8, 9]);
  assert.match(problems[0].message, /"not a url" is not an http or https address/);
});

Deno.test("line numbers count titles, blank rows and cells of several lines", () => {
  assert.deepEqual(linesOf('sep=,\nShops\n\nname,url\n"A\r\nLtd",a.example\nB,none\nC,\nD,d.example'), [7, 8]);
});

Deno.test("an unclosed quote costs only its own row", () => {
  const content = 'name,url\n"Cog,c.example\nA,a.example\n"B",b.example/shop';
  assert.deepEqual(read(content).urls, BOTH);
  assert.deepEqual(linesOf(content), [2]);
});

Deno.test("a URL that may be cut short, or lies above the header, is reported and not guessed", () => {
  assert.deepEqual(linesOf("name,url\nA,a.example/p/1,2\nB,b.example"), [2]);
  assert.deepEqual(linesOf("Source,c.example\nname,url\nA,a.example"), [1]);
});

Deno.test("a report holds no password and no terminal escape", () => {
  const messages = read("a.example\nhttps://me:hunter2@b.example/\n\x1b[2Jx").problems.map(({ message }) => message);
  assert.equal(messages.length, 2);
  assert.doesNotMatch(messages.join(), /hunter2|\p{Cc}/u);
});

Deno.test("a file that could be read in two ways is refused with the cause", () => {
  assert.throws(() => read("Website,Link\na.example,b.example"), /UsageError.*columns "Website" and "Link"/);
  assert.throws(() => read("a.example,b.example\nc.example,d.example"), /columns 1 and 2/);
  assert.throws(() => read("a.example/x,Acme\nb.example/y,Bolt"), /Add a header row/);
});

Deno.test("a file that cannot be read is refused with the cause", () => {
  assert.throws(() => read(Buffer.from("a.example", "utf16le")), /UsageError.*UTF-16/);
  assert.deepEqual(read(Buffer.from("\ufeffa.example", "utf16le")), read("a.example"));
  assert.throws(() => read("PK\x03\x04\x14\0\0\0", "seeds.xlsx"), /xlsx.*save it as/);
  withFile("seeds.txt", "", (file) => assert.throws(() => readSeeds(`${file}.gone`), /no such file/));
});

Deno.test("any table that a CSV writer makes gives its URL column", async () => {
  const words = fc.string({ unit: fc.constantFrom(...'ab é,;"\n\t'), maxLength: 8 });
  const row = fc.tuple(words, words, fc.stringMatching(/^[a-z,;]{0,5}z$/));
  const format = fc.record({
    delimiter: fc.constantFrom(",", ";", "\t"),
    record_delimiter: fc.constantFrom("\n", "\r\n"),
    quoted_match: fc.constantFrom(/\n/, /^/),
    bom: fc.boolean(),
  });
  await fc.assert(
    fc.property(fc.array(row, { minLength: 1 }), fc.nat(2), format, (rows, column, format) => {
      const urls = rows.map(([, , path], index) => `https://s${index}.example/${path}`);
      const table = [["name", "note"].toSpliced(column, 0, "Url")]
        .concat(rows.map(([name, note], index) => [name, note].toSpliced(column, 0, urls[index])));
      assert.deepEqual(read(stringify(table, format)), { urls, problems: [] });
    }),
    { seed: 1, numRuns: 200 },
  );
});
