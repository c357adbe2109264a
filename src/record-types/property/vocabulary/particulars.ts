/** How adverts word the further facts that searchers filter by. */
import { MONTHS } from "../../../core/dates.ts";
import { longPattern } from "../../../core/long-pattern.ts";
import { anyOf, exactly, looselyAnyOf, phrases, terms } from "../../../parse/values/phrases.ts";
import { YEARLY } from "./facts.ts";

/** Words that make a value someone's estimate, and not the advert's fact. */
export const GUESS = phrases(
  "estimat~, est, predict~, potential, expected, anticipated, likely, average, typical, tbc",
);

const SQUARE_FEET = "sq\\.? f(?:ee)?t, square f(?:ee|oo)t(?:age)?, ft[²2]";
const SQUARE_METRES = "sq\\.? m(?:et(?:re|er)s?|trs?|t)?, square met(?:re|er)s?, m[²2]";
export const AREA_UNITS = terms({ feet: SQUARE_FEET, metres: SQUARE_METRES });
/** A figure and its unit. It is no price, and no end of a range. */
export const AREA = `(?<![\\w.,£$€]|\\b\\d (?=\\d{3} )|\\d(?: ?sq\\.? ?ft)? ?(?:-|–|to) ?(?=[\\d,]{3,6} ?sq\\.? ?f))` +
  `(\\d[\\d,.]{0,8}) ?(${
    looselyAnyOf(`${SQUARE_FEET}, ${SQUARE_METRES}`)
  })(?![a-z]|(?<=ft) ?(?:-|–|to) ?[\\d,]+ ?sq\\.? ?f)`;

export const TIMES_A_YEAR = { "week": 52, "month": 12, "quarter": 4, "half year": 2, "year": 1 };
export const CHARGE_PERIODS = terms({
  "week": "pw, (?:per|a|/) week, (?<!(?:bi|two|four|\\d)\\W?)weekly",
  "month": "pcm, pm, p/m, (?:per|a|/|each|every) (?:calendar )?(?:month|mth), (?<!(?:bi|two|2)\\W?)monthly",
  "quarter":
    `pq, (?:per|a|/|each|every) (?:quarter|qtr), quarterly, (?:3|three) monthly, (?:per|each|every) (?:3|three) months,
    (?:4|four) times (?:a|per|each) (?:year|annum)`,
  "half year": `half year(?:ly)?, (?:6|six) month(?:s|ly), (?:bi|semi) annual(?:ly)?,
    (?:twice|(?:2|two) times) (?:(?:a|per|each) (?:year|annum)|yearly|annually)`,
  "year": `pa, p\\.a, p/a, ${YEARLY}`,
});
/** Any other way to say that a sum may be only one of a year's payments. */
export const SEVERAL_PAYMENTS = phrases(`instal~, twice, times, fortnight~, (?:bi|two|2|four|4) (?:month|week)ly,
  every (?:\\w+ )?(?:month|week)s, ^ [x×] \\d, \\d [x×] $, payments of,
  (?:${MONTHS.join("|")})[a-z]* (?:and|&)`);

export const FURNISHINGS = terms({
  "part furnished": "(?:part(?:ly|ially)?|semi) furnished, ^part(?:ly)?$",
  "unfurnished": "un furnished, not furnished",
  "furnished": "furnished",
});

const PERIOD = "(?:annual|yearly|monthly|quarterly|current)";
const ENERGY = "epc, energy (?:performance|efficiency)(?: certificate)?(?: \\(epc\\))?";

