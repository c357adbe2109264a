/** The advert's own pin. It is rounded as it is read, so no candidate or evidence holds it exactly. */
import { isDeepStrictEqual } from "node:util";
import type { Element } from "domhandler";
import type { Source } from "../../../core/records.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import { isInNamed, rawTextOf } from "../../../parse/html/elements.ts";
import type { Item } from "../../../parse/structured/item.ts";
import { coarsePoint, type Point } from "../../../parse/values/points.ts";
import type { Cue, PropertyDraft } from "../weights.ts";
import { entriesOf } from "./embedded.ts";
import { listingItems } from "./markup.ts";

const DEGREES = "(-?\\d{1,3}\\.\\d{2,})";
const PIN = new RegExp(
  `lat(?:itude)?\\W{1,6}?${DEGREES}[^\\d]{1,40}?(?:lng|lon|long|longitude)\\W{1,6}?${DEGREES}` +
    `|(?:latlng|setview|marker|cent(?:er|re)|coord\\w*|[?&](?:q|s?ll|query)|maps/\\S{0,80}@)\\W{0,6}?${DEGREES}(?:, ?|%2C)${DEGREES}`,
  "gi",
);
const MAP_ATTRIBUTE = /lat|coord|cent|src$|^href$/;
const OF_ANOTHER = /branch|office|agent|contact|school|station|default/i;
/** A longer script is a program, or the state that has been read already. */
const MAX_SCRIPT = 20_000;

export function offerPin(draft: PropertyDraft, advert: ItemRegion, structuredOnly: boolean): void {
  const { page } = advert;
  const offer = (point: Point | undefined, source: Source, cue: Cue): void =>
    draft.offer({ point }, { source, text: `${point?.lat}, ${point?.lon}` }, cue);
  for (const item of listingItems(advert)) offer(pointOf(item), item.source, "in the markup");
  const [lat, lon] = ["latitude", "longitude"].map((name) =>
    page.meta(`place:location:${name}`) ?? page.meta(`og:${name}`)
  );
  offer(coarsePoint(Number(lat), Number(lon)), "meta", "in the page's summary");
  if (structuredOnly || draft.has("stated", "point")) return;

  const entries = entriesOf(advert);
  const inState = entries.flatMap((entry, at) => {
    const other = /^lat(?:itude)?$/i.test(entry.key) &&
      [entries[at + 1], entries[at - 1]].find((next) => next?.holder === entry.holder && /^l(?:ng|on)/i.test(next.key));
    return other ? [{ ...entry, point: coarsePoint(Number(entry.text), Number(other.text)) }] : [];
  });
  // The shallowest is the likeliest to be the advert's own.
  const own = inState.find(({ isOfFirm, holder, point }) => point && !isOfFirm && !OF_ANOTHER.test(holder));
  if (own) return offer(own.point, "embedded", "in the page's data");
  const offices = [...inState.map(({ point }) => point), ...page.items.map(pointOf)];
  // Where maps disagree they tie, and the point is left out.
  for (const point of mapPins(advert)) {
    if (!offices.some((office) => isDeepStrictEqual(office, point))) offer(point, "embedded", "on a map");
  }
}

function pointOf(item: Item): Point | undefined {
  const geo = (item.item("availableAtOrFrom") ?? item).item("geo") ?? item;
  return coarsePoint(Number(geo.text("latitude")), Number(geo.text("longitude")));
}

/** Those in a map's attributes or address, and in the script that draws it. */
function mapPins({ page, owns }: ItemRegion): (Point | undefined)[] {
  const written = ({ attribs }: Element): string =>
    Object.entries(attribs).map((pair) => pair.join("=")).sort().join(" ");
  const maps = page.elements.filter((element) => {
    for (const name in element.attribs) {
      if (MAP_ATTRIBUTE.test(name) && /\d\.\d\d/.test(element.attribs[name])) return true;
    }
    return false;
  }).filter((map) => owns(map) && page.regionOf(map) === "main" && !isInNamed(map, OF_ANOTHER, 3));
  const scripts = page.byTag("script").filter(owns).map(rawTextOf).filter(({ length }) => length < MAX_SCRIPT);
  return [...maps.map(written), ...scripts].flatMap((text) =>
    [...text.matchAll(PIN)].filter(({ index }) => !OF_ANOTHER.test(text.slice(Math.max(0, index - 40), index)))
      .map((match) => coarsePoint(Number(match[1] ?? match[3]), Number(match[2] ?? match[4])))
  );
}
