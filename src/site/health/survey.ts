// What is kept of a business's page for its health report: its own faults, and what is compared with other pages.
import { crc32 } from "node:zlib";
import { sql } from "kysely";
import type { PageProblem } from "../../core/records.ts";
import { siteOf } from "../../core/site.ts";
import type { Extraction } from "../../extract/extraction.ts";
import { storable } from "../../extract/findings.ts";
import { isTooLong } from "../../parse/html/address.ts";
import type { Outline } from "../../parse/outline.ts";
import type { Page } from "../../parse/page.ts";
import { forbiddenReason } from "../../parse/urls/forbidden-links.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { parsePhone } from "../../parse/values/phones.ts";
import type { Business } from "../../record-types/business/fields.ts";
import { anchorsOf, siteCountry } from "../../record-types/business/region.ts";
import { isFactSheet } from "../../record-types/registry.ts";
import type { Db, Row } from "../../store/schema.ts";
import { OWNER_CHECKS, problemsOf } from "./page-checks.ts";

export interface Survey extends Pick<Business, "hours" | "postcode"> {
  problems: { kind: keyof typeof OWNER_CHECKS; detail: string }[];
  /** A `linkDigest` for each of its links. */
  links?: number[];
  /** Its documents, then its pictures, on the same origin. */
  files?: string[];
  title?: number;
  /** Only where that is another address. */
  canonical?: string;
  /** A menu or price list that is a file. */
  priceFile?: string;
  /** The numbers that it shows, and those that its buttons dial, by their last digits. */
  shows?: string[];
  dials?: string[];
  has?: Partial<Record<"contact" | "prices" | "branches" | "content", boolean>>;
}

export type Surveyed = Row<"urls"> & { seen: Survey };

const MOST = { links: 500, files: 20, phones: 20, pages: 300 };
const DOCUMENT = /\.(?:pdf|docx?|xlsx?)$/i;
const PICTURE = /\.(?:jpe?g|png|gif|webp|avif|svg)$/i;
const PRICE_LIST = /(?<![a-z])(?:menus?|price[ _-]?list|prices|tariff)(?![a-z])/i;
const WAY_IN = /^(?:tel|callto|mailto|sms|whatsapp):|\/\/(?:wa\.me|m\.me|api\.whatsapp\.com)\/|email-protection/i;

export function isSurveyed(types: readonly string[]): boolean {
  return types.some(isFactSheet);
}

export function linkDigest(url: string): number {
  return crc32(tidyUrl(url));
}

/** Whether it may be asked for, to see that it is there. A query might hold a token, or make it do something. */
export function isCheckableFile(url: URL, { mayBePicture }: { mayBePicture: boolean }): boolean {
  return (DOCUMENT.test(url.pathname) || (mayBePicture && PICTURE.test(url.pathname))) &&
    url.href === url.origin + url.pathname && !isTooLong(url.href) && !forbiddenReason(new URL(".", url));
}

/** Nothing of a page that says noindex is kept, but for our own words if it stands in for the site. */
export function surveyOfUnlisted(page: Page): Survey {
  return { problems: problemsOf(page, { parked: OWNER_CHECKS.parked }) };
}

export function surveyOf(page: Page, outline: Outline, extraction: Extraction, structuredOnly: boolean): Survey {
  const { findings } = extraction;
  const isShell = extraction.problems.some(({ kind }) => kind === "needs-script");
  // What a script would draw is not known to be missing.
  if (isShell || (page.lines.length === 0 && outline.links.length === 0)) {
    return { ...surveyOfUnlisted(page), has: { content: false } };
  }
  const sheet = findings.find(({ type }) => isFactSheet(type));
  const facts: Business = sheet?.data ?? {};
  const site = siteOf(page.url.hostname);
  const links = outline.links.filter(({ url }) => url.includes(site)).slice(0, MOST.links);
  const canonical = outline.canonical && tidyUrl(outline.canonical);
  const pictures = page.byTag("img").slice(0, MOST.links).map(({ attribs }) =>
    attribs["data-src"] ?? attribs.src ?? ""
  );
  const files = (outline.directives.nofollow ? [] : [...links.map(({ url }) => url), ...pictures])
    .flatMap((address) => page.resolve(address) ?? [])
    .filter((url) => url.origin === page.url.origin && isCheckableFile(url, { mayBePicture: true }));
  const anchors = structuredOnly ? [] : anchorsOf(page);
  const problems = problemsOf(page, OWNER_CHECKS).filter(({ kind }) => !structuredOnly || kind !== "phone-link");
  const hasForm = page.byTag("textarea").length > 0 ||
    page.byTag("iframe").some(({ attribs }) => /form/i.test(attribs.src));
  return storable({
    problems,
    links: links.map(({ url }) => linkDigest(url)),
    files: [...new Set(files.map(({ href }) => href))].slice(0, MOST.files),
    title: page.title ? crc32(page.title.toLowerCase()) : undefined,
    canonical: canonical === page.url.href ? undefined : canonical,
    priceFile: anchors.filter(({ href, text }) => PRICE_LIST.test(`${text} ${href.split("/").at(-1)}`))
      .flatMap(({ href }) => page.resolve(href) ?? [])
      .find(({ pathname, href }) => (DOCUMENT.test(pathname) || PICTURE.test(pathname)) && !isTooLong(href))?.href,
    shows: structuredOnly ? [] : [...new Set(page.text.match(/\d(?:[ ().-]{0,2}\d){8,14}/g)?.map(lastDigits))]
      .slice(0, MOST.phones),
    dials: anchors.filter(({ href, text }) => /^tel:/i.test(href) && !/\d{3}/.test(text)).slice(0, MOST.phones)
      .flatMap(({ href }) => parsePhone(href, siteCountry(page))?.number ?? []),
    hours: facts.hours,
    postcode: facts.postcode,
    has: {
      contact: structuredOnly || hasForm || !!(facts.phones ?? facts.emails) || "locations" in facts ||
        anchors.some(({ href }) => WAY_IN.test(href)),
      prices: !!facts.services?.some(({ price }) => price) ||
        (page.mainText.match(/\d[.,]\d\d\b|[£$€]/g)?.length ?? 0) > 4,
      branches: "locations" in facts,
    },
  });
}

/** The same however a number's country and area are written. */
export function lastDigits(number: string): string {
  return number.replace(/\D/g, "").slice(-7);
}

export function healthColumns(problems: PageProblem[], survey?: Survey): Pick<Row<"urls">, "problems" | "survey"> {
  return {
    problems: survey || problems.length > 0 ? JSON.stringify(problems) : null,
    survey: survey ? JSON.stringify(survey) : null,
  };
}

/** The pages that stand as they were last read, the nearest to a seed first. `prefix` is in lower case. */
export async function surveyedPages(db: Db, originId: number, prefix = ""): Promise<Surveyed[]> {
  const rows = await db.selectFrom("urls").selectAll().where("origin_id", "=", originId)
    .where("problems", "is not", null)
    .where("survey", "is not", null).where(sql`lower(substr(url, 1, ${sql.lit(prefix.length)}))`, "=", prefix)
    .orderBy("depth").orderBy("id").limit(MOST.pages).execute();
  return rows.filter(wasRead).map((row) => ({ ...row, seen: JSON.parse(row.survey!) }));
}

export function wasRead({ reason }: Pick<Row<"urls">, "reason">): boolean {
  return ["read", "not-modified", "noindex", "duplicate", "nothing-new"].includes(reason!);
}