/** What pages put before each value. */
export const NAMES = {
  councilTaxBand: "council tax(?: band(?:ing)?| rating)?, (?:c )?tax band, ct band",
  epcRating: `(?:current )?${looselyAnyOf(ENERGY)}(?: energy)?(?: rat(?:ing|ed)| band| grade)?(?: \\(?current\\)?)?,
    (?:current )?energy (?:rating|band), eer`,
  floorAreaSqM:
    `(?:approx(?:imate|\\.)? )?(?:total |gross |net )?(?:internal |floor |living |property ){0,2}(?:area|size),
    floor space, gia, square (?:footage|feet|met(?:re|er)s), sq\\.? (?:ft|m)`,
  leaseYears: `(?:lease(?:hold)? )?(?:years|term|length|time) (?:remaining|left)(?: on (?:the )?lease)?,
    lease (?:remaining|length|years), length of lease, (?:remaining|unexpired) (?:lease(?: term| length| years)?|term|years)`,
  sharePercent: `share (?:percentage|available|offered|for sale), (?:percentage|%) share(?:d ownership| owned)?,
    shared ownership(?: percentage| share)?, share`,
  serviceCharge: `(?:${PERIOD} ){0,2}(?:service|maintenance) (?:charges?|fees?)(?: amount)?`,
  groundRent: `(?:${PERIOD} ){0,2}ground rent(?: amount)?`,
  deposit: "(?:security |tenancy |damage |rental )?(?:deposit|bond)(?: amount| required| payable)?",
  furnishing: "furnish(?:ing|ings|ed)?(?: type| status| state)?",
  listedOn: `(?:date )?(?:first )?(?:added|listed|marketed|advertised)(?: on(?: [a-z]{3,15})?| since)?,
    listing date, date posted, posted on, on (?:the )?market since`,
  previousPrice: "was, previous(?:ly| price), (?:original|old) (?:asking )?price, reduced from",
  priceChangedOn: "(?:price |last )?reduced(?: on)?, price (?:changed|increased|reduction)(?: on)?, date reduced",
};

export const NAME_ALONE = exactly(
  [NAMES.councilTaxBand, NAMES.epcRating, NAMES.serviceCharge, NAMES.groundRent].join(", "),
);
const NEXT_NAME = anyOf("council tax, epc, ground rent, service charge, deposit");
/** A name and the words after it, with no colon or cell between them: "Council tax band F". */
const after = (name: string, opening = "(?=[\\w£€$])"): string =>
  `(?<label>${looselyAnyOf(name)})\\b\\W{0,3}?(?:(?:is|of|at) ['"‘“]?)?(?<words>${opening}(?:(?!${NEXT_NAME}).){0,70})`;
const SUM = "[£€$] ?\\d+(?:[,.]\\d+)*";
/** A sum and its period, before the name: "£500 per annum ground rent". */
const before = (name: string): string =>
  `(?<words>${SUM}(?: (?:per|a) \\w+| ?p\\.?(?:a|cm)\\.?)?)(?: approx\\.?)? (?<label>${name})(?!\\W*(?:of )?[£€$])`;
export const RECENT_DAY = "(?:today|yesterday|\\d\\d? days? ago)\\b";
/** A name and its date. A recent day counts only where it opens its words: "12 homes added today" is the site's news. */
const dated = (
  name: string,
): string[] => [after(name, "(?=\\d(?!\\d? days? ago))"), `(?<![a-z] )${after(name, `(?=${RECENT_DAY})`)}`];
const HOME = anyOf("home, house, property, flat, apartment, bungalow, townhouse, maisonette, development");

