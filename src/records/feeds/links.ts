// A fed item's link, which must be on the site that sent it.
import { UsageError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { parseAddress, siteOf } from "../../core/site.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { BadRow } from "../../record-types/feed-mapping.ts";

export function linkOf(link: string, host: string): string {
  const home = `https://${host}/`;
  const url = link.startsWith(home)
    ? URL.parse(link)
    : /^\/(?![/\\])/.test(link)
    ? URL.parse(link, home)
    : parseAddress(link);
  if (!url || url.href.length > LIMITS.urlLength) throw new BadRow("Its link is not a web address.");
  if (url.hostname === host || siteOf(url.hostname) === siteOf(host)) return tidyUrl(url.href);
  throw new BadRow(`Its link is to ${url.hostname}, but this is the feed of ${siteOf(host)}.`);
}

export function checkTemplate(link: string, host: string): void {
  try {
    if (linkOf(link.replaceAll("{id}", "1"), host) !== linkOf(link.replaceAll("{id}", "2"), host)) return;
  } catch (error) {
    if (!(error instanceof BadRow)) throw error;
  }
  throw new UsageError(
    `The link template must be on ${siteOf(host)} and hold {id}, as https://${host}/item/{id} does.`,
  );
}
