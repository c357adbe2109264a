import { extractPage } from "../../../src/crawl/extract-page.ts";
import type { ExtractOptions } from "../../../src/extract/extraction.ts";
import { parsePage } from "../../../src/parse/page.ts";
import type { Business } from "../../../src/record-types/business/fields.ts";
import { optionsWith } from "../../extract/options.ts";

export function extractBusiness(html: string | Uint8Array, url: string, options: Partial<ExtractOptions> = {}) {
  const { findings, problems } = extractPage(parsePage(html, url), optionsWith({ types: ["business"], ...options }));
  return { findings, problems, data: (findings[0]?.data ?? {}) as Business };
}