/** How running text states each fact. `words` are read as a labelled value is. Without them, the fact is `true`. */
const PHRASINGS = {
  councilTaxBand: [
    after(NAMES.councilTaxBand),
    "(?<words>band [A-I]) (?:for )?council tax",
    "(?:local authority|council)\\b.{0,30}?(?<!epc |rating )(?<words>band\\W{1,2}[A-I]\\b.{0,12})",
  ],
  epcRating: [after(NAMES.epcRating), "(?<words>[A-G])[ -]rated epc"],
  floorAreaSqM: [`(?<words>${AREA}.{0,25})`],
  leaseYears: [
    "leasehold \\((?<words>\\d{2,3} (?:years|yrs))\\)",
    "(?<=(?:lease|tenure).{0,80})(?<words>\\d{2,4} ?(?:years?|yrs?)?\\W{0,2}(?:remain|left|unexpired))",
    "(?<words>\\d{2,4} ?(?:years?|yrs?) (?:remain|left|unexpired))(?=\\w*\\W*$|.{0,20}lease)",
    "(?<words>\\d{2,4})[ -]years? lease (?:remaining|left)",
    // One that was new in some earlier year, or that costs extra, says nothing of what is left.
    "(?<!(?:was|were|had|option|\\d{4})\\b[^.]{0,40})new (?<words>\\d{2,3})[ -]years? lease\\b" +
    "(?![^.]{0,40}(?:\\d{4}|\\b(?:ago|available|cost|could|can|remain\\w*|left)\\b))",
    after("lease (?:(?:term )?remaining|length), length of lease, (?:remaining|unexpired) (?:lease|term)"),
  ],
  sharePercent: [
    // The rent is paid on the share that is not for sale.
    "(?<!(?:%(?: ?(?:-|–|to|and))|remaining|unsold|unowned|retained|(?:retains|holds|owns) (?:an?|the)|rent\\b[^.%]{0,40} on the) ?)" +
    "(?<words>\\d\\d?(?:\\.\\d+)? ?%) (?:share(?:d ownership)?\\b|equity share)(?! (?:of|in) (?:the )?(?:freeh|manag|cost))",
    "shared ownership\\W{1,4}(?<words>\\d\\d ?%.{0,6})",
  ],
  serviceCharge: [before("service charge"), after(NAMES.serviceCharge)],
  groundRent: [before("ground rent"), "(?<words>peppercorn|zero) (?:ground )?rent", after(NAMES.groundRent)],
  deposit: [before("(?:security )?deposit"), after(NAMES.deposit)],
  furnishing: ["(?<words>(?:(?:part\\w*|semi|not|un)[ -]?)?furnished\\b.{0,22})"],
  newBuild: [
    "new[ -]?build(?!s)\\b|^(?:brand )?new home$",
    `(?:brand[ -]new|newly[ -](?:built|constructed)),? (?:(?:\\w+[ -]bed\\w*|(?:semi-)?detached|luxury|family),? ){0,3}${HOME}\\b`,
  ],
  retirement: [
    `^retirement$|retirement (?:${HOME}|living|complex|village|scheme)\\b`,
    "over[ -](?:55|60|65|70)['’]?s\\b|aged (?:55|60|65|70)(?: years)? (?:and|or) (?:over|above)|age[ -]restricted",
  ],
  listedOn: dated(NAMES.listedOn),
  previousPrice: [`(?<label>${looselyAnyOf(NAMES.previousPrice)}):? (?<words>${SUM}[km]?)`],
  priceChangedOn: [...dated(NAMES.priceChangedOn), "reduced (?:by|from) \\S+ on (?<words>.{8,20})"],
};

export type Particular = keyof typeof PHRASINGS;

export const MENTIONS = Object.entries(PHRASINGS).flatMap(([field, phrasings]) =>
  phrasings.map((source) => ({ field: field as Particular, pattern: new RegExp(`(?<![\\w.,])(?:${source})`, "gi") }))
);

/** A line without any of these states none of the facts. */
export const PARTICULAR_WORD = longPattern("i")`
  tax|band|epc|energy|sq|m[²2]|ft[²2]|lease|y(?:ea)?rs|%|charge|ground|peppercorn|deposit|furnish|new|retire|over.[567]
  |age[d -]|added|listed|posted|market|was|previous|reduc|price`;

/** Words just before a mention that make it no fact of this home. */
export const NOT_OF_HOME = phrases(`no, not, non, zero, up to, min(?:imum)?, max(?:imum)?, ideal(?:ly)?, perfect, suit~,
  holding, reservation, pet, planning, permission, consent, could, can be, near(?:by)?, close to, other, ground rent (?:and|&) $,
  (?:adjacent to|next to|opposite) (?:an?|the) $, (?:bought|purchased) as, must (?:meet|reach|achieve)`);
/** What else has an area. */
export const OTHER_AREA = phrases(`gardens?, plot, site, land, grounds, garages?, terrace(?! house), balcony, patio,
  out buildings?, workshop, annexe?, barn, cellar, loft, extension, kitchen, lounge, (?<!\\w )bedroom, room, per, from,
  (?:ground|first|second|top) floor(?=(?: area)?[\\s:(–-]+(?:approx\\w*\\W*)?\\d[\\d,.]+ ?(?:sq|m|ft))`);

export const SHARED_OWNERSHIP = phrases("shared ownership, part buy\\W{1,3}part rent");
/** In a description, which may also speak of a site's other homes, or of a scheme that is only on offer. */
export const SOLD_AS_SHARE = phrases(`shared ownership (?:basis|lease|resale|${HOME}), ^shared ownership(?=[.:!])`);
export const FULL_VALUE = phrases("full (?:market |purchase |property )?(?:value|price), 100% (?:value|price|share)");
