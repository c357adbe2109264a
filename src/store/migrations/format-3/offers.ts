import type { Engine } from "../../engine.ts";

/** The job `match-keys`, which the `cursors` part starts, fills the new columns. */
export function offers({ name }: Engine): string {
  const byteText = name === "postgres" ? 'text collate "C"' : "text";
  const keys = ["match_4", "match_5", "match_6", "match_weak"].map((column) => `
    alter table records add column ${column} ${byteText};
    create index records_${column} on records (${column}) where ${column} is not null;`);
  return `${keys.join("")}
    alter table records add column regroup integer;
    create index records_regroup on records (regroup) where regroup is not null;
    create table group_members (
      record_id bigint primary key references records (id) on delete cascade, first_id bigint not null,
      name text not null
    );
    create index group_members_first on group_members (first_id, record_id);
    create table maker_names (name text not null, other text not null, first_gtin text, primary key (name, other));
    create index maker_names_learnt on maker_names (name, other) where first_gtin is null;
    create index beliefs_skus on beliefs (origin_id) where kind = 'part-number-skus'`;
}
