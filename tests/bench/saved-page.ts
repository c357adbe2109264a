// Makes a saved shop page safe to crawl, and changes as little as that takes.
import { Parser } from "htmlparser2";

const LEADS_ON: Record<string, string> = {
  a: "href",
  area: "href",
  link: "href",
  base: "href",
  frame: "src",
  iframe: "src",
};
/** Stands for the address that the page is served at. */
export const OWN_URL = "OWN_URL_OF_THIS_PAGE";

/**
 * Every link stays, with its host and path, but under the origin `elsewhere`: each crawler must still parse it, resolve
 * it and find it out of scope. `<base>` and the canonical link name the page itself. Robots and refresh meta tags are
 * switched off, since not every crawler obeys them.
 */
export function confined(html: string, savedFrom: string, elsewhere: string) {
  const pieces: string[] = [];
  let copied = 0;
  let places = new Map<string, [number, number]>();

  function replace(attribute: string, value: string) {
    const [start, end] = places.get(attribute)!;
    pieces.push(html.slice(copied, start), `${attribute}="${value.replaceAll("&", "&amp;")}"`);
    copied = end;
  }

  const parser = new Parser({
    onopentagname: () => places = new Map(),
    onattribute(name) {
      if (!places.has(name)) places.set(name, [parser.startIndex, parser.endIndex]);
    },
    onopentag(tag, attributes) {
      const attribute = LEADS_ON[tag];
      const reference = attributes[attribute];
      if (tag === "meta") {
        if (/^refresh$/i.test(attributes["http-equiv"])) replace("http-equiv", "off");
        else if (/robots/i.test(attributes.name)) replace("name", "off");
      } else if (reference && !reference.startsWith("#")) {
        const url = URL.parse(reference, savedFrom);
        if (tag === "base" || /canonical/i.test(attributes.rel)) replace(attribute, OWN_URL);
        else if (!url) replace(attribute, elsewhere);
        else if (url.host) replace(attribute, `${elsewhere}/${url.host}${url.pathname}${url.search}${url.hash}`);
      }
    },
  });
  parser.end(html);
  return pieces.join("") + html.slice(copied);
}
