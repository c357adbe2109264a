/** What the page's framework state says about the advert, by key names that many sites share. */
import { longPattern } from "../../../core/long-pattern.ts";
import type { Sighting } from "../../../extract/candidates.ts";
import { quoteField } from "../../../extract/fields.ts";
import { type ItemRegion, once } from "../../../extract/region.ts";
import { BED } from "../../../parse/html/checksum.ts";
import { isJsonObject, type Json } from "../../../parse/structured/json.ts";
import { currencyOf } from "../../../parse/values/currencies.ts";
import { machineAmount } from "../../../parse/values/money.ts";
import { exactly, firstTerm, type Quote, verbatim } from "../../../parse/values/phrases.ts";
import { normalisePostcode } from "../../../parse/values/postcodes-v1.ts";
import { isAddressLike } from "../addresses.ts";
import { readAsking, RENT_PERIODS } from "../asking.ts";
import { type Property, PROPERTY_FIELDS } from "../fields.ts";
import { isShell } from "../region.ts";
import { FIRM_LABEL, TRADE } from "../vocabulary/people.ts";
import type { PropertyDraft } from "../weights.ts";
import { describesHome, readBareTransaction, readType } from "../wording.ts";
import { readFirm } from "./advertiser.ts";
import { readSummary } from "./markup.ts";
import { offerAsking } from "./price.ts";

