import { type Cues, type Sighting, weigh } from "../../../extract/candidates.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import type { Line } from "../../../parse/html/lines.ts";
import type { Locale } from "../../../parse/values/currencies.ts";
import { type Asking, PRICE_LABEL, readAsking, readAskings, readPoa } from "../asking.ts";
import type { Property } from "../fields.ts";
import { isControl, MAX_FACT_LINE, remoteness } from "../region.ts";
import { type Cue, type PropertyDraft, WEIGHTS } from "../weights.ts";
import { readTransaction } from "../wording.ts";

/** Hardly any home is let for this much, in a currency of like worth to the pound. */
const LEAST_SURE_SALE = 25_000;

const LIKE_WORTH = new Set([undefined, "GBP", "EUR", "USD", "CAD", "AUD", "NZD", "CHF"]);

/** Offers the price, and with it all that holds only if that price wins. */
export function offerAsking(draft: PropertyDraft, asking: Asking, sighting: Sighting, ...cues: Cues<Cue>): void {
  const { price, currency, text, qualifier, period, perPerson } = asking;
  const at = (text: string): Sighting => ({ ...sighting, text, beside: { price } });
  draft.offer({ price, currency, priceQualifier: qualifier, rentPerPerson: perPerson }, at(text), ...cues);
  if (period) {
    draft.offer({ rentPeriod: period.value, transaction: "let" }, at(`${text} ${period.text}`), "has a rent's period");
  } else if (Number(price) >= LEAST_SURE_SALE) {
    const cue = LIKE_WORTH.has(currency) ? "too dear for a rent" : "a hint from the price";
    draft.offer({ transaction: "sale" }, at(text), cue);
  } else if (qualifier && qualifier.value !== "from") {
    draft.offer({ transaction: "sale" }, at(qualifier.text), "qualified like a sale");
  }
}

/** Offers the prices that a visitor sees. Returns whether the advert withholds its price instead. */
export function offerShownPrices(draft: PropertyDraft, advert: ItemRegion, mayBeRent: boolean): boolean {
  const { locale, titles } = advert;
  const isSale = titles.some((title) => readTransaction(title)?.value === "sale");
  const titled = titles.flatMap((title) => readAskings(title, locale).slice(0, 1));
  const inTitle = { at: {} as Sighting, cues: ["a price in the headline"] as Cues<Cue> };
  const offers = titled.map((asking) => ({ asking, ...inTitle }));
  let poa = titles.map(readPoa).map((words) => words && { words, ...inTitle }).find(Boolean);

  for (const line of advert.lines) {
    const isShort = line.text.length <= MAX_FACT_LINE;
    const prominent = ["a price that stands out", remoteness(advert, line)] as const;
    const words = isShort && !poa && readPoa(line.text);
    if (words) poa = { words, at: line, cues: [prominent] };
    askingsOn(advert, line, mayBeRent).forEach((asking, index) => {
      const isIntroduced = Boolean(asking.isLabelled || asking.qualifier || asking.period);
      // In a long line, only a price that opens it or is introduced as one.
      const standsOut = isShort || asking.isLabelled || line.unstruck.startsWith(asking.text);
      if (!standsOut && !isIntroduced) return;
      const cues: Cues<Cue> = [
        standsOut ? prominent : "a price in a sentence",
        titled.some(({ price }) => price === asking.price) && "also in the title",
        isIntroduced && "introduced as a price",
        /price/i.test(line.runs[0].element.attribs.class ?? line.element.attribs.class ?? "") && "classed as a price",
        ["after other sums", index],
        /k$/i.test(asking.text) && "rounded to thousands",
        isSale && asking.period && "a rent, in an advert for a sale",
      ];
      offers.push({ asking, at: line, cues });
    });
  }
  if (!poa || offers.some(({ cues }) => weigh(WEIGHTS, cues) >= weigh(WEIGHTS, poa.cues))) {
    for (const { asking, at, cues } of offers) offerAsking(draft, asking, at, ...cues);
    return false;
  }
  const at = { ...poa.at, text: poa.words.text };
  draft.offer({ priceQualifier: "POA" }, at, "in place of a price");
  draft.offer({ transaction: /^rent/i.test(at.text) ? "let" : "sale" }, at, "a hint from the price");
  return true;
}

function askingsOn({ page, locale, heading }: ItemRegion, line: Line, mayBeRent: boolean): Asking[] {
  if (!/\d/.test(line.unstruck)) return [];
  const neighbour = (step: number): string => {
    const text = page.lines[line.index + step]?.text ?? "";
    return text.length <= 32 && !/\d{2}/.test(text) ? text : "";
  };
  const above = page.lines[line.index - 1];
  const label = !above || above === heading || isControl(above) || /: \S/.test(above.text) ? "" : neighbour(-1);
  // Some sites give the sign a box of its own.
  const text = /^(?:\p{Sc}|[A-Z]{3})$/u.test(label) ? `${label} ${line.unstruck}` : line.unstruck.slice(0, 1500);
  const askings = readAskings(text, locale, { above: label, below: neighbour(1), mayBeRent });
  if (askings.length > 0 || text.length > 40) return askings;
  const [name, value] = text.includes(":") ? text.split(":") : [label, text];
  const bare = PRICE_LABEL.test(name) ? readAsking(value.trim(), locale) : undefined;
  return bare ? [{ ...bare, isLabelled: true }] : [];
}

/** Words that are known to be the price, with all that they say of it. */
export function readTerms(words: string, locale: Locale): Property | undefined {
  const asking = readAsking(words, locale);
  if (!asking) return readPoa(words) && { priceQualifier: "POA" };
  const { price, currency, qualifier, period, perPerson } = asking;
  const terms = { price, currency, priceQualifier: qualifier?.value, rentPeriod: period?.value };
  return perPerson ? { ...terms, rentPerPerson: true } : terms;
}
