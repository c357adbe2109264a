import type { RecordType } from "../record-type.ts";
import { ADDRESS_EDITOR, EMAIL_EDITOR, PHONE_EDITOR, POSTCODE_EDITOR } from "./editors/contacts.ts";
import { HOURS_EDITOR } from "./editors/hours.ts";
import { SERVICE_EDITOR } from "./editors/service.ts";
import { businessExtractor } from "./extractor.ts";
import { type Business, BUSINESS_FIELDS } from "./fields.ts";
import { IDENTITIES_V1 } from "./identities-v1.ts";
import { BUSINESS_LINKS } from "./links.ts";

export const BUSINESS: RecordType<Business> = {
  name: "business",
  fields: BUSINESS_FIELDS,
  extractor: businessExtractor,
  links: BUSINESS_LINKS,
  editors: {
    phones: PHONE_EDITOR,
    emails: EMAIL_EDITOR,
    address: ADDRESS_EDITOR,
    postcode: POSTCODE_EDITOR,
    hours: HOURS_EDITOR,
    services: SERVICE_EDITOR,
  },
  keyFields: [["name"], ["phones", "emails"]],
  identitiesV1: IDENTITIES_V1,
  isFactSheet: true,
};
