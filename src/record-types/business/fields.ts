import {
  type Field,
  type FieldsOf,
  objectSchema,
  POSTCODE,
  STRINGS_SCHEMA,
  STRUCTURED,
  TEXT,
} from "../../extract/fields.ts";
import { localeOf } from "../../parse/values/currencies.ts";
import { findSchedules, type Hours, hoursText } from "../../parse/values/hours/schedules.ts";
import { WEEK } from "../../parse/values/hours/vocabulary.ts";
import { verbatim } from "../../parse/values/phrases.ts";
import { type Location, locationText } from "./locations.ts";
import type { Service } from "./services/price-lists.ts";
import { findStatedPrices, termsText } from "./services/prices.ts";
import { cleanServiceName } from "./services/vocabulary.ts";
import { findEmails, phonesIn } from "./wording.ts";

export interface Business {
  name?: string;
  phones?: string[];
  emails?: string[];
  address?: string;
  postcode?: string;
  hours?: Hours;
  locations?: Location[];
  services?: Service[];
}

const HOURS_SCHEMA = { type: "object", properties: Object.fromEntries(WEEK.map((day) => [day, STRINGS_SCHEMA])) };
const STRING = { type: "string" };
const LOCATION_SCHEMA = {
  type: "object",
  properties: { name: STRING, address: STRING, postcode: STRING, phones: STRINGS_SCHEMA, hours: HOURS_SCHEMA },
  required: ["address"],
};
const SERVICE_SCHEMA = objectSchema({ name: "string" }, {
  group: "string",
  price: "string",
  currency: "string",
  priceIsFrom: "boolean",
  priceMax: "string",
  per: "string",
  priceIncludesTax: "boolean",
});

function listOf(items: object): Field<never> {
  return { ...STRUCTURED, jsonSchema: { type: "array", items }, reviewedByEntry: true };
}

export const BUSINESS_FIELDS: FieldsOf<Business> = {
  name: { ...TEXT, fromWords: verbatim },
  phones: {
    ...listOf(STRING),
    about: "A list in E.164, the main one first",
    example: "+44 20 7946 0123",
    fromWords: phonesIn,
  },
  emails: { ...listOf(STRING), about: "A list", example: "hello@example.com", fromWords: findEmails },
  address: { ...TEXT, labels: /^(?:our )?address$/i, fromWords: verbatim },
  postcode: { ...POSTCODE, example: "LS1 4AP" },
  hours: {
    ...STRUCTURED,
    about: '`{"mon": ["09:00-17:00"], "sun": []}`. `[]` is closed, and an unknown day is left out. ' +
      "All day is `00:00-24:00`, and a late closing stays on its opening day: `18:00-02:00`",
    jsonSchema: HOURS_SCHEMA,
    multiline: true,
    example: '"Mon-Fri 09:00-17:00; Sat 09:00-12:00; Sun closed"',
    describe: hoursText,
    fromWords: (words) => findSchedules(`Hours: ${words}`)[0]?.hours,
  },
  locations: {
    ...listOf(LOCATION_SCHEMA),
    label: "Branches",
    about: "`[{name, address, postcode, phones, hours}]`, where there are several",
    example: '"York | 3 Stonegate, York YO1 8AN | 01904 496000 | Mon-Fri 9am-5pm"',
    describe: locationText,
  },
  services: {
    ...listOf(SERVICE_SCHEMA),
    about: "`[{name, group, price, currency, priceIsFrom, priceMax, per, priceIncludesTax}]`",
    example: '"Dry cut £18"',
    fromWords(words, page): Service[] {
      const [price] = findStatedPrices(words, localeOf(page.url, page.language));
      const name = price && cleanServiceName(words.slice(0, price.start));
      return [name ? { name, ...price.terms } : { name: words }];
    },
    describe: ({ name, group, ...terms }: Service) =>
      name && [name, group && `[${group}]`, termsText(terms)].filter(Boolean).join(" "),
  },
};
