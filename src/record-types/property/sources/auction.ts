import type { ItemRegion } from "../../../extract/region.ts";
import type { Locale } from "../../../parse/values/currencies.ts";
import type { Quote } from "../../../parse/values/phrases.ts";
import { remoteness } from "../region.ts";
import type { PropertyDraft } from "../weights.ts";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const MONTH = `(?<month>${MONTHS.join("|")})[a-z]{0,6}\\.?`;
const DAY = "(?<day>\\d\\d?) ?(?:st|nd|rd|th)?";
const YEAR = "(?<year>20\\d\\d)";
const DATE_FORMS = [
  `${YEAR}-(?<month>\\d\\d)-(?<day>\\d\\d)`,
  `${DAY}(?: of)?[ -]${MONTH},?[ -]${YEAR}`,
  `${MONTH} ${DAY},? ${YEAR}`,
  `(?<day>\\d\\d?)[/.-](?<month>\\d\\d?)[/.-](?<year>(?:20)?\\d\\d)(?<numeric>)`,
].map((form) => new RegExp(`(?<![\\w/.])${form}(?!\\d)`, "i"));

const AUCTION = /\bauction(?!eer)|\bbidding (?:ends|closes)|\bdate of sale\b/i;
const OTHER_DATE =
  /\b(?:next|future|upcoming|previous|view(?:ing)?s?|added|listed|completion|opens|catalogue|entries)\b/i;
/** How far after the word "auction" its date can be. */
const REACH = 90;

/** The first date in the text, as `2027-03-14`. One without a year is left out. */
export function readDate(text: string, { country }: Locale): Quote<string> | undefined {
  const match = DATE_FORMS.flatMap((form) => [form.exec(text)].filter((match) => match !== null))
    .sort((a, b) => a.index - b.index).at(0);
  if (!match) return undefined;
  const { year, month, day, numeric } = match.groups!;
  const parts = [MONTHS.indexOf(month.toLowerCase()) + 1 || Number(month), Number(day)];
  if (numeric !== undefined && country === "us") parts.reverse();
  const date = new Date(Date.UTC(2000 + Number(year.slice(-2)), parts[0] - 1, parts[1]));
  return date.getUTCMonth() === parts[0] - 1 ? { value: date.toISOString().slice(0, 10), text: match[0] } : undefined;
}

export function offerAuction(draft: PropertyDraft, advert: ItemRegion): void {
  const { page } = advert;
  for (const line of advert.lines) {
    const start = line.text.search(AUCTION);
    if (start < 0) continue;
    const below = line.text.length < 40 ? page.lines[line.index + 1]?.text.slice(0, REACH) ?? "" : "";
    const words = line.text.length < REACH ? `${line.text} ${below}` : line.text.slice(start, start + REACH);
    const date = readDate(words, advert.locale);
    if (!date || OTHER_DATE.test(words.split(date.text, 1)[0])) continue;
    draft.offer({ auctionDate: date }, line, ["the auction's date", remoteness(advert, line)]);
    draft.offer({ transaction: "sale" }, { text: AUCTION.exec(line.text)![0] }, "an auction lot");
  }
}
