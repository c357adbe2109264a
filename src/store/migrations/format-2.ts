import type { Engine } from "../engine.ts";

export function format2({ name, types: { id, bytes } }: Engine): string {
  // A prefix is looked up as a range, which needs the order of bytes.
  const byteText = name === "postgres" ? 'text collate "C"' : "text";
  const searchTerms = (table: string): string => `
    create table search_${table} (
      term ${byteText} not null, source_id bigint not null references ${table} (id) on delete cascade
    );
    create index search_${table}_term on search_${table} (term, source_id);
    create index search_${table}_source on search_${table} (source_id)`;

  return `
    create table erasures (
      host text not null, reason text not null, site text not null, stage text not null, erase_at bigint,
      url_id bigint not null default 0, primary key (host, reason)
    );
    create index erasures_site on erasures (site);

    create table page_erasures (url_id bigint primary key, site text not null, reason text not null);
    create index page_erasures_site on page_erasures (site, reason, url_id);

    alter table origins add column rules_url_id bigint;
    create index origins_new_rules on origins (id) where rules_url_id is not null;

    create index urls_disallowed on urls (origin_id, id) where reason = 'disallowed';
    create index records_host on records (host, state);
    create index changes_host on changes (host) where url_id is not null;
    create index changes_page on changes (url_id) where url_id is not null;
    create index suggestions_host on suggestions (host);
    create index snapshots_host on snapshots (host);
    create index suggestions_expiry on suggestions (expires_at);
    create index snapshots_age on snapshots (taken_at);

    create table sitemap_backlog (id ${id}, url_id bigint not null unique, queued integer not null);
    create table sitemap_parts (
      backlog_id bigint not null, position integer not null, body ${bytes} not null, primary key (backlog_id, position)
    );

    create table aliases (
      origin_id bigint not null, shape text not null, rewrite text not null, agreed integer not null,
      last_page text not null, checked_at bigint not null, primary key (origin_id, shape)
    );

    create table tokens (
      name text primary key, scope text not null, digest text not null unique, created_at bigint not null,
      used_at bigint
    );
    alter table exclusions add column actor text;
    alter table exclusions add column removed_by text;
    alter table consents add column given_by text;
    alter table consents add column withdrawn_by text;
    alter table takedowns add column received_by text;
    alter table takedowns add column acted_by text;
    alter table decisions add column actor text;

    create table refreshes (
      id ${id}, url_id bigint not null unique, origin_id bigint not null, whole_site integer not null,
      asked_at bigint not null, due_at bigint not null
    );
    create index refreshes_due on refreshes (origin_id, due_at);
    create index refreshes_order on refreshes (origin_id, whole_site, due_at, id);
    alter table requests add column requested integer;
    alter table runs add column caught_up_at bigint;

    create table webhooks (
      id text primary key, change_cursor bigint not null default 0,
      event_cursor bigint not null default 0, delivered_at bigint, failures integer not null default 0,
      failing_since bigint, failure text, retry_at bigint, lease_token text, lease_until bigint
    );
    create table events (
      id ${id}, name text not null unique, at bigint not null, type text not null, site text, data text not null
    );
    create index events_time on events (at);
    create index events_site on events (site) where site is not null;
    create table site_notices (
      site text primary key, visited_at bigint not null, suggested_at bigint not null,
      severity integer not null, codes text not null, warning text
    );
    create index exclusions_time on exclusions (kind, created_at);
    create index takedowns_by_arrival on takedowns (received_at, reference);
    create index records_type on records (('' || type), id);
    create index sites_stopped on sites (stopped_at) where stopped_at is not null;

    alter table origins add column memory text;
    create table page_notes (
      url_id bigint primary key, origin_id bigint not null, note text not null, outdated integer not null
    );
    create index page_notes_origin on page_notes (origin_id);
    create index page_notes_outdated on page_notes (url_id) where outdated = 1;
    alter table snapshots add column content_type text;
    alter table snapshots add column gave_nothing integer;
    create index snapshots_without_record on snapshots (host) where gave_nothing = 1;

    create table site_quality (
      site text primary key, checked_at bigint not null, request_count bigint not null, records bigint not null,
      fill text not null, warnings text not null, severity integer not null, baseline text not null
    );
    create index site_quality_worst on site_quality (severity) where severity > 0;

    alter table takedowns add column action text;
    alter table takedowns add column matched integer;
    alter table takedowns add column undone_at bigint;
    create index takedowns_received on takedowns (received_at);
    create table takedown_pages (reference text not null, url_id bigint not null, primary key (reference, url_id));
    create table corrected_items (item text primary key, reference text not null, digests text not null);

    create table link_revocations (host text primary key, times integer not null, revoked_at bigint not null);

    ${searchTerms("records")};
    ${searchTerms("changes")};

    alter table origins add column failures integer not null default 0;
    alter table origins add column failing_since bigint;
    alter table origins add column down_since bigint;
    alter table origins add column probe_at bigint;

    create table sweeps (
      id ${id}, origin_id bigint not null, kind text not null, pattern text, amount integer,
      done_to bigint not null, ends_at bigint not null
    );
    create index sweeps_origin on sweeps (origin_id, id);

    create index urls_turn on urls (origin_id, priority desc, coalesce(public_at, 0), id)
      where state = 'queued' and priority >= 130;
    create index urls_untried on urls (origin_id, pattern, id) where fetched_at is null;
    create index urls_failing on urls (origin_id, fetched_at) where state = 'waiting' and failures > 0;
    create index urls_confirmed on urls (origin_id, public_at) where findings > 0 and failures = 0;
    create index urls_seeds on urls (origin_id, public_at) where depth = 0;

    create table lists (
      id ${id}, url text not null unique, origin_id bigint not null, pattern text not null,
      first_url_id bigint not null, size integer not null, trust integer not null, dropped_at bigint
    );
    create index lists_pattern on lists (origin_id, pattern, size);

    alter table urls add column page_of_list bigint;
    alter table urls add column card_list bigint;
    alter table urls add column card_page bigint;
    alter table urls add column card_digest integer;
    alter table urls add column card_state text;
    alter table urls add column price_digest integer;
    create index urls_list_pages on urls (page_of_list, public_at) where page_of_list is not null;
    create index urls_cards on urls (card_page) where card_page is not null;
    create index urls_cards_missing on urls (card_list) where card_state = 'missing';

    alter table records add column feed_branch text;
    create index records_fed on records (site, feed_branch, id) where feed_branch is not null;
    create table feeds (
      site text primary key, host text not null, format text, received_at bigint not null, accepted_at bigint,
      refusal text, report text
    );
    create index feeds_host on feeds (host);

    alter table records add column match_1 ${byteText};
    alter table records add column match_2 ${byteText};
    alter table records add column match_3 ${byteText};
    create index records_match_1 on records (match_1);
    create index records_match_2 on records (match_2) where match_2 is not null;
    create index records_match_3 on records (match_3) where match_3 is not null`;
}