/** Keys of framework state, and the branches of it that are not about the advert. */
const STATE_KEYS = {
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

/** A short value in the state. */
interface Entry {
  key: string;
  text: string;
  /** The key of the object that holds it. */
  holder: string;
  /** Whether it describes the advertiser rather than the property. */
  isOfFirm: boolean;
}

/** The fields whose keys are spelt like their labels. */
const LABELLED = ["councilTaxBand", "epcRating", "leaseYears", "serviceCharge", "groundRent", "furnishing"] as const;
const MAX_OBJECTS = 3000;
const RELEVANT_KEY = longPattern("i")`
  pr[eiz]|rent|bed|bath|typ|style|category|title|head|curr|freq|period|channel|department|operation|purpose
  |status|tenure|code|zip|address|name|branch|tax|epc|charge|lease|furnish|^(?:lat|lng|lon)`;

export function offerEmbedded(draft: PropertyDraft, advert: ItemRegion, isPriceWithheld: boolean): void {
  const { page, locale } = advert;
  const entries = entriesOf(advert);
  const at: Sighting = { source: "embedded" };
  /** The shallowest value is the likeliest to be the advert's own. */
  const first = <Value>(keys: RegExp, read: (text: string) => Value | undefined): Value | undefined => {
    const own = entries.values().filter(({ key, isOfFirm }) => !isOfFirm && keys.test(key));
    return own.map(({ text }) => read(text)).find(Boolean);
  };
  const typeOf = (keys: RegExp): ReturnType<typeof readType> => first(keys, (text) => readType(spaced(text)));
  // Here 0 stands for "not given".
  const declared = (field: keyof Property, keys = PROPERTY_FIELDS[field].labels!): Quote<unknown> | undefined =>
    first(
      keys,
      (text) => [quoteField(PROPERTY_FIELDS[field], text, page)].find((quote) => text !== "0" && quote?.value),
    );

  for (const field of ["bedrooms", "bathrooms", "tenure"] as const) {
    draft.offer({ [field]: declared(field, STATE_KEYS[field]) }, at, "in the page's data");
  }
  for (const field of LABELLED) draft.offer({ [field]: declared(field) }, at, "loosely, in the page's data");
  draft.offer({ propertyType: typeOf(STATE_KEYS.propertyType) }, at, "in the page's data");
  const transaction = first(STATE_KEYS.transaction, (text) => readBareTransaction(spaced(text)));
  draft.offer({ transaction }, at, "loosely, in the page's data");
  if (isShell(advert)) {
    draft.offer({ propertyType: typeOf(STATE_KEYS.looseType) }, at, "loosely, in the page's data");
    const title = first(STATE_KEYS.headline, (text) => describesHome(text) ? text : undefined);
    draft.offer(readSummary(title), at, "a title in the page's data");
  }
  const postcode = verbatim(first(STATE_KEYS.postcode, normalisePostcode));
  const address = verbatim(first(STATE_KEYS.address, (text) => isAddressLike(text) ? text : undefined));
  draft.offer({ postcode, address }, at, "a place in the page's data");
  const amountOf = (text: string): string => /^[\d.]+$/.test(text) ? machineAmount(text) ?? "" : text;
  const asking = first(STATE_KEYS.price, (text) => readAsking(amountOf(text), locale));
  if (asking && !isPriceWithheld) {
    asking.currency ??= first(STATE_KEYS.currency, (text) => currencyOf(text, locale));
    // Sales often carry a rent's frequency too, as a default.
    if (draft.valuesOf("transaction").at(-1) === "let") {
      asking.period ??= first(STATE_KEYS.rentPeriod, (text) => firstTerm(RENT_PERIODS, `per ${text}`));
    }
    const cue = isShell(advert) ? "in the page's data" : "a price in the data of a page that shows its own";
    offerAsking(draft, asking, at, cue);
  }

  const names = entries.filter(({ key, holder, text }) =>
    STATE_KEYS.firm.test(key) || /^branch(?:_?name)?$/i.test(key) && TRADE.test(text) ||
    /^(?:display_?)?name$/i.test(key) && STATE_KEYS.firmObject.test(holder)
  );
  names.slice(0, 12).forEach(({ key, holder, text }, order) => {
    const firm = readFirm(text, page, FIRM_LABEL.test(STATE_KEYS.firm.test(key) ? key : holder));
    // A parent company or a software vendor is named only in the data.
    const isShown = isShell(advert) || firm && page.text.toLowerCase().includes(firm.value.toLowerCase());
    const cue = isShown ? "a firm in the page's data, and shown" : "a firm in the page's data alone";
    draft.offer({ advertiser: firm }, at, cue, ["after others", order]);
  });
}

/** "ResidentialSale" as words. */
function spaced(constant: string): string {
  return constant.replace(/(?<=[a-z])(?=[A-Z])/g, " ");
}

export const entriesOf: (advert: ItemRegion) => Entry[] = once(({ page, owns }) => {
  const states = page.state.filter(({ source, element }) =>
    owns(element) && (/price/i.test(source) || BED.test(source))
  );
  const queue = states.map(({ value }): [string, Json | undefined, boolean] => ["", value, false]);
  const entries: Entry[] = [];
  for (const [holder, value, isOfFirm] of queue) {
    if (typeof value !== "object" || value === null || Array.isArray(value) && isListOfOthers(value)) continue;
    for (const [name, child] of Object.entries(value)) {
      const key = Array.isArray(value) ? holder : name;
      if (typeof child === "object") {
        if (child && queue.length < MAX_OBJECTS && !STATE_KEYS.elsewhere.test(key)) {
          queue.push([key, child, isOfFirm || STATE_KEYS.firmObject.test(key)]);
        }
      } else if (typeof child !== "boolean" && String(child).length <= 130) {
        // `price: {amount: 5}` is `price: 5`.
        const isHolders = /^(?:value|amount)$/.test(key) ||
          /^(?:name|label)$/.test(key) && /type|category/i.test(holder);
        const meant = isHolders ? holder : key;
        if (meant.length < 30 && RELEVANT_KEY.test(meant)) {
          entries.push({ key: meant, text: String(child), holder, isOfFirm });
        }
      }
    }
  }
  return entries;
});

function isListOfOthers(list: Json[]): boolean {
  const isPriced = (entry: Json): boolean =>
    isJsonObject(entry) && Object.keys(entry).some((key) => /price|bed/i.test(key));
  return list.slice(0, 10).filter(isPriced).length > 1;
}
