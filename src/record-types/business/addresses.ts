import type { ItemRegion } from "../../extract/region.ts";
import type { Line } from "../../parse/html/lines.ts";
import { hiddenText, isInPost, isSomeoneElses, shownText, siteCountry } from "./region.ts";
import { addressesOn } from "./street-addresses.ts";
import type { BusinessDraft } from "./weights.ts";

export const MAX_ADDRESS = 160;
const NOT_THE_PREMISES =
  /\b(?:registered|reg\.?) (?:office|address|in)|\b(?:mailing|postal|billing|correspondence)\b|sat ?nav|car park/i;
const CONTACT_WORDS = /\b(?:address|find us|visit|located|location|contact|tel|telephone|phone|call|fax|e-?mail)\b/i;

/** Offers each address with its postcode, and returns the lines where the shown ones start. */
export function offerAddresses(draft: BusinessDraft, site: ItemRegion): Line[] {
  const { page } = site;
  const shown = addressesOn(shownText(page), siteCountry(page));
  const joined = shown.length > 0 ? shownText(page) : hiddenText(page);
  const own = (shown.length > 0 ? shown : addressesOn(joined, siteCountry(page)))
    .filter(({ first }) => !isSomeoneElses(joined, first, 0) && !isInPost(page, first.element));
  for (const { text, postcode, hasStreet, first, lead } of own) {
    const repeats = own.filter((other) => other.postcode.code === postcode.code).length - 1;
    const around = joined.text.slice(Math.max(0, postcode.start - MAX_ADDRESS), postcode.end + 60);
    draft.offer(
      { postcode: postcode.code, address: hasStreet ? text : undefined },
      { text, element: first.element },
      hasStreet ? "a street address" : "a postcode on its own",
      CONTACT_WORDS.test(around) && "among contact details",
      first.region !== "main" && "outside the main text",
      ["a repeated postcode", repeats],
      NOT_THE_PREMISES.test(lead) ? "not the premises" : /\bbox \d/i.test(text) && "a post box",
      joined.isHidden && "hidden, or too slight to contradict the markup",
    );
  }
  return joined.isHidden ? [] : own.map(({ first }) => first);
}
