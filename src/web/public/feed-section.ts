import { spellDuration } from "../../core/time.ts";
import { FEED_LIMITS } from "../../parse/feeds/feed.ts";
import { type Policy, publicUrl, recordLifetime } from "../../policy/policy.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { PATHS } from "./frame.ts";
import { code, link, paragraph, type Section, text } from "./prose.ts";

export function feedKinds(
  { collect, promises }: Policy,
): { formats: readonly string[]; sample: string; path: string }[] {
  return (promises["owner-confirms"] ? [] : collect).flatMap((type) => {
    const feeds = RECORD_TYPES.get(type)?.feeds;
    return feeds ? { ...feeds, path: `${PATHS.feeds}/${type}-sample.csv` } : [];
  });
}

/** The bot page's part on sending a feed. There is none if the policy takes no feeds. */
export function feedSection(policy: Policy, urlOf: (path: string) => string): Section[] {
  const kinds = feedKinds(policy);
  if (kinds.length === 0) return [];
  const formats = kinds.flatMap(({ formats }) => formats);
  const { contact } = policy.identity;
  const us = contact ? text`Write to ${link(`mailto:${contact}`)}` : text`Ask whoever runs this crawler`;
  const address = publicUrl(policy, `${PATHS.feeds}/example.com`);
  const either = new Intl.ListFormat("en-GB", { type: "disjunction" });
  const rightmove = paragraph`Software that sends to Rightmove needs only the token, and
    ${code(`${address}/v1/property/`)} as its address.`;
  return [{
    id: "feeds",
    title: "Send us your listings",
    blocks: [
      paragraph`You need not wait to be crawled. We take ${
        either.format([...formats, "a CSV file", "an Excel workbook"])
      },
        of up to ${FEED_LIMITS.uploadBytes / 2 ** 20} MiB, plain, zipped or gzipped. ${us} for your site’s token, then
        send the file with your own site’s name in the address:`,
      { sample: `curl -H "Authorization: Bearer TOKEN" --data-binary @FILE \\\n  ${address}` },
      ...kinds.flatMap(({ sample, path }) => [
        paragraph`A table can have the headings of ${link(urlOf(path), "this sample file")}, in any order. It needs the
          first, which must stay the same for each listing, and any of the others.`,
        { sample: sample.trim() },
      ]),
      ...formats.join().includes("Rightmove") ? [rightmove] : [],
      paragraph`If your file has no links, add your own pattern for them, such as ${code("?link=/item/{id}")}. To try a
        file without changing anything, add ${code("?dry_run=true")}.`,
      paragraph`The answer says what was accepted, how each heading was read, and why any row was rejected. Text must be UTF-8, unless you add another
        encoding, such as ${code("?encoding=windows-1252")}.`,
      paragraph`A file is your whole stock, for the branches that it names: what it leaves out is withdrawn. One that
        would withdraw most of your listings is refused, unless you add ${code("?force=true")}. Listings expire
        ${spellDuration(recordLifetime(policy))} after your feed stops.`,
      paragraph`We keep the same facts as from a page, and not the file. Your robots.txt, or blocking the crawler, does
        not stop or erase what you send us yourself. An opt-out does.`,
    ],
  }];
}
