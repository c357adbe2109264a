/** How adverts word their facts: in English, then Spanish, Portuguese, Italian, French, German and Dutch. */
import { longPattern } from "../../../core/long-pattern.ts";
import { exactly, looselyAnyOf, phrases, terms } from "../../../parse/values/phrases.ts";

export const TRANSACTIONS = terms({
  sale: `for sale, to buy, sale in, sold stc, sstc, sale agreed, by auction, ^auction$, en venta, venta de, se vende,
    [àa] venda, para venda, in vendita, vendesi, [àa] vendre, vente, achat, zu verkaufen, zum kauf, kaufen, te koop`,
  let: `to let, to rent, for rent, for lease, to lease, rent in, let agreed, house share, flat share, en alquiler,
    alquiler de, se alquila, en renta, para arrendar, para alugar, in affitto, affittasi, [àa] louer,
    location (?:appartement|maison|studio), zu vermieten, zur miete, mieten, te huur`,
});

/** Enough in a URL, a labelled value or a script, though not in a sentence. */
export const BARE_TRANSACTIONS = terms({
  sale: "sales?, resale, buy, sell, venta, comprar, venda, vendita, vente, acheter, kauf, koop",
  let: "let, lettings?, rent, rentals?, lease, alquiler, alquilar, arrendar, affitto, louer, miete, huur",
});

export const PROPERTY_TYPES = terms({
  room: `room (?:to|for) (?:rent|let), (?:double|single|en suite|furnished) room(?! (?:flat|apartment)), room in,
    room only, house share, flat share, shared (?:house|flat|accommodation), habitaci[oó]n en, wg zimmer, colocation`,
  bungalow: "(?:chalet )?bungalows?",
  flat: `flats?, apartments?, maisonettes?, penthouses?, studio, bedsit, condo apt, condos?, ^unit$, condominium, co op,
    duplex, piso, apartamento, [aá]tico, estudio, appartamento, attico, (?:mono|bi|tri|quadri)locale, appartement,
    (?:eigentums|etagen|dachgeschoss|erdgeschoss|miet)?wohnung, bovenwoning`,
  house: `houses?, town (?:house|home)s?, farm house, cottage, villas?, barn conversion, converted barn, mansion, manor,
    single family(?: residen(?:ce|tial)| home)?, family home, chalet, casa, adosad[oa], finca, cortijo, moradia,
    villetta, rustico, maison, ch[aâ]teau, (?:einfamilien|zweifamilien|reihen|reihenmittel|reihenend)?haus,
    doppelhaush[aä]lfte, (?:woon)?huis, (?:eengezins|tussen|hoek)woning`,
  land: `land(?! (?:rover|cruiser|registry|size|area)), (?:building|development) (?:plot|site),
    plot(?! (?:no\\.? )?\\d), residential development, paddock, woodland, farmland, vacant lot, terreno, parcela,
    terrain, grundst[uü]ck, bouwgrond`,
  commercial: `commercial, offices?, retail, shop, warehouse, industrial, workshop, restaurant, public house, pub,
    hotel, guest house, mixed use, business for sale, local comercial, oficina, negozio, ufficio, bureaux?, b[uü]ro,
    kantoor`,
  other: `garage, parking space, park home, mobile home, manufactured, house boat, mooring, beach hut, static caravan,
    block of (?:flats|apartments), garaje`,
});

/** A house, unless a noun says otherwise: "detached bungalow". */
export const HOUSE_STYLE = phrases(
  "(?:semi |link )?detached, terraced, (?:end|mid) (?:of )?terraced?, semi d, mews (?:home|property)",
);
/** Words that only place or praise a home, so that "Ground Floor Flat" is still just a type. */
export const TYPE_ADJECTIVES = longPattern("i")`
  ^(?:(?:an?|ground|first|second|third|top|upper|lower|floor|garden|purpose|built|converted|period|modern|new
  |retirement|victorian|edwardian|georgian|extended|spacious|luxury|residential)[ -]){1,4}`;
