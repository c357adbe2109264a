import { type Parameter, wordSet } from "../../parse/urls/url-parts.ts";
import { folded } from "../../parse/values/text.ts";
import { HINT } from "../link-hints.ts";
import type { LinkHints } from "../record-type.ts";
import { BRANCH_WORDS, namesBranches } from "./locations.ts";

/** The pages that hold a business's facts, by the words that name them. */
const TOPICS: [hint: number, words: ReadonlySet<string>][] = [
  [50, wordSet("contact contacts contactus touch kontakt contacto contatti contactez impressum")],
  [49, wordSet("hours opening openinghours openingtimes offnungszeiten oeffnungszeiten horaires horario orari")],
  [
    47,
    wordSet("prices price pricing pricelist fees rates tariffs menu menus preise speisekarte tarifs precios prezzi"),
  ],
  [47, wordSet("services treatments do leistungen prestations servicios servizi diensten")],
  [46, BRANCH_WORDS],
  [44, wordSet("about aboutus find findus location directions visit uber ueber propos")],
];
const HINT_BY_WORD = new Map(TOPICS.flatMap(([hint, words]) => [...words].map((word) => [word, hint] as const)));

/** Words that can stand beside a topic's own without making it the title of an article. */
const FILLERS = wordSet(`
  us our the and we what get in how to where times list details info information page full all view see plan your a
  uns nous form food drinks business office store shop surgery practice clinic of`);
/** Topic words that mean nothing without a companion: "what we do", "get in touch", "find us". */
const NEEDS_COMPANY = wordSet("do touch find");
/** Folders that say nothing of what is in them. */
const WRAPPERS = wordSet("pages page site index home info");

const SHORT_TITLE = 3;
const NAMED_IN_PART = 28;
/** The least that makes a key page. */
const BRANCH = 26;
const CHILD = 12;
const MENTIONED = 4;

export const BUSINESS_LINKS: LinkHints = {
  hint({ stems, parameters, text, endless, paging }) {
    const hint = topicHint(stems, parameters, text);
    // Some sites put `?lang=en` on every link, the contact page's included.
    return !endless && !paging ? hint : hint > HINT.item ? hint - HINT.list : HINT.filter;
  },
  sitemapName: /page|service|location|menu|treatment/,
};

/** A section's own page ranks first, then short titles such as `dental-fees`, then the section's children. */
function topicHint(stems: string[], parameters: readonly Parameter[], text: string): number {
  const named = parameters.filter(({ role, value }) => role === "id" && /[a-z]/.test(value)).map(({ value }) => value);
  const path = [...stems, ...named].filter((stem) => !WRAPPERS.has(stem));
  if (path.length === 0 && parameters.length === 0) return NAMED_IN_PART;
  const depth = Math.max(path.length - 1, 0);
  const inTopic = path.slice(0, -1).some((stem) => titleHint(stem) > NAMED_IN_PART);
  const isBranch = depth === 1 && namesBranches(path[0]) && path[1].split(/[-_]/).length <= SHORT_TITLE;
  const byPath = titleHint(path.at(-1) ?? "");
  // Hundreds of deeper pages may each have "Contact" on their link, or a `/prices` of their own.
  const byText = inTopic ? 0 : titleHint(text) - 2 - 8 * depth;
  const own = Math.max(inTopic && byPath <= NAMED_IN_PART ? 0 : byPath, byText);
  return Math.max(own - (depth > 1 ? 8 * depth : 2 * depth), isBranch ? BRANCH : inTopic ? CHILD - depth : 0, 0);
}

function titleHint(title: string): number {
  const words = folded(title).split(/[^a-z\d]+/).filter(Boolean);
  const topics = words.filter((word) => HINT_BY_WORD.has(word));
  if (topics.length === 0) return 0;
  const strangers = words.filter((word) => !HINT_BY_WORD.has(word) && !FILLERS.has(word));
  const isTelling = topics.some((word) => !NEEDS_COMPANY.has(word));
  if (strangers.length === 0 && (isTelling || words.length > 1)) {
    return Math.max(...topics.map((word) => HINT_BY_WORD.get(word) ?? 0));
  }
  if (!isTelling) return 0;
  return words.length <= SHORT_TITLE && !/\d/.test(title) ? NAMED_IN_PART : MENTIONED;
}
