/** How the parts of a page announce themselves. */
import { longPattern } from "../../../core/long-pattern.ts";
import { exactly, looselyAnyOf, phrases } from "../../../parse/values/phrases.ts";

const HOMES = looselyAnyOf("propert(?:y|ies), homes?, houses, listings?, lots, plots, flats, apartments, rooms, ads");
const OTHER = looselyAnyOf("similar, related, recommended, featured, other, nearby, latest, recent, comparable");

/** A heading over other properties, or over sums that are only examples. */
export const ASIDE_HEADING = phrases(`${OTHER} ${HOMES},
  more ${HOMES} (?:like|in|near|from), you (?:may|might) (?:also )?(?:like|be interested),
  also (?:viewed|browsed|like), recently (?:viewed|browsed|sold|added), ${HOMES} (?:nearby|near), of the (?:week|month),
  (?:price|sales?|property|tax) history, sold prices, (?:mortgage|stamp duty|affordability) calculator, your mortgage,
  similares, simili, similaires, [aä]hnliche, vergelijkbare`);
export const ASIDE_CLASS =
  /similar|related|recommend|nearby|recently|also-?like|(?:other|featured)[-_]?(?:propert|listing)|calculator|cookie/;

/** The headline of a list of properties. */
export const RESULTS_HEADLINE = phrases(
  "search results?, ^(?:sold )?house prices, \\d+ (?:results?|properties|listings|lots)",
);
/** Usually heads a list too, though an advert may be headed by its category. */
export const PLURAL_HEADLINE = phrases(`^(?:property|real estate) (?:for|to|search), ^(?:for sale|to let|to rent)$,
  properties, homes, houses, flats, apartments, bungalows, listings, lots, catalogue, pisos, casas, viviendas, maisons,
  appartements, wohnungen, h[aä]user, woningen, estate agents?, letting agents?`);

/** Articles, and an agent's terms. */
export const NO_ADVERT_PATH = longPattern("i")`
  \/(?:blogs?|news|articles?|insights|(?:area-)?guides?|advice|press|case-stud(?:y|ies))\/
  |\/(?:[a-z]{1,12}-)?(?:fees|valuation|landlords|tenants)(?:\.\w+|\/)?$`;
export const BASKET = exactly("add to (?:basket|cart|bag|trolley)");

/** "12 Kingsway, Hove": a house number, a name and a place, whatever the street is called. */
export const NUMBERED_ADDRESS = longPattern("u")`
  ^(?:\p{Lu}[\p{L}' ]{1,30}(?: \d{1,4}[a-zA-Z]?)?, )?\d{1,4}[a-zA-Z]?(?: ?[-–/&] ?\d{1,4}[a-zA-Z]?)?,?\x20
  (?![^,]{0,20}(?:[Rr]ooms?|[Rr]eceptions?|[Bb]aths?|[Ss]paces?|[Ss]toreys?|[Pp]hotos?|[Ii]mages)\b|(?:Jan|Febr)uary
  |(?:March|April|May|June|July|August|(?:Septem|Octo|Novem|Decem)ber)(?:,| \d))\p{Lu}[\p{L}'’. -]{2,40}, \p{Lu}`;

/** Words that make a line a sentence, and so neither a name nor an address. */
export const PROSE = phrases(`is, are, has, have, we, you, your, this, with, offers?, benefits?, located, situated,
  call, click, please, miles?, minutes?, view (?:on|map|all|more), back to`);

export const NOT_AN_ADDRESS = phrases(
  "agents?, receptions?, sq\\.? (?:ft|m), m², square (?:feet|met(?:re|er)s), (?<=\\d )acres?",
);

/** The site's name, after the advert's own part of a title. */
export const TITLE_SEPARATOR = / [|–—·»•-] | :: | by (?=[A-Z])/;

export const PHOTO_BOX =
  /galler|slide|carousel|swiper|photo|lightbox|fancybox|fotorama|hero|(?:property|listing)[-_]?im/;
export const NOT_A_PHOTO = longPattern("i")`
  logo|icon|sprite|avatar|staff|team|negotiator|headshot|portrait|profile|agent[-_]?(?:photo|image|pic)|placeholder
  |blank|spacer|pixel|badge|floor[-_ ]?plan|(?<![a-z])epc|(?<![a-z])maps?(?![a-z])|staticmap|street[-_]?view|\.svg
  |\.gif`;

/** Where a builder shows a design or an incentive, with the price of an example. */
export const EXAMPLE_PATH = /\/(?:house-?(?:types?|styles)|offers|incentives|ways-to-buy|part-exchange)(?:\/|$)/i;

export const PLOT = /\b(?:plot|home ?site) (?:no\.? ?)?#?(\d{1,4}[a-z]?)\b/i;

/** Keys of framework state, and the branches of it that are not about the advert. */
export const STATE_KEYS = {
  price: exactly(
    "(?:list(?:ing)?|asking|sale|selling|display|primary|property|market|guide|current|formatted|rent(?:al)?)?" +
      ` price(?: raw| value| actual| amount| text| label| display| formatted)?,
    (?:monthly )?rent(?: amount)?, precio, prezzo, prix, kaufpreis`,
  ),
  currency: exactly("(?:price )?currency(?: code)?"),
  rentPeriod: exactly("(?:rent(?:al)? |price )?(?:frequency|period)"),
  headline: exactly("(?:listing|property|page|seo|meta)? (?:title|headline|heading)"),
  bedrooms: exactly(
    "(?:num(?:ber)?(?: of)?|nb|no of|total|property)? bed(?:room)?s(?: total| count)?, bed(?:room)? count",
  ),
  bathrooms: exactly(
    "(?:num(?:ber)?(?: of)?|nb|no of|total|property)? bath(?:room)?s(?: total| count)?, bath(?:room)? count",
  ),
  propertyType: exactly("(?:property|prop|home|estate|dwelling) (?:sub )?(?:type|style)(?: name)?, building type"),
  looseType: exactly("(?:sub )?type, style, category, typology"),
  transaction: exactly(`channel, department, operation, purpose,
    (?:transaction|trans|listing|offering|offer|sale|deal|contract) type, (?:listing|home) status`),
  tenure: exactly("tenure(?: type)?"),
  postcode: exactly("post(?:al)? code, zip(?: code)?, outcode"),
  address: exactly("(?:display|full|formatted) address"),
  firm: exactly("(?:brand|agency|broker|brokerage|office|developer|builder|branch display|company) name"),
  firmObject: exactly(`agents?, agency, agencies, brokers?, brokerage, branch, office, customers?, advertisers?, seller,
    developer, builder`),
  elsewhere: longPattern("i")`
    similar|related|recommend|nearby|nearest|recent|featured|history|trend|avg|average|compar|filter|search|facet
    |translation|i18n|messages|locale|school|mortgage|menu|footer|^user$`,
};
