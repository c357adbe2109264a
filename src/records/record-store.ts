import { type Clock, systemClock } from "../core/clock.ts";
import type { CrawlRecord, Fields } from "../core/records.ts";
import type { Policy } from "../policy/policy.ts";
import type { RecordTypes } from "../record-types/registry.ts";
import { runJobs } from "../store/jobs.ts";
import { openEngine, Store } from "../store/store.ts";
import { type Change, type ChangeQuery, readChanges } from "./changes.ts";
import { type ExportQuery, liveRecords } from "./search/search.ts";
import { findOffers, type Offer, type OfferQuery } from "./matching/offers.ts";
import { adoptBrands } from "./matching/stored-groups.ts";
import { SCRUB } from "./upgrade/scrub.ts";
import { updateViews } from "./views.ts";

/** A crawl's database, as the library gives it. */
export class RecordStore extends Store {
  /** Live records of one type, oldest first unless the query sorts them, in bounded memory. */
  records<Type extends keyof RecordTypes>(
    query: ExportQuery & { type: Type },
  ): AsyncIterable<CrawlRecord<RecordTypes[Type]>>;
  records<Data = Fields>(query?: ExportQuery): AsyncIterable<CrawlRecord<Data>>;
  records(query: ExportQuery = {}): AsyncIterable<CrawlRecord<unknown>> {
    return liveRecords(this, query);
  }

  /** Who has a part, and at what price each. The cheapest comes first within each currency. */
  offers(query: OfferQuery): Promise<Offer[]> {
    return findOffers(this, query);
  }

  /** Additions, updates and withdrawals after a cursor. Expiries that are due are written first. */
  changes(query: ChangeQuery = {}): AsyncIterable<Change> {
    return readChanges(this, query);
  }
}

/** Opens a policy's database, a SQLite file or a `postgres://` URL. Its tables are made on first use. */
export function openStore(database: string | Opened): Promise<RecordStore> {
  return openStoreOn(systemClock, database);
}

type Opened = Pick<Policy, "database"> & Partial<Pick<Policy, "matching">>;

export async function openStoreOn(clock: Clock, opened: string | Opened): Promise<RecordStore> {
  const { database, matching }: Opened = typeof opened === "string" ? { database: opened } : opened;
  const store = new RecordStore(await openEngine(clock, database), clock);
  try {
    await updateViews(store.engine);
    // Only an upgrade leaves this to do, and nothing may be read before it is done.
    await runJobs(store, [SCRUB]);
    if (matching) await adoptBrands(store, matching);
  } catch (error) {
    await store.close();
    throw store.engine.faultOf(error) ?? error;
  }
  return store;
}
