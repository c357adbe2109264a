import { byWord } from "./text.ts";

/** What a page lets on about how it writes money. */
export interface Locale {
  /** ISO 639-1, such as `de`. */
  language?: string;
  /** ISO 3166-1 in lower case, such as `gb`. */
  country?: string;
  /** ISO 4217, where the page declares one. It settles shared signs such as `$` and `kr`. */
  currency?: string;
}

// deno-fmt-ignore
const COUNTRIES: Record<string, string> = {
  EUR: "at be cy de ee es eu fi fr gr hr ie it lt lu lv mt nl pt si sk", GBP: "gb gg im je", USD: "us ec pr",
  AED: "ae", ARS: "ar", AUD: "au", BDT: "bd", BGN: "bg", BRL: "br", BYN: "by", CAD: "ca", CHF: "ch li", CLP: "cl",
  CNY: "cn", COP: "co", CZK: "cz", DKK: "dk", EGP: "eg", GEL: "ge", HKD: "hk", HUF: "hu", IDR: "id", ILS: "il",
  INR: "in", IRR: "ir", ISK: "is", JPY: "jp", KES: "ke", KRW: "kr", KZT: "kz", LKR: "lk", MAD: "ma", MDL: "md",
  MXN: "mx", MYR: "my", NGN: "ng", NOK: "no", NPR: "np", NZD: "nz", PEN: "pe", PHP: "ph", PKR: "pk", PLN: "pl",
  RON: "ro", RSD: "rs", RUB: "ru su xn--p1ai", SAR: "sa", SEK: "se", SGD: "sg", THB: "th", TRY: "tr", TWD: "tw",
  UAH: "ua", UYU: "uy", VND: "vn", ZAR: "za", AMD: "am", BAM: "ba",
};

const COUNTRY_CURRENCY = byWord(COUNTRIES);

/** Languages that are written in one country, near enough. */
// deno-fmt-ignore
const LANGUAGE_COUNTRY = new Map(Object.entries({
  cs: "cz", da: "dk", hu: "hu", is: "is", ja: "jp", ko: "kr", nb: "no", nn: "no", no: "no", pl: "pl", ro: "ro",
  ru: "ru", sv: "se", th: "th", tr: "tr", uk: "ua", vi: "vn", zh: "cn",
}));

/** Signs that name one currency wherever they are written. */
// deno-fmt-ignore
const OWN_SIGNS: Record<string, string> = {
  GBP: "£ ￡", EUR: "€ euro euros Euro Euros EURO Eur eur евро", USD: "US$ U$S USD$ $US", CAD: "C$ CA$ CAD$ CDN$ $CA",
  AUD: "A$ AU$ AUD$", NZD: "NZ$ NZD$", HKD: "HK$", SGD: "S$ SG$ SGD$", TWD: "NT$", MXN: "MX$ Mex$", BRL: "R$",
  DOP: "RD$", UYU: "$U", PLN: "zł Zł ZŁ zl pln", CZK: "Kč kč KČ Kc", HUF: "Ft", BGN: "лв. лв", UAH: "₴ грн. грн",
  RUB: "₽", KZT: "₸ тг. тг тенге", TRY: "₺ TL", INR: "₹", JPY: "円", KRW: "₩ ￦ 원", VND: "₫ đ VNĐ vnđ", THB: "฿ บาท",
  ILS: '₪ ש"ח', PHP: "₱", NGN: "₦", IDR: "Rp. Rp", MYR: "RM", CHF: "SFr. sFr.", GEL: "₾", AZN: "₼", AMD: "֏",
  BDT: "৳", CRC: "₡", GHS: "GH₵ ₵", RSD: "дин. din. Dinara", AED: "د.إ", SAR: "ر.س", KES: "KSh Ksh", CNY: "RMB",
  BYN: "бел.руб.", PEN: "S/. S/", EGP: "E£",
};

const DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU BRL";

