import type { Engine } from "../../engine.ts";

export function search({ name }: Engine): string {
  const isSqlite = name === "sqlite";
  const byteText = isSqlite ? "text" : 'text collate "C"';
  const values = Array.from({ length: 64 }, (_, index) => `value_${index}`);
  // PostgreSQL has no room for them in an index, and fetches scattered rows faster.
  const covered = isSqlite ? ["", "type", ...values].join() : "";
  const ordered = values.slice(0, 5).map((value) =>
    `create index search_${value} on search_values (${value}, source_id, lat, lon) where ${value} is not null`
  );
  const probed = ["search_records", "search_changes"].map((table) =>
    `drop index ${table}_source; create index ${table}_source on ${table} (source_id, term)`
  );
  return `
    create table search_values (
      source_id ${isSqlite ? "integer" : "bigint"} primary key references records (id) on delete cascade,
      type text not null, lat integer, lon integer, ${values.map((value) => `${value} ${byteText}`).join()}
    );
    create index search_values_point on search_values (lat, lon${covered}) where lat is not null;
    ${[...ordered, ...probed].join(";")};
    create index records_key on records (key);
    create index records_expired on records (site) where state = 'expired';
    create table places (
      name text not null, district text not null, county text, lat integer not null, lon integer not null,
      primary key (name, district)
    ) ${isSqlite ? "without rowid" : ""}`;
}
