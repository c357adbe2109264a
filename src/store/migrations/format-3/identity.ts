export function identity(): string {
  return `
    alter table records add column signs text;
    alter table records add column by_id text;
    alter table records add column by_name text;
    create index records_by_id on records (by_id) where by_id is not null;
    create index records_by_name on records (by_name) where by_name is not null;
    alter table urls add column stated integer;
    alter table urls add column stranded integer;
    create index urls_stated on urls (origin_id, stated) where stated is not null;
    insert into jobs (name) select 'duplicates' where exists (select 1 from records where key like 'http%')`;
}
