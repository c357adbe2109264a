import { hostAndParents } from "../model/site.ts";
import { isGoogleProperty } from "../net/google.ts";
import type { Policy } from "../policy/policy.ts";
import type { Tx } from "../store/engine.ts";
import type { Bar } from "../store/schema.ts";
import { statement } from "../store/statement.ts";

/** Whether the registers let a host be fetched, and as what. */
export type Standing = { bar: Bar; competitor?: undefined } | { bar?: undefined; competitor: boolean };

const findOptOut = statement((db, { hosts }: { hosts: string[] }) =>
  db.selectFrom("exclusions").select("id").where("kind", "=", "opt-out").where("target", "in", hosts)
    .where("removed_at", "is", null)
);

const findConsents = statement((db, { hosts }: { hosts: string[] }) =>
  db.selectFrom("consents").select(["host", "kind"]).where("host", "in", hosts).where("withdrawn_at", "is", null)
);

/** Read afresh each time, so that another process's opt-out counts from the moment it commits. */
export async function standingOf(tx: Pick<Tx, "db" | "engine">, policy: Policy, host: string): Promise<Standing> {
  const hosts = hostAndParents(host);
  if ((await findOptOut(tx, { hosts })).length > 0) return { bar: "opted-out" };
  if (policy.promises["never-google"] && isGoogleProperty(host, policy.scope.google_domains)) return { bar: "google" };
  if (!policy.promises.consent) return { competitor: false };

  const [closest] = (await findConsents(tx, { hosts })).sort((a, b) => b.host.length - a.host.length);
  if (!closest) return { bar: "no-consent" };
  if (closest.kind === "competitor" && !policy.budget.competitors) return { bar: "competitors-off" };
  return { competitor: closest.kind === "competitor" };
}
