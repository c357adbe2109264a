import type { Engine } from "../../engine.ts";

/** A later part starts a backfill with `insert into jobs (name) values ('its name')`. */
export function jobs({ name, types }: Engine): string {
  const json = (fields: string): string =>
    `cast(${name === "sqlite" ? "json_object" : "json_build_object"}(${fields}) as text)`;
  return `
    create table jobs (
      id ${types.id}, name text not null, subject text not null default '', site text,
      state text not null default 'null', due_at bigint not null default 0
    );
    create index jobs_due on jobs (name, due_at, id);
    create index jobs_subject on jobs (name, subject, id);
    create index urls_dead on urls (id) where state = 'waiting' and failures >= 10;
    create index takedown_pages_url on takedown_pages (url_id);

    insert into jobs (name, subject, site, state)
      select 'sweep', cast(origin_id as text), site,
        ${json("'kind', kind, 'pattern', pattern, 'amount', amount, 'from', done_to, 'to', ends_at")}
      from sweeps join origins on origins.id = origin_id order by sweeps.id;
    drop table sweeps;

    insert into jobs (name, subject, site, state)
      select 'sitemap', cast(url_id as text), site, ${json("'queued', queued, 'storedAt', 0")}
      from sitemap_backlog join urls on urls.id = url_id join origins on origins.id = origin_id
      order by sitemap_backlog.id;
    update sitemap_parts set backlog_id = -(select url_id from sitemap_backlog where id = backlog_id);
    update sitemap_parts set backlog_id = -backlog_id;
    alter table sitemap_parts rename column backlog_id to url_id;
    drop table sitemap_backlog;

    insert into jobs (name, subject, site, state)
      select 'new-rules', cast(id as text), site, cast(rules_url_id as text) from origins where rules_url_id is not null;
    drop index origins_new_rules;
    alter table origins drop column rules_url_id;

    insert into jobs (name, state) select 'new-bounds', value from meta where key = 'revisit' and value like '%"from"%'`;
}
