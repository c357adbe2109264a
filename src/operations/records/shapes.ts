// Records and changes as `export` prints them. Each type's fields come from its own declarations.
import * as z from "zod";
import type { CrawlRecord } from "../../core/records.ts";
import { capitalised } from "../../core/text.ts";
import type { Field } from "../../extract/fields.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { Change } from "../../records/changes.ts";
import { SITE, text, TIME } from "../fields.ts";

export const RECORD_NAME = {
  type: text(100).describe("`product`, `property`, `business` or a type of your own."),
  site: SITE,
  key: text(),
};
export const RECORD_FILTERS = {
  type: RECORD_NAME.type.optional(),
  site: SITE.optional().describe("Only this site's."),
};

export const EVIDENCE = z.object({
  source: z.string().describe("Where the value was read, such as `json-ld` or `text`."),
  text: z.string(),
}).meta({ id: "Evidence" });

function shapeOf({ kind, choices, jsonSchema }: Field): z.ZodType {
  if (choices) return z.enum(choices);
  return {
    text: z.string(),
    decimal: z.string().describe("A decimal such as `4.20`."),
    number: z.number(),
    integer: z.int(),
    boolean: z.boolean(),
    json: z.unknown().meta({ ...jsonSchema }),
  }[kind];
}

function recordOf(type: z.ZodType, data: z.ZodType): z.ZodType {
  return z.object({
    type,
    site: z.string(),
    key: z.string().describe("Unique within a type and site."),
    group: z.string().optional().describe("Equal on the records that are the same part or home. Not in changes."),
    km: z.number().optional().describe("How far it is from the place, in a search with `near`."),
    url: z.string(),
    firstSeen: TIME,
    lastSeen: TIME,
    signals: z.record(z.string(), z.enum(["yes", "no", "immediate", "reference", "full"])).describe(
      "The site's Content-Signal answers.",
    ),
    data,
    evidence: z.record(z.string(), EVIDENCE),
  });
}

const BUILT_IN = [...RECORD_TYPES].map(([name, { fields }]) => {
  const data = z.object(
    Object.fromEntries(
      Object.entries(fields).map(([field, is]) => [field, shapeOf(is).optional().meta({ description: is.about })]),
    ),
  );
  return recordOf(z.literal(name), data.meta({ id: capitalised(name) })).meta({ id: `${capitalised(name)}Record` });
});

const CUSTOM = recordOf(z.string().meta({ not: { enum: [...RECORD_TYPES.keys()] } }), z.record(z.string(), z.unknown()))
  .meta({ id: "CustomRecord", description: "Of a type that was defined through the library." });

export const RECORD = z.union([...BUILT_IN, CUSTOM]).meta({ id: "CrawlRecord" }) as z.ZodType<CrawlRecord, CrawlRecord>;

const CHANGED = { cursor: z.int(), at: TIME, type: z.string(), site: z.string(), key: z.string() };

export const RECORD_WRITTEN = z.object({
  ...CHANGED,
  change: z.enum(["added", "updated"]),
  record: RECORD,
  previous: z.record(z.string(), z.unknown()).optional().describe(
    "An update's earlier value of each field that changed, or null.",
  ),
})
  .meta({ id: "RecordWritten" });
export const RECORD_WITHDRAWN = z.object({
  ...CHANGED,
  change: z.literal("withdrawn"),
  reason: z.string().describe("Such as `gone`, `noindex`, `opt-out` or `expired`."),
}).meta({ id: "RecordWithdrawn" });

export const CHANGE = z.union([RECORD_WRITTEN, RECORD_WITHDRAWN]).meta({ id: "Change" }) as z.ZodType<Change, Change>;
