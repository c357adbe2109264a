// A backfill is started by a row in `jobs`, so that the migration itself rewrites no large table.
import type { Engine } from "../engine.ts";

export function format3(engine: Engine): string {
  return [jobs, holds, records, search, sites, counts].map((part) => part(engine)).join(";");
}

/** The work that format 2 had pending carries on as jobs. */
function jobs({ name, types: { id } }: Engine): string {
  const json = (fields: string): string =>
    `cast(${name === "sqlite" ? "json_object" : "json_build_object"}(${fields}) as text)`;
  return `
    create table jobs (
      id ${id}, name text not null, subject text not null default '', site text,
      state text not null default 'null', due_at bigint not null default 0
    );
    create index jobs_due on jobs (name, due_at, id);
    create index jobs_subject on jobs (name, subject, id);
    create index urls_dead on urls (id) where state = 'waiting' and failures >= 10;
    create index takedown_pages_url on takedown_pages (url_id);

    insert into jobs (name, subject, site, state)
      select 'sweep', cast(origin_id as text), site,
        ${json("'kind', kind, 'pattern', pattern, 'amount', amount, 'from', done_to, 'to', ends_at")}
      from sweeps join origins on origins.id = origin_id order by sweeps.id;
    drop table sweeps;

    insert into jobs (name, subject, site, state)
      select 'sitemap', cast(url_id as text), site, ${json("'queued', queued, 'storedAt', 0")}
      from sitemap_backlog join urls on urls.id = url_id join origins on origins.id = origin_id
      order by sitemap_backlog.id;
    update sitemap_parts set backlog_id = -(select url_id from sitemap_backlog where id = backlog_id);
    update sitemap_parts set backlog_id = -backlog_id;
    alter table sitemap_parts rename column backlog_id to url_id;
    drop table sitemap_backlog;

    insert into jobs (name, subject, site, state)
      select 'new-rules', cast(id as text), site, cast(rules_url_id as text) from origins where rules_url_id is not null;
    drop index origins_new_rules;
    alter table origins drop column rules_url_id;

    insert into jobs (name, state) select 'new-bounds', value from meta where key = 'revisit' and value like '%"from"%'`;
}

/** The two tables that this copies are dropped by `updateViews`, once no view rests on them. */
function holds({ name }: Engine): string {
  // Every index of SQLite's ends with the id already.
  const byId = "drop index records_host; create index records_host on records (host, state, id);";
  // `ai-use`, `use` and a rule that is a whole URL used to be passed over, so such files are applied afresh.
  const rules = `replace(lower(${name === "postgres" ? "encode(body, 'escape')" : "cast(body as text)"}), ' ', '')`;
  return `
    create table holds (
      site text not null, host text not null, url_id bigint not null, cause text not null, erase_at bigint,
      stage text not null, record_id bigint not null default 0, primary key (url_id, host, cause)
    );
    create index holds_site on holds (site, stage, erase_at);
    ${name === "postgres" ? byId : ""}
    insert into holds (site, host, url_id, cause, erase_at, stage)
      select site, host, 0, reason, erase_at, case when stage = 'hidden' then 'hiding' else stage end from erasures;
    insert into holds (site, host, url_id, cause, erase_at, stage)
      select origins.site, host, url_id, page_erasures.reason, 0, 'hiding' from page_erasures
      inner join urls on urls.id = url_id inner join origins on origins.id = origin_id;
    insert into jobs (name, subject, site) select distinct 'holds', site, site from holds;
    insert into jobs (name, subject, site, state)
      select 'new-rules', cast(origins.id as text), site, '0' from origins
      inner join robots_copies on robots_copies.id = robots_id
      where ${rules} like '%use=%' or ${rules} like '%disallow:http%';
    update records set state = 'expired' where state = 'hidden'`;
}

