import type { Engine } from "../../engine.ts";

/** A later part starts a backfill with `insert into jobs (name) values ('its name')`. */
export function jobs({ types }: Engine): string {
  return `
    create table jobs (
      id ${types.id}, name text not null, subject text not null default '', site text,
      state text not null default 'null', due_at bigint not null default 0
    );
    create index jobs_due on jobs (name, due_at, id);
    create index jobs_subject on jobs (name, subject, id)`;
}
