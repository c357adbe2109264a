import { type Order, quoteFor } from "../../record-types/product/matching/quote.ts";
import { CHANGE_IS_SHOWN } from "../../records/erasure/hidden.ts";
import type { Offer } from "../../records/matching/offers.ts";
import type { Store } from "../../store/store.ts";
import { HISTORY_LENGTH } from "../records/record-history.ts";

/** What a priced offer would have been at each change of its record, oldest first. A withdrawal has no price. */
export async function priceHistory(
  { db }: Store,
  offer: Offer,
  order: Order,
): Promise<{ at: number; unitPrice?: number }[]> {
  const { site, type, key, firstSeen } = offer.record;
  const changes = await db.selectFrom("changes").select(["at", "record"])
    .where((where) => where.and({ site, type, key })).where(CHANGE_IS_SHOWN)
    .orderBy("id", "desc").limit(HISTORY_LENGTH).execute();
  const history = changes.reverse().map(({ at, record }) => {
    const quote = record === null ? undefined : quoteFor(JSON.parse(record), order);
    return {
      at,
      unitPrice: quote?.unitPrice && quote.currency === offer.currency ? Number(quote.unitPrice) : undefined,
    };
  });
  // `keep.changes` may have taken them all.
  return history.at(-1)?.unitPrice === undefined
    ? [{ at: Date.parse(firstSeen), unitPrice: Number(offer.unitPrice) }]
    : history;
}