/** What a home comes with, rather than what it is. */
export const EXTRAS = /\b(?:with|plus|including|set in|close to|near|con|avec|mit|met)\b.*/i;

export const QUALIFIERS = terms({
  "POA": `poa, p\\.o\\.a, (?:price|rent|guide) (?:up)?on (?:application|request), contact (?:agent|us) for (?:a )?price,
    ask for price, precio a consultar, prix sur demande, preis auf anfrage, prijs op aanvraag, trattativa riservata`,
  "guide price": "guide price, price guide, guide, amv",
  "offers over": "offers? (?:over|above|from), o/o",
  "offers in excess of": "(?:offers? )?in excess of, oieo, oeo",
  "offers in the region of": "(?:offers? )?in (?:the )?region of, offers? around, oiro, oro",
  "offers invited": "offers? invited, or near(?:est)? offer, ono",
  "asking price": "asking price",
  "fixed price": "fixed price",
  "starting bid": "(?:starting|opening|minimum) bid",
  "shared ownership": "shared ownership, \\d\\d% share",
  "from": "from, starting at, (?:starting|base) price, desde, [àa] partir de, vanaf",
});

/** "Half yearly" and "four times a year" are no years. */
export const YEARLY =
  "(?<!(?:half|twice|times|bi|semi)\\W?)(?:(?:per|a|/|each) (?:annum|year|yr)|yearly|annual(?:ly)?)";

export const RENT_PERIODS = terms({
  week: "p?pp?w, p/w, p\\.w, (?:per|a|/) (?:week|wk), weekly, semana",
  month: `p?pcm, pppc?m, p\\.c\\.m, pm, p/m, (?:per|a|/) (?:calendar )?(?:month|mth|mo), monthly, m[eê]s, mese, mois,
    monat, maand, mnd, kaltmiete`,
  quarter: "pq, p\\.q, p/q, (?:per|a|/) (?:calendar )?(?:quarter|qtr), quarterly",
  year: `pax?, p\\.a, p/a, ${YEARLY}`,
});

export const PER_PERSON = phrases(
  "pppw, pppc?m, pp, p\\.p, (?:per|a|/) (?:person|tenant|student|head|occupant|sharer)",
);

export const TENURES = terms({
  "share of freehold": "share (?:of|in) (?:the )?freehold, shared freehold",
  "freehold": "freehold, fee simple",
  "leasehold": "leasehold",
  "commonhold": "commonhold",
});

export const STATUSES = terms({
  "available": "available(?: now)?, active",
  "coming soon": "coming soon",
  "under offer": "under offer, under contract, (?:sale )?pending, contingent, offer accepted",
  "reserved": "reserved",
  "sold STC": "(?:sold|sale agreed) \\(?(?:stcm?|s\\.t\\.c|subject to contract)\\)?, sstc, sale agreed",
  "sold": "sold(?: prior| after| at auction)?, (?:contracts )?exchanged",
  "let agreed": "let agreed, let stc, let by",
  "let": "(?:now )?let, rented, leased",
  "withdrawn": "withdrawn(?: prior)?, no longer (?:on the market|available), off market",
});

const OFFERED = looselyAnyOf("available, on the market, for sale, to let, listed, advertised, marketed");

/** How a notice goes on after "This property is" or "has been". */
export const ENDINGS = terms({
  "withdrawn":
    `(?:no longer|not currently|currently not) (?:being )?${OFFERED}(?! (?:for view|to view|to st|with|until)),
    (?:currently |temporarily )?(?:unavailable|off (?:the )?market), withdrawn, expired, archived,
    (?:removed|taken) (?:from|off) the market, removed(?= by|\\W*$), not (?:available|on the market)(?=\\W*$)`,
  "sold STC": "sold \\(?(?:stc|subject to contract)\\)?",
  "sold": "sold(?=\\W*$)",
  "under offer": "under offer",
  "let agreed": "let agreed",
  "let": "let(?=\\W*$)",
});

