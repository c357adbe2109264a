// The tables as Kysely sees them. Times are epoch milliseconds, states are text, and flags are 0 or 1.
import type { Kysely, Selectable } from "kysely";
import type { AppTables } from "./tables/apps.ts";
import type { LogTables } from "./tables/log.ts";
import type { ProfileTables } from "./tables/profile.ts";
import type { RecordTables } from "./tables/records.ts";
import type { RegisterTables } from "./tables/registers.ts";
import type { SearchTables } from "./tables/search.ts";
import type { SiteTables } from "./tables/sites.ts";
import type { UrlTables } from "./tables/urls.ts";

export interface Schema
  extends AppTables, LogTables, ProfileTables, RecordTables, RegisterTables, SearchTables, SiteTables, UrlTables {
  meta: { key: string; value: string };
}

export type Db = Kysely<Schema>;
export type Row<Table extends keyof Schema> = Selectable<Schema[Table]>;
