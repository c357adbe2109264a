// Which of a page's phones and hours belong to which of its addresses.
import type { Element } from "domhandler";
import { isHomePage } from "../../extract/findings.ts";
import { contains, parentOf, rankOf } from "../../parse/html/elements.ts";
import type { Line, Region } from "../../parse/html/lines.ts";
import type { Page } from "../../parse/page.ts";
import type { Hours } from "../../parse/values/hours/schedules.ts";
import { findPhones, parsePhone } from "../../parse/values/phones.ts";
import { type Address, POST_BOX } from "./addresses.ts";
import { schedulesOn, type Stated } from "./hours.ts";
import { hoursKey, nameKey, nameWords } from "./identities-v1.ts";
import {
  BRANCH_WORDS,
  isSamePlace,
  type Location,
  locationOf,
  locationText,
  mergeLocations,
  namesBranches,
  placeNamesIn,
} from "./locations.ts";
import type { MarkedLocation } from "./markup.ts";
import { anchorsOf, type Cell, cellOf, type JoinedLines, shownText, siteCountry } from "./region.ts";
import type { Service } from "./services/price-lists.ts";
import type { BusinessDraft } from "./weights.ts";
import { isStockPage } from "./wording.ts";

/** An address, and the lines that speak of it. */
interface Block {
  place: Location;
  first: Line;
  joined: JoinedLines;
  title?: Line;
  lines: readonly Line[];
}

const TITLE_REACH = 6;
const MAX_TITLE = 50;
const MAX_BUTTONS = 50;
const MAX_SLUG_WORDS = 4;
const TIMES = /\d ?[ap]m\b|\d[:.]\d\d\b|\d ?[-–] ?\d\d?\b/i;
const DETAIL = new RegExp(`\\d{3}.?\\d{3}|${TIMES.source}`, "i");
const OF_ALL = /\b(?:all|both|every) (?:of )?(?:our|branch|location)|head office/i;
const ABOUT_PREMISES = /^(?:contact|find|visit|location|branch)/;
const NO_TITLE = /\d{3}|@|[.!?]$|\b(?:address|closed|hours|open\w*|tel\w*|phone|e-?mail|directions|map|book|view)\b/i;

/** Offers the branches that a page lists, or the one whose page it is. Says whether it lists several. */
export function offerBranches(draft: BusinessDraft, page: Page, all: Address[], marked: MarkedLocation[]): boolean {
  const placeOf = ({ text, postcode }: Address): Location => ({ address: text, postcode: postcode.code });
  const elsewhere = all.filter(({ isElsewhere }) => isElsewhere).map(placeOf);
  const premises = all.filter(({ hasStreet, isElsewhere, text }) => hasStreet && !isElsewhere && !POST_BOX.test(text));
  const blocks = [...Map.groupBy(premises, ({ joined }) => joined).values()]
    .flatMap((some) => blocksOf(some.map((one) => ({ ...one, place: placeOf(one), lines: [] }))))
    .filter((block) => isOwn(page, block));
  const isBranchPage = blocks.some(({ first, place }) => partOf(first) === "main" && isPageOf(page, place));
  if (!isBranchPage && blocks.length + marked.length < 2) return false;
  const shown = readBlocks(draft, page, [...blocks, ...mainBlock(page, blocks)]);
  const declared = marked.filter((location) => !elsewhere.some((one) => isSamePlace(one, location)));
  // One address in the markup and another on the page is a move, and no second branch.
  const isListed = mergeLocations(declared).length > 1;
  const isShown = (location: Location): boolean => shown.some((one) => isSamePlace(one, location));
  const added = declared.filter((one) => isListed || isShown(one)).map((one) => withoutShown(one, shown));
  const branches = mergeLocations([...shown, ...added]);

  const isSeveral = branches.length > 1;
  if (!isSeveral && !isBranchPage) return false;
  for (const branch of branches) {
    const source = isShown(branch) ? "text" : declared[0].source;
    draft.offer({ locations: [branch] }, { source, text: locationText(branch) }, "one of several branches");
  }
  if (isSeveral) keepOneBranch(draft, branches);
  return isSeveral;
}

/** What visitors see of a place beats its markup. */
function withoutShown(marked: Location, shown: Location[]): Location {
  const same = shown.filter((one) => isSamePlace(one, marked));
  const [hasPhones, hasHours] = [same.some(({ phones }) => phones), same.some(({ hours }) => hours)];
  return { ...marked, phones: hasPhones ? [] : marked.phones, hours: hasHours ? undefined : marked.hours };
}

