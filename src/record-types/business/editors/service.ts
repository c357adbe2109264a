import { FieldError } from "../../../core/errors.ts";
import { TEXT } from "../../../extract/fields.ts";
import { type Locale, localeOf } from "../../../parse/values/currencies.ts";
import { findPrices, priceText, readPrice } from "../../../parse/values/money.ts";
import type { Editor, Setting } from "../../editor.ts";
import type { Business } from "../fields.ts";
import type { Service } from "../services/price-lists.ts";

const BARE_AMOUNT = /^(?:\d{1,9}|\d{1,3}(?:,\d{3}){1,2})(?:[.,]\d\d?)?$/;
const UNSIGNED_PRICE = /(?<=[\s:=])\d[\d.,]*\s*(?:p|pence|quid|pounds?|euros?|dollars?|each)?\.?$/i;
/** Words that change what a price means, and that a service has no place for. */
const QUALIFIER = /(?:^|\s)(?:from|up to|about|around|approx\.?|over|under|[-+~<>]?\d[\d.,]*\s*(?:[-–]|to))$/i;

export const SERVICE_EDITOR: Editor<Service> = {
  readLine,
  parts: {
    boxes: [{ name: "name", label: "Service" }, { name: "price", label: "Price (optional)" }],
    show: (service) => ({ name: service.name, price: priceText(service) }),
    read({ name = "", price }, setting): Service {
      const [stray] = price ? [] : findPrices(name);
      if (stray) throw new FieldError("name", `Put the price, ${stray.text}, in its own box.`);
      return { name: wholeName(name, "name"), ...price && priceOf(price, setting, "price") };
    },
  },
};

/** The name is all that comes before a closing price. */
function readLine(typed: string, setting: Setting): Service {
  const [price, second] = findPrices(typed, localeIn(setting));
  if (!price) {
    const [amount] = UNSIGNED_PRICE.exec(typed) ?? [];
    if (amount) throw new FieldError("value", `Is ${amount} the price? Write it with its sign, like "Dry cut £18".`);
    return { name: wholeName(typed, "value") };
  }
  const before = typed.slice(0, price.start).trim();
  const extra = second?.text ?? (typed.slice(price.end).trim() || QUALIFIER.exec(before)?.[0].trim());
  if (extra) {
    throw new FieldError("value", `"${extra}" cannot be kept. Write a name and one price, like "Dry cut £18".`);
  }
  return { name: wholeName(before.replace(/\s*[-–—:,]$/, ""), "value"), ...priceOf(price.text, setting, "value") };
}

function wholeName(name: string, box: string): string {
  if (!/[\p{L}\d]/u.test(name)) throw new FieldError(box, "Give the service's name.");
  if (!TEXT.read(name)) throw new FieldError(box, `The name must be ${TEXT.expects}.`);
  return name;
}

function priceOf(typed: string, setting: Setting, box: string): Omit<Service, "name"> {
  const locale = localeIn(setting);
  const [signed] = findPrices(typed, locale);
  const text = /^free$/i.test(typed) ? "0" : typed;
  const price = (signed?.text === typed || BARE_AMOUNT.test(text)) && readPrice(text, locale);
  if (!price) throw new FieldError(box, `"${typed}" is not one price. Write it like £18 or £18.50.`);
  const currency = signed ? price.currency : locale.currency;
  if (!currency) throw new FieldError(box, `Which currency is ${typed} in? Write it like £18, €18 or USD 18.`);
  return { price: price.amount, currency };
}

function localeIn({ host, data }: Setting): Locale {
  const currency = (data as Business).services?.find((service) => service.currency)?.currency;
  return { ...localeOf(`https://${host}/`), currency };
}
