// What a visit teaches about its site, and what that in turn says about the page's next visit.
import type { Role } from "../../frontier/lists/watch.ts";
import { isDownOrProbed, type Outage } from "../../frontier/queue/outages.ts";
import { learnYield } from "../../frontier/queue/yields.ts";
import { FEED_PATTERN } from "../../parse/urls/patterns.ts";
import { digestOf } from "../../site/lists/cards.ts";
import type { Tx } from "../../store/engine.ts";
import type { UrlReason } from "../../store/tables/urls.ts";
import { learnFrom } from "../learning/lessons.ts";
import type { Run } from "../run.ts";
import { learnAliases } from "./aliases.ts";
import type { Ending } from "./ending.ts";
import { signOf, weighSign } from "./outage.ts";
import type { Saved } from "./records.ts";
import { watchCards } from "./tripwires.ts";

export interface Advice {
  /** The visit did not bring the page that was expected. */
  hasFailed: boolean;
  outage?: Outage;
  role?: Role;
  /** Of the prices that the page has just given. */
  priceDigest?: number;
  warning?: string;
}

/** These say what a kind of URL holds. An outage does not, and must not cap it. */
const INFORMATIVE: readonly UrlReason[] = ["read", "not-found", "gone", "not-a-page", "login"];

export async function updateProfile(tx: Tx, run: Run, ending: Ending, saved: Saved): Promise<Advice> {
  const { visit, visit: { row } } = ending;
  const page = ending.kind === "page" ? ending.page : undefined;
  if (ending.kind === "page") await learnAliases(tx, run.discovery.aliases, ending, saved);

  const sign = signOf(ending, saved);
  const priceDigest = page?.findings?.length ? digestOf(page.findings.map(({ data }) => data.price).join()) : undefined;
  const isRepriced = row.price_digest !== null && priceDigest !== undefined && priceDigest !== row.price_digest;
  const role = await watchCards(tx, run, ending, saved, { sign, isRepriced });
  const outage = await weighSign(tx, run.policy, ending, saved, sign);
  if (page) await learnFrom(tx, run, visit, page);

  const isFirstVisit = row.public_at === null && row.failures === 0 && ending.isSent;
  const isInformative = (row.kind === "page" || row.pattern === FEED_PATTERN) && isFirstVisit &&
    INFORMATIVE.includes(ending.result.outcome) && !isDownOrProbed(visit);
  const gave = saved.novel ? "fruitful" : "isLeading" in ending && ending.isLeading ? "leading" : "barren";
  const warning = isInformative ? await learnYield(tx, run.policy, visit, gave) : undefined;
  return { hasFailed: sign === "error" || sign === "loss", outage, role, priceDigest, warning };
}