/** Splits a page's lines among its addresses, which stand in a table's columns, in cards, or one after another. */
function blocksOf(places: Block[]): Block[] {
  const blocks = places.map((block, at) => ({ ...block, title: titleOf(block, places[at - 1]) }));
  return blocks.map((block, at) => {
    const region = block.joined.lines.filter((line) => partOf(line) === partOf(block.first));
    const [start, end] = [block, blocks[at + 1]].map((one) => (one?.title ?? one?.first)?.index ?? Infinity);
    const run = region.filter(({ index }) => index >= start && (index < end || index === block.first.index));
    const isLast = !blocks[at + 1] || partOf(blocks[at + 1].first) !== partOf(block.first);
    const earlier = region.filter(({ index }) => index >= blocks[0].first.index && index < start);
    return asColumn(block, blocks, region) ?? asCard(block, blocks, region) ??
      { ...block, lines: isLast ? untilSectionEnds(block, run, earlier) : run };
  });
}

/** The heading over an address, or a short line just above it. */
function titleOf({ first, joined: { lines } }: Block, before?: Block): Line | undefined {
  const above = lines.slice(Math.max(first.index - TITLE_REACH, (before?.first.index ?? -1) + 1), first.index)
    .filter((line) => line.region === first.region && isTitle(line));
  return above.findLast(({ element }) => rankOf(element)) ?? above.find(({ index }) => index === first.index - 1);
}

function asColumn(block: Block, blocks: Block[], region: Line[]): Block | undefined {
  const own = cellOf(block.first);
  const isBeside = (cell?: Cell): boolean => cell?.row === own?.row && cell?.column !== own?.column;
  if (!own || !blocks.some(({ first }) => isBeside(cellOf(first)))) return undefined;
  const lines = region.filter((line) => cellOf(line)?.table === own.table && cellOf(line)?.column === own.column);
  return { ...block, lines, title: lines.find((line) => line.index < block.first.index && isTitle(line)) };
}

/** A card holds more than the address, and does not leave its title outside. */
function asCard(block: Block, blocks: Block[], region: Line[]): Block | undefined {
  const { first, title } = block;
  const box = boxOf(block, blocks);
  if (!box || box.name === "p" || box.name === "address") return undefined;
  const lines = region.filter(({ element }) => contains(box, element));
  const inside = title && lines.includes(title)
    ? title
    : lines.find((line) => line.index < first.index && rankOf(line.element) && isTitle(line));
  const hasMore = lines.some(({ text, index }) => index < first.index || index > first.index && DETAIL.test(text));
  return hasMore && (inside || !title) ? { ...block, lines, title: inside } : undefined;
}

/** On a branch's own page, what belongs to no other branch is its own, even if only the footer has its address. */
function mainBlock(page: Page, blocks: Block[]): Block[] {
  const named = blocks.filter(({ place }) => isNamedAfter(page, place));
  if (mergeLocations(named.map(({ place }) => place)).length !== 1) return [];
  return [{ ...named[0], lines: page.lines.filter((line) => partOf(line) === "main") }];
}

/** A branch's page often has its details in a side column. */
function partOf({ region }: Line): Region {
  return region === "aside" ? "main" : region;
}

/** The largest element that holds this place and no other. */
function boxOf({ first, place }: Block, blocks: Block[]): Element | undefined {
  const others = blocks.filter((other) => !isSamePlace(other.place, place));
  let box: Element | undefined;
  for (let at: Element | undefined = first.element; at; at = parentOf(at)) {
    if (others.some(({ first }) => contains(at, first.element))) break;
    box = at;
  }
  return box;
}

/** Nothing marks the end of a list's last branch but something that the branches before it did not have. */
function untilSectionEnds({ first, title }: Block, run: Line[], earlier: Line[]): Line[] {
  const rank = title && rankOf(title.element) || 6;
  const hadHours = earlier.length === 0 || earlier.some(({ text }) => TIMES.test(text));
  const end = run.findIndex(({ element, index, text }) => {
    const isSection = rankOf(element) > 0 && rankOf(element) <= rank && !earlier.some((line) => line.text === text);
    return index > first.index &&
      (isSection && earlier.length > 0 || OF_ALL.test(text) || !hadHours && TIMES.test(text));
  });
  return end < 0 ? run : run.slice(0, end);
}

function isTitle({ text }: Pick<Line, "text">): boolean {
  return text.length <= MAX_TITLE && /^\p{Lu}/u.test(text) && !NO_TITLE.test(text) && !isStockPage(text) &&
    !BRANCH_WORDS.has(text.toLowerCase().split(" ").at(-1)!);
}

/** A page of stockists or of nearby hotels lists addresses too. */
function isOwn(page: Page, { first, title, place }: Block): boolean {
  const words = `${page.url.pathname} ${page.title}`.toLowerCase().split(/[^a-z]+/);
  const isAboutPremises = words.some((word) => BRANCH_WORDS.has(word) || ABOUT_PREMISES.test(word));
  const isNamedByPlace = placeNamesIn(place).some((name) => nameKey(name) === nameKey(title?.text ?? ""));
  return partOf(first) !== "main" || isHomePage(page.url) || isAboutPremises || isNamedByPlace || isPageOf(page, place);
}

/** Whether the page is in a folder of branches, or is called after the place. */
function isPageOf(page: Page, place: Location): boolean {
  return isNamedAfter(page, place) || namesBranches(page.url.pathname.split("/").filter(Boolean).at(-2) ?? "");
}

