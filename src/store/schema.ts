// The tables as Kysely sees them. Times are epoch milliseconds, states are text, and flags are 0 or 1.
import type { Kysely, Selectable } from "kysely";
import type { AppTables } from "./tables/apps.ts";
import type { FeedTable, FeedTurnTable } from "./tables/feeds.ts";
import type { HoldTable } from "./tables/holds.ts";
import type { JobTable } from "./tables/jobs.ts";
import type { RequestTable, RunTable } from "./tables/log.ts";
import type { BeliefPageTable, BeliefTable } from "./tables/profile.ts";
import type { ShownCardsTable, SiteQualityTable } from "./tables/quality.ts";
import type {
  ChangeTable,
  CopyTable,
  DecisionTable,
  RecordSourceTable,
  RecordTable,
  SuggestionTable,
} from "./tables/records.ts";
import type {
  ConsentTable,
  CorrectedItemTable,
  ExclusionTable,
  LinkRevocationTable,
  TakedownTable,
} from "./tables/registers.ts";
import type { SearchTables } from "./tables/search.ts";
import type { HostTable, OriginTable, RobotsCopyTable, SiteTable } from "./tables/sites.ts";
import type { SitemapPartTable, UrlTable } from "./tables/urls.ts";

export interface Schema extends AppTables, SearchTables {
  meta: { key: string; value: string };
  runs: RunTable;
  jobs: JobTable;
  sites: SiteTable;
  hosts: HostTable;
  origins: OriginTable;
  robots_copies: RobotsCopyTable;
  urls: UrlTable;
  beliefs: BeliefTable;
  belief_pages: BeliefPageTable;
  sitemap_parts: SitemapPartTable;
  records: RecordTable;
  record_sources: RecordSourceTable;
  /** Each grouped record, the oldest of its group, and what the group is called while this one is its oldest. */
  group_members: { record_id: number; first_id: number; name: string };
  /** Two brands that listings have given to one GTIN. It is null once a second has shown them to be one maker. */
  maker_names: { name: string; other: string; first_gtin: string | null };
  changes: ChangeTable;
  /** The numbers between these two were never cursors here. */
  cursor_gaps: { after_cursor: number; before_cursor: number };
  requests: RequestTable;
  exclusions: ExclusionTable;
  takedowns: TakedownTable;
  takedown_pages: { reference: string; url_id: number };
  corrected_items: CorrectedItemTable;
  link_revocations: LinkRevocationTable;
  consents: ConsentTable;
  suggestions: SuggestionTable;
  decisions: DecisionTable;
  copies: CopyTable;
  feeds: FeedTable;
  feed_turns: FeedTurnTable;
  holds: HoldTable;
  site_quality: SiteQualityTable;
  shown_cards: ShownCardsTable;
  /** What the last report on a site, or on one owner's part of it, listed as wrong or as fixed. JSON. */
  health_reports: { site: string; scope: string; places: string };
  /** The site's state when webhooks last looked at its health, and the grave kinds that it had, as JSON. */
  health_notices: { site: string; mark: string; kinds: string };
}

export type Db = Kysely<Schema>;
export type Row<Table extends keyof Schema> = Selectable<Schema[Table]>;
