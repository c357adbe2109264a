export function privacy(): string {
  return `
    alter table records add column private_address text;
    alter table takedowns add column removed_addresses text;
    alter table takedowns add column earlier text;
    alter table takedowns add column corrected_from text;
    insert into jobs (name) select 'scrub' where exists (select 1 from records where type = 'property')
      or exists (select 1 from changes where type = 'property')
      or exists (select 1 from suggestions where type = 'property')`;
}