function isNamedAfter({ url }: Page, place: Location): boolean {
  const slug = nameWords(url.pathname.replace(/\/$|\.\w+$/, "").split("/").at(-1)!);
  return slug.length <= MAX_SLUG_WORDS &&
    placeNamesIn(place).map(nameKey).some((name) => name.length > 2 && slug.join("").includes(name));
}

/** A phone or a schedule, and where it stands. */
type Detail = Pick<Location, "phones" | "hours"> & { line: Line; offset: number };

function detailsOn(draft: BusinessDraft, page: Page, joined: JoinedLines): Detail[] {
  const country = siteCountry(page);
  const written = findPhones(joined.text, country).filter(({ kind }) => kind !== "fax")
    .map(({ number, index }) => ({ phones: [number], ...joined.locate(index) }));
  const buttons = anchorsOf(page).filter(({ href, text }) => href.startsWith("tel:") && !/\d{3}/.test(text))
    .slice(0, MAX_BUTTONS).flatMap(({ href, element }) => {
      const line = joined.lines.find(({ runs }) => runs.some((run) => contains(element, run.element)));
      const phone = parsePhone(href, country);
      return line && phone ? { phones: [phone.number], line, offset: line.text.length } : [];
    });
  const breadth = ({ hours, season }: Stated): number => Object.keys(hours).length + (season ? 7 : 0);
  const schedules = schedulesOn(page, draft, joined.isHidden).sort((a, b) => breadth(b) - breadth(a));
  return [...written, ...buttons, ...schedules.map(({ hours, start }) => ({ hours, ...joined.locate(start) }))];
}

/** A detail belongs to the block that it is in, or else to the branch whose name is its label: "Bath: 01225…". */
function readBlocks(draft: BusinessDraft, page: Page, blocks: Block[]): Location[] {
  const starts = blocks.map(({ first, place }) => Math.max(0, first.text.indexOf(place.address.split(",")[0])));
  const names = blocks.map(({ first, title, place }, at) => {
    const lead = /([^\d:,|]{3,40}?) ?[:–—|-] ?$/.exec(first.text.slice(0, starts[at]))?.[1].trim();
    const name = lead && isTitle({ text: lead }) ? lead : title?.text.replace(/:$/, "");
    // Outside a list, the heading over an address may be anything: "Where we are".
    const isListed = blocks.some((other) => other.first.region === first.region && !isSamePlace(other.place, place));
    const known = nameWords(`${place.address} ${page.url.pathname}`);
    return isListed || nameWords(name ?? "").some((word) => known.includes(word)) ? name : undefined;
  });
  const keys = blocks.map(({ place }, at) => nameWords(names[at] ?? placeNamesIn(place)[0])[0]);
  const owned = blocks.map((): Detail[] => []);
  for (const joined of new Set([shownText(page), ...blocks.map(({ joined }) => joined)])) {
    for (const detail of detailsOn(draft, page, joined)) {
      const { line, offset } = detail;
      const around = blocks.keys().filter((at) => blocks[at].lines.includes(line)).toArray();
      const lead = line.text.slice(0, offset).split(/\d|\|/).at(-1) || joined.lines[line.index - 1]?.text;
      const label = nameWords(lead ?? "");
      const named = label.length > 3 ? [] : blocks.keys().filter((at) => label.includes(keys[at])).toArray();
      const isOnePlace = mergeLocations(named.map((at) => blocks[at].place)).length === 1;
      // Several branches may be written on one line.
      const owner = around.findLast((at) => blocks[at].first === line && starts[at] <= offset) ?? around[0];
      owned[owner ?? (isOnePlace ? named[0] : -1)]?.push(detail);
    }
  }
  return blocks.map(({ place }, at) => {
    const phones = owned[at].flatMap(({ phones }) => phones ?? []);
    const hours = owned[at].find(({ hours }) => hours)?.hours;
    return locationOf({ ...place, name: names[at], phones, hours });
  });
}

/** So that the fields at the top are never a mixture, they lose what belongs only to the other branches. */
function keepOneBranch(draft: BusinessDraft, branches: Location[]): void {
  const [best] = draft.candidates.filter(({ field }) => field === "address").sort((a, b) => b.weight - a.weight);
  const main = branches.find((branch) => isSamePlace(branch, { address: "", ...best?.together })) ?? branches[0];
  const marksOf = ({ phones = [], hours }: Partial<Location>): string[] =>
    hours ? [...phones, hoursKey(hours)] : phones;
  const foreign = new Set(branches.flatMap(marksOf)).difference(new Set(marksOf(main)));
  draft.candidates = draft.candidates.filter(({ field, value, together }) => {
    if (field === "address" || field === "postcode") return isSamePlace(main, { address: "", ...together });
    if (field === "services") return !branches.some(({ name }) => name === (value as Service[])[0].name);
    return !marksOf({ [field]: value as string[] & Hours }).some((mark) => foreign.has(mark));
  });
}
