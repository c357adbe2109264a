import type { Page } from "../../../parse/page.ts";
import type { ProductDraft } from "../weights.ts";

const ID_PARAMETER = /^(?:sku|(?:products?|item|goods|article)_?(?:id|no|code)|id_product|pid)$/i;
/** A long number that is the last part of the path, or ends it. A shorter one may be a size or a model. */
const ID_IN_PATH = /(?:\/(\d{5,})|[-_/][a-z]{0,3}(\d{7,}))(?:\.[a-z]{1,5}|\/)?$/i;
const ID_NAME = /^(?:data-)?(?:(?:product|item|article|goods|listing|p)[-_]?id|id_product|product|sku)$/i;

/** Where a shop shows no code, its own id for the item is often in the address. */
export function offerAddressId(draft: ProductDraft, page: Page): void {
  const { pathname, search, searchParams } = page.url;
  const address = `${pathname}${search}`.slice(-500);
  const parts = new Set(
    address.split(/[^a-z\d]+/i).flatMap((part) => [part, part.replace(/^[a-z]{1,3}/, "")])
      .filter((part) => part.length >= 4 && /\d/.test(part)),
  );
  const inPath = ID_IN_PATH.exec(pathname.slice(-100));
  const sku = [...searchParams].find(([name, value]) => ID_PARAMETER.test(name) && /^[\w.-]{3,40}$/.test(value))?.[1] ??
    draft.valuesOf("sku").find((code) => parts.has(code)) ??
    idAmong(parts, page) ?? inPath?.[1] ?? inPath?.[2];
  draft.offer({ sku }, { source: "meta", text: address }, "the id in the page's address");
}

/** The part of the address that an attribute or a form field calls a product's id. */
function idAmong(parts: ReadonlySet<string>, page: Page): string | undefined {
  if (parts.size === 0) return undefined;
  for (const { attribs } of page.elements) {
    for (const [name, value] of Object.entries(attribs)) {
      if (value.length <= 40 && parts.has(value) && ID_NAME.test(name === "value" ? attribs.name ?? "" : name)) {
        return value;
      }
    }
  }
}
