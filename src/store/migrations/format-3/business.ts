export function business(): string {
  return `
    alter table suggestions add column turns text;
    alter table decisions add column off_site integer;
    alter table site_notices add column dropped integer`;
}
