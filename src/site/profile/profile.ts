// What a visit teaches about its site, and what that in turn says about the queue.
import { FEED_PATTERN } from "../../parse/urls/patterns.ts";
import type { UrlReason } from "../../store/tables/urls.ts";
import { learnAliases } from "./aliases.ts";
import type { Belief } from "./beliefs.ts";
import { handOnCard, proveCard, type Role, watchList } from "./lists.ts";
import { isDownOrProbed, type Outage, type Sign, signOf, weighSign } from "./outages.ts";
import { learnPattern, type Tally } from "./patterns.ts";
import { type Profile, recallPages, rest } from "./resting.ts";
import { type Seen, wasRead } from "./seen.ts";
import { standInFor } from "./skips.ts";

export interface Advice {
  /** The visit did not bring the page that was expected. */
  hasFailed?: boolean;
  outage?: Outage;
  role?: Role;
  /** A page to read next, since it would settle a belief. */
  readNext?: string;
  /** Of the page's pattern, if the visit has changed it. */
  tally?: Belief<Tally>;
  warning?: string;
}

/** These say what a kind of URL holds. An outage does not, and must not cap it. */
const INFORMATIVE: readonly UrlReason[] = ["read", "redirect", "not-found", "gone", "not-a-page", "login"];

export async function learnFromVisit(profile: Profile, seen: Seen): Promise<Advice> {
  const { row } = seen;
  const sign = signOf(profile, seen);
  const hasFailed = sign === "error" || sign === "loss";
  const isTelling = (seen.isCheck ? row.findings === 0 : row.public_at === null && row.failures === 0) &&
    (row.kind === "page" || row.pattern === FEED_PATTERN) && !isDownOrProbed(seen) &&
    (INFORMATIVE.includes(seen.outcome) || (seen.isCheck && wasRead(seen)));

  const role = await watch(profile, seen, sign);
  const outage = sign && await weighSign(profile, seen, sign);
  if (seen.standsFor && wasRead(seen)) await rest(profile, [row.id], [standInFor(seen.standsFor)]);
  const hasLostItem = row.findings > 0 && row.failures === 0 && (sign === "loss" || seen.redirect);
  if (hasLostItem) await recallPages(profile, standInFor(row.url), "skip");
  if (!isTelling) return { hasFailed, outage, role };

  // A list that is the first to show some items is worth its requests, even if they were known from a sitemap.
  const isWatching = role === "watched-list";
  const told = isWatching && seen.gave === "barren" ? { ...seen, gave: "leading" as const } : seen;
  // One item's variants may all be alike and the next one's not, so those are left to the beliefs about views.
  const isRepeat = role === "covered-list" || (seen.url.search ? role === "hopeful-list" : seen.twins.length > 0);
  const readNext = row.kind === "page" ? await learnAliases(profile, told, isRepeat) : undefined;
  // What a redirect gives is seen at its target.
  if (seen.redirect || seen.isKeyPage) return { hasFailed, outage, role, readNext };
  return { hasFailed, outage, role, readNext, ...await learnPattern(profile, seen, { isRepeat, isWatching }) };
}

async function watch(profile: Profile, seen: Seen, sign: Sign | undefined): Promise<Role | undefined> {
  const { row, page, standsFor } = seen;
  if (row.kind !== "page" || sign === "error" || (sign === "loss" && isDownOrProbed(seen))) return undefined;
  const isThere = wasRead(seen) && sign !== "loss";
  if (!isThere && sign !== "loss" && !standsFor && !seen.redirect) return undefined;
  const isItem = isThere && seen.findings > 0;
  const role = row.card_list === null
    ? undefined
    : await (isItem && seen.twins.length === 0 ? proveCard : handOnCard)(profile, seen);
  // A page that was a list and is none now has lost all its cards.
  const cards = isThere && !isItem && !standsFor ? page?.outline.cards : [];
  return row.page_of_list === null && !cards?.length ? role : await watchList(profile, seen, cards) ?? role;
}
