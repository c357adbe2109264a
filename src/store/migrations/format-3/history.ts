export function history(): string {
  return `
    alter table changes add column previous text;
    alter table changes add column by_name text;
    create index changes_by_name on changes (by_name, id) where by_name is not null`;
}
