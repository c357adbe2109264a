// The names that a policy may list.

/** The built-in record types, as `collect` names them. Each has a folder in `record-types/`. */
export const RECORD_TYPE_NAMES = ["product", "property", "business"] as const;
export type RecordTypeName = typeof RECORD_TYPE_NAMES[number];

// deno-fmt-ignore
export const EVENT_TYPES = ["record.added", "record.updated", "record.withdrawn", "suggestions.ready", "site.stopped",
  "site.warning", "site.health", "opt-out.received", "takedown.received", "audit.breach"] as const;
export type EventType = typeof EVENT_TYPES[number];
