/** Reads one term of sale from a few words, whether they are on a page or in a feed's cell. */
import { exactly, firstTerm, terms } from "../../../parse/values/phrases.ts";
import { folded } from "../../../parse/values/text.ts";

export type Unit = "m" | "m2" | "kg" | "l";
export type Condition = "new" | "used" | "refurbished";

const UNITS: [Unit, RegExp][] = [
  ["m2", exactly("m2, m², sq\\.? m, square met(re|er)s?, qm, mtk")],
  ["m", exactly("m, mtrs?, (linear )?met(re|er)s?, lfm, metro")],
  ["kg", exactly("kg, kgm, kilo(gram)?s?")],
  ["l", exactly("l, ltr, lit(re|er)s?")],
];

export function readUnit(words: string): Unit | undefined {
  return UNITS.find(([, names]) => names.test(folded(words)))?.[0];
}

const CONDITIONS = terms<Condition>({
  refurbished: "refurb~, reconditioned, remanufactured, renewed",
  used: "used~, pre owned, second hand, open box, like new, damaged~",
  new: "new, newcondition",
});

export function readCondition(words: string): Condition | undefined {
  return firstTerm(CONDITIONS, folded(words))?.value;
}

/** 20 for "20%" and 5.5 for "5,5". */
export function readRate(words: string): number | undefined {
  const rate = /^(\d\d?(?:[.,]\d{1,4})?) ?%?$/.exec(words)?.[1];
  return rate === undefined ? undefined : Number(rate.replace(",", "."));
}
