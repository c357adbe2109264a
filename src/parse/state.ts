import type { Element } from "domhandler";
import { rawTextOf } from "./elements.ts";
import { type Json, parseJson } from "./json.ts";
import type { Page } from "./page.ts";

/** Data that a page carries for its own scripts. */
export interface State {
  /** The script's id (`__NEXT_DATA__`), the variable (`window.PAGE_MODEL`) or the attribute (`data-product`). */
  name: string;
  /** The script, or the element with the attribute. */
  element: Element;
  /** The unparsed text. Test it for a word before paying for `value`. */
  source: string;
  /** Parsed on first use. Undefined if it is not data after all. */
  readonly value: Json | undefined;
}

export function findState(page: Page): State[] {
  return page.byTag("script").filter((script) => script.attribs.type === "application/json").map((element) => {
    const source = rawTextOf(element);
    return { name: element.attribs.id ?? "", element, source, value: parseJson(source) };
  });
}