/** The job `match-keys` fills the new keys, and mends those that a crawl of format 1 left stale in format 2. */
function records({ name, types: { id } }: Engine): string {
  const keys = ["match_4", "match_5", "match_6", "match_weak"].map((column) => `
    alter table records add column ${column} ${name === "postgres" ? 'text collate "C"' : "text"};
    create index records_${column} on records (${column}) where ${column} is not null`);
  return `
    create table cursor_gaps (after_cursor bigint primary key, before_cursor bigint not null);
    alter table webhooks add column disabled_at bigint;
    insert into jobs (name, state) select 'match-keys', '0' from records limit 1;

    alter table records add column private_address text;
    alter table takedowns add column removed_addresses text;
    alter table takedowns add column earlier text;
    alter table takedowns add column corrected_from text;
    insert into jobs (name) select 'scrub' where exists (select 1 from records where type = 'property')
      or exists (select 1 from changes where type = 'property')
      or exists (select 1 from suggestions where type = 'property');

    alter table records add column feed_stamp bigint;
    alter table records add column after_sale text;
    create index records_on_sale on records (expires_at) where after_sale is not null;
    alter table feeds add column link text;
    create table feed_turns (id ${id}, site text not null, token text not null, expires_at bigint not null);

    alter table records add column signs text;
    alter table records add column by_id text;
    alter table records add column by_name text;
    create index records_by_id on records (by_id) where by_id is not null;
    create index records_by_name on records (by_name) where by_name is not null;
    alter table urls add column stated integer;
    alter table urls add column stranded integer;
    create index urls_stated on urls (origin_id, stated) where stated is not null;
    insert into jobs (name) select 'duplicates' where exists (select 1 from records where key like 'http%');

    alter table changes add column previous text;
    alter table changes add column by_name text;
    create index changes_by_name on changes (by_name, id) where by_name is not null;
    alter table changes add column merged_into text;
    create index changes_merged on changes (site, merged_into) where merged_into is not null;

    alter table suggestions add column turns text;
    alter table decisions add column off_site integer;
    alter table site_notices add column dropped integer;

    ${keys.join(";")};
    alter table records add column regroup integer;
    create index records_regroup on records (regroup) where regroup is not null;
    create table group_members (
      record_id bigint primary key references records (id) on delete cascade, first_id bigint not null,
      name text not null
    );
    create index group_members_first on group_members (first_id, record_id);
    create table maker_names (name text not null, other text not null, first_gtin text, primary key (name, other));
    create index maker_names_learnt on maker_names (name, other) where first_gtin is null`;
}

function search({ name }: Engine): string {
  const isSqlite = name === "sqlite";
  const byteText = isSqlite ? "text" : 'text collate "C"';
  const values = Array.from({ length: 64 }, (_, index) => `value_${index}`);
  // PostgreSQL has no room for them in an index, and fetches scattered rows faster.
  const covered = isSqlite ? ["", "type", ...values].join() : "";
  const ordered = values.slice(0, 5).map((value) =>
    `create index search_${value} on search_values (${value}, source_id) where ${value} is not null`
  );
  const probed = ["search_records", "search_changes"].map((table) =>
    `drop index ${table}_source; create index ${table}_source on ${table} (source_id, term)`
  );
  return `
    create table search_values (
      source_id ${isSqlite ? "integer" : "bigint"} primary key references records (id) on delete cascade,
      type text not null, lat integer, lon integer, ${values.map((value) => `${value} ${byteText}`).join()}
    );
    create index search_values_point on search_values (lat, lon${covered}) where lat is not null;
    ${[...ordered, ...probed].join(";")};
    create index records_key on records (key);
    create table places (
      name text not null, district text not null, county text, lat integer not null, lon integer not null,
      primary key (name, district)
    ) ${isSqlite ? "without rowid" : ""}`;
}