export const NUMBER_WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

export const ROOM_WORDS = {
  bedrooms: looselyAnyOf(`bed room(?:s|ed|\\(s\\))?, bed(?:s|ded|\\(s\\))?, bdrms?, bdr, bds?, br, bhk, dormitorios?,
    dorm, habitaci[oó]n(?:es)?, habs?, rec[aá]maras?, quartos?, camer[ae](?: da letto)?, chambre(?:s|\\(s\\))?,
    schlafzimmer, slaapkamers?`),
  bathrooms: looselyAnyOf(`bath room(?:s|\\(s\\))?, bath(?:s|\\(s\\))?, ba, ba[ñn]os?, casas? de banho, banheiros?,
    bagn[oi], salle(?:s|\\(s\\))? (?:de bain(?:s|\\(s\\))?|d.eau), badezimmer, b[aä]der, badkamers?`),
};
/** Counted beside bedrooms and bathrooms, in the same row. */
export const OTHER_ROOM_WORDS = looselyAnyOf("receptions?(?: rooms?)?, living rooms?, garages?, cars?, parking");
export const ROOM_ADJECTIVES = looselyAnyOf(
  "double, large, spacious, good sized?, generous, full, total, modern, luxury, x",
);

export const LABELS = {
  price: exactly(`(?:asking |guide |sale |list(?:ing)? |purchase |rental |fixed )?price,
    (?:monthly |weekly |asking )?rent, precio, pre[cç]o, prezzo, prix, loyer, kaufpreis, kaltmiete,
    (?:vraag|huur|koop)?prijs`),
  address: exactly(
    "(?:property |full |site |lot )?address, location, direcci[oó]n, indirizzo, adresse, adres, ubicaci[oó]n",
  ),
  postcode: exactly(
    "post(?:al)? code, zip(?: code)?, zip / postal code, eircode, c[oó]digo postal, code postal, cap, plz",
  ),
};

export const REFERENCE_LABEL = looselyAnyOf(`(?:property|listing|advert|ad|web|our) (?:reference|ref|id|code|number|no),
  reference, ref, mls®?(?: id)?, referencia, riferimento, rif, r[eé]f[eé]rence, objekt (?:nr|id|nummer)`);

/** Words beside a sum that is not what the property costs. */
export const OTHER_SUM = phrases(`ground rent, service charges?, (?:estate|management|maintenance) charges?, deposit,
  bond(?! st), fees?, buyer.?s premium, council tax, tax(?:es)?, stamp duty, sdlt, rates, rateable, levy, levies, hoa,
  insurance, mortgage, repayments?, payments?, borrow, loan, own (?:this|it), est, estimated?, zestimate, valuation,
  valued, average, avg, median, income, producing, generating, let at, (?:current|passing) rent(?:al)?, rent reserved,
  yield, salary, was, previously, reduced (?:by|from), last sold, sold (?:in|on), save, saving, worth, cashback,
  contribution, incentives?, up to, max(?:imum)?, min, budget, under, price (?:cut|drop|reduction),
  (?:current|last|highest) bid, (?:per|/) (?:sq(?:ft|m)?|square|m2|m²|acre), full (?:market )?(?:value|price), costs?,
  comunidad, gastos, hipoteca, cuota, spese, mutuo, charges, honoraires, nebenkosten, hausgeld, kaution, provision,
  servicekosten`);
/** Those that also count after the sum: "£500 deposit". */
export const OTHER_SUM_AFTER = phrases(`^ (?:holding |security )?deposit, ^ ground rent, ^ service charge,
  ^ (?:admin |reservation )?fee, ^ (?:off|cashback|towards|psf),
  ^ (?:per|/) (?:sq(?:ft|m)?|square|m2|m²|ft|acre|night)`);
