// Invariant: the bot page says nothing that the policy in force does not make the crawl do.
import { type PromiseName, promisesInForce, TERMS } from "../../core/promises.ts";
import { count } from "../../core/text.ts";
import { HOUR, SECOND, spellDuration } from "../../core/time.ts";
import { directoryUrl } from "../../net/signing.ts";
import { type Policy, publicUrl, recordLifetime, userAgent } from "../../policy/policy.ts";
import type { RecordTypes } from "../../record-types/registry.ts";
import { erasureWords } from "../../registers/opt-outs.ts";
import { type Html, pageAsFile } from "../shell.ts";
import { feedSection } from "./feed-section.ts";
import { PATHS, publicPage, publicShell } from "./frame.ts";
import { promiseTexts, spellRange, TOPICS } from "./promise-texts.ts";
import {
  type Article,
  articleHtml,
  articleMarkdown,
  type Block,
  code,
  link,
  paragraph,
  type Section,
  type Text,
  text,
} from "./prose.ts";

export function botPage(policy: Policy): Html {
  const article = botArticle(policy, (path) => path);
  return publicPage(policy, { title: "About this crawler", path: PATHS.bot }, articleHtml(article));
}

/** The page as one file for any web server: its styles are inside it, and its links to the forms are absolute. */
export async function staticBotPage(policy: Policy, format: "html" | "markdown"): Promise<string> {
  const article = botArticle(policy, (path) => publicUrl(policy, path));
  if (format === "markdown") return articleMarkdown(article);
  const shell = publicShell(policy, { title: "About this crawler", path: PATHS.bot });
  const nav = shell.nav?.map((link) => ({ ...link, href: link.current ? "#" : publicUrl(policy, link.href) }));
  return await pageAsFile({ ...shell, brand: { ...shell.brand, href: "#" }, nav }, articleHtml(article));
}

const COLLECTED: Record<keyof RecordTypes, { from: string; facts: string }> = {
  product: {
    from: "product pages",
    facts: "the name, brand, part numbers, prices, stock and delivery estimate",
  },
  property: {
    from: "property adverts",
    facts: "the price, type, tenure, rooms, status, auction date and location, the advertiser’s name and phone " +
      "number, and the web addresses of the photographs",
  },
  business: {
    from: "businesses’ websites",
    facts: "the name, address, phone numbers, email addresses, opening hours, services and prices, and faults such " +
      "as broken links",
  },
};

/** `urlOf` gives the address of one of the public pages. */
function botArticle(policy: Policy, urlOf: (path: string) => string): Article {
  const { name, info_url, purpose } = policy.identity;
  const operator = policy.identity.operator ?? (info_url && `the publisher of ${new URL(info_url).hostname}`);
  const reads = new Intl.ListFormat("en-GB").format(policy.collect.map((type) => COLLECTED[type].from));
  const actions = [
    { label: "Opt your site out", href: urlOf(PATHS.optOut) },
    ...policy.promises.takedown ? [{ label: "Remove or correct a record", href: urlOf(PATHS.remove) }] : [],
  ];
  return {
    title: `About ${name}`,
    lead: text`${name} is a web crawler${operator && ` run by ${operator}`}${!operator?.endsWith(".") && "."}
      ${purpose ?? `It reads ${reads || "public web pages"}.`}`,
    summary: [{ facts: summaryOf(policy) }, { actions }],
    sections: [
      collection(policy),
      robotsExamples(policy),
      optingOut(policy, urlOf),
      ...feedSection(policy, urlOf),
      promiseList(policy),
      verifying(policy),
      privacy(policy),
    ],
  };
}

function summaryOf(policy: Policy): [string, Text][] {
  const { identity: { contact }, pace, revisit } = policy;
  const gap = pace.max_gap > 0 && `, ${spellRange(pace.min_gap, pace.max_gap)} apart`;
  const facts: [string, Text][] = [
    ["User agent", [code(userAgent(policy))]],
    ["Pace", text`One request at a time${gap}`],
    ["Returns to a page", text`After ${spellRange(revisit.min, revisit.max)}`],
  ];
  return contact ? [...facts, ["Contact", [link(`mailto:${contact}`)]]] : facts;
}

function collection(policy: Policy): Section {
  const { collect, promises, keep, ai } = policy;
  const blocks = [
    ...collect.map((type) => paragraph`From ${COLLECTED[type].from} it records ${COLLECTED[type].facts}.`),
    paragraph`Each record links to the page that it came from and quotes the few words that were read. It expires if the
      page has not borne it out for ${spellDuration(recordLifetime(policy))}${
      promises["owner-confirms"] && ", unless its owner has confirmed it"
    }. ${
      keep.copies > 0
        ? `A working copy of the page is kept for ${spellDuration(keep.copies)}.`
        : "No copy of the page is kept, unless staff are correcting how it is read, and then only for an hour."
    }`,
  ];
  if (ai.endpoint) {
    blocks.push(paragraph`Where its own rules miss a fact, it sends the page’s text to a language model
      (${code(ai.model ?? "")}), which can only point out words that are on the page. To prevent that, add
      ${code("Content-Signal: ai-input=no")} to your robots.txt.`);
  }
  return { id: "collects", title: "What it collects", blocks };
}

