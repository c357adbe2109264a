import { type FieldsOf, objectSchema, POSTCODE, STRINGS_SCHEMA, STRUCTURED, TEXT } from "../../extract/fields.ts";
import { localeOf } from "../../parse/values/currencies.ts";
import { findSchedules, type Hours, hoursText } from "../../parse/values/hours/schedules.ts";
import { WEEK } from "../../parse/values/hours/vocabulary.ts";
import { priceText } from "../../parse/values/money.ts";
import { verbatim } from "../../parse/values/phrases.ts";
import { readService, type Service } from "./services/price-lists.ts";
import { findEmails, phonesIn } from "./wording.ts";

export interface Business {
  name?: string;
  phones?: string[];
  emails?: string[];
  address?: string;
  postcode?: string;
  hours?: Hours;
  services?: Service[];
}

export const BUSINESS_FIELDS: FieldsOf<Business> = {
  name: { ...TEXT, fromWords: verbatim },
  phones: {
    ...STRUCTURED,
    about: "A list in E.164, the main one first",
    jsonSchema: STRINGS_SCHEMA,
    reviewedByEntry: true,
    example: "+44 20 7946 0123",
    fromWords: phonesIn,
  },
  emails: {
    ...STRUCTURED,
    about: "A list",
    jsonSchema: STRINGS_SCHEMA,
    reviewedByEntry: true,
    example: "hello@example.com",
    fromWords: findEmails,
  },
  address: { ...TEXT, labels: /^(?:our )?address$/i, fromWords: verbatim },
  postcode: { ...POSTCODE, example: "LS1 4AP" },
  hours: {
    ...STRUCTURED,
    about: '`{"mon": ["09:00-17:00"], "sun": []}`. `[]` is closed, and an unknown day is left out. ' +
      "All day is `00:00-24:00`, and a late closing stays on its opening day: `18:00-02:00`",
    jsonSchema: { type: "object", properties: Object.fromEntries(WEEK.map((day) => [day, STRINGS_SCHEMA])) },
    multiline: true,
    example: '"Mon-Fri 09:00-17:00; Sat 09:00-12:00; Sun closed"',
    describe: hoursText,
    fromWords: (words) => findSchedules(`Hours: ${words}`)[0]?.hours,
  },
  services: {
    ...STRUCTURED,
    about: "`[{name, price, currency}]`",
    jsonSchema: { type: "array", items: objectSchema({ name: "string" }, { price: "string", currency: "string" }) },
    reviewedByEntry: true,
    example: '"Dry cut £18"',
    fromWords: (words, page) => [readService(words, localeOf(page.url, page.language)) ?? { name: words }],
    describe: (service: Service) => service.name && `${service.name} ${priceText(service) ?? ""}`.trim(),
  },
};
