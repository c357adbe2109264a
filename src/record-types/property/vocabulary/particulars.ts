/** How adverts word the further facts that searchers filter by. */
import { longPattern } from "../../../core/long-pattern.ts";
import { anyOf, exactly, looselyAnyOf } from "../../../parse/values/phrases.ts";
import { AREA, RECENT_DAY } from "../particulars.ts";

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
/** A name and its date. A recent day counts only where it opens its words: "12 homes added today" is the site's news. */
const dated = (
  name: string,
): string[] => [after(name, "(?=\\d(?!\\d? days? ago))"), `(?<![a-z] )${after(name, `(?=${RECENT_DAY})`)}`];
export const HOME = anyOf("home, house, property, flat, apartment, bungalow, townhouse, maisonette, development");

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
