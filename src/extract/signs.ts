// What a page shows of its item that stays the same under another path, language or currency.
import type { Element } from "domhandler";
import { longPattern } from "../core/long-pattern.ts";
import type { Signs } from "../core/records.ts";
import { between, namesOf, positionOf } from "../parse/html/elements.ts";
import { partsOf } from "../parse/urls/url-parts.ts";
import { digestOf } from "./findings.ts";
import { isInOwnPart, type ItemRegion, once, pricesOn } from "./region.ts";

/** The name of a form's field, an attribute or a parameter. */
const ID_NAME = longPattern("i")`
  ^(?:data-)?(?:(?:products?|item|article|goods|property|listing)[-_]?id|id_product|product|pid|add-to-cart)$`;
/** An id in a form's action, a field's name or a value: `/cart/add/product/28`, `lineItems[4f2a][id]`. */
const ID_WITHIN = longPattern("i")`
  (?:cart|basket)\S{0,300}?\b(?:products?(?:_id)?|details)[/=](\d+)|^(?:line_?)?items?\[(\w{2,40})\]\[id\]$
  |add_to_cart\w{0,40}_product_(\d+)$`;
const NO_PHOTO = /logo|icon|sprite|flag|badge|star|rating|loading|spinner|spacer|blank|pixel|^data:|\.svg|\.gif/i;
/** How many elements above the heading a gallery can start. */
const GALLERY_REACH = 150;
const LINES_OF_WORDS = 20;

export const signsOf: (region: ItemRegion) => Signs = once((region) => {
  const [id, picture] = [idOf(region), pictureOf(region)];
  return {
    ...id && { id: digestOf(id) },
    ...picture && { picture: digestOf(picture) },
    words: digestOf(wordsOf(region)),
  };
});

/** The elements of one tag, from the item's gallery to its last line. */
function elementsAround({ page, heading, lines }: ItemRegion, tag: string): Element[] {
  const last = (lines.at(-1)?.position ?? 0) + GALLERY_REACH;
  return between(page.byTag(tag), positionOf, (heading?.position ?? 0) - GALLERY_REACH, last);
}

function idOf(region: ItemRegion): string | undefined {
  for (const tag of ["input", "form", "button"]) {
    const ids = new Set<string>();
    for (const element of elementsAround(region, tag)) {
      for (const name in element.attribs) {
        const value = element.attribs[name];
        const id = ID_NAME.test(name === "value" ? element.attribs.name ?? "" : name)
          ? value
          : ID_WITHIN.exec(value.slice(0, 500))?.slice(1).find(Boolean);
        if (id && id !== "0" && isInOwnPart(element, region)) ids.add(id);
      }
    }
    // Several are those of a set's parts, or of other items.
    if (ids.size === 1) return [...ids][0];
  }
  return partsOf(region.page.url).parameters.find(({ name }) => name === "id" || ID_NAME.test(name))?.value;
}

/** Its folder and its size vary with the store view and the theme. */
function pictureOf(region: ItemRegion): string | undefined {
  const addressOf = ({ attribs }: Element): string | undefined => attribs["data-src"] ?? attribs.src;
  const isPhoto = (address?: string): boolean => !!address && !NO_PHOTO.test(address);
  const shown = elementsAround(region, "img")
    .find((image) => isPhoto(addressOf(image)) && !NO_PHOTO.test(namesOf(image)) && isInOwnPart(image, region));
  const address = shown ? addressOf(shown) : region.page.metas("og:image").find(isPhoto);
  const [path, query = ""] = address?.toLowerCase().split("?") ?? [];
  const file = path?.split("/").at(-1)!;
  return /\.(?:jpe?g|png|webp|avif)$/.test(file) ? file.replace(/(?:[-_]\d+x\d+\w?)?\.\w+$/, "") : path && path + query;
}

/** Prices vary with the currency, and links with the category. */
function wordsOf({ page, lines, locale, distanceOf }: ItemRegion): string {
  const { segments, parameters } = partsOf(page.url);
  const own = lines.values().filter((line) =>
    distanceOf(line) > 0 && line.runs.every(({ element }) => element.name !== "a") &&
    pricesOn(line, locale).length === 0
  );
  const ids = parameters.filter(({ name }) => !/cat|path|cur|lang|store|sort|page|^variant$/.test(name))
    // The digest is stored, so its parts are spelt out.
    .map(({ name, value, role }) => ({ name, value, role }));
  return JSON.stringify([segments.at(-1), ids, ...own.take(LINES_OF_WORDS).map(({ text }) => text)]);
}

/** How a line starts that shows a field. This is apart from the fields' readers, so that it can tell when they fail. */
const TELLTALES: Readonly<Record<string, RegExp>> = {
  sku: /^(?:sku|(?:product|item|stock|order) (?:code|number|no))\b\W*(?:[\w-]+ )?[\w-]*\d/i,
  mpn: /^(?:mpn|(?:oem|(?:manufacturer'?s?|mfr\.?) part) (?:number|no))\b\W*[\w-]*\d/i,
  brand: /^(?:brand|manufacturer|manufactured by) ?: ?(?!n\/a|none|unbranded|generic|no brand)\p{L}/iu,
  availability: /^(?:(?:availability|stock)\W*)?(?:in stock|out of stock|sold out)\b/i,
  bedrooms: /^(?:[1-9] bed(?:room)?s?\b|bed(?:room)?s:? [1-9]$)/i,
  bathrooms: /^(?:[1-9] bath(?:room)?s?\b|bath(?:room)?s:? [1-9]$)/i,
  propertyType: /^(?:property )?type:? (?:[\w-]+ ){0,3}(?:house|flat|apartment|bungalow|land|other)$/i,
  status: /^(?:sold(?: stc)?|under offer|let agreed|sale agreed)$/i,
  transaction: /\b(?:for sale|to let|to rent|pcm)$/i,
};

/** Those of the `lacking` fields that the item's own lines seem to show. */
export function unreadIn({ lines }: ItemRegion, lacking: (field: string) => boolean): string[] | undefined {
  const unread = Object.keys(TELLTALES).filter((field) =>
    lacking(field) && lines.some(({ text }) => text.length <= 80 && TELLTALES[field].test(text))
  );
  return unread.length > 0 ? unread : undefined;
}
