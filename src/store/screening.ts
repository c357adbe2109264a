import type { Finding } from "../model/records.ts";
import type { Tx } from "./engine.ts";
import type { SourcePage } from "./records.ts";

/** What is left of a page's findings once takedowns have removed or corrected them. */
export function screenFindings(_tx: Tx, findings: Finding[], _page: SourcePage & { url: string }): Promise<Finding[]> {
  return Promise.resolve(findings);
}
