// A checksum of a page's bytes, with gaps for the parts that change on every view. Making one finds tags, comments and
// raw text as the tokenizer does. Checking one looks only into its gaps. Invariant: where in doubt, the bytes count.
import { Buffer } from "node:buffer";
import { crc32 } from "node:zlib";
import { longPattern } from "../../core/long-pattern.ts";

/** Each leaves out more: comments and style sheets, then the values of tokens, then short scripts that hold no data. */
export type LeftOut = "comments" | "tokens" | "scripts";

export interface Summed {
  /** Each gap as the bytes that count before it, its kind and its length, and last the rest and the CRC of all. */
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

/** What may fill a comment, a style sheet, a script or a token, and leave the rest of the page to be read as it was. */
const FILLING = {
  c: /(?!-?>)[^]*?(?=--!?>)/y,
  s: /[^<]*(?=<\/style)/iy,
  j: /[^<]*(?:<(?!\/|!--)[^<]*)*(?=<\/script)/iy,
  t: new RegExp(OPAQUE, "y"),
};
type Gap = keyof typeof FILLING;
/** Longer ones change only with the site's software, and are quicker to sum than to check. */
const [SHORT_STYLE, SHORT_SCRIPT] = [16_000, 4000];
const MOST_GAPS = 1000;
/** How much longer than twice its last length a gap may grow. */
const GROWTH = 200;

/** The tokens in `counted` are not left out. */
export function checksumOf(bytes: Uint8Array, leftOut: LeftOut, counted: readonly string[] = []): Summed {
  const scan = new Scan(bytes, leftOut, counted);
  for (let at: number | undefined = 0; at !== undefined;) at = scan.step(at);
  return scan.end();
}

/** Whether the page differs only in its gaps from the one that `checksum` was made of. */
export function hasChecksum(bytes: Uint8Array, checksum: string): boolean {
  let [at, crc] = [0, 0];
  for (const [, counted, kind, length] of checksum.matchAll(/(\d+)([a-z])(\d+) /g)) {
    const start = at + Number(counted);
    const filling = fillingAt(kind as Gap, latin1(bytes.subarray(start, start + 2 * Number(length) + GROWTH)), 0);
    if (filling === undefined) return false;
    crc = crc32(bytes.subarray(at, start), crc);
    at = start + filling.length;
  }
  return checksum.endsWith(ending(bytes.subarray(at), crc));
}

function ending(rest: Uint8Array, crc: number): string {
  return `+${rest.length}.${crc32(rest, crc)}`;
}

function fillingAt(kind: Gap, html: string, at: number): string | undefined {
  const filling = matchAt(FILLING[kind], html, at)?.[0];
  return kind === "j" && filling && mayHoldData(filling) ? undefined : filling;
}

/** One character for each byte. */
function latin1(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
}

class Scan {
  readonly #html: string;
  readonly #tokens = new Set<string>();
  readonly #gaps: string[] = [];
  #crc = 0;
  #summedTo = 0;
  #tokensMet = 0;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly leftOut: LeftOut,
    private readonly counted: readonly string[],
  ) {
    this.#html = latin1(bytes);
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
    // Times, ids and servers' names have digits. Most comments are labels, which would only lengthen the checksum.
    if (end && /\d/.test(html.slice(from, end.index))) this.#leaveOut("c", from);
    return end ? COMMENT_END.lastIndex : undefined;
  }

  end(): Summed {
    const checksum = this.#gaps.join("") + ending(this.bytes.subarray(this.#summedTo), this.#crc);
    return { checksum, tokens: [...this.#tokens] };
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
    if (name === "style" && text.length < SHORT_STYLE) this.#leaveOut("s", from);
    if (name !== "script") return end.index;
    // An open comment can keep an end tag from ending its script.
    const comment = text.includes("<!--") ? text.slice(text.lastIndexOf("-->") + 1) : "";
    if (comment.includes("<!--") && /<script/i.test(comment)) return undefined;
    const mayBeIdle = this.leftOut === "scripts" && text !== "" && text.length < SHORT_SCRIPT;
    if (mayBeIdle && !mayHoldData(tag) && !tag.includes("__") && this.#leaveOut("j", from)) return end.index;
    if (!/ld\+json/i.test(tag)) this.#leaveOutTokens(from, end.index);
    return end.index;
  }

  #leaveOutTokens(start: number, end: number, isPlace?: (html: string, at: number) => boolean): number {
    const part = this.leftOut === "comments" ? "" : this.#html.slice(start, end);
    for (let token, after = 0; this.#tokensMet < MOST_TOKENS && (token = matchAt(TOKEN, part, after));) {
      const value = token[1];
      after = TOKEN.lastIndex;
      this.#tokensMet++;
      if (isPlace?.(part, token.index) === false || this.counted.includes(value)) continue;
      if (this.#leaveOut("t", start + after - value.length)) this.#tokens.add(value);
    }
    return end;
  }

  #leaveOut(kind: Gap, start: number): boolean {
    const filling = this.#gaps.length < MOST_GAPS && fillingAt(kind, this.#html, start);
    if (!filling) return false;
    this.#crc = crc32(this.bytes.subarray(this.#summedTo, start), this.#crc);
    this.#gaps.push(`${start - this.#summedTo}${kind}${filling.length} `);
    this.#summedTo = start + filling.length;
    return true;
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
  return DATA.test(script) || BED.test(script) || (script.includes("__") && FRAMEWORK_ADDRESS.test(script));
}
