import type { Db } from "./schema.ts";

type MetaKey =
  | "schema"
  | "clock"
  | "cursor"
  | "pruned-cursor"
  | "policy"
  | "revisit"
  | "bot"
  | "audited"
  | "brands"
  | "views"
  | "secret"
  | "console-token"
  | "model-wait"
  | `spent ${string}`
  | `${"search" | "values"}-${"cursor" | "record" | "layout"}`;

export async function readMeta(db: Db, key: MetaKey): Promise<string | undefined> {
  return (await db.selectFrom("meta").select("value").where("key", "=", key).executeTakeFirst())?.value;
}

export async function writeMeta(db: Db, key: MetaKey, value: string): Promise<void> {
  await db.insertInto("meta").values({ key, value }).onConflict((row) => row.column("key").doUpdateSet({ value }))
    .execute();
}
