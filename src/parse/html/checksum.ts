// A checksum of a page's bytes without the parts that change on every view. It builds no tree, but it finds tags,
// comments and raw text as the tokenizer does. Invariant: where it is in doubt, the bytes count.
import { Buffer } from "node:buffer";
import { crc32 } from "node:zlib";
import { longPattern } from "../../core/long-pattern.ts";

/** Each leaves out more: comments and style sheets, then the values of tokens, then short scripts that hold no data. */
export type LeftOut = "comments" | "tokens" | "scripts";

export interface Summed {
  leftOut: LeftOut;
  checksum: string;
  /** The values that were left out. */
  tokens: string[];
}

const SPACE = String.raw`\t\n\f\r `;
const VALUE = String.raw`(?:"[^"]*"|'[^']*'|(?!["'${SPACE}])[^${SPACE}>]*(?=[${SPACE}>]))`;
const ATTRIBUTES = `[^>=]*(?:=[${SPACE}]*${VALUE}[^>=]*){0,200}>`;
const RAW = `(?:script|style|textarea|title|iframe|noembed|noframes|xmp|plaintext)(?=[${SPACE}/>])`;
const DECLARATION = String.raw`(?:!(?!--|\[c)|\?|/(?![a-z]))[^>]*>`;
/** Text and ordinary tags, a bounded number at a time. */
const PLAIN = new RegExp(`(?:[^<]*<(?:(?:/|(?!${RAW}))[a-z]${ATTRIBUTES}|(?![a-z/!?])|${DECLARATION})){1,500}`, "iy");
const NOT_PLAIN = new RegExp(`[^<]*<(?:!--|(${RAW})${ATTRIBUTES})`, "iy");
const COMMENT_END = /--!?>/g;
const END_TAG = /<\/(\w+)[\t\n\f\r />]/g;

const NAME = longPattern()`
  nonce|token|[cx]srf|form_?key|(?:request|token|sess(?:ion)?)[-_]?id|zenid|oscsid|timestamp|viewstate|eventvalidation`
  .source;
const QUOTE = String.raw`(?:\\?["']|&quot;)`;
const OPAQUE = String.raw`[\w+/%.-]{8,}(?::[\w.+]{1,12}){0,3}={0,2}(?=["'\\&#])|\d{10,}(?=[,;}])`;
const FIELD = String.raw`["'](?:\s(?:type|id)=["'][\w-]{1,60}["']){0,2}\s{1,20}(?:value|content)`;
/** With the last two characters of a name, a field or a quote. Seeking this first is three times as fast. */
const SIGN = `(?:ce|en|rf|ey|id|mp|te|on|ue|nt|.["'; ])[=:]`;
/** In an attribute, a script, an address, a form's field or a `<meta>`. */
const TOKEN = new RegExp(`${SIGN}(?<=(?:${NAME})(?:_?_?(?:${QUOTE}|${FIELD})| )?.) ?${QUOTE}?(${OPAQUE})`, "gi");
const MOST_TOKENS = 500;
const TAG_REACH = 4000;

/** What the readers of scripts look for first. A reader that looks for something else must add it here. */
const DATA = longPattern("i")`
  ld\+json|pric|breaks|sku|variants|brand|manufacturer|currency|var addy|__next_f|\d\.\d\d[^]{1,60}\d\.\d\d`;
