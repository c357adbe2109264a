import { decodeHTML } from "entities/decode";
import { longPattern } from "../../core/long-pattern.ts";
import { collapseSpaces } from "../../parse/html/lines.ts";

export const IDENTIFIERS = ["sku", "mpn", "gtin", "brand"] as const;
export type Identifier = typeof IDENTIFIERS[number];

/** What templates and sellers write where there is no value. */
const PLACEHOLDER = longPattern("i")`
  ^(?:n\/?[ad]|n\.\s?[ad]\.?|k\.\s?a\.|none|null|nil|undefined|unknown|false|true|default|array|tb[acd]|sku|mpn
  |brands?|other|0+|[-–—_.?*#/]+|(?:does )?not (?:apply|applicable|available|specified|set)|unbranded.*
  |no[ -]?(?:brand|name)|markenlos|unbekannt|nicht zutreffend|sans marque|non applicable|sin marca|no aplica
  |senza marca|нет|нет бренда|без бренда|brak|\[object object\])$`;
const CODE_PART = /\d|^(?!EAN|UPC|MPN|SKU|MFR)[A-Z][A-Z/.-]{0,5}$/;
/** A GTIN as a web address, by GS1 Digital Link. */
const DIGITAL_LINK = /^https?:\/\/\S{1,200}?\/(?:01|gtin)\/(\d{8,14})(?:[/?#].*)?$/;
const MAX_CODE = 64;
const MAX_BRAND = 60;
const MAX_NAME = 400;

/** Templates often escape a name for HTML and then write it into JSON. */
export function cleanName(text: string | undefined): string | undefined {
  const name = text && collapseSpaces(text.includes("&") ? decodeHTML(text) : text);
  return name && name.length <= MAX_NAME && !name.includes("{{") ? name : undefined;
}

/** The field with its tidied value, if the text can be one. */
export function readIdentifier(
  field: Identifier,
  text: string | undefined,
): { [Field in Identifier]?: string } | undefined {
  const value = cleanName(field === "gtin" ? text?.replace(DIGITAL_LINK, "$1") : text);
  if (!value || PLACEHOLDER.test(value) || /^https?:|^\/|[<>{}]/.test(value)) return undefined;
  const tidied = field === "gtin" ? gtinOf(value) : field === "brand" ? brandOf(value) : codeOf(value);
  return tidied ? { [field]: tidied } : undefined;
}

function codeOf(text: string): string | undefined {
  const code = text.replace(/^(?:(?:sku|mpn)\s?:|[#:])\s?/i, "");
  return code.length <= MAX_CODE ? code : undefined;
}

function brandOf(text: string): string | undefined {
  const brand = text.replace(/[®™]/g, "").trim();
  return brand.length <= MAX_BRAND && !/^\d{4,}$/.test(brand) ? brand : undefined;
}

/** A GTIN-8, UPC, EAN or GTIN-14 whose check digit is right (GS1 General Specifications, 7.9). */
function gtinOf(text: string): string | undefined {
  const digits = text.replace(/[\s-]/g, "");
  if (!/^(?:\d{8}|\d{12,14})$/.test(digits) || Number(digits) === 0) return undefined;
  const sum = [...digits].reverse().reduce((sum, digit, place) => sum + Number(digit) * (place % 2 ? 3 : 1), 0);
  return sum % 10 === 0 ? digits : undefined;
}

/** The code at the start of a labelled value, which may run on into other words: `AB-12 (boxed)`, `0 986 452 041`. */
export function leadingCode(text: string): string | undefined {
  const words = text.slice(0, 200).replace(/^[#:.\s]+/, "").split(/[|•·(;]|, /, 1)[0].trim().split(" ");
  const end = words.findIndex((word, index) =>
    index > 0 && (!CODE_PART.test(word) || words[index + 1]?.startsWith("#"))
  );
  const code = words.slice(0, end < 0 ? undefined : end).join(" ").replace(/[.,]$/, "");
  const isCode = /\d/.test(code) || (words.length === 1 && /^[A-Z][A-Z_/.-]{2,}$|^\w+[-_]\w[\w-]*$/.test(code));
  return isCode && code.length <= 40 && !/[£$€%:]/.test(code) ? code : undefined;
}
