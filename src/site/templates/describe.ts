import { digest } from "./digests.ts";
import { AGREEING_PAGES, isLearnt, mayBeUnder, placesOf, readMemory } from "./memory.ts";
import { marketOf } from "./currency.ts";

/** What a site has taught that bears on one URL. */
export interface Lessons {
  /** One for each design of item page under the URL's pattern. */
  templates: { type: string; pages: number; fields: Record<string, readonly string[]> }[];
  /** How many lines every page repeats. */
  frameLines: number;
  /** Those that may settle a bare sign: what its pages state, or failing that what its switcher offers. */
  currencies: string[];
}

export function lessonsAt(json: string, url: URL, pattern: string): Lessons {
  const { templates, frame, currencies } = readMemory(json);
  const market = marketOf(url);
  const { stated = [], offered = [] } = market === undefined ? {} : currencies[market] ?? {};
  return {
    templates: templates.filter((one) => isLearnt(one) && mayBeUnder(one, digest(pattern))).map((template) => {
      const fields = Object.keys(template.fields)
        .map((field) => [field, [...new Set(placesOf(template, field).learnt.map(({ path }) => path))]] as const);
      const { type, items } = template;
      return { type, pages: items.length, fields: Object.fromEntries(fields.filter(([, { length }]) => length > 0)) };
    }),
    frameLines: frame && frame.pages > AGREEING_PAGES ? Object.values(frame.lines).length : 0,
    currencies: stated.length > 0 ? stated : offered,
  };
}
