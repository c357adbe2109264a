/** The last statement mends the match keys that a crawl of format 1 left stale, when it ran on in format 2. */
export function cursors(): string {
  return `
    create table cursor_gaps (after_cursor bigint primary key, before_cursor bigint not null);
    alter table webhooks add column disabled_at bigint;
    insert into jobs (name, state) select 'match-keys', '0' from records limit 1`;
}
