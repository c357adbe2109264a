import { FieldError } from "../../../core/errors.ts";
import { TEXT } from "../../../extract/fields.ts";
import { type Locale, localeOf } from "../../../parse/values/currencies.ts";
import { findPrices } from "../../../parse/values/money.ts";
import type { Editor, Setting } from "../../editor.ts";
import type { Business } from "../fields.ts";
import type { Service } from "../services/price-lists.ts";
import { findStatedPrices, type PriceTerms, termsText } from "../services/prices.ts";

const BARE_AMOUNT = /(?<![\d.,])\d[\d,]{0,11}(?:\.\d\d?)?/;
const UNSIGNED_PRICE = /(?<=[\s:=])\d[\d.,]*\s*(?:p|pence|quid|pounds?|euros?|dollars?|each)?\.?$/i;
/** Words that change what a price means, and that a service has no place for. */
const QUALIFIER = /(?:^|\s)(?:up to|about|around|approx\.?|over|under|[-+~<>]?\d[\d.,]*\s*(?:[-–]|to))$/i;
const EXAMPLES = "£18, from £45 a month, £15-£25 or £60 per hour plus VAT";

export const SERVICE_EDITOR: Editor<Service> = {
  readLine,
  parts: {
    boxes: [
      { name: "name", label: "Service" },
      { name: "price", label: "Price (optional)" },
      { name: "group", label: "Group (optional)", placeholder: "Gents, NHS" },
    ],
    hint: `A price may be ${EXAMPLES}. A group tells apart services of one name.`,
    show: ({ name, group, ...terms }) => ({ name, group, price: termsText(terms) }),
    read({ name = "", group, price }, setting): Service {
      const [stray] = price ? [] : findPrices(name);
      if (stray) throw new FieldError("name", `Put the price, ${stray.text}, in its own box.`);
      const named = { name: wholeName(name, "name"), ...group && { group: wholeName(group, "group") } };
      return { ...named, ...price && termsOf(price, setting, "price") };
    },
  },
};

/** The name is all that comes before a closing price, but for a group in square brackets. */
function readLine(typed: string, setting: Setting): Service {
  const [price] = findStatedPrices(typed, localeIn(setting));
  const [amount] = price ? [] : UNSIGNED_PRICE.exec(typed) ?? [];
  if (amount) throw new FieldError("value", `Is ${amount} the price? Write it with its sign, like "Dry cut £18".`);
  const before = typed.slice(0, price?.start).trim();
  const extra = price && QUALIFIER.exec(before)?.[0].trim();
  if (extra) throw new FieldError("value", `"${extra}" cannot be kept. Write the price like ${EXAMPLES}.`);
  const [, name, group] = /^(.*?)(?: \[([^\]]+)\])?$/s.exec(price ? before.replace(/\s*[-–—:,]$/, "") : before)!;
  const terms = price && termsOf(typed.slice(price.start), setting, "value");
  return { name: wholeName(name, "value"), ...group && { group }, ...terms };
}

function wholeName(name: string, box: string): string {
  if (!/[\p{L}\d]/u.test(name)) throw new FieldError(box, "Give the service's name.");
  if (!TEXT.read(name)) throw new FieldError(box, `The name must be ${TEXT.expects}.`);
  return name;
}

function termsOf(typed: string, setting: Setting, box: string): PriceTerms {
  const locale = localeIn(setting);
  const words = /^free$/i.test(typed) ? "0" : typed;
  const isSigned = findPrices(words, locale).length > 0;
  const text = isSigned ? words : words.replace(BARE_AMOUNT, `${locale.currency ?? "USD"} $&`);
  const [price] = findStatedPrices(text, locale);
  const rest = price ? `${text.slice(0, price.start)} ${text.slice(price.end)}`.trim() : typed;
  if (rest) throw new FieldError(box, `"${rest}" cannot be kept. Write the price like ${EXAMPLES}.`);
  if (isSigned ? price.terms.currency : locale.currency) return price.terms;
  throw new FieldError(box, `Which currency is ${typed} in? Write it like £18, €18 or USD 18.`);
}

function localeIn({ host, data }: Setting): Locale {
  const currency = (data as Business).services?.find((service) => service.currency)?.currency;
  return { ...localeOf(`https://${host}/`), currency };
}