/** Not by chance among the digits of a hexadecimal token. */
export const BED = /bed(?![\da-f]{3})(?<![\da-f]{8}(?![g-z]))/i;
const FRAMEWORK_ADDRESS = /(?:url|uri|href|link|path|next)\\?["']?:/i;
const SHORT_SCRIPT = 4000;

export function checksumOf(bytes: Uint8Array, leftOut: LeftOut): Summed {
  const scan = new Scan(bytes, leftOut);
  for (let at: number | undefined = 0; at !== undefined;) at = scan.step(at);
  return scan.end();
}

class Scan {
  /** One character for each byte. */
  readonly #html: string;
  readonly #tokens = new Set<string>();
  #crc = 0;
  #length = 0;
  #summedTo = 0;
  #tokensMet = 0;
  #nextToken: RegExpExecArray | null;

  constructor(private readonly bytes: Uint8Array, private readonly leftOut: LeftOut) {
    this.#html = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
    this.#nextToken = leftOut === "comments" ? null : matchAt(TOKEN, this.#html, 0);
  }

  /** Gives where to go on from, or nothing if all the rest counts. */
  step(start: number): number | undefined {
    const html = this.#html;
    if (matchAt(PLAIN, html, start)) return this.#leaveOutTokens(start, PLAIN.lastIndex, isInTag);
    const opening = matchAt(NOT_PLAIN, html, start);
    if (!opening) return undefined;
    const from = NOT_PLAIN.lastIndex;
    if (opening[1]) return this.#rawText(opening[1].toLowerCase(), html.indexOf("<", start), from);
    const end = matchAt(COMMENT_END, html, /^-?>/.test(html.slice(from, from + 2)) ? from - 2 : from);
    if (end && end.index > from) this.#leaveOut(from, end.index);
    return end ? COMMENT_END.lastIndex : undefined;
  }

  end(): Summed {
    this.#leaveOut(this.bytes.length, this.bytes.length);
    return { leftOut: this.leftOut, checksum: `${this.#length}.${this.#crc}`, tokens: [...this.#tokens] };
  }

  #rawText(name: string, tagStart: number, from: number): number | undefined {
    const html = this.#html;
    let end = matchAt(END_TAG, html, from);
    while (end && end[1].toLowerCase() !== name) end = END_TAG.exec(html);
    if (!end || name === "plaintext") return undefined;
    const [tag, text] = [html.slice(tagStart, from), html.slice(from, end.index)];
    this.#leaveOutTokens(tagStart, from);
    // Inside `<svg>` these may close themselves, or hold tags.
    if (tag.endsWith("/>")) return end.index;
    if (name === "style" && !text.includes("<")) this.#leaveOut(from, end.index);
    if (name !== "script") return end.index;
    // An open comment can keep an end tag from ending its script.
    const comment = text.includes("<!--") ? text.slice(text.lastIndexOf("-->") + 1) : "";
    if (comment.includes("<!--") && /<script/i.test(comment)) return undefined;
    const isIdle = this.leftOut === "scripts" && text.length < SHORT_SCRIPT && !mayHoldData(tag + text);
    if (isIdle) this.#leaveOut(from, end.index);
    else if (!/ld\+json/i.test(tag)) this.#leaveOutTokens(from, end.index);
    return end.index;
  }

  #leaveOutTokens(start: number, end: number, isPlace?: (html: string, at: number) => boolean): number {
    while (this.#nextToken && this.#nextToken.index < end) {
      const { index, 0: whole, 1: value } = this.#nextToken;
      const after = index + whole.length;
      this.#nextToken = ++this.#tokensMet < MOST_TOKENS ? matchAt(TOKEN, this.#html, after) : null;
      if (index < start || after > end || isPlace?.(this.#html, index) === false) continue;
      this.#tokens.add(value);
      this.#leaveOut(after - value.length, after);
    }
    return end;
  }

  #leaveOut(start: number, end: number): void {
    this.#crc = crc32(this.bytes.subarray(this.#summedTo, start), this.#crc);
    this.#length += start - this.#summedTo;
    this.#summedTo = end;
  }
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** What a visitor reads is never a token. */
function isInTag(html: string, at: number): boolean {
  const before = html.slice(Math.max(0, at - TAG_REACH), at);
  return /<[a-z]/i.test(before.slice(before.lastIndexOf(">") + 1));
}

function mayHoldData(script: string): boolean {
  if (DATA.test(script) || BED.test(script)) return true;
  return script.includes("</") || (script.includes("__") && FRAMEWORK_ADDRESS.test(script));
}
