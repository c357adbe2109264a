import type { ItemRegion } from "../../../extract/region.ts";
import { readDate } from "../../../parse/values/dates.ts";
import { remoteness } from "../region.ts";
import type { PropertyDraft } from "../weights.ts";

const AUCTION = /\bauction(?!eer)|\bbidding (?:ends|closes)|\bdate of sale\b/i;
const OTHER_DATE =
  /\b(?:next|future|upcoming|previous|view(?:ing)?s?|added|listed|completion|opens|catalogue|entries)\b/i;
/** How far after the word "auction" its date can be. */
const REACH = 90;

export function offerAuction(draft: PropertyDraft, advert: ItemRegion): void {
  const { page } = advert;
  for (const line of advert.lines) {
    const start = line.text.search(AUCTION);
    if (start < 0) continue;
    const below = line.text.length < 40 ? page.lines[line.index + 1]?.text.slice(0, REACH) ?? "" : "";
    const words = line.text.length < REACH ? `${line.text} ${below}` : line.text.slice(start, start + REACH);
    const date = readDate(words, advert.locale);
    if (!date || OTHER_DATE.test(words.split(date.text, 1)[0])) continue;
    draft.offer({ auctionDate: date }, line, ["the auction's date", remoteness(advert, line)]);
    draft.offer({ transaction: "sale" }, { text: AUCTION.exec(line.text)![0] }, "an auction lot");
  }
}
