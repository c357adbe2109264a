import { messageOf, VisitError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { Finding, PageProblem } from "../model/records.ts";
import type { Page } from "../parse/page.ts";
import { BUILT_IN } from "./built-in.ts";
import { type CustomExtractor, runCustom } from "./define.ts";
import type { Explanation } from "./explain.ts";
import { digestOf, distinct, storable } from "./findings.ts";
import { type ItemOptions, readItems } from "./items.ts";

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

/** Raise it when a change to parsing or to the resolver would give other records from the same page. */
const DESIGN_VERSION = 1;
const MAX_MODEL_TEXT = 12_000;
const RECORD_PROMISES = ["structured-only", "facts-only", "no-photos", "address-precision", "branch-contacts"] as const;

/** Throws only `VisitError`. */
export function extractPage(page: Page, options: ExtractOptions): Extraction {
  const builtIn = [...new Set(options.types)].flatMap((type) => {
    const extractor = BUILT_IN.get(type);
    return extractor ? guarded(type, () => readItems(extractor, page, options)) : [];
  });
  const custom = (options.structuredOnly ? [] : options.custom ?? [])
    .flatMap((extractor) => guarded(extractor.type, () => storable(runCustom(extractor, page))));

  const findings = distinct([...builtIn.flatMap(({ findings }) => findings), ...custom]).slice(
    0,
    LIMITS.recordsPerPage,
  );
  const extraction: Extraction = { findings, problems: builtIn.flatMap(({ problems }) => problems) };
  if (options.explain) extraction.explanation = builtIn.flatMap(({ explanation }) => explanation);
  if (options.forModel && !options.structuredOnly && findings.length > 0) {
    extraction.modelText = textForModel(page, options);
    extraction.modelLanguage = page.language;
  }
  return storable(extraction);
}

function guarded<Result>(type: string, extract: () => Result): Result {
  try {
    return extract();
  } catch (error) {
    throw new VisitError("extractor-error", `the ${type} extractor failed: ${messageOf(error).slice(0, 300)}`);
  }
}

/** A business keeps its facts in the header and footer. For any other type those hold someone else's. */
function textForModel(page: Page, { types }: ExtractOptions): string {
  const isWanted = types.includes("business") && !types.includes("property");
  const around = isWanted ? page.lines.filter(({ region }) => region === "header" || region === "footer") : [];
  const frame = around.map(({ text }) => `\n${text}`).join("").slice(0, MAX_MODEL_TEXT / 3);
  return page.mainText.slice(0, MAX_MODEL_TEXT - frame.length) + frame;
}

/** Changes whenever the same page could give other records, so that stored validators are then ignored. */
export function extractorsVersion(options: Pick<ExtractOptions, "types" | "rules" | "promises" | "custom">): string {
  const builtIn = [...new Set(options.types)].map((type) => `${type} ${BUILT_IN.get(type)?.version}`);
  const custom = options.custom?.map(({ type, version = 1 }) => `${type} ${version}`) ?? [];
  const promises = RECORD_PROMISES.filter((name) => options.promises[name]);
  return digestOf(JSON.stringify([DESIGN_VERSION, builtIn.sort(), custom.sort(), options.rules, promises]));
}
