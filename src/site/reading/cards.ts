// What a list's cards say of their items' prices and states. Nothing here is understood: it is only seen to change.
import { crc32 } from "node:zlib";
import type { Element } from "domhandler";
import type { Card } from "../../core/links.ts";
import { longPattern } from "../../core/long-pattern.ts";
import { Cards, isPriced, leadIn } from "../../extract/cards.ts";
import { pricesOn } from "../../extract/region.ts";
import { closest, positionOf } from "../../parse/html/elements.ts";
import type { Line } from "../../parse/html/lines.ts";
import type { Page } from "../../parse/page.ts";
import { forbiddenReason } from "../../parse/urls/forbidden-links.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { type Locale, localeOf } from "../../parse/values/currencies.ts";

const MOST_CARDS = 500;

/** In text, class names and captions, with `-` and `_` as spaces. Counts and dates change daily, so are left out. */
const STATES = new RegExp(
  longPattern()`
    \b(?:(?:not |no |out ?of ?|low |in ?)stock|sold(?: ?out| ?stc| subject to contract)?|sstc|(?:un|not )?available
    |back ?order|pre ?order|discontinued|coming soon|under ?offer|(?:let|sale) ?agreed|let ?stc|now let|let by|reserved
    |withdrawn|for ?sale|to ?let|poa|(?:nicht )?(?:lieferbar|verfügbar|auf lager)|ausverkauft|rupture|en stock
    |(?:in|non )?disponib[il]+e|agotado|esaurito|esgotado|uitverkocht|(?:niet )?op voorraad|verkauft|vendu|vendido
    |verkocht)\b`.source,
  "g",
);

export function cardsOf(page: Page): Card[] {
  const locale = localeOf(page.url, page.language);
  const found = new Cards(page, { locale }).all();
  const boxes = new Set(found.map(({ box }) => box));
  const shown = found.map(({ box, url }) => ({ box, url, lines: page.linesIn(box) }));
  // Where a page wraps no card, a price follows its link on one line or on the next.
  for (const line of page.lines) {
    if (!isPriced(line, locale) || closest(line.runs[0].element, (box) => boxes.has(box))) continue;
    const opener = [line, page.lines[line.index - 1]].find((one) => one?.runs[0].element.name === "a");
    const box = line.region === "main" && opener?.region === "main" ? opener.runs[0].element : undefined;
    if (box) shown.push({ box, url: leadIn(page, box, locale)?.url, lines: [line] });
  }
  const cards = new Map<string, Card>();
  for (const { box, url: address, lines } of shown.slice(0, MOST_CARDS)) {
    const url = address?.origin === page.url.origin && address.href !== `${address.origin}/` &&
      tidyUrl(address.href.split("#")[0]);
    const isBarred = [box, ...page.byTag("a", box)].every(({ name, attribs }) =>
      name !== "a" || attribs.rel?.includes("nofollow")
    );
    if (!url || isBarred || cards.has(url) || forbiddenReason(new URL(url))) continue;
    // With no box around them, a link and the price after it may not belong together.
    const prices = lines.filter((line) => boxes.has(box) && isPriced(line, locale)).flatMap((line) =>
      pricesOn(line, locale)
    ).slice(0, 4)
      .map(({ amount, currency }) => ({ amount, currency }));
    cards.set(url, { url, digest: crc32(summaryOf(page, box, lines, locale)) | 0, prices });
  }
  return [...cards.values()];
}

function summaryOf(page: Page, box: Element, lines: Line[], locale: Locale): string {
  const amounts = lines.filter((line) => isPriced(line, locale)).flatMap((line) => {
    const signed = pricesOn(line, locale).map(({ text }) => text.replace(/\s+/g, ""));
    return signed.length > 0 ? signed : runsOf(line).filter((run) => /^[\d.,]+p?$/.test(run));
  });
  const marks = page.elements.slice(positionOf(box), box.endIndex! + 1)
    .flatMap(({ attribs }) => [attribs.class, attribs.alt]);
  const words = [...lines.map((line) => runsOf(line).join(" ")), ...marks].join(" , ").toLowerCase()
    .replace(/[-_\s]+/g, " ");
  return [...new Set(amounts), ...new Set(words.match(STATES))].join("|");
}

const runsOf = ({ runs, text }: Line): string[] => runs.map(({ start, end }) => text.slice(start, end));
