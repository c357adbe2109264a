export function health(): string {
  return `
    alter table urls add column survey text;
    create index urls_checked on urls (origin_id) where problems is not null;
    create table health_reports (site text not null, scope text not null, places text not null, primary key (site, scope));
    create table health_notices (site text primary key, mark text not null, kinds text not null)`;
}
