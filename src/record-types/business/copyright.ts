import { anyOf } from "../../parse/values/phrases.ts";
import { LEGAL_FORM } from "./identities-v1.ts";
import { cleanName } from "./name-forms.ts";
import { CREDIT } from "./vocabulary.ts";

const COPYRIGHT_MARK = /©|\(c\)|\bcopyright\b/i;
const YEARS = "(?<!\\d)(?:19|20)\\d\\d(?: ?[-–] ?(?:\\d{2,4}|present))?";
const COPYRIGHT_NOISE = new RegExp(
  `©|\\(c\\)|(?:\\b(?:all |site |website )?(?:contents? )?copyright(?:ed)?|${YEARS})\\b(?: by)?`,
  "gi",
);
const SMALL_PRINT = anyOf(
  `proudly, privacy, terms, site ?map, registered, company (?:no|reg), tel, phone, is a, t/a, trading as`,
);
const COPYRIGHT_END = new RegExp(
  `\\ball rights(?: \\w+)?|[|•·]| [-–—/l] |(?<=[\\p{L})]{3})\\. | \\d{2,6} |\\b${SMALL_PRINT}\\b[^|]*|` +
    `,(?! ${LEGAL_FORM}\\b)|(?<= ${LEGAL_FORM}\\.?) (?!${LEGAL_FORM})`,
  "iu",
);

/** The name after a copyright mark, or failing that the one before it. */
export function copyrightHolders(text: string): string[] {
  const mark = COPYRIGHT_MARK.exec(text);
  if (
    !mark || text.length > 400 || /openstreetmap|map data|google|shutterstock/i.test(text.slice(0, mark.index + 30))
  ) return [];
  const phrasesOf = (words: string): string[] =>
    words.split(CREDIT)[0].replace(COPYRIGHT_NOISE, "|").split(COPYRIGHT_END).map((part) => part.trim()).filter((
      part,
    ) => cleanName(part));
  const [before, after] = [text.slice(0, mark.index), text.slice(mark.index)];
  if (CREDIT.test(before)) return [];
  const holder = phrasesOf(after.split(/all rights/i)[0])[0] ?? phrasesOf(before).at(-1) ?? phrasesOf(after)[0];
  return holder && /[\p{Lu}\d]/u.test(holder.slice(0, 4)) ? [holder] : [];
}
