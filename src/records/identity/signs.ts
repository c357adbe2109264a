// How a finding compares with a stored record, by what the two say and by the signs that their pages showed.
import type { Finding } from "../../core/records.ts";
import { digestOf } from "../../extract/findings.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { Row } from "../../store/schema.ts";

export type Item = Pick<Finding, "type" | "key" | "url" | "data" | "signs">;
export type SignColumns = Pick<Row<"records">, "signs" | "by_id" | "by_name">;

/** Each is undefined where one of the two does not say. */
export interface Agreement {
  told: "same" | "renamed" | "distinct";
  name: boolean;
  /** Prices in different currencies do not disagree. */
  price: boolean;
  code?: boolean;
  id?: boolean;
  picture?: boolean;
  words?: boolean;
}

export function signColumns(site: string, item: Item): SignColumns {
  const { type, key, signs } = item;
  // A page's variants have its signs in common.
  const scoped = (sign?: string): string | null =>
    sign ? digestOf(`${site} ${type} ${isCoded(item) ? "" : variantOf(key)} ${sign}`) : null;
  const name = RECORD_TYPES.get(type)?.extractor.likeness?.nameOf(item);
  return { signs: signs ? JSON.stringify(signs) : null, by_id: scoped(signs?.id), by_name: scoped(name) };
}

/** Its key is the site's own code for it, and not an address. */
export function isCoded({ key }: Pick<Item, "key">): boolean {
  return !/^https?:/.test(key);
}

/** Whether the record's address now stands for another item. */
export function isReplaced(record: Pick<Item, "url" | "data">, item: Item): boolean {
  return record.url === item.url && !!RECORD_TYPES.get(item.type)?.extractor.likeness?.replaces?.(item, record);
}

export function variantOf(key: string): string {
  return key.split("#")[1] ?? "";
}

export function agreementOf(a: Item, b: Item): Agreement {
  const { extractor: { likeness }, codeField } = RECORD_TYPES.get(a.type)!;
  const on = (read: (item: Item) => unknown): boolean | undefined =>
    read(a) === undefined || read(b) === undefined ? undefined : read(a) === read(b);
  return {
    told: likeness!.compare(a, b),
    name: on((item) => likeness!.nameOf(item) || undefined) === true,
    price: on(({ data }) => data.currency) === false || Number(a.data.price ?? 0) === Number(b.data.price ?? 0),
    code: on((item) => codeField ? item.data[codeField] : isCoded(item) ? item.key : undefined),
    id: on(({ signs }) => signs?.id),
    picture: on(({ signs }) => signs?.picture),
    words: on(({ signs }) => signs?.words),
  };
}

const VIEW = /[/?&=_-](?:print|quick[-_]?view|popup|amp)(?:[/.=&_]|$)/i;

/** Whether one address is for printing or the like, or is the other with more parameters, as under a filter. */
export function isViewOf(a: string, b: string): boolean {
  if (VIEW.test(a) !== VIEW.test(b)) return true;
  const [short, long] = [a, b].sort((x, y) => x.length - y.length).map((address) => new URL(address));
  const pathOf = ({ pathname }: URL): string => pathname.replace(/\/$/, "");
  return pathOf(short) === pathOf(long) &&
    short.searchParams.entries().every(([name, value]) => long.searchParams.has(name, value));
}
