import { type ExtractOptions, extractPage } from "../../../src/extract/extract.ts";
import type { Business } from "../../../src/model/records.ts";
import { parsePage } from "../../../src/parse/page.ts";
import { optionsWith } from "../options.ts";

export function extractBusiness(html: string | Uint8Array, url: string, options: Partial<ExtractOptions> = {}) {
  const { findings, problems } = extractPage(parsePage(html, url), optionsWith({ types: ["business"], ...options }));
  return { findings, problems, data: (findings[0]?.data ?? {}) as Business };
}
