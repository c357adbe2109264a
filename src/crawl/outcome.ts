import type { Link } from "../core/links.ts";
import type { Finding, PageProblem, Signals } from "../core/records.ts";
import type { Outline } from "../parse/outline.ts";
import type { Denial, Failed } from "../politeness/stage.ts";
import type { Survey } from "../site/health/survey.ts";
import type { Stamp } from "../site/profile/unchanged.ts";
import type { Learnt } from "../site/reading/site-reading.ts";

/** An answer that brings no content. */
export type Answer =
  | { kind: "challenge"; detail: string }
  | { kind: "redirect"; to: URL }
  | { kind: "denied" | "login" | "throttled" | "not-modified" | "not-found" | "gone" | "http-error" | "not-a-page" };

export interface PageOutcome {
  kind: "page";
  hash: string;
  /** With the headers' directives and the page's own combined. */
  outline: Outline;
  signals: Signals;
  /** Missing when the page is the same as last time, or says noindex. */
  findings?: Finding[];
  /** The text that the model should have read, if it failed. */
  unreadByModel?: string;
  problems: PageProblem[];
  survey?: Survey;
  /** The page gzipped, if the policy keeps working copies. */
  copy?: Uint8Array;
  nearMiss?: Finding;
  learnt?: Learnt;
  stamp?: Stamp;
  rereadAt?: number;
  /** For a page that was read though its checksum had matched, whether it gave what it did before. */
  isAsBefore?: boolean;
}

export interface SitemapOutcome {
  kind: "sitemap";
  /** Its first entries. */
  links: Link[];
  /** If it has more, all its bytes, gzipped a piece at a time. */
  parts: Uint8Array[];
  cut: boolean;
}

/** How a visit ended. Refusals and errors are outcomes like any other. */
export type Outcome =
  | Denial
  | Failed
  | Answer
  /** A page that was known by its checksum, and not parsed. */
  | { kind: "same-page" }
  | { kind: "robots"; body: Uint8Array }
  | SitemapOutcome
  | PageOutcome;
