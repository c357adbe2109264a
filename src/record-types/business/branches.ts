// Which of a page's phones and hours belong to which of its addresses.
import type { Element } from "domhandler";
import { isHomePage } from "../../extract/findings.ts";
import { contains, parentOf, rankOf } from "../../parse/html/elements.ts";
import type { Line } from "../../parse/html/lines.ts";
import type { Page } from "../../parse/page.ts";
import type { Hours } from "../../parse/values/hours/schedules.ts";
import { findPhones, parsePhone } from "../../parse/values/phones.ts";
import { type Address, POST_BOX } from "./addresses.ts";
import { schedulesOn } from "./hours.ts";
import { hoursKey, nameKey, nameWords } from "./identities-v1.ts";
import { type Location, locationOf, locationText, mergeLocations, placeKey, placeNamesIn } from "./locations.ts";
import type { MarkedLocation } from "./markup.ts";
import { isStockPage } from "./name-forms.ts";
import { anchorsOf, type Cell, cellOf, siteCountry } from "./region.ts";
import { BRANCH_WORDS, namesBranches } from "./vocabulary.ts";
import type { BusinessDraft } from "./weights.ts";

/** An address, and the lines that speak of it. */
interface Block {
  place: Location;
  first: Line;
  title?: Line;
  lines: readonly Line[];
}

const TITLE_REACH = 6;
const MAX_TITLE = 50;
const MAX_SLUG_WORDS = 4;
const TIMES = /\d ?[ap]m\b|\d[:.]\d\d\b|\d ?[-–] ?\d\d?\b/i;
const DETAIL = new RegExp(`\\d{3}.?\\d{3}|${TIMES.source}`, "i");
const OF_ALL = /\b(?:all|both|every) (?:of )?(?:our|branch|location)|head office/i;
const NO_TITLE = /\d{3}|@|[.!?]$|\b(?:address|closed|hours|open\w*|tel\w*|phone|e-?mail|directions|map|book|view)\b/i;

/** Offers the branches that a page lists, or the one whose page it is. Says whether it lists several. */
export function offerBranches(draft: BusinessDraft, page: Page, all: Address[], marked: MarkedLocation[]): boolean {
  const placeOf = ({ text, postcode }: Address): Location => ({ address: text, postcode: postcode.code });
  const elsewhere = new Set(all.filter(({ isElsewhere }) => isElsewhere).map((one) => placeKey(placeOf(one))));
  const premises = all.filter(({ hasStreet, isElsewhere, text }) => hasStreet && !isElsewhere && !POST_BOX.test(text));
  const blocks = blocksOf(page, premises.map((one) => ({ place: placeOf(one), first: one.first, lines: [] })))
    .filter((block) => isOwn(page, block));
  const shown = [...blocks, ...mainBlock(page, blocks)].map((block) => readBlock(draft, page, block));
  const declared = marked.filter(({ location }) => !elsewhere.has(placeKey(location)));
  // One address in the markup and another on the page is a move, and no second branch.
  const isListed = new Set(declared.map(({ location }) => placeKey(location))).size > 1;
  const isShown = (location: Location): boolean => shown.some((one) => placeKey(one) === placeKey(location));
  const added = declared.map(({ location }) => location).filter((location) => isListed || isShown(location));
  const branches = mergeLocations([...shown, ...added.map((one) => ({ ...one, ...fullerThan(one, shown) }))]);

  const isSeveral = branches.length > 1;
  if (!isSeveral && !blocks.some((block) => block.first.region === "main" && isPageOf(page, block.place))) return false;
  for (const branch of branches) {
    const source = isShown(branch) ? "text" : declared[0].source;
    draft.offer({ locations: [branch] }, { source, text: locationText(branch) }, "one of several branches");
  }
  if (isSeveral) keepOneBranch(draft, branches);
  return isSeveral;
}

/** What visitors see of a place beats its markup. */
function fullerThan(marked: Location, shown: Location[]): Partial<Location> {
  const same = shown.filter((one) => placeKey(one) === placeKey(marked));
  return {
    ...same.some(({ phones }) => phones) && { phones: [] },
    ...same.some(({ hours }) => hours) && { hours: undefined },
  };
}

