// Frozen: stored takedowns hold digests of what this reads. To read postcodes differently, write another function.
/** A postcode found in running text. */
export interface Postcode {
  /** In its usual spelling: `SW1A 1AA`, `OX3`, `94110`. */
  code: string;
  /** ISO 3166, where the form belongs to one country. */
  country?: string;
  /** `unit`: unmistakable anywhere. `number` and `outward` could be something else, outside an address. */
  form: "unit" | "number" | "outward";
  /** Where the code itself starts and ends in the text. */
  start: number;
  end: number;
}

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;

const UK_AREA = anyOf(`AB AL B BA BB BD BH BL BN BR BS BT CA CB CF CH CM CO CR CT CV CW DA DD DE DG DH DL DN DT DY E EC
  EH EN EX FK FY G GL GU GY HA HD HG HP HR HS HU HX IG IM IP IV JE KA KT KW KY L LA LD LE LL LN LS LU M ME MK ML N NE NG
  NN NP NR NW OL OX PA PE PH PL PO PR RG RH RM S SA SE SG SK SL SM SN SO SP SR SS ST SW SY TA TD TF TN TQ TR TS TW UB W
  WA WC WD WF WN WR WS WV YO ZE`);
// Only central London's districts end in a letter.
const UK_OUTWARD = `(?:(?:EC[1-4]|WC[12]|SW1|W1|E1|N1|NW1|SE1)[A-Z]|${UK_AREA}(?:[1-9]\\d?|0))`;
const UK_INWARD = "\\d[ABD-HJLNP-UW-Z]{2}";

const US_STATE = anyOf(`AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM
  NY NC ND OH OK OR PA PR RI SC SD TN TX UT VT VA WA WV WI WY Alabama Alaska Arizona Arkansas California Colorado
  Connecticut Delaware Florida Georgia Hawaii Idaho Illinois Indiana Iowa Kansas Kentucky Louisiana Maine Maryland
  Massachusetts Michigan Minnesota Mississippi Missouri Montana Nebraska Nevada Hampshire Jersey Mexico York Carolina
  Dakota Ohio Oklahoma Oregon Pennsylvania Island Tennessee Texas Utah Vermont Virginia Washington Wisconsin Wyoming`);
const AU_STATE = anyOf("NSW VIC QLD SA WA TAS NT ACT Vic Qld Tas Victoria Queensland Tasmania Wales Australia");
const STREET_WORD = anyOf(`St Street Rd Road Ave Avenue Dr Drive Ln Lane Blvd Boulevard Way Ct Court Pl Place Hwy
  Highway Pkwy Parkway Cir Circle Trail Terrace Loop Pike Broadway`);

const BEFORE = "(?<![\\p{L}\\p{N}£$€#/_@=+.])";
const AFTER = "(?![\\p{L}\\p{N}_@%]|[./-]\\d)";
/** A street follows a long house number, and a town follows a postcode. */
const NO_STREET_FOLLOWS = `(?!(?: [\\p{L}\\d.]{1,20}){0,3} ${STREET_WORD}\\b)`;
const TOWN_FOLLOWS = `(?= \\p{Lu}\\p{L}{2})${NO_STREET_FOLLOWS}`;
/** A continental code opens the town's part of an address: after a comma, a house number or a country's letter. */
const OPENS_TOWN = "(?<=^|\\n|[,|·•–(-] ?|\\p{L}\\.? \\d{1,4} ?[a-zA-Z]? |\\b(?:à|in|te|en) )";

interface Form {
  country?: string;
  form: Postcode["form"];
  pattern: RegExp;
}

function form(kind: Postcode["form"], source: string, country?: string): Form {
  return { form: kind, country, pattern: new RegExp(source, "gu") };
}

