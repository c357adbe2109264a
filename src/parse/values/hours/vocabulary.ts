import type { Weekday } from "../../../core/records.ts";
import { byWord } from "../text.ts";

export const WEEK: readonly Weekday[] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/** English, German, French, Spanish, Italian and Dutch. A final "s" is dropped before the look-up. */
export const DAY_NAMES = byWord<Weekday>({
  mon: "monday mon montag lundi lunes lunedì maandag",
  tue: "tuesday tue tues dienstag mardi martes martedì dinsdag",
  wed: "wednesday wed wensday mittwoch mercredi miércoles mercoledì woensdag",
  thu: "thursday thu thur thurs thr donnerstag jeudi jueves giovedì donderdag",
  fri: "friday fri freitag vendredi viernes venerdì vrijdag",
  sat: "saturday sat samstag samedi sábado sabato zaterdag",
  sun: "sunday sun sonntag dimanche domingo domenica zondag",
});

/** Days only when they stand beside another day or a time. A lone "S" or "T" is settled by its neighbours. */
export const DAY_INITIALS = byWord<Weekday>({
  mon: "m mo ma lun",
  tue: "t tu di mar",
  wed: "w we mi wo mer",
  thu: "th do jeu",
  fri: "f fr vr ven",
  sat: "s sa za sam",
  sun: "su so zo dim",
});

export const EVERY_DAY =
  "every ?day|daily|(?:7|seven)[ -]days(?: (?:a|per) week| ?/ ?week)?|all week|täglich|tous les jours";
export const WORKING_DAYS = "week ?days?|week ?nights|werktags";
export const WEEKEND = "week-?ends?";

/** Days that are not in the ordinary week. What is said of them must not stick to a neighbour. */
export const SPECIAL_DAYS = [
  "(?:bank|public|easter|good|black|cyber|boxing|christmas|xmas|new year['’]?s?|memorial|labor|independence)" +
  "(?: holidays?)?(?: (?:(?:mon|fri|satur|sun)?days?|eve))?",
  "holidays?|thanksgiving|today|tomorrow|feiertage?",
].join("|");

export const MONTH =
  "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?";

export const UNTIL = "[-–—−‑~>]{1,2}|to|['’]?till?|until|thru|through(?: to)?|bis|à|au|a|al|tot|t/m";
export const CLOSED = "closed|geschlossen|ruhetag|fermée?|cerrado|chiuso|gesloten";
export const ALL_DAY = "24 ?[/x-] ?7|24[ -]?(?:hours?|hrs?|h)(?: (?:a|per) day)?";
/** Says something of a day, but gives no times. */
export const UNTIMED =
  "(?:by )?(?:prior )?(?:appointments?|appts?|arrangement)(?: only)?|on call|emergenc(?:y|ies) only";

export const OPENING_HEADING = /\b(?:hours|open|opening|hrs|öffnungszeiten|horaires?|horario|orari|openingstijden)\b/i;

/** Times that a business states which are not when it is open. */
export const OTHER_TIMES = new RegExp(
  "\\b(?:happy hours?|emergenc(?:y|ies)|out.of.hours|after.hours|call.?outs?|deliver(?:y|ies)|kitchen (?:hours|open)|" +
    "food (?:is )?served|class(?:es)?|specials?|eat free|buffet|brunch|early bird|quiz|karaoke|live music|" +
    "workshop on|(?:holiday|christmas|easter|festive) (?:opening|hours)|" +
    "gate|access|drive.thr(?:u|ough)|online|chat|posted)\\b",
  "i",
);