/** Signs that several currencies share. A leading `=` marks the one meant where the page hints at none of them. */
// deno-fmt-ignore
const SHARED_SIGNS: Record<string, string> = {
  "$ ＄": DOLLARS, "kr. kr Kr. Kr :-": "SEK NOK DKK ISK", "¥ ￥": "JPY CNY", "元": "CNY TWD HKD",
  "Rs. Rs ₨ र": "INR PKR LKR NPR", "рублей рубля рубль руб. руб Руб. Руб р.": "=RUB BYN", "lei Lei LEI": "=RON MDL",
  "Fr.": "CHF", "ریال ﷼": "IRR SAR", "تومان": "",
};

/** Signs that are also letters or words: they mean money only at home, or beside a number written like a price. */
// deno-fmt-ignore
const WEAK_SIGNS: Record<string, string> = {
  R: "=ZAR", "Р р P p.": "RUB BYN", Br: "BYN", KM: "BAM", kn: "HRK", "DH Dh Dhs": "MAD AED", AMD: "=AMD", GEL: "=GEL",
  PHP: "=PHP", PEN: "=PEN", MAD: "=MAD",
};

const PLAIN_CODES = [...Object.keys(COUNTRIES), "KWD", "BHD", "OMR", "JOD", "TND", "QAR", "HRK", "BYR"];

function bySign(table: Record<string, string>): [string, string[]][] {
  return Object.entries(table).flatMap(([signs, codes]) =>
    signs.split(" ").map((sign): [string, string[]] => [sign, codes.split(" ")])
  );
}

const WEAK = new Map(bySign(WEAK_SIGNS));
const MEANINGS = new Map([...bySign(SHARED_SIGNS), ...WEAK]);
for (const code of PLAIN_CODES) MEANINGS.getOrInsert(code, [`=${code}`]);
for (const [sign, code] of byWord(OWN_SIGNS)) MEANINGS.getOrInsert(sign, [`=${code}`]);

export const SIGNS: readonly string[] = [...MEANINGS.keys()];

export function isSign(text: string): boolean {
  return MEANINGS.has(text);
}

/** Reads the hints in a page's address and its `lang`. The domain wins, since templates ship with `en-US`. */
export function localeOf(url: string | URL, lang?: string): Locale {
  const [language, ...subtags] = (lang ?? "").trim().toLowerCase().split(/[-_]/);
  const { hostname } = typeof url === "string" ? new URL(url) : url;
  const ending = hostname.slice(hostname.lastIndexOf(".") + 1).replace(/^uk$/, "gb");
  // `.co` is sold worldwide, and Colombian shops use `.com.co`.
  const domain = ending === "co" && !hostname.endsWith(".com.co") ? "" : ending;
  const country = [domain, ...subtags].find((code) => COUNTRY_CURRENCY.has(code)) ?? LANGUAGE_COUNTRY.get(language);
  return { language: language || undefined, country };
}

/** The ISO 4217 code for a sign such as `£`, `kr` or `eur`, or nothing where it cannot be told. */
export function currencyOf(sign: string, locale: Locale = {}): string | undefined {
  const written = sign.trim();
  const meanings = MEANINGS.get(written);
  if (!meanings) return /^[a-z]{3}$/i.test(written) ? isoCode(written.toUpperCase()) : undefined;
  if (meanings.length === 1 && meanings[0][0] === "=") return meanings[0].slice(1);
  const hinted = [locale.currency, COUNTRY_CURRENCY.get(locale.country ?? "")];
  return hinted.find((code) => code && (meanings.includes(code) || meanings.includes(`=${code}`))) ??
    meanings.find((code) => code.startsWith("="))?.slice(1);
}

/** Whether a sign, such as `R`, is more likely a letter than money on a page from this place. */
export function isDoubtfulSign(sign: string, locale: Locale): boolean {
  const home = locale.currency ?? COUNTRY_CURRENCY.get(locale.country ?? "");
  return WEAK.has(sign) && (home === undefined || currencyOf(sign, locale) !== home);
}

let isoCodes: Set<string> | undefined;

export function isoCode(code: string): string | undefined {
  if (code === "RUR") return "RUB";
  isoCodes ??= new Set(Intl.supportedValuesOf("currency"));
  return isoCodes.has(code) ? code : undefined;
}
