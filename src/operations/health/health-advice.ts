import { fixForTls } from "../../net/http/tls-faults.ts";

/** What each kind of finding means to a site's owner and how to fix it, the most urgent first. */
export const HEALTH_ADVICE = {
  unreachable: {
    title: "The site cannot be crawled",
    fix: "Make robots.txt answer 200, or 404 if there is none. Until then, search engines may stay away too.",
  },
  certificate: {
    title: "HTTPS and its certificate",
    fix: "Renew the certificate, and check that automatic renewal works.",
  },
  "missing-https": {
    title: "Pages served without HTTPS",
    fix: "Install a certificate, and redirect each http address to its https one with a 301.",
  },
  "broken-link": {
    title: "Broken links",
    fix: "Correct or remove the link on the page that has it, or restore the missing page or redirect it.",
  },
  "markup-conflict": {
    title: "Markup that contradicts the visible text",
    fix: "Make the structured data say what visitors read, best by filling both from the same source.",
  },
  "mixed-content": {
    title: "Mixed content",
    fix: "Load each of these over https. Browsers block or warn about http content on an https page.",
  },
  "bad-structured-data": {
    title: "Bad structured data",
    fix: "Correct the markup, and test it at validator.schema.org.",
  },
  "redirect-chain": {
    title: "Redirect chains",
    fix: "Link straight to the last address, and make the first one redirect there in a single step.",
  },
  "slow-page": {
    title: "Slow pages",
    fix: "Cache the page or make it lighter. The time is for its HTML alone, before any picture or script.",
  },
  "missing-title": {
    title: "Missing titles",
    fix: "Give each page its own <title>, which says what is on it.",
  },
  "missing-description": {
    title: "Missing descriptions",
    fix: 'Add <meta name="description" content="…"> with a sentence or two for search results.',
  },
} as const;

export type HealthKind = keyof typeof HEALTH_ADVICE;

/** Causes with a fix of their own, each known by the words of its detail. */
const FIXES: [RegExp, string][] = [
  [/has no address|no such name/, "Give the name an A or AAAA record, and check that the domain has not lapsed."],
  [/DNS look-up/, "Check the domain's name servers and its DNSSEC records."],
  [/cannot connect to/, "Check that the server is running at that address, and that no firewall is in the way."],
  [/needs cookies/, "Serve the page to visitors who send no cookie, as search engines and other bots do not."],
  [/HTTPS fails/, "Test the server's HTTPS set-up, for instance with `openssl s_client`."],
];

/** A kind's advice, with the fix for each cause among its places. */
export function adviceFor(kind: HealthKind, places: readonly { detail: string }[]): { title: string; fix: string } {
  const { title, fix } = HEALTH_ADVICE[kind];
  if (kind !== "unreachable" && kind !== "certificate" && kind !== "broken-link") return { title, fix };
  const fixes = places.map(({ detail }) =>
    fixForTls(detail) ?? FIXES.find(([cause]) => cause.test(detail))?.[1] ?? fix
  );
  return { title, fix: [...new Set(fixes)].join(" ") };
}
