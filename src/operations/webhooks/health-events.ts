// `site.health`: a grave kind of finding that a site did not have when it was last looked at.
import { sql } from "kysely";
import { lockSites } from "../../store/sites.ts";
import type { Store } from "../../store/store.ts";
import { examine } from "../health/health.ts";
import { addEvents } from "./events.ts";

/** It differs after any visit, also one that got no further than a name that does not resolve. */
const MARK = sql<string>`(sites.state || ' ' || coalesce(sites.last_end_at, 0))`;

export async function lookAtHealth(store: Store): Promise<void> {
  for (let after = "";;) {
    const sites = await store.db.selectFrom("sites").leftJoin("health_notices as notices", "notices.site", "sites.site")
      .select(["sites.site", MARK.as("mark")]).where("sites.site", ">", after).where("state", "!=", "crawling")
      .where(sql<boolean>`${MARK} != coalesce(mark, '')`).orderBy("sites.site").limit(50).execute();
    if (sites.length === 0) return;
    for (const { site, mark } of sites) await lookAt(store, site, mark);
    after = sites.at(-1)!.site;
  }
}

async function lookAt(store: Store, site: string, mark: string): Promise<void> {
  const report = await examine(store, site);
  const grave = report?.findings.filter(({ severity }) => severity === "grave") ?? [];
  await store.write(async (tx) => {
    await lockSites(tx, [site]);
    const last = await tx.db.selectFrom("health_notices").select("kinds").where("site", "=", site)
      .executeTakeFirst();
    const told: string[] = JSON.parse(last?.kinds ?? "[]");
    const news = grave.filter(({ kind }) => !told.includes(kind))
      .map(({ kind, title, places: [{ url, detail }] }) => ({ site, kind, title, url, detail }));
    await addEvents(
      tx,
      news.map((data) => ({ name: crypto.randomUUID(), type: "site.health", at: tx.now, site, data })),
    );
    const notice = { mark, kinds: JSON.stringify(grave.map(({ kind }) => kind)) };
    await tx.db.insertInto("health_notices").values({ site, ...notice })
      .onConflict((old) => old.column("site").doUpdateSet(notice)).execute();
  });
}