/** Where two forms overlap, the earlier one wins. Each group is one part of the code. */
const FORMS: Form[] = [
  form("unit", `${BEFORE}(${UK_OUTWARD})\\s{0,2}(${UK_INWARD})${AFTER}`, "GB"),
  form("unit", `${BEFORE}([ABCEGHJ-NPRSTVXY]\\d[A-Z])[ -]?(\\d[A-Z]\\d)${AFTER}`, "CA"),
  form("unit", `${BEFORE}([ACDEFHKNPRTVWXY]\\d\\d|D6W) ?((?!\\d{4})[\\dACDEFHKNPRTVWXY]{4})${AFTER}`, "IE"),
  form("unit", `(?=\\d{5})(?<=\\b${US_STATE}\\.?(?:,| [•·|])?\\s{1,2})(\\d{5}(?:-\\d{4})?)${AFTER}`, "US"),
  form("unit", `(?=\\d{4})(?<=\\b${AU_STATE},?\\s{1,2})(\\d{4})${AFTER}`, "AU"),
  form(
    "number",
    `${BEFORE}([1-9]\\d{3}) ?(?!AM|PM|SQ|FT|AD|BC)([A-Z]{2})(?=,? \\p{Lu}\\p{Ll})${NO_STREET_FOLLOWS}`,
    "NL",
  ),
  form("number", `(?=\\d)${OPENS_TOWN}${BEFORE}(\\d{4}-\\d{3}|\\d\\d-\\d{3}|\\d{3} \\d\\d|\\d{4,5})${TOWN_FOLLOWS}`),
  form("number", `(?=\\d{5})(?<=\\p{Ll} \\()(\\d{5})(?=\\))`),
  form("number", `(?=\\d{4})(?<=, \\p{Lu}[\\p{L} ]{2,30}(?:,| [-–])? )(\\d{4,6})(?=$|\\n|, \\p{Lu})`),
  form("outward", `${BEFORE}(${UK_OUTWARD})${AFTER}`, "GB"),
];

/** Every postcode in the text, in order. Letters must be capitals, as they are in a printed address. */
export function findPostcodes(text: string): Postcode[] {
  const found: Postcode[] = [];
  const taken = new Set<number>();
  for (const { pattern, form, country } of FORMS) {
    for (const match of text.matchAll(pattern)) {
      if (taken.has(match.index)) continue;
      const end = match.index + match[0].length;
      for (let index = match.index; index < end; index++) taken.add(index);
      found.push({ code: match.slice(1).join(" "), country, form, start: match.index, end });
    }
  }
  return found.sort((a, b) => a.start - b.start);
}

/** The postcode of a text that is known to be one address: the surest form, and of those the last. */
export function postcodeOfAddress(address: string): Postcode | undefined {
  const found = findPostcodes(address);
  return found.findLast(({ form }) => form === "unit") ?? found.findLast(({ form }) => form === "number") ??
    // "A14" and "M4" are roads, so an outward code must close its part of the address.
    found.findLast(({ end }) => /^(?: \d)?\s?(?:$|[,.|()\n–-]|UK|United)/.test(address.slice(end, end + 10)));
}

/** A field that holds only a postcode, such as `postalCode`, in its usual spelling. Undefined if it is not one. */
export function normalisePostcode(value: string): string | undefined {
  const typed = value.trim().toUpperCase().replace(/\s+/g, " ");
  if (typed.length > 12) return undefined;
  const whole = findPostcodes(typed).find(({ start, end }) => start === 0 && end === typed.length);
  if (whole) return whole.code;
  if (/^[1-9]\d{3} ?[A-Z]{2}$/.test(typed)) return `${typed.slice(0, 4)} ${typed.slice(-2)}`;
  return /^(?:\d{4,6}|\d{2,5}-\d{3,4}|\d{3} \d{2,3})$/.test(typed) && /[1-9]/.test(typed) ? typed : undefined;
}

/** The district that a full code lies in: `OX3` for `OX3 7AB`, `94110` for `94110-1234`. */
export function districtOf(code: string): string {
  return /[A-Z]|^\d{5}-\d{4}$/.test(code) ? code.split(/[ -]/)[0] : code;
}
