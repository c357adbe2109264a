/** The page of a development or of a house type may list plots that have no page each. Then each row is an advert. */
import { leadIn } from "../../../extract/cards.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import { readAskings } from "../asking.ts";
import { OTHER_AREA, readFloorArea, readShare, SHARED_OWNERSHIP } from "../particulars.ts";
import { cardLines } from "../region.ts";
import { PLOT } from "../vocabulary/layout.ts";
import { PropertyDraft } from "../weights.ts";
import { readRooms, readStatus, readType, ROOM_FIELDS } from "../wording.ts";
import { offerAsking } from "./price.ts";

const OF_DEVELOPMENT = ["address", "postcode", "town", "point", "advertiser", "branchPhone", "tenure"];
const OF_HOUSE_TYPE = [...OF_DEVELOPMENT, "bedrooms", "bathrooms", "propertyType", "floorAreaSqM", "imageUrls"];
const PLOT_REACH = 6;

/** None on one plot's own page, which may list its neighbours. A row may lead to its house type, but not to its plot. */
export function plotRows({ page, cards, titles, locale }: ItemRegion): { number: string; text: string }[] {
  if (titles.some((title) => PLOT.test(title))) return [];
  const rows = cards.flatMap((card) => {
    const text = cardLines(page, card).join(" | ").slice(0, 500);
    const number = PLOT.exec(text)?.[1];
    return number ? [{ number, text, link: leadIn(page, card, locale)?.url }] : [];
  });
  const folder = page.url.pathname.replace(/\/?$/, "/");
  const sharesLinks = rows.some((a) =>
    rows.some((b) => a.link && a.link.href === b.link?.href && a.number !== b.number)
  );
  const isHouseType = ({ pathname }: URL): boolean =>
    folder.split("/").length > 3 && pathname.startsWith(folder) && !/\d/.test(pathname.slice(folder.length));
  return rows.filter(({ link }) => !link || sharesLinks || isHouseType(link));
}

/** `whole` is what was read from the rest of the page. It is the advert if the page has no rows. */
export function plotsOf(advert: ItemRegion, whole: PropertyDraft): PropertyDraft[] {
  const rows = plotRows(advert);
  const shared = rows.some(({ text }) => readRooms("bedrooms", text)) ? OF_DEVELOPMENT : OF_HOUSE_TYPE;
  const plots = rows.flatMap(({ number, text }) => {
    // The words after "£10,000" in "£10,000 deposit paid | £329,995" are not said of the next sum.
    const askings = readAskings(text.replace(/(\p{Sc}[\d,]+ [^|\p{Sc}]+\| )(?=\p{Sc})/gu, "$1Price "), advert.locale);
    const [[asking], status] = [askings, readStatus(text)];
    const share = text.split(" | ").find((cell) => SHARED_OWNERSHIP.test(cell));
    if (!asking && !status) return [];
    const plot = new PropertyDraft();
    if (asking) offerAsking(plot, asking, {}, "a figure in the plot's row");
    else plot.offer({ transaction: "sale" }, { text: status!.text }, "follows from the status");
    plot.adopt(whole.candidates.filter(({ field }) => shared.includes(field)));
    for (const field of ROOM_FIELDS) plot.offer({ [field]: readRooms(field, text) }, {}, "a figure in the plot's row");
    const sharePercent = share && askings.length === 1 ? readShare(share, advert.page, "share") : undefined;
    const [floorAreaSqM] = text.split(" | ").filter((cell) => !OTHER_AREA.test(cell)).flatMap((cell) => {
      const [words, label] = cell.split(": ").reverse();
      return readFloorArea(words, advert.page, label) ?? [];
    });
    plot.offer({ propertyType: readType(text), status, sharePercent, floorAreaSqM }, {}, "words in the plot's row");
    return [asPlot(plot, number)];
  });
  if (plots.length > 0) return plots;
  const near = advert.lines.filter((line) => Math.abs(advert.distanceOf(line)) <= PLOT_REACH && line.text.length < 100);
  const number = PLOT.exec([...advert.titles, ...near.map(({ text }) => text)].join("\n"))?.[1];
  return [number && whole.has("stated", "bedrooms") ? asPlot(whole, number) : whole];
}

/** With its number in its address, a plot is known on whichever of the builder's pages shows it. */
function asPlot(plot: PropertyDraft, number: string): PropertyDraft {
  [plot.variant, plot.signs] = [`plot-${number}`, { words: "plot" }];
  if (plot.has("stated", "bedrooms")) {
    plot.offer({ newBuild: true }, { text: `Plot ${number}` }, "words in the plot's row");
  }
  plot.candidates = plot.candidates.map((one) =>
    one.field === "address" && !PLOT.test(String(one.value)) ? { ...one, value: `Plot ${number}, ${one.value}` } : one
  );
  return plot;
}
