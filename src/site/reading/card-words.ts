// What on a card stands for its item's price and state. Nothing here is understood: it is only seen to change.
import { longPattern } from "../../core/long-pattern.ts";

const SIGN = String
  .raw`\p{Sc}|zł|Kč|(?<![A-Za-z])(?:GBP|EUR|USD|CHF|PLN|SEK|DKK|NOK|CZK|AUD|CAD|NZD|kr|Ft|lei)(?![A-Za-z])`;
const AMOUNT = String.raw`\d(?:[.,'\s]\d{3}(?!\d)|[.,]?\d){0,14}`;

/** A quick first test for `PRICES`, since every piece of a page's text is put to it. */
export const MAY_HOLD_SIGN = /[$£¥\u20a0-\u20bfłč]|GBP|EUR|USD|CHF|PLN|[SDNC][EKOZ]K|[ACN][UAZ]D|kr\b|Ft\b|lei\b/;
export const PRICES = new RegExp(String.raw`(?:${SIGN})\.?\s{0,3}${AMOUNT}|${AMOUNT}(?:,-)?\s{0,3}(?:${SIGN})`, "gu");
/** Some shops draw the sign with a style sheet. */
export const PRICE_CLASS = /price|preis|prix|precio|prezzo|prijs/i;

/** In text, class names and captions, with `-` and `_` as spaces. Counts and dates change daily, so are left out. */
export const STATES = new RegExp(
  longPattern()`
    \b(?:(?:not |no |out ?of ?|low |in ?)stock|sold(?: ?out| ?stc| subject to contract)?|sstc|(?:un|not )?available
    |back ?order|pre ?order|discontinued|coming soon|under ?offer|(?:let|sale) ?agreed|let ?stc|now let|let by|reserved
    |withdrawn|for ?sale|to ?let|poa|(?:nicht )?(?:lieferbar|verfügbar|auf lager)|ausverkauft|rupture|en stock
    |(?:in|non )?disponib[il]+e|agotado|esaurito|esgotado|uitverkocht|(?:niet )?op voorraad|verkauft|vendu|vendido
    |verkocht)\b`.source,
  "g",
);
