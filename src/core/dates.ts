const ISO_8601 =
  /^(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?) ?(z|utc|gmt|[+-]\d\d(?::?\d\d)?)?)?)?)?(?=$|[\s,;])/i;
const RFC_822_OR_850 =
  /^(?:[a-z]{3,9},? )?(\d\d?)[ -]([a-z]{3})[a-z]{0,6}[ -](\d{4}|\d\d)\b(?:,? (\d\d?:\d\d(?::\d\d)?)(?: ?(?:gmt|utc)?([+-]\d\d:?\d\d|[ecmp][sd]t))?)?/i;
const ASCTIME = /^[a-z]{3} ([a-z]{3}) {1,2}(\d\d?) (\d\d:\d\d:\d\d) (\d{4})$/i;

export const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/**
 * The ISO 8601, RFC 822, RFC 850 or asctime date that `text` starts with, in UTC unless it names a zone. `Date.parse`
 * alone would use the machine's zone, and finds a date in almost anything.
 */
export function parseDate(text: string, now: number = Date.now()): number | undefined {
  const at = isoDate(text.trim()) ?? writtenDate(text.trim().replace(ASCTIME, "$2 $1 $4 $3"), now);
  return Number.isNaN(at) ? undefined : at;
}

function isoDate(text: string): number | undefined {
  const match = ISO_8601.exec(text);
  if (!match) return undefined;
  const [, year, month = "01", day = "01", time = "00:00", zone = ""] = match;
  const offset = /^[+-]/.test(zone) ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}` : "Z";
  return Date.parse(`${year}-${month}-${day}T${time}${offset}`);
}

function writtenDate(text: string, now: number): number | undefined {
  const match = RFC_822_OR_850.exec(text);
  if (!match || !MONTHS.includes(match[2].toLowerCase())) return undefined;
  const [, day, month, year, time = "00:00", zone = "GMT"] = match;
  return Date.parse(`${month} ${day} ${year.length === 4 ? year : fullYear(Number(year), now)} ${time} ${zone}`);
}

/** The latest year with these two digits that is at most 50 years ahead. */
function fullYear(twoDigits: number, now: number): number {
  const latest = new Date(now).getUTCFullYear() + 50;
  return latest - (latest - twoDigits) % 100;
}
