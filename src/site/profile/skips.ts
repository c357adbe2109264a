// Whether the profile has a URL left unfetched. Invariant: what it leaves comes due again within `revisit.max`, and
// each belief then lets one page through, as a check.
import { crc32 } from "node:zlib";
import { FEED_PATTERN } from "../../parse/urls/patterns.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Row } from "../../store/schema.ts";
import { ALIAS, isWorking, ITEM_VIEW, LIST_VIEW, pageBehind, pagesAt, subjectsOf } from "./aliases.ts";
import { type Belief, beliefsOf, isHeld, type Kind } from "./beliefs.ts";
import { BARREN, type Tally } from "./patterns.ts";
import { type Name, type Profile, release, rest } from "./resting.ts";

export type Skip =
  | { reason: "capped"; detail?: undefined }
  /** `detail` is the page that it stands for. */
  | { reason: "alias"; detail: string };

/** Besides the page that each belief lets through, one in so many of the others is fetched, and others each time. */
const CHECK_ONE_IN = 100;
const SKIPPING: Kind[] = [BARREN, ALIAS, LIST_VIEW, ITEM_VIEW];
const STAND_IN = { name: "stand-in" };

/** Other addresses of a page rest on its working, so that one can take over when it fails. */
export function standInFor(page: string): Name {
  return { kind: STAND_IN.name, subject: String(crc32(page)) };
}

/** Gives why to skip a URL, or else the beliefs that fetching it will check. */
export async function skipOrCheck(profile: Profile, url: URL, row: Row<"urls">): Promise<Skip | Belief[]> {
  const { tx, policy: { revisit } } = profile;
  const isPage = row.kind === "page" && row.depth > 0 && row.findings === 0 && row.page_of_list === null;
  if (row.hops > 0 || !(isPage || row.pattern === FEED_PATTERN)) return [];
  const stored = await beliefsOf(tx, row.origin_id, SKIPPING, [row.pattern, ...subjectsOf(url)]);
  const { skip, beliefs } = await reasonToSkip(profile, url, row, stored.filter(isHeld)) ?? {};
  if (row.reason !== null) await release(tx, row.id, [...SKIPPING, STAND_IN]);
  if (!skip || !beliefs) return [];

  const round = Math.floor((tx.now - row.found_at) / revisit.max);
  // A wrong belief about an item's address loses that item, so those are sampled from the start.
  const mayHideItem = beliefs.some(({ kind }) => kind === ALIAS.name || kind === ITEM_VIEW.name);
  const isSampled = (row.id + round) % CHECK_ONE_IN === 0 && (round > 0 || mayHideItem);
  const isDue = row.is_check === 1 || isSampled ||
    beliefs.some(({ state, checked_at }) => state === "doubted" || checked_at + revisit.min <= tx.now);
  if (isDue && (row.fetched_at ?? 0) + revisit.min <= tx.now) return beliefs;
  await rest(profile, [row.id], skip.detail ? [...beliefs, standInFor(skip.detail)] : beliefs);
  return skip;
}

/** A page that something else has brought forward further is no check. */
export function isAskedToCheck({ is_check, fetched_at }: Row<"urls">, now: number, { revisit }: Policy): boolean {
  return is_check === 1 && (fetched_at ?? 0) + revisit.min <= now;
}

async function reasonToSkip(
  { tx }: Profile,
  url: URL,
  row: Row<"urls">,
  held: Belief[],
): Promise<{ skip: Skip; beliefs: Belief[] } | undefined> {
  const alias = row.kind === "page" ? await pageBehind(tx, url, held) : undefined;
  if (alias) {
    const page = (await pagesAt(tx, [alias.page])).get(alias.page);
    // An alias lets its page go first, once. If that gave nothing, the alias is all there is.
    const mayWait = !page?.reason && row.reason === null;
    if (mayWait || isWorking(page) || page?.reason === "alias" || page?.reason === "capped") {
      return { skip: { reason: "alias", detail: alias.page }, beliefs: alias.beliefs };
    }
  }
  const barren = held.find(({ kind }) => kind === BARREN.name) as Belief<Tally> | undefined;
  // The early pages of a list whose later ones ran dry are still revisited.
  const mayLead = barren && row.public_at !== null &&
    barren.claim.fruitful + barren.claim.leading + barren.claim.watching > 0;
  return barren && !mayLead ? { skip: { reason: "capped" }, beliefs: [barren] } : undefined;
}
