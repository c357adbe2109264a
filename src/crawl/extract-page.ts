import { messageOf, VisitError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { runCustom } from "../extract/define.ts";
import type { Extraction, ExtractOptions } from "../extract/extraction.ts";
import { digestOf, distinct, storable } from "../extract/findings.ts";
import { readItems } from "../extract/items.ts";
import type { Page } from "../parse/page.ts";
import { isFactSheet, RECORD_TYPES } from "../record-types/registry.ts";
import { OWNER_CHECKS } from "../site/health/page-checks.ts";
import { type Learnt, type Lessons, SiteReading } from "../site/reading/site-reading.ts";
import { study } from "../site/reading/study.ts";

/** Raise it when a change to parsing or to the resolver would give other records from the same page. */
const DESIGN_VERSION = 4;
const MAX_MODEL_TEXT = 12_000;
const RECORD_PROMISES = ["structured-only", "facts-only", "no-photos", "address-precision", "branch-contacts"] as const;

const UNREADABLE_TEXT = { kind: "unreadable-text", detail: "Some of its text does not fit its charset." } as const;
const NEEDS_SCRIPT = { kind: "needs-script", detail: "It shows next to nothing until its scripts run." } as const;
const SHELL_TEXT = 300;

export interface PageOptions extends ExtractOptions {
  /** Left out for a page that is read alone. */
  site?: Lessons;
}

export interface PageExtraction extends Extraction {
  learnt?: Learnt;
}

/** Throws only `VisitError`. */
export function extractPage(page: Page, options: PageOptions): PageExtraction {
  const site = options.site && !options.structuredOnly ? new SiteReading(options.site) : undefined;
  const builtIn = [...new Set(options.types)].flatMap((type) => {
    const known = RECORD_TYPES.get(type);
    // The phone number on a parked domain is its broker's.
    if (isFactSheet(type) && OWNER_CHECKS.parked(page)) return [];
    return known ? guarded(type, () => readItems(known, page, options, study(known, page, options, site))) : [];
  });
  const custom = (options.structuredOnly ? [] : options.custom ?? [])
    .flatMap((extractor) => guarded(extractor.type, () => storable(runCustom(extractor, page))));

  const findings = distinct([...builtIn.flatMap(({ findings }) => findings), ...custom]).slice(
    0,
    LIMITS.recordsPerPage,
  );
  const extraction: PageExtraction = { findings, problems: builtIn.flatMap(({ problems }) => problems) };
  if (page.isGarbled(options.types.some(isFactSheet) ? "text" : "mainText")) extraction.problems.push(UNREADABLE_TEXT);
  if (findings.length === 0 && isShell(page)) extraction.problems.push(NEEDS_SCRIPT);
  extraction.learnt = site?.learnt;
  if (options.explain) extraction.explanation = builtIn.flatMap(({ explanation }) => explanation);
  if (options.forModel && !options.structuredOnly && findings.length > 0) {
    extraction.modelText = textForModel(page, options);
    extraction.modelLanguage = page.language;
  }
  return storable(extraction);
}

function isShell(page: Page): boolean {
  if (page.mainText.length > SHELL_TEXT || page.byTag("script").length === 0) return false;
  const isBlank = !page.lines.some(({ region, text }) => region === "main" && !/loading|javascript/i.test(text));
  return isBlank || page.mainText.includes("{{") ||
    page.select("#app, #root, #__next, #__nuxt, app-root").some((root) => page.linesIn(root).length < 2);
}

function guarded<Result>(type: string, extract: () => Result): Result {
  try {
    return extract();
  } catch (error) {
    throw new VisitError("extractor-error", `the ${type} extractor failed: ${messageOf(error).slice(0, 300)}`);
  }
}

/** A fact sheet's facts are in the header and footer. For any other type those hold someone else's. */
function textForModel(page: Page, { types }: ExtractOptions): string {
  const isWanted = types.some(isFactSheet) && !types.some((type) => RECORD_TYPES.get(type)?.hasThirdParties);
  const around = isWanted ? page.lines.filter(({ region }) => region === "header" || region === "footer") : [];
  const frame = around.map(({ text }) => `\n${text}`).join("").slice(0, MAX_MODEL_TEXT / 3);
  return page.mainText.slice(0, MAX_MODEL_TEXT - frame.length) + frame;
}

/** Changes whenever the same page could give other records, so that stored validators are then ignored. */
export function extractorsVersion(options: Pick<ExtractOptions, "types" | "rules" | "promises" | "custom">): string {
  const builtIn = [...new Set(options.types)].map((type) => `${type} ${RECORD_TYPES.get(type)?.extractor.version}`);
  const custom = options.custom?.map(({ type, version = 1 }) => `${type} ${version}`) ?? [];
  const promises = RECORD_PROMISES.filter((name) => options.promises[name]);
  return digestOf(JSON.stringify([DESIGN_VERSION, builtIn.sort(), custom.sort(), options.rules, promises]));
}