/** Splits a page's lines among its addresses, which stand in a table's columns, in cards, or one after another. */
function blocksOf(page: Page, places: Block[]): Block[] {
  const blocks = places.map((block, at) => ({ ...block, title: titleOf(page, block, places[at - 1]) }));
  return blocks.map((block, at) => {
    const region = page.lines.filter((line) => line.region === block.first.region);
    const [start, end] = [block, blocks[at + 1]].map((one) => (one?.title ?? one?.first)?.index ?? Infinity);
    const run = region.filter(({ index }) => index >= start && (index < end || index === block.first.index));
    const isLast = blocks[at + 1]?.first.region !== block.first.region;
    const earlier = region.filter(({ index }) => index >= blocks[0].first.index && index < start);
    return asColumn(block, blocks, region) ?? asCard(block, blocks, region) ??
      { ...block, lines: isLast ? untilSectionEnds(block, run, earlier) : run };
  });
}

/** The heading over an address, or a short line just above it. */
function titleOf({ lines }: Page, { first }: Block, before?: Block): Line | undefined {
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

/** A branch's own page may leave its address to the list in the footer. */
function mainBlock(page: Page, blocks: Block[]): Block[] {
  const named = blocks.filter(({ place }) => isNamedAfter(page, place));
  if (named.length !== 1 || blocks.length < 2 || blocks.some(({ first }) => first.region === "main")) return [];
  return [{ ...named[0], lines: page.lines.filter(({ region }) => region === "main") }];
}

/** The largest element that holds this place and no other. */
function boxOf({ first, place }: Block, blocks: Block[]): Element | undefined {
  const others = blocks.filter((other) => placeKey(other.place) !== placeKey(place));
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

function isTitle({ text }: Line): boolean {
  return text.length <= MAX_TITLE && /^\p{Lu}/u.test(text) && !NO_TITLE.test(text) && !isStockPage(text) &&
    !BRANCH_WORDS.has(text.toLowerCase().split(" ").at(-1)!);
}

/** A page of stockists or of nearby hotels lists addresses too. */
function isOwn(page: Page, { first, title, place }: Block): boolean {
  const words = `${page.url.pathname} ${page.title}`.toLowerCase().split(/[^a-z]+/);
  const isAboutPremises = words.some((word) =>
    BRANCH_WORDS.has(word) || /^(?:contact|find|visit|location|branch)/.test(word)
  );
  const isNamedByPlace = placeNamesIn(place).some((name) => nameKey(name) === nameKey(title?.text ?? ""));
  return first.region !== "main" || isHomePage(page.url) || isAboutPremises || isNamedByPlace || isPageOf(page, place);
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

function readBlock(draft: BusinessDraft, page: Page, { place, title, lines, first }: Block): Location {
  const country = siteCountry(page);
  const written = findPhones(lines.map(({ text }) => text).join("\n"), country).filter(({ kind }) => kind !== "fax");
  const buttons = anchorsOf(page).filter(({ href, text, element }) =>
    href.startsWith("tel:") && !/\d{3}/.test(text) &&
    lines.some(({ runs }) => runs.some((run) => contains(element, run.element)))
  );
  const phones = [...written, ...buttons.flatMap(({ href }) => parsePhone(href, country) ?? [])];
  const lead = /^([^\d:,|]{3,40}?) ?(?::|[–—|-] )/.exec(first.text)?.[1];
  const name = lead && isTitle({ ...first, text: lead }) ? lead : title?.text.replace(/:$/, "");
  const hours = schedulesOn(page, draft).filter(({ line }) => lines.includes(line))
    .sort((a, b) =>
      Number(!!b.season) - Number(!!a.season) || Object.keys(b.hours).length - Object.keys(a.hours).length
    )[0]?.hours;
  return locationOf({ ...place, name, phones: phones.map(({ number }) => number), hours });
}

/** So that the fields at the top are never a mixture, they lose what belongs only to the other branches. */
function keepOneBranch(draft: BusinessDraft, branches: Location[]): void {
  const [best] = draft.candidates.filter(({ field }) => field === "address").sort((a, b) => b.weight - a.weight);
  const keyOf = ({ address = "", postcode }: Partial<Location>): string => placeKey({ address, postcode });
  const main = branches.find((branch) => placeKey(branch) === keyOf(best?.together ?? {})) ?? branches[0];
  const marksOf = (
    { phones = [], hours }: Partial<Location>,
  ): string[] => [...phones, ...hours ? [hoursKey(hours)] : []];
  const foreign = new Set(branches.flatMap(marksOf)).difference(new Set(marksOf(main)));
  draft.candidates = draft.candidates.filter(({ field, value, together }) => {
    if (field === "address" || field === "postcode") return keyOf(together) === placeKey(main);
    return !marksOf({ [field]: value as string[] & Hours }).some((mark) => foreign.has(mark));
  });
}
