import type { Element } from "domhandler";
import { pairsOf } from "../../../extract/labels.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import { closest, contains, sizeOf } from "../../../parse/html/elements.ts";
import type { Line, Run } from "../../../parse/html/lines.ts";
import type { Quote } from "../../../parse/values/phrases.ts";
import { factLinesOf, proseOf, remoteness, titleSighting } from "../region.ts";
import type { Cue, PropertyDraft } from "../weights.ts";
import { readCount, readRooms, readStatedType, ROOM_FIELDS, ROOM_LABEL, type RoomField } from "../wording.ts";

const ICON: Record<RoomField, RegExp> = {
  bedrooms: /(?<![a-z])(?:bed(?:room)?s?|Bed(?:room)?s?)(?![a-z])|[a-z]Bed/,
  bathrooms: /(?<![a-z])(?:[bB]ath(?:room|tub)?s?|shower)(?![a-z])|[a-z]Bath/,
};
const BARE_NUMBER = /^[x×]? ?\d{1,2}(?:\.\d)?\+?$/;
/** How many elements can make up one icon with its number. */
const ICON_REACH = 6;

export function offerRooms(draft: PropertyDraft, advert: ItemRegion): void {
  const [prose, short] = [proseOf(advert), factLinesOf(advert)];
  for (const field of ROOM_FIELDS) {
    const offer = (count: Quote<number> | undefined, line: Line, cue: Cue): void =>
      draft.offer({ [field]: count }, line, [cue, remoteness(advert, line)]);
    for (const title of advert.titles) {
      draft.offer({ [field]: readRooms(field, title) }, titleSighting(advert, title), "stated in the headline");
    }
    for (const line of short) {
      if (!ROOM_LABEL[field].test(line.text)) {
        const count = readRooms(field, line.text);
        // As in "Two double bedrooms".
        const isPart = count && /^\w+ (?!bed|bath)\w+ \w/i.test(count.text);
        offer(count, line, isPart ? "may be only some of the rooms" : "rooms in a short line");
      } else if (line.element.name !== "th") {
        const count = countBeside(advert.page.lines, line);
        const isFormField = count?.runs[0].element.name === "option";
        if (count && !isFormField) offer(readCount(field, count.text), line, "beside a word for rooms");
      }
    }
    const described = prose.values().map((text) => readRooms(field, text)).find(Boolean);
    draft.offer({ [field]: described }, {}, "rooms in the description");
  }
  const both = pairsOf(advert).find(({ label }) => /^bed\w* ?\/ ?bath\w*$/i.test(label))?.value.split(/ ?\/ ?/, 2);
  const [bedrooms, bathrooms] = ROOM_FIELDS.map((field, at) => readCount(field, both?.[at]?.slice(0, 30) ?? ""));
  draft.offer({ bedrooms, bathrooms }, {}, "labelled as beds and baths");
  offerIcons(draft, advert, short);
  const studio = advert.titles.map(readStatedType).find((type) => /studio|bedsit/i.test(type?.text ?? ""));
  if (studio) draft.offer({ bedrooms: 0 }, { text: studio.text }, "mentioned in the headline");
  // In "Room in a 5 bed house", the bedrooms are not what is on offer.
  if (advert.titles.some((title) => readStatedType(title)?.value === "room")) {
    draft.candidates = draft.candidates.filter(({ field }) => field !== "bedrooms");
  }
}

/** Of the numbers above and below a label, the one in its box, or else on the side where the row starts. */
function countBeside(lines: readonly Line[], label: Line): Line | undefined {
  const [above, below] = [lines[label.index - 1], lines[label.index + 1]];
  if (!above || !BARE_NUMBER.test(above.text) || label.text.endsWith(":")) {
    return below?.text.length < 30 ? below : undefined;
  }
  if (!below || !BARE_NUMBER.test(below.text)) return above;
  const boxWith = ({ element }: Line): Element => closest(label.element, (box) => contains(box, element))!;
  const [box, other] = [boxWith(above), boxWith(below)];
  if (sizeOf(box) !== sizeOf(other)) return sizeOf(box) < sizeOf(other) ? above : below;
  const opener = lines.slice(Math.max(0, label.index - 30), label.index).find(({ element }) => contains(box, element));
  return opener && BARE_NUMBER.test(opener.text) ? above : below;
}

/** A bare number whose only label is a picture, a class or a tooltip. */
function offerIcons(draft: PropertyDraft, advert: ItemRegion, lines: Line[]): void {
  for (const line of lines) {
    const numbers = line.runs.filter(({ start, end }) => BARE_NUMBER.test(line.text.slice(start, end)));
    if (numbers.length === 0 || /[a-z]{3}/i.test(line.text) && numbers.length === 1) continue;
    const used = new Set<Element>();
    for (const run of numbers) {
      const field = iconFor(advert, run, used);
      const count = field && readCount(field, line.text.slice(run.start, run.end));
      if (field) draft.offer({ [field]: count }, run, ["beside its icon", remoteness(advert, line)]);
    }
  }
}

function iconFor({ page }: ItemRegion, { element }: Run, used: Set<Element>): RoomField | undefined {
  const fieldOf = (icon: Element): RoomField | undefined => {
    if (used.has(icon)) return undefined;
    const markup = Object.values(icon.attribs).join(" ").slice(0, 300);
    const fields = ROOM_FIELDS.filter((field) => ICON[field].test(markup));
    if (fields.length === 1) used.add(icon);
    return fields.length === 1 ? fields[0] : undefined;
  };
  const inside = (box: Element): Element[] => page.elements.slice(box.startIndex!, box.endIndex! + 1);
  const isAlone = (box: Element): boolean => sizeOf(box) <= ICON_REACH && BARE_NUMBER.test(page.textOf(box));
  let box = element;
  while (box.parent && isAlone(box.parent as Element)) box = box.parent as Element;
  const before = box.previousSibling?.type === "text" ? box.previousSibling.previousSibling : box.previousSibling;
  const near = [...inside(box).slice(0, 2 * ICON_REACH), ...(before && "attribs" in before ? [before] : [])];
  return near.values().map(fieldOf).find(Boolean);
}