/** What format 2 had learnt about each site is learnt again. */
function sites(): string {
  return `
    create table beliefs (
      origin_id bigint not null, kind text not null, subject text not null, claim text not null, state text not null,
      witnesses text not null, checked_at bigint not null, primary key (origin_id, kind, subject)
    );
    create table belief_pages (
      url_id bigint not null, origin_id bigint not null, kind text not null, subject text not null,
      primary key (url_id, kind, subject)
    );
    create index belief_pages_belief on belief_pages (origin_id, kind, subject, url_id);
    alter table urls add column is_check integer;
    alter table urls add column linked_at bigint;
    alter table requests add column is_check integer;
    alter table urls add column facts_digest integer;
    alter table urls drop column price_digest;
    drop table patterns;
    drop table aliases;
    drop table lists;
    drop table page_notes;
    drop index urls_cards_missing;
    alter table origins drop column memory;
    create index beliefs_skus on beliefs (origin_id) where kind = 'part-number-skus';

    alter table urls add column stamp text;
    alter table urls add column reread_at bigint;
    alter table sites add column revisit_count bigint not null default 0;
    alter table sites add column unchanged_count bigint not null default 0;

    alter table snapshots rename to copies;
    alter table copies add column page_hash text;

    create table shown_cards (
      origin_id bigint not null, slot integer not null, url_id bigint not null, seen_at bigint not null,
      cards text not null, primary key (origin_id, slot)
    );
    create index shown_cards_page on shown_cards (url_id);
    create index hosts_site on hosts (site);

    alter table urls add column survey text;
    create index urls_checked on urls (origin_id) where problems is not null;
    create table health_reports (site text not null, scope text not null, places text not null, primary key (site, scope));
    create table health_notices (site text primary key, mark text not null, kinds text not null)`;
}

/** Many statements move records and URLs from state to state, so triggers keep each site's counts. */
function counts({ name }: Engine): string {
  const ofRecords = keptCounts(name, "records", "state", "ROW.site", { record_count: "ROW.state = 'live'" });
  const urlSite = "(select site from origins where id = ROW.origin_id)";
  const ofUrls = keptCounts(name, "urls", "state, kind, fetched_at, findings", urlSite, {
    queued_count: "ROW.state = 'queued'",
    unread_count: "ROW.state = 'queued' and ROW.kind = 'page' and ROW.fetched_at is null",
    giving_count: "ROW.findings > 0",
  });
  const urls = "select count(*) from urls where origin_id in (select id from origins where site = sites.site)";
  // Until it has statistics, PostgreSQL would take so small an index to find a key, and read the whole site each time.
  const narrower = "drop index records_site; create index records_site on records (site, id);";
  return `
    ${name === "sqlite" ? narrower : ""}
    create index records_live on records (site, expires_at) where state = 'live';
    ${ofRecords}; ${ofUrls};
    update sites set record_count = (select count(*) from records where site = sites.site and state = 'live'),
      queued_count = (${urls} and state = 'queued'), giving_count = (${urls} and findings > 0),
      unread_count = (${urls} and state = 'queued' and kind = 'page' and fetched_at is null)`;
}

/** Adds a column of `sites` for each test, which counts the rows that pass it. The tests read only `columns`. */
function keptCounts(
  engine: Engine["name"],
  table: string,
  columns: string,
  site: string,
  tests: Record<string, string>,
): string {
  const events = { insert: ["new"], delete: ["old"], [`update of ${columns}`]: ["new", "old"] };
  const triggers = Object.entries(events).map(([event, rows]) => {
    const changeIn = (test: string): string =>
      rows.map((row) => `${row === "new" ? "+" : "-"} cast(${test.replaceAll("ROW", row)} as integer)`).join(" ");
    const sums = Object.entries(tests).map(([count, test]) => `${count} = ${count} ${changeIn(test)}`);
    const update = `update sites set ${sums} where site = ${site.replace("ROW", rows[0])}`;
    const name = `count_${table}_${event.split(" ")[0]}`;
    const trigger = `create trigger ${name} after ${event} on ${table} for each row
      when (${Object.values(tests).map((test) => `${changeIn(test)} != 0`).join(" or ")})`;
    return engine === "sqlite" ? `${trigger} begin ${update}; end` : `
      create function ${name}() returns trigger language plpgsql as $$ begin ${update}; return null; end $$;
      ${trigger} execute function ${name}()`;
  });
  const added = Object.keys(tests).map((count) => `alter table sites add column ${count} bigint not null default 0`);
  return [...added, ...triggers].join(";");
}
