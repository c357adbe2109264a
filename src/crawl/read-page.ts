// The CPU's share of a visit. It takes and gives plain data, so that it runs the same in a Worker.
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { messageOf, VisitError } from "../core/errors.ts";
import type { Directives } from "../core/links.ts";
import type { Finding } from "../core/records.ts";
import type { ExtractOptions } from "../extract/extraction.ts";
import { storable } from "../extract/findings.ts";
import { combineDirectives } from "../parse/html/directives.ts";
import { type Outline, outlineOf } from "../parse/outline.ts";
import { type Page, parsePage } from "../parse/page.ts";
import { nearMissOf } from "../record-types/near-miss.ts";
import { isFactSheet, RECORD_TYPES } from "../record-types/registry.ts";
import { MARKUP_CHECKS, problemsOf } from "../site/health/page-checks.ts";
import { isSurveyed, type Survey, surveyOf, surveyOfUnlisted } from "../site/health/survey.ts";
import type { Stamp } from "../site/profile/unchanged.ts";
import { cardsOf } from "../site/reading/cards.ts";
import { countOf, scriptedLinks } from "../site/reading/list-pages.ts";
import { extractPage, type PageExtraction, type PageOptions } from "./extract-page.ts";
import { nextChangeOf, pageHash, stampOf } from "./stamp.ts";

export interface PageContext {
  url: string;
  contentType?: string;
  options: PageOptions;
  /** Left out for a saved page, which is read whatever it asks of robots. */
  response?: ResponseContext;
}

export interface ResponseContext {
  status: number;
  botName: string;
  /** From the headers. */
  directives: Directives;
  refresh?: string;
  now: number;
  /** The page's hash when these same extractors last read it. */
  knownHash: string | null;
  /** For its stamp. */
  context: number;
  keepCopy: boolean;
  /** It is kept whatever it shows. */
  isForTeaching?: boolean;
  /** Its URL looks like an item's, or it has shown one before. */
  isItemExpected?: boolean;
}

export interface PageResult {
  hash: string;
  outline: Outline;
  /** Missing when a fetched page is unchanged, says noindex or is a wall. */
  extraction?: PageExtraction;
  survey?: Survey;
  /** The page gzipped. */
  copy?: Uint8Array;
  /** With the copy of a page that gave nothing, the item that it seems to show. */
  nearMiss?: Finding;
  stamp?: Stamp;
  /** When the same page may read otherwise. */
  rereadAt?: number;
}

/** Reads one page. The outline keeps the page in memory until it is copied. Throws only `VisitError`. */
export function readPage(bytes: Uint8Array, { url, contentType, options, response }: PageContext): PageResult {
  const page = guarded(() => parsePage(bytes, url, contentType));
  const outline = guarded(() => outlineOf(page, response ?? { status: 200, botName: "" }));
  const hash = pageHash(bytes, options.structuredOnly);
  if (response) {
    outline.directives = combineDirectives(outline.directives, response.directives);
    outline.directives.noindex ||= (outline.directives.unavailableAt ?? Infinity) <= response.now;
    if (outline.directives.noindex) readList(outline, page, options);
    if (outline.directives.noindex && isSurveyed(options.types)) {
      return { hash, outline, survey: guarded(() => surveyOfUnlisted(page)) };
    }
    if (outline.wall || outline.directives.noindex || hash === response.knownHash) return { hash, outline };
  }
  const extraction = extractPage(page, options);
  extraction.problems.push(...guarded(() => storable(problemsOf(page, MARKUP_CHECKS))));
  const survey = isSurveyed(options.types)
    ? guarded(() => surveyOf(page, outline, extraction, options.structuredOnly))
    : undefined;
  if (!response) return { hash, outline, extraction, survey };
  const isEmpty = extraction.findings.length === 0;
  if (isEmpty) readList(outline, page, options);
  // The request log must say of each answer that it forbade following.
  const stamp = outline.directives.nofollow
    ? undefined
    : guarded(() => stampOf(bytes, { page, options, outline, extraction }, response.context));
  const rereadAt = guarded(() => nextChangeOf(page, extraction.findings, response.now));
  const result = { hash, outline, extraction, survey, stamp, rereadAt };
  if (!response.keepCopy) return result;
  const nearMiss = isEmpty ? guarded(() => nearMissOf(page, options, !!response.isItemExpected)) : undefined;
  const copy = !isEmpty || nearMiss || response.isForTeaching ? copyOf(bytes, page, options) : undefined;
  return { ...result, nearMiss, copy };
}

function copyOf(bytes: Uint8Array, page: Page, { types, promises }: ExtractOptions): Uint8Array | undefined {
  for (const type of promises["address-precision"] ? types : []) {
    const edit = RECORD_TYPES.get(type)?.withoutHiddenPlace;
    // UTF-16 cannot be edited byte by byte.
    if (edit && bytes.subarray(0, 8).includes(0)) return undefined;
    if (edit) bytes = Buffer.from(edit(Buffer.from(bytes).toString("latin1"), page), "latin1");
  }
  return gzipSync(bytes, { level: 1 });
}

/** A list's later pages often say noindex. Its cards are still watched, since nothing of them is shown or indexed. */
function readList(outline: Outline, page: Page, { types, custom, structuredOnly }: ExtractOptions): void {
  const hasItems = !types.every(isFactSheet) || !!custom?.length;
  outline.cards = [];
  if (!hasItems || outline.directives.nofollow) return;
  guarded(() => {
    const known = new Set(outline.links.map(({ url }) => url));
    outline.links.push(...scriptedLinks(page).filter(({ url }) => !known.has(url) && known.add(url)));
    if (structuredOnly) return;
    outline.cards = cardsOf(page);
    outline.count = countOf(page, outline.cards.length, outline.links);
  });
}

/** A page that trips up the parser must cost only its own visit. */
function guarded<Result>(step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    throw error instanceof VisitError ? error : new VisitError("unreadable", messageOf(error).slice(0, 300));
  }
}
