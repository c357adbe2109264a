import type { Engine } from "../../engine.ts";

/** The two tables that this copies are dropped by `updateViews`, once no view rests on them. */
export function holds({ name }: Engine): string {
  // Every index of SQLite's ends with the id already.
  const byId = "drop index records_host; create index records_host on records (host, state, id);";
  // `ai-use`, `use` and a rule that is a whole URL used to be passed over, so such files are applied afresh.
  const rules = `replace(lower(${name === "postgres" ? "encode(body, 'escape')" : "cast(body as text)"}), ' ', '')`;
  return `
    create table holds (
      site text not null, host text not null, url_id bigint not null, cause text not null, erase_at bigint,
      stage text not null, record_id bigint not null default 0, primary key (url_id, host, cause)
    );
    create index holds_site on holds (site, stage, erase_at);
    ${name === "postgres" ? byId : ""}
    insert into holds (site, host, url_id, cause, erase_at, stage)
      select site, host, 0, reason, erase_at, case when stage = 'hidden' then 'hiding' else stage end from erasures;
    insert into holds (site, host, url_id, cause, erase_at, stage)
      select origins.site, host, url_id, page_erasures.reason, 0, 'hiding' from page_erasures
      inner join urls on urls.id = url_id inner join origins on origins.id = origin_id;
    insert into jobs (name, subject, site) select distinct 'holds', site, site from holds;
    insert into jobs (name, subject, site, state)
      select 'new-rules', cast(origins.id as text), site, '0' from origins
      inner join robots_copies on robots_copies.id = robots_id
      where ${rules} like '%use=%' or ${rules} like '%disallow:http%';
    update records set state = 'expired' where state = 'hidden'`;
}
