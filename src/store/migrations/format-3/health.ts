export function health(): string {
  return `
    alter table urls add column survey text;
    create index urls_checked on urls (origin_id) where problems is not null;
    create table health_reports (site text not null, scope text not null, places text not null, primary key (site, scope));
    alter table site_notices add column health_mark text;
    alter table site_notices add column health_kinds text`;
}
