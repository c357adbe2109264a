import type { ItemRegion } from "../../../extract/region.ts";
import { nameKey } from "../identities-v1.ts";
import type { BusinessDraft } from "../weights.ts";
import { listedServices, mentionedServices } from "./lists.ts";
import { linkedServices } from "./menus.ts";
import { findPricedLines } from "./price-lists.ts";

/** Call it after the names have been offered, since a link that bears the business's name is not a service. */
export function offerServices(draft: BusinessDraft, site: ItemRegion): void {
  for (const { service, line, text } of findPricedLines(site.lines, site.locale)) {
    if (site.owns(line.element)) draft.offer({ services: [service] }, { ...line, text }, "in a price list");
  }
  const ownNames = new Set(draft.valuesOf("name", "clear").map(nameKey));
  const listed = [...linkedServices(site), ...listedServices(site)];
  for (const { name, cues } of listed.length < 3 ? [...listed, ...mentionedServices(site)] : listed) {
    if (!ownNames.has(nameKey(name))) draft.offer({ services: [{ name }] }, { text: name }, ...cues);
  }
}
