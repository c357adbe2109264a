/** When a home was listed, reduced or listed again. */
import type { History } from "../record-type.ts";
import { isPriceChange } from "./derived.ts";
import type { Property } from "./fields.ts";
import { isListedAgain } from "./matching.ts";

const TERMS = ["transaction", "currency", "rentPeriod", "rentPerPerson", "sharePercent"] as const;

export const HOME_HISTORY: History<Property> = {
  relists: (fresh, earlier, isGone) =>
    earlier.data.status !== "sold" && earlier.data.status !== "let" && isListedAgain(fresh, earlier, isGone),

  carry({ data, evidence }, { earlier, isNew, today }) {
    function set(field: "listedOn" | "newOn" | "previousPrice" | "priceChangedOn", value: string | undefined): void {
      if (value === undefined || data[field] !== undefined) return;
      data[field] = value;
      evidence[field] = { source: evidence.price?.source ?? "text", text: `history: ${value}` };
    }
    const was = earlier?.data ?? {};
    // A relisted advert gives a later date, and a reduced one often gives none.
    if (was.listedOn! < data.listedOn! && evidence.listedOn.source !== "rule") data.listedOn = undefined;
    set("listedOn", was.listedOn);
    set("newOn", data.listedOn ?? (isNew ? today : was.newOn));
    if (!data.price || TERMS.some((term) => was[term] !== data[term])) return;
    // A rule or a correction changes how the price is read, and not the price.
    const isReread = (earlier?.evidence.price?.source === "rule") !== (evidence.price?.source === "rule");
    const isChanged = !isReread && isPriceChange(was.price, data.price);
    if (!isChanged && Number(was.price) !== Number(data.price)) return;
    set("previousPrice", isChanged ? was.price : was.previousPrice);
    set("priceChangedOn", isChanged ? today : was.priceChangedOn);
  },
};
