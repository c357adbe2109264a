// What a full reading leaves, so that the next visit can tell whether it would give the same.
import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import type { Finding } from "../core/records.ts";
import { siteOf } from "../core/site.ts";
import { DAY } from "../core/time.ts";
import { isSparse } from "../parse/challenges/challenge.ts";
import { checksumOf, type LeftOut } from "../parse/html/checksum.ts";
import type { Outline } from "../parse/outline.ts";
import type { Page } from "../parse/page.ts";
import { forbiddenReason } from "../parse/urls/forbidden-links.ts";
import { tidyUrl } from "../parse/urls/tidy-url.ts";
import { matchesPattern } from "../policy/url-pattern.ts";
import type { Stamp } from "../site/profile/unchanged.ts";
import { TAUGHT_FIELD } from "../site/teaching/taught.ts";
import type { PageExtraction, PageOptions } from "./extract-page.ts";

interface Reading {
  page: Page;
  options: PageOptions;
  outline: Outline;
  extraction: PageExtraction;
}

export function stampOf(bytes: Uint8Array, reading: Reading, context: number): Stamp {
  const leftOut = mostToLeaveOut(reading.page, reading.options);
  const summed = checksumOf(bytes, leftOut);
  const result = resultOf(reading, summed.tokens);
  // A token that was read, as in a picture's signed address, is part of the page.
  const read = summed.tokens.filter((token) => result.includes(token));
  const { checksum } = read.length > 0 ? checksumOf(bytes, leftOut, read) : summed;
  const lessons = crc32(JSON.stringify(reading.extraction.learnt?.restsOn ?? []));
  return { checksum, context, lessons, result: crc32(result) };
}

/** Whether a page that had its checksum has read as it did. Other lessons would explain a difference. */
export function readsAlike(before: Stamp, after: Stamp | undefined): boolean | undefined {
  return after && after.lessons !== before.lessons ? undefined : after?.result === before.result;
}

/** A selector can reach any attribute or script, and on a bare page any script may be a challenge. */
function mostToLeaveOut(page: Page, { custom, rules, site }: PageOptions): LeftOut {
  const hasSelectors = !!custom?.length || !!site?.beliefs.some(({ kind }) => kind === TAUGHT_FIELD.name) ||
    rules.some(({ url }) => matchesPattern(url, page.url));
  return hasSelectors ? "comments" : isSparse(page) ? "tokens" : "scripts";
}

/** All that the crawl keeps of a reading. */
function resultOf({ page, outline, extraction: { findings, problems } }: Reading, tokens: string[]): string {
  const site = siteOf(page.url.hostname);
  const own = outline.links.filter(({ url }) => url.includes(site)).map(({ url }) => tidyUrl(url));
  const links = own.filter((url) => !holdsAny(url, tokens) || !forbiddenReason(new URL(url)));
  const { directives, canonical, cards, count } = outline;
  const items = findings.map(({ url, data, signs }) => [tidyUrl(url), data, signs]);
  const watched = cards?.map(({ url, digest }) => [tidyUrl(url), digest]);
  return JSON.stringify([items, problems, links, directives, canonical && tidyUrl(canonical), watched, count]);
}

function holdsAny(text: string, tokens: string[]): boolean {
  return tokens.some((token) => text.includes(token));
}

/** When the same bytes may next read otherwise: a sale's start or end, or a turn of the season. */
export function nextChangeOf(page: Page, findings: readonly Finding[], now: number): number | undefined {
  const marked = page.items.flatMap((item) => {
    const [from, through] = [item.text("validFrom") ?? "", item.text("validThrough") ?? ""];
    // A date with no time lasts all day.
    return [Date.parse(from), Date.parse(through) + (through.length <= 10 ? DAY : 1)];
  });
  const turns = findings.flatMap(({ seasons }) => seasons?.[0]?.from ?? []);
  const next = [...marked, ...turns].reduce((first, at) => at > now && at < first ? at : first, Infinity);
  return next < Infinity ? next : undefined;
}

/**
 * Tells whether a page has changed since its last reading. A header can change what may be read from the same bytes,
 * hence `structuredOnly`. A checksum will do, since only the site could forge one, and SHA-1 takes 30 times as long.
 */
export function pageHash(bytes: Uint8Array, structuredOnly: boolean): string {
  return `${bytes.length}.${crc32(bytes)}${structuredOnly ? "s" : ""}`;
}

/** Also for a hash that the released version stored, which has no dot. */
export function hasHash(bytes: Uint8Array, structuredOnly: boolean, hash: string | null): boolean {
  if (hash?.includes(".")) return hash === pageHash(bytes, structuredOnly);
  return hash === createHash("sha1").update(bytes).update(String(structuredOnly)).digest("base64url");
}
