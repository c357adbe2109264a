import type { Finding, PageProblem } from "../core/records.ts";
import type { CustomExtractor } from "./define.ts";
import type { Explanation } from "./explain.ts";
import type { ItemOptions } from "./items.ts";

export interface ExtractOptions extends ItemOptions {
  /** The built-in types to look for. */
  types: string[];
  /** They run on every page, except under `structuredOnly`, since nothing limits what they read. */
  custom?: readonly CustomExtractor[];
  /** Keep the page's text for `fillWithModel`. */
  forModel?: boolean;
}

/** Plain data that holds no part of the page, so it can cross from a Worker and be stored. */
export interface Extraction {
  /** For each type, the main one first. */
  findings: Finding[];
  problems: PageProblem[];
  explanation?: Explanation;
  /** The start of the visible text, the main region first. */
  modelText?: string;
  /** The page's language, which says how the model's numbers are to be read. */
  modelLanguage?: string;
}
