import { type ExtractOptions, extractPage } from "../../../src/extract/extract.ts";
import type { Business } from "../../../src/model/records.ts";
import { parsePage } from "../../../src/parse/page.ts";
import { PRESETS } from "../../../src/policy/presets.ts";

export function extractBusiness(html: string | Uint8Array, url: string, options: Partial<ExtractOptions> = {}) {
  const { promises } = PRESETS.business;
  const all = { types: ["business"], rules: [], structuredOnly: false, promises, ...options };
  const { findings, problems } = extractPage(parsePage(html, url), all);
  return { findings, problems, data: (findings[0]?.data ?? {}) as Business };
}
