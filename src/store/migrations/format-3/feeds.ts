import type { Engine } from "../../engine.ts";

export function feeds({ types }: Engine): string {
  return `
    alter table feeds add column link text;
    create table feed_turns (id ${types.id}, site text not null, token text not null, expires_at bigint not null)`;
}
