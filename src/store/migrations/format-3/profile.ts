/** What format 2 had learnt is learnt again. */
export function profile(): string {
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
    alter table origins drop column memory`;
}
