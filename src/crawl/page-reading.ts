// The CPU's share of a visit. It takes and gives plain data, so that it runs the same in a Worker.
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { type Extraction, type ExtractOptions, extractPage } from "../extract/extract.ts";
import { messageOf, VisitError } from "../model/errors.ts";
import type { Directives } from "../model/links.ts";
import { combineDirectives } from "../parse/directives.ts";
import { type Outline, outlineOf } from "../parse/outline.ts";
import { type Page, PageParser } from "../parse/page.ts";

export interface PageJob {
  url: string;
  status: number;
  contentType?: string;
  botName: string;
  /** From the headers. */
  directives: Directives;
  now: number;
  /** The page's hash when these same extractors last read it. */
  knownHash: string | null;
  keepCopy: boolean;
  options: ExtractOptions;
}

export interface Yielded {
  /** Missing when the page is unchanged, says noindex or is a wall. */
  extraction?: Extraction;
  copy?: Uint8Array;
}

export interface ParsedPage {
  hash: string;
  outline: Outline;
  /** Call it once. */
  extract(): Yielded;
}

export interface Piece {
  bytes: Uint8Array;
  last: boolean;
}

/** Where one page is being read: on this thread or in a Worker. */
export interface Reader {
  /** Gives the page after the last piece. */
  take(piece: Piece): ParsedPage | undefined | Promise<ParsedPage | undefined>;
  drop(): void;
}

/** One page, read as its bytes arrive. It throws only `VisitError`. */
export class PageReading {
  /** Each is let go as soon as it has served, since a tree is many times the size of its page. */
  #parser?: PageParser;
  #page?: Page;
  readonly #hash = createHash("sha1");
  readonly #chunks: Uint8Array[] = [];

  constructor(private readonly job: PageJob) {
    this.#parser = new PageParser(job.url, job.contentType);
  }

  /** Takes over the buffer of `bytes`. */
  write(bytes: Uint8Array): void {
    this.#hash.update(bytes);
    guarded(() => this.#parser!.write(bytes));
    if (this.job.keepCopy) this.#chunks.push(bytes);
    // Frees it now. The garbage collector would let a hundred pages pile up first.
    else (bytes.buffer as ArrayBuffer).transfer(0);
  }

  end(): ParsedPage {
    const { job } = this;
    this.#page = guarded(() => this.#parser!.end());
    this.#parser = undefined;
    const outline = guarded(() => outlineOf(this.#page!, job));
    outline.directives = combineDirectives(outline.directives, job.directives);
    outline.directives.noindex ||= (outline.directives.unavailableAt ?? Infinity) <= job.now;
    // A header can change what may be read from the same bytes.
    const hash = this.#hash.update(String(job.options.structuredOnly)).digest("base64url");
    const extract = (): Yielded => {
      const page = this.#page!;
      this.#page = undefined;
      if (outline.wall || outline.directives.noindex || hash === job.knownHash) return {};
      const extraction = extractPage(page, job.options);
      const keep = job.keepCopy && extraction.findings.length > 0;
      return { extraction, copy: keep ? gzipSync(Buffer.concat(this.#chunks), { level: 1 }) : undefined };
    };
    return { hash, outline, extract };
  }
}

/** A page that trips up the parser must cost only its own visit. */
function guarded<Result>(step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    throw error instanceof VisitError ? error : new VisitError("unreadable", messageOf(error).slice(0, 300));
  }
}
