import { MONTHS } from "../../core/dates.ts";
import { UsageError } from "../../core/errors.ts";
import { MINUTE } from "../../core/time.ts";

const CLOCK = String.raw`(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d{1,9}))?)?`;
const ZONE = String.raw`(?: ?(?<utc>z|utc|gmt))?(?: ?(?<sign>[+-])(?<zoneHours>\d\d)(?::?(?<zoneMinutes>\d\d))?)?`;
const FORMS = [
  // ISO 8601, and nginx's error log.
  String.raw`(?<year>\d{4})[-/](?<month>\d\d)[-/](?<day>\d\d)(?:[t ]${CLOCK}${ZONE})?`,
  // An access log, and an HTTP or email date.
  String.raw`(?:[a-z]{3}, )?(?<day>\d\d?)[-/ ](?<month>[a-z]{3})[-/ ](?<year>\d{4})(?:[: ]${CLOCK}${ZONE})?`,
].map((form) => new RegExp(`^${form}$`));

export interface PastedTime {
  at: number;
  /** Without a zone it is read as UTC, which the user should be told. */
  hasZone: boolean;
  hasClock: boolean;
}

/** Reads a time as people copy it from a log. Day and month in figures alone are ambiguous, so they are refused. */
export function parseTime(typed: string): PastedTime {
  const text = typed.slice(0, 80).replace(/["'[\]]/g, "").trim().replace(/\s+/g, " ").toLowerCase();
  if (/^\d{10}(?:\.\d{1,9})?$|^\d{13}$/.test(text)) {
    return { at: Math.round(Number(text) * (/^\d{13}$/.test(text) ? 1 : 1000)), hasZone: true, hasClock: true };
  }
  const parts = FORMS.map((form) => form.exec(text)?.groups).find(Boolean);
  const at = parts && momentOf(parts);
  if (!parts || at === undefined) {
    throw new UsageError(
      `"${typed.slice(0, 80)}" is not a time. Write it as 2026-12-25T19:35:48Z, or as 25/Dec/2026:19:35:48 +0000.`,
    );
  }
  return { at, hasZone: (parts.utc ?? parts.sign) !== undefined, hasClock: parts.hour !== undefined };
}

function momentOf(parts: Record<string, string | undefined>): number | undefined {
  const figure = (name: string): number => Number(parts[name] ?? 0);
  const month = /\d/.test(parts.month!) ? figure("month") - 1 : MONTHS.indexOf(parts.month!);
  const date = new Date(Date.UTC(figure("year"), month, figure("day"), figure("hour"), figure("minute")));
  const isReal = date.getUTCMonth() === month && date.getUTCDate() === figure("day") && figure("minute") < 60 &&
    figure("second") <= 60 && figure("zoneHours") <= 14 && figure("zoneMinutes") < 60;
  const offset = (parts.sign === "-" ? -1 : 1) * (figure("zoneHours") * 60 + figure("zoneMinutes")) * MINUTE;
  const milliseconds = figure("second") * 1000 + Number((parts.fraction ?? "").padEnd(3, "0").slice(0, 3));
  return isReal ? date.getTime() + milliseconds - offset : undefined;
}
