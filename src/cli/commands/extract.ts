import * as z from "zod";
import type { CrawlRecord } from "../../core/records.ts";
import { siteOf } from "../../core/site.ts";
import { isoTime } from "../../core/time.ts";
import { readPage } from "../../crawl/read-page.ts";
import { formatExplanation } from "../../extract/explain.ts";
import { ADDRESS } from "../../operations/fields.ts";
import { command } from "../../operations/operation.ts";
import { RECORD_TYPE_NAMES } from "../../policy/policy.ts";
import { policyForType, readSaved } from "../saved-page.ts";

export const extract = command({
  summary: "Print the records on one saved page, with no network or database",
  usage: "extract <file>",
  example: "extract page.html --type product --url https://shop.example/p/ab-12 --explain",
  flags: {
    file: z.string(),
    type: z.enum(RECORD_TYPE_NAMES).describe("What to look for."),
    url: ADDRESS.describe("Where the page was saved from."),
    explain: z.boolean().optional().describe("Show each candidate, and why it won or lost."),
  },
  async run({ file, type, url, explain }, terminal) {
    const { json, printJson, write, note } = terminal;
    const { rules, promises } = policyForType(terminal, type);
    const options = { types: [type], rules, promises, structuredOnly: false, explain };
    const extraction = readSaved(file, (bytes) => readPage(bytes, { url: url.href, options }).extraction!);
    if (extraction.findings.length === 0) note(`No ${type} was found on this page.`);
    if (explain) return await (json ? printJson(extraction.explanation) : write(`${formatExplanation(extraction)}\n`));
    const [site, now] = [siteOf(url.hostname), isoTime(Date.now())];
    for (const { type, key, url, data, evidence } of extraction.findings) {
      const record: CrawlRecord = { type, site, key, url, firstSeen: now, lastSeen: now, signals: {}, data, evidence };
      await printJson(record);
    }
  },
});
