/** What each kind of finding means to a site's owner and how to fix it, the most urgent first. */
export const HEALTH_ADVICE = {
  unreachable: {
    title: "The site cannot be crawled",
    fix: "Make robots.txt answer 200, or 404 if there is none. Until then, search engines may stay away too.",
  },
  certificate: {
    title: "HTTPS certificate",
    fix: "Renew or replace the certificate, and check that automatic renewal works.",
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