function robotsExamples({ identity: { name }, pace }: Policy): Section {
  const group = (...lines: string[]): Block => ({ sample: [`User-agent: ${name}`, ...lines].join("\n") });
  const delay = Math.max(10, Math.ceil(2 * pace.max_gap / SECOND));
  return {
    id: "robots-txt",
    title: "Block it or slow it down",
    blocks: [
      paragraph`Add one of these to the file ${code("/robots.txt")} on your site. No page is fetched under rules more
        than ${TERMS.robotsMaxAge / HOUR} hours old.`,
      { heading: "Keep it out of the whole site" },
      group("Disallow: /"),
      { heading: "Keep it out of one part" },
      group("Disallow: /private/"),
      { heading: `Make it wait ${delay} seconds between requests` },
      // Without a rule, the group would run on into the next one in the file (RFC 9309 §2.1).
      group(`Crawl-delay: ${delay}`, "Disallow:"),
      paragraph`Rules that name ${name} replace those under ${code("User-agent: *")}, so repeat any that should still
        apply.`,
    ],
  };
}

function optingOut({ promises }: Policy, urlOf: (path: string) => string): Section {
  const blocks = [
    paragraph`Enter your site’s name in the ${link(urlOf(PATHS.optOut), "opt-out form")}. Fetching stops at once, for
      its subdomains too, and its ${erasureWords({ promises }, "hidden and then erased")} You need no account.`,
    paragraph`Anyone can send that form, so our staff can remove an opt-out that did not come from the owner. If you add
      the DNS record that the form shows you, yours is verified, and they cannot.`,
  ];
  if (promises.takedown) {
    blocks.push(paragraph`If it is about one advert or one address,
      ${link(urlOf(PATHS.remove), "ask us to remove or correct it")}. The site need not be yours.`);
  }
  return { id: "opting-out", title: "Opt out altogether", blocks };
}

function promiseList(policy: Policy): Section {
  const inForce = promisesInForce(policy.promises);
  const promises = Object.entries(promiseTexts(policy)).filter(([id]) => inForce.includes(id as PromiseName))
    .map(([id, words]) => ({ id, ...words }));
  const topics = [...Map.groupBy(promises, ({ topic }) => topic)];
  return {
    id: "promises",
    title: "What it promises",
    blocks: [
      paragraph`These ${count(promises.length, "promise")} and their numbers are written from the same settings that the
        crawler runs on.`,
      ...topics.flatMap(([topic, promises]) => [{ heading: TOPICS[topic] }, { promises }]),
    ],
  };
}

function verifying(policy: Policy): Section {
  const { identity, promises, network } = policy;
  const ways: Text[] = [];
  const directory = directoryUrl(policy)?.href;
  if (promises.signed && directory) {
    ways.push(
      text`Check its ${code("Signature")} header, an HTTP message signature (RFC 9421) by the Web Bot Auth rules,
      against ${link(directory, "our public keys")}.`,
    );
  }
  if (network.public_addresses.length > 0) {
    const addresses = network.public_addresses.flatMap((address) => [", ", code(address)]).slice(1);
    ways.push(text`Check its IP address. ${identity.name} connects from ${addresses}.`);
  }
  ways.push(
    promises.traceable
      ? text`Send us its time, its URL and the IP address that it came from, and we will look it up in our log.`
      : text`Ask us about it, with the line from your server’s log.`,
  );
  return {
    id: "verify",
    title: "Check that a request was ours",
    blocks: [
      paragraph`Anyone can copy a user agent, so the name alone proves nothing. To be sure of a request:`,
      { list: ways },
    ],
  };
}

function privacy({ identity: { contact, privacy_url, complaints }, keep }: Policy): Section {
  const us = contact ? text`write to ${link(`mailto:${contact}`)}` : text`contact whoever runs this crawler`;
  return {
    id: "privacy",
    title: "Privacy and complaints",
    blocks: [
      paragraph`Besides the records above, we keep your robots.txt and the addresses of the pages found. Our
        log of requests is kept for ${spellDuration(keep.requests)}. What you enter in our forms is kept so
        that we can go on honouring it. These pages set no cookies.
        ${privacy_url && text`Our ${link(privacy_url, "privacy notice")} has the rest.`}`,
      paragraph`If you have a question, or think that a promise has been broken, ${us}.`,
      complaints
        ? paragraph`${complaints}`
        : paragraph`If it concerns personal data and our answer does not settle it, you can complain to the data
          protection authority where you live.`,
    ],
  };
}
