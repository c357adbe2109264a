import { fixForTls } from "../../net/http/tls-faults.ts";

export const SEVERITIES = ["grave", "serious", "minor"] as const;

interface Advice {
  severity: typeof SEVERITIES[number];
  title: string;
  cost: string;
  fix: string;
}

function kind(severity: Advice["severity"], title: string, cost: string, fix: string): Advice {
  return { severity, title, cost, fix };
}

/** Each kind of finding in its owner's words, in the order of what it costs the business. */
// deno-fmt-ignore
export const KINDS = {
  "unreachable": kind("grave", "The site cannot be reached",
    "Customers get an error, and search engines soon drop the site.",
    "Ask your host why it does not answer. The home page must load, and robots.txt must load or answer 404."),
  "parked": kind("grave", "Something else is shown in place of the site",
    "Customers cannot see your business, and may think that it has closed.",
    "Renew the domain and the hosting, and check that the domain points to your site."),
  "certificate": kind("grave", "HTTPS and its certificate",
    "Without a valid certificate, browsers warn customers away.",
    "Renew the certificate, and check that automatic renewal works."),
  "refused": kind("grave", "The site turns our visits away",
    "We cannot check it, and search engines may be turned away too.",
    "Ask your host to let us through its firewall or bot protection, or take the password off the site."),
  "blocked-by-robots": kind("grave", "robots.txt keeps robots out",
    "A page that search engines may not read is rarely found.",
    "Take that Disallow line out of robots.txt. It is often left over from building the site."),
  "noindex": kind("grave", "Pages hidden from search engines",
    "People who search for you will not find these pages.",
    "Remove noindex. In a site builder, it is a setting such as “Discourage search engines”."),
  "phone-link": kind("grave", "A call button dials another number",
    "Customers who tap it may not reach you.",
    "Edit the link, so that it dials the number that you show."),
  "missing-details": kind("serious", "No way to get in touch",
    "Customers who want you cannot ask.",
    "Put a phone number or an email address on the home page, as text."),
  "conflicting-details": kind("serious", "Pages disagree about your details",
    "Customers may come at the wrong time, or to the wrong place.",
    "Correct the page that is out of date."),
  "wrong-canonical": kind("serious", "Search engines are sent to another page",
    "They list that one and leave this one out.",
    "Set the page’s canonical address to its own, in its search settings."),
  "missing-https": kind("serious", "Pages served without HTTPS",
    "Browsers mark the site “Not secure”.",
    "Install a certificate, and redirect each http address to its https one with a 301."),
  "missing-viewport": kind("serious", "Pages not made for phones",
    "On a phone the text is too small to read.",
    'Use a theme that fits phones, with <meta name="viewport" content="width=device-width">.'),
  "broken-link": kind("serious", "Broken links",
    "Customers who follow one reach a dead end.",
    "Correct or remove the link on the page that has it, or restore the missing page or redirect it."),
  "broken-file": kind("serious", "Missing pictures and documents",
    "Customers see a gap or an error.",
    "Upload the file again, or take it off the page."),
  "soft-404": kind("serious", "Links to “not found” pages",
    "Customers reach a dead end, which search engines take for a real page.",
    "Correct or remove the link, and have missing pages answer 404."),
  "unreadable-file": kind("serious", "A menu or price list that is only a file",
    "It is hard to read on a phone, and search engines make little of it.",
    "Put it on a page as text too."),
  "markup-conflict": kind("serious", "Markup that contradicts the visible text",
    "Search results may show the wrong one.",
    "Make the structured data say what visitors read, best by filling both from the same source."),
  "mixed-content": kind("serious", "Mixed content",
    "Browsers block http content on an https page, or warn about it.",
    "Load each of these over https."),
  "slow-page": kind("minor", "Slow pages",
    "People give up waiting.",
    "Cache the page or make it lighter. The time is for its HTML alone, before any picture or script."),
  "missing-title": kind("minor", "Missing titles",
    "The title is the headline of a search result.",
    "Give each page its own <title>, which says what is on it."),
  "duplicate-title": kind("minor", "Pages with the same title",
    "They look alike in search results.",
    "Give each page a title that says what is on it."),
  "bad-structured-data": kind("minor", "Bad structured data",
    "Search engines cannot read the details in it.",
    "Correct the markup, and test it at validator.schema.org."),
  "missing-description": kind("minor", "Missing descriptions",
    "Search engines pick their own words to show under the title.",
    'Add <meta name="description" content="…"> with a sentence or two for search results.'),
  "missing-heading": kind("minor", "Pages without a main heading",
    "Search engines and screen readers use it to tell what a page is about.",
    "Make the page’s top heading a Heading 1."),
  "missing-alt": kind("minor", "Pictures without a description",
    "Blind customers and search engines cannot tell what they show.",
    "Fill in each picture’s alt text."),
  "redirect-chain": kind("minor", "Redirect chains",
    "Each step makes the page slower to open.",
    "Link straight to the last address, and make the first one redirect there in a single step."),
};

export type HealthKind = keyof typeof KINDS;

/** Causes with a fix of their own, each known by the words of its detail. */
const FIXES: [RegExp, string][] = [
  [/has no address|no such name/, "Give the name an A or AAAA record, and check that the domain has not lapsed."],
  [/DNS look-up/, "Check the domain's name servers and its DNSSEC records."],
  [/cannot connect to/, "Check that the server is running at that address, and that no firewall is in the way."],
  [/needs cookies/, "Serve the page to visitors who send no cookie, as search engines and other bots do not."],
  [/HTTPS fails/, "Test the server's HTTPS set-up, for instance with `openssl s_client`."],
];

/** A kind's advice, with the fix for each cause among its places. */
export function adviceFor(kind: HealthKind, places: readonly { detail: string }[]): Advice {
  const advice = KINDS[kind];
  if (kind !== "unreachable" && kind !== "certificate" && kind !== "broken-link") return advice;
  const fixes = places.map(({ detail }) =>
    fixForTls(detail) ?? FIXES.find(([cause]) => cause.test(detail))?.[1] ?? advice.fix
  );
  return { ...advice, fix: [...new Set(fixes)].join(" ") };
}
