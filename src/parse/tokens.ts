import { decodeHTMLAttribute } from "entities/decode";
import { Tokenizer, type TokenizerCallbacks } from "htmlparser2";

export interface TokenHandler {
  /** While true, `<title>`, `<style>` and the like hold tags and not raw text. */
  readonly inSvg: boolean;
  /** Each attribute of the tag that `open` is about to be given. */
  attribute(name: string, value: string): void;
  /** `name` is as written, in any letter case. */
  open(name: string, selfClosing: boolean): void;
  close(name: string): void;
  /** Entities are not decoded, and one stretch of text can arrive in several pieces. */
  text(piece: string): void;
}

interface TokenizerInternals {
  buffer: string;
  index: number;
  offset: number;
}

/**
 * htmlparser2 looks for the end of a text, script or attribute one character at a time. Most of a page's bytes are in
 * those, so this swaps that one private loop for the engine's own search.
 */
class SkippingTokenizer extends Tokenizer {}
Object.assign(SkippingTokenizer.prototype, {
  fastForwardTo(this: TokenizerInternals, code: number): boolean {
    const found = this.buffer.indexOf(String.fromCharCode(code), this.index - this.offset + 1);
    this.index = this.offset + (found < 0 ? this.buffer.length - 1 : found);
    return found >= 0;
  },
});

/** Turns HTML, in chunks, into tags and text. The `on…` methods are htmlparser2's, whose positions span all chunks. */
export class TokenReader implements TokenizerCallbacks {
  readonly #tokenizer = new SkippingTokenizer({ decodeEntities: false }, this);
  readonly #chunks: string[] = [];
  /** The chunk in which the last slice ended, and where it starts. Slices only move forward. */
  #chunkIndex = 0;
  #chunkStart = 0;
  #tag = "";
  #attribute = "";
  #value = "";

  constructor(private readonly handler: TokenHandler) {}

  write(chunk: string): void {
    if (!chunk) return;
    this.#chunks.push(chunk);
    this.#tokenizer.write(chunk);
  }

  end(): void {
    this.#tokenizer.end();
  }

  isInForeignContext(): boolean {
    return this.handler.inSvg;
  }

  ontext(start: number, end: number): void {
    // A page that ends inside a tag reports that tag as text from -1.
    if (start >= 0) this.handler.text(this.#slice(start, end));
  }

  onopentagname(start: number, end: number): void {
    this.#tag = this.#slice(start, end);
  }

  onattribname(start: number, end: number): void {
    this.#attribute = this.#slice(start, end);
  }

  onattribdata(start: number, end: number): void {
    this.#value += this.#slice(start, end);
  }

  onattribend(): void {
    const value = this.#value;
    this.#value = "";

    this.handler.attribute(this.#attribute.toLowerCase(), value.includes("&") ? decodeHTMLAttribute(value) : value);
  }

  onopentagend(): void {
    this.handler.open(this.#tag, false);
  }

  onselfclosingtag(): void {
    this.handler.open(this.#tag, true);
  }

  onclosetag(start: number, end: number): void {
    this.handler.close(this.#slice(start, end));
  }

  onattribentity(): void {}
  ontextentity(): void {}
  oncdata(): void {}
  oncomment(): void {}
  ondeclaration(): void {}
  onprocessinginstruction(): void {}
  onend(): void {}

  #slice(start: number, end: number): string {
    let text = "";
    while (true) {
      const chunk = this.#chunks[this.#chunkIndex];
      text += chunk.slice(Math.max(start - this.#chunkStart, 0), end - this.#chunkStart);
      if (end <= this.#chunkStart + chunk.length) return text;
      this.#chunkStart += chunk.length;
      this.#chunkIndex++;
    }
  }
}
