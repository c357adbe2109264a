import { MONTHS } from "../../core/dates.ts";
import type { Locale } from "./currencies.ts";
import type { Quote } from "./phrases.ts";

const MONTH = `(?<month>${MONTHS.join("|")})[a-z]{0,6}\\.?`;
const DAY = "(?<day>\\d\\d?) ?(?:st|nd|rd|th)?";
const YEAR = "(?<year>20\\d\\d)";
const DATE_FORMS = [
  `${YEAR}-(?<month>\\d\\d)-(?<day>\\d\\d)`,
  `${DAY}(?: of)?[ -]${MONTH},?[ -]${YEAR}`,
  `${MONTH} ${DAY},? ${YEAR}`,
  `(?<day>\\d\\d?)[/.-](?<month>\\d\\d?)[/.-](?<year>(?:20)?\\d\\d)(?<numeric>)`,
].map((form) => new RegExp(`(?<![\\w/.])${form}(?!\\d)`, "i"));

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
