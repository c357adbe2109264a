export function revisits(): string {
  return `
    alter table urls add column stamp text;
    alter table urls add column reread_at bigint;
    alter table sites add column revisit_count bigint not null default 0;
    alter table sites add column unchanged_count bigint not null default 0`;
}
