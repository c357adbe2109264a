/**
 * Makes one offer out of terms that were read apart. The page's own arithmetic says whether a figure is for a piece or
 * a pack, and with tax or without. Where nothing fits, the price is withheld.
 */
import type { Money } from "../../../core/records.ts";
import { reaches } from "../../../extract/candidates.ts";
import { agree, type Resolution, resolve } from "../../../extract/resolver.ts";
import type { Product } from "../fields.ts";
import { type Shown, weightOf } from "../sources/price-roles.ts";
import type { ProductDraft } from "../weights.ts";
import { agrees, asMoney, asScale, type PriceBreaks, ratesOf } from "./arithmetic.ts";
import { type Column, isInPerCent, type Scale } from "./scales.ts";
import { nestedPacks, PACK } from "./words.ts";

/** How the resolver treats the terms. What was read beside one price says nothing of another. */
export const TERM_TRAITS = {
  price: { onConflict: "prefer-visible" },
  currency: { follows: "price", survivesRule: true },
  priceIncludesTax: { follows: "price" },
  priceIsFrom: { follows: "price" },
  priceBreaks: {},
  packSize: { follows: "price", survivesRule: true },
  minQuantity: {},
  quantityStep: {},
  taxRate: { follows: "price", survivesRule: true },
  unit: { follows: "price", survivesRule: true },
} as const;

/** What the page shows of this item's prices. */
export interface Figures {
  shown: Shown[];
  /** The likeliest price among them. */
  lead?: Shown;
  scales: Scale[];
  /** The buyer has a choice of packs, so a price means nothing without its pack. */
  hasPackChoice?: boolean;
}

/** The terms so far, with what has been learnt of them on the way. */
interface Terms extends Product {
  /** The price is known to be the whole pack's. */
  isForPack?: boolean;
  /** The page's quantities count pieces, and not packs. */
  countsPieces?: boolean;
  scale?: Scale;
}

const DISAGREES = "but the page's figures disagree";
const COUNTS_PACKS = new RegExp(`\\b${PACK}(?:e?s)?\\b`);
const PER_HUNDREDS = /^[ (*/]*(?:per|pro|je|for)? ?(?:\d+00|\d\d?[,.]000)\b(?![,.]\d)/;
/** In the American trade a capital M is a thousand pieces, and elsewhere a metre. */
const DOLLARS_PER_M = /\$ ?[\d.,]+ ?(?:\/|[Pp]er ) ?M\b/;
/** A first break that is cheaper than this share of the price is for something else. */
const DEEPEST_CUT = 0.3;
/** With this many in a pack, a break at a multiple of it counts pieces. */
const LARGE_PACK = 100;

/** The page's figures are those of the variant that it shows, which is first. A discount in per cent is for all. */
export function settleTerms(drafts: ProductDraft[], figures: Figures = { shown: [], scales: [] }): ProductDraft[] {
  const scales = figures.scales.filter(isInPerCent);
  // The prices on show may be another variant's, so they cannot overrule this one's own.
  const own = drafts.length > 1 ? figures.scales.map((scale) => ({ ...scale, isTable: false })) : figures.scales;
  drafts.forEach((draft, at) => settle(draft, at === 0 ? { ...figures, scales: own } : { shown: [], scales }));
  return drafts;
}

function settle(draft: ProductDraft, figures: Figures): void {
  const hasTerms = draft.has("believed", "priceBreaks", "packSize", "minQuantity", "quantityStep", "unit");
  if (figures.scales.length === 0 && !figures.hasPackChoice && !hasTerms) return;
  const { data, evidence } = resolve(draft.candidates.filter(({ field }) => field in TERM_TRAITS), TERM_TRAITS);
  const read: Product = data;
  const isForPack = draft.candidates.some(({ field, value, together, reason }) =>
    field === "packSize" && value === read.packSize && (together.price || reason.includes("the price is for"))
  );
  const terms = withLimits(withBreaks(withPackPrice({ ...read, isForPack }, figures), figures), evidence);
  // A price per 100 may be for goods that come in another number.
  const other = draft.valuesOf("packSize").find((count) => count !== terms.packSize);
  if (other && terms.packSize && PER_HUNDREDS.test(evidence.packSize.text) && isForPack) {
    if (other % terms.packSize > 0) terms.price = undefined;
    else terms.minQuantity ??= terms.quantityStep ??= other / terms.packSize;
  }
  // Where the name has a pack inside a pack, only the price's own words or the figures say which is sold.
  if (terms.packSize && !terms.isForPack && draft.valuesOf("name").some(nestedPacks)) {
    terms.price = terms.packSize = undefined;
  }
  if (figures.hasPackChoice && !terms.packSize && !terms.unit) terms.price = undefined;
  if (terms.unit === "m" && DOLLARS_PER_M.test(figures.lead?.line.text ?? "")) terms.price = terms.unit = undefined;
  if (terms.price === undefined) terms.priceBreaks = terms.priceIsFrom = undefined;
  if (terms.packSize) countStockInPacks(draft, terms, PER_HUNDREDS.test(evidence.packSize?.text ?? ""));

  const line = terms.scale?.lines[0];
  const table = terms.scale?.lines.map(({ text }) => text).join(" ");
  for (const field of Object.keys(TERM_TRAITS) as (keyof typeof TERM_TRAITS)[]) {
    const isSame = (value: unknown): boolean => agree(value, terms[field]);
    // What followed the price that was first read must follow the new one.
    if (isSame(read[field]) && (terms.price === read.price || !("follows" in TERM_TRAITS[field]))) continue;
    const rivals = draft.candidates.filter((one) => one.field === field && !isSame(one.value));
    draft.candidates = draft.candidates.filter((one) => !rivals.includes(one));
    draft.adopt(rivals.map((one) => ({ ...one, reason: `${one.reason}, ${DISAGREES}` })), DISAGREES);
    const isTabled = line && (!isSame(read[field]) || !evidence[field]);
    const at = isTabled
      ? { text: table, element: line.element }
      : evidence[field] ?? evidence.priceBreaks ?? evidence.packSize;
    const beside = terms.price === undefined ? undefined : { price: terms.price };
    draft.offer({ [field]: terms[field] }, { ...at, beside }, "borne out by the page's figures");
  }
}

/** Stock counts what the price buys. A count of pieces that makes no whole packs may be either, and is left out. */
function countStockInPacks(draft: ProductDraft, { packSize = 1, countsPieces }: Terms, isPerHundreds: boolean): void {
  draft.candidates = draft.candidates.flatMap((one) => {
    if (one.field !== "stockQuantity" || COUNTS_PACKS.test(one.text.toLowerCase())) return one;
    const packs = Number(one.value) / packSize;
    if (isPerHundreds || countsPieces) return packs > 0 && packs < 1 ? [] : { ...one, value: Math.floor(packs) };
    return packs < 1 || !/\b(?:pcs|pieces)\b/i.test(one.text) ? one : packs % 1 ? [] : { ...one, value: packs };
  });
}

/** Where the price that was read is one piece's, and the page has the pack's too, the pack is what is sold. */
function withPackPrice(terms: Terms, { shown, scales }: Figures): Terms {
  const { price, packSize = 1 } = terms;
  if (!price || packSize === 1) return terms;
  const amounts = [
    ...shown.filter(({ role }) => role === "price" || role === "side").map(({ amount }) => amount),
    ...scales.flatMap(({ columns }) => columns.map(({ tiers }) => tiers[0].price)),
  ];
  if (amounts.some((piece) => agrees(piece, packSize, price))) return { ...terms, isForPack: true };
  const whole = amounts.find((whole) => agrees(price, packSize, whole));
  return whole ? { ...terms, price: whole, isForPack: true } : terms;
}

/** The first scale that fits the price: one that is shown, or else the one in the markup or the page's data. */
function withBreaks(terms: Terms, { shown, scales }: Figures): Terms {
  const { price, priceBreaks, currency } = terms;
  const columns: Column[] = priceBreaks ? [{ kind: "price", tiers: priceBreaks, words: "" }] : [];
  const isInCurrency = (column: Column): boolean => !currency || (column.currency ?? currency) === currency;
  const all = [...scales, { columns, lines: [], counted: "", isNear: true, isTable: !price }]
    .map((scale) => ({ ...scale, columns: scale.columns.filter(isInCurrency) }))
    .filter(({ columns }) => columns.length > 0);
  for (const fit of price ? [fitFromPrice, fitBelowPrice] : []) {
    const fitted = all.values().map((scale) => fit(terms, scale, shown)).find(Boolean);
    if (fitted) return fitted;
  }
  const table = all.find(({ isTable }) => isTable);
  if (!table) return { ...terms, priceBreaks: undefined };
  // Markup goes stale, so a table that a visitor sees outweighs it. Two prices that are both seen settle nothing.
  // An amount among words under the table is some fee.
  const isSeen = shown.some((one) =>
    Number(one.amount) === Number(price) && reaches(weightOf(one), "clear") &&
    (one.start === 0 || one.line.index < table.lines[0]?.index)
  );
  const isSettled = !price || !isSeen && startsAtLeast(terms, table.columns[0].tiers);
  return isSettled ? startingAt(terms, table, table.columns[0], 1) : { ...terms, price: undefined };
}

function startsAtLeast({ minQuantity = 1, packSize = 1 }: Terms, [{ minQuantity: first }]: PriceBreaks): boolean {
  return first <= minQuantity || first === packSize || first === minQuantity * packSize;
}

/** A column whose first price is the price again: as it is, by the piece, or on the other tax basis. */
function fitFromPrice(terms: Terms, scale: Scale, shown: Shown[]): Terms | undefined {
  const { price, packSize = 1, priceIncludesTax } = terms as Terms & { price: Money };
  const columns = scale.columns.filter(({ kind }) => kind === "price");
  const onOwnBasis = (column: Column): Column => ({ ...column, includesTax: column.includesTax ?? priceIncludesTax });
  for (const pieces of new Set([1, packSize])) {
    // A first break a little under the price is a discount, unless it is for the least quantity.
    const same = columns.find(({ tiers }) =>
      pieces > 1 || startsAtLeast(terms, tiers)
        ? agrees(tiers[0].price, pieces, price)
        : Number(tiers[0].price) === Number(price)
    );
    if (same) return startingAt(terms, scale, onOwnBasis(same), pieces, price);
    for (const column of columns) {
      const first = asMoney(Number(column.tiers[0].price) * pieces);
      const includesTax = Number(first) > Number(price);
      const rates = ratesOf(first, includesTax, price);
      const isTwin = shown.some((other) => other.includesTax === includesTax && agrees(first, 1, other.amount));
      const isSaid =
        (column.includesTax ?? (priceIncludesTax === !includesTax ? includesTax : undefined)) === includesTax;
      if (rates.length === 0 || !(isTwin || isSaid && startsAtLeast(terms, column.tiers))) continue;
      const taxRate = terms.taxRate ?? (rates.length === 1 ? rates[0] : undefined);
      return startingAt({ ...terms, taxRate }, scale, { ...column, includesTax }, pieces);
    }
  }
  // The price may be the total for the least quantity, or the lowest break: "as low as".
  const column = columns.find(({ tiers: [first, ...later] }) =>
    agrees(first.price, first.minQuantity, price) && first.minQuantity > 1 ||
    !isOnSale(shown, first.price) && later.some((tier) => agrees(tier.price, 1, price))
  );
  if (!column) return undefined;
  const dearer = shown.find(({ role, amount }) => role === "price" && Number(amount) > Number(column.tiers[0].price));
  const isBase = dearer && dearer.amount !== price && !startsAtLeast(terms, column.tiers);
  return isBase && fitBelowPrice({ ...terms, price: dearer.amount, priceIsFrom: undefined }, scale, shown) ||
    startingAt(terms, scale, onOwnBasis(column), 1);
}

/** The terms by a column that starts at the least quantity. Each of its prices is for one of so many `pieces`. */
function startingAt(terms: Terms, scale: Scale, column: Column, pieces: number, price?: Money): Terms {
  const { packSize = 1 } = terms;
  const [first] = column.tiers;
  const countsPieces = isInPieces(terms, scale, column);
  const priceBreaks = scaled(column.tiers, countsPieces ? packSize : 1, pieces);
  const sold = {
    ...terms,
    scale,
    price: price ?? priceBreaks[0].price,
    priceBreaks: priceBreaks.length > 1 ? asScale(priceBreaks) : undefined,
    currency: terms.currency ?? column.currency,
    priceIncludesTax: column.includesTax,
    priceIsFrom: price ? terms.priceIsFrom : undefined,
    minQuantity: terms.minQuantity ?? first.minQuantity,
    quantityStep: terms.quantityStep ?? scale.step,
    countsPieces,
  };
  if (!countsPieces || pieces > 1 || terms.isForPack || COUNTS_PACKS.test(column.words)) return sold;
  // The table counts pieces, and nothing says that its prices are for more than one.
  const quantityStep = sold.quantityStep ?? packSize;
  return { ...sold, priceBreaks: asScale(column.tiers), packSize: undefined, quantityStep };
}

/** A column that starts above the least quantity: lower prices, or what is taken off. */
function fitBelowPrice(terms: Terms, scale: Scale, shown: Shown[]): Terms | undefined {
  // Of two unlabelled columns of prices, the lower is without tax.
  const order = terms.priceIncludesTax === false ? 1 : -1;
  const prices = scale.columns.filter(({ kind }) => kind === "price").sort((a, b) =>
    Number(isOnOtherBasis(a, terms)) - Number(isOnOtherBasis(b, terms)) ||
    order * (Number(a.tiers[0].price) - Number(b.tiers[0].price))
  );
  const isShownTwice = twinOf(terms, shown.filter(({ role }) => role === "price")) !== undefined;
  for (const column of scale.isNear ? new Set([...prices, ...scale.columns]) : []) {
    const isInDoubt = isShownTwice && column.includesTax === undefined && column.kind !== "per cent off" &&
      prices.length < 2;
    const fits = (isInDoubt ? [true, false] : [column.includesTax])
      .flatMap((includesTax) => fitColumn(terms, scale, { ...column, includesTax }, shown) ?? []);
    if (fits.length === 0) continue;
    // Beside a price with tax and without, a bare column may be either. Only its figures can tell.
    const sure = isInDoubt ? fits.filter((fit) => isWholeScale(fit, column, shown)) : fits;
    return sure.length === 1 ? sure[0] : { ...terms, priceBreaks: undefined };
  }
}

function isOnOtherBasis({ kind, includesTax }: Column, { priceIncludesTax }: Terms): boolean {
  return kind !== "per cent off" && priceIncludesTax !== undefined && includesTax === !priceIncludesTax;
}

function fitColumn(terms: Terms, scale: Scale, column: Column, shown: Shown[]): Terms | undefined {
  const { packSize = 1, priceIncludesTax } = terms;
  const { kind, kinds, tiers: [first] } = column;
  const price = isOnOtherBasis(column, terms) ? onOtherBasis(terms, shown) : terms.price;
  const base = Number(price);
  const pieces = kind === "price" && Number(first.price) < base * DEEPEST_CUT ? packSize : 1;
  const countsPieces = isInPieces(terms, scale, column) && (pieces > 1 || packSize >= LARGE_PACK);
  const read = scaled(column.tiers, countsPieces ? packSize : 1, pieces);
  const isTotal = (at: number): boolean => kinds?.[at] === "total" && Number(read[at].price) > base;
  // "3 for £11" makes no whole pence each, so it is a bundle and no rate.
  if (read.some(({ minQuantity, price }, at) => isTotal(at) && Math.round(100 * Number(price)) % minQuantity)) return;
  const tiers = read.map(({ minQuantity, price }, at) => {
    const own = kinds?.[at] ?? kind;
    if (isTotal(at)) return { minQuantity, price: asMoney(Number(price) / minQuantity) };
    const off = own === "per cent off" ? base * Number(price) / 100 : Number(price);
    return { minQuantity, price: own.endsWith("off") ? asMoney(base - off) : price };
  });
  // In a sale the breaks may still be the old ones, and only those that beat it count.
  const priceBreaks = asScale(tiers.filter(({ price }) => Number(price) < base));
  const fits = isOnSale(shown, tiers[0].price) || priceBreaks && (kind !== "price" || first.minQuantity > 1);
  if (!price || !fits || Number(tiers[0].price) < base * DEEPEST_CUT) return undefined;
  const basis = kind === "price" || isOnOtherBasis(column, terms) ? column.includesTax : undefined;
  return { ...terms, scale, price, priceBreaks, priceIncludesTax: basis ?? priceIncludesTax, countsPieces };
}

/** Every break is below the price, and by as much as the page says that it saves. */
function isWholeScale({ price, priceBreaks = [], scale }: Terms, { tiers }: Column, shown: Shown[]): boolean {
  if (priceBreaks.length < tiers.length) return false;
  const saving = scale!.columns.find(({ kind }) => kind === "per cent off")?.tiers[0].price;
  return saving
    ? Math.abs(100 * (1 - Number(priceBreaks[0].price) / Number(price)) - Number(saving)) <= 1
    : !isOnSale(shown, tiers[0].price);
}

function isOnSale(shown: Shown[], firstBreak: Money): boolean {
  return shown.some(({ role, amount }) => role === "former" && Number(amount) >= Number(firstBreak));
}

/** Where the price is shown with its tax if it is without, and the reverse. */
function twinOf({ price, priceIncludesTax }: Terms, shown: Shown[]): Shown | undefined {
  return shown.find(({ amount }) =>
    priceIncludesTax !== undefined && ratesOf(price!, priceIncludesTax, amount).length > 0
  );
}

function onOtherBasis(terms: Terms, shown: Shown[]): Money | undefined {
  const { price, priceIncludesTax, taxRate } = terms;
  const twin = twinOf(terms, shown);
  if (twin || taxRate === undefined) return twin?.amount;
  return asMoney(Number(price) * (1 + taxRate / 100) ** (priceIncludesTax ? -1 : 1));
}

function isInPieces({ packSize = 1 }: Terms, { counted }: Scale, { tiers }: Column): boolean {
  return packSize > 1 && !COUNTS_PACKS.test(counted) && tiers.every(({ minQuantity }) => minQuantity % packSize === 0);
}

function scaled(tiers: PriceBreaks, perQuantity: number, perPrice: number): PriceBreaks {
  return tiers.map(({ minQuantity, price }) => ({
    minQuantity: minQuantity / perQuantity,
    price: perPrice === 1 ? price : asMoney(Number(price) * perPrice),
  }));
}

/** Makes the minimum and the multiple count what is sold, and leaves them out where they are 1. */
function withLimits(terms: Terms, evidence: Resolution["evidence"]): Terms {
  const { packSize = 1, minQuantity = 1, quantityStep = 1, isForPack } = terms;
  const said = `${evidence.minQuantity?.text} ${evidence.quantityStep?.text}`;
  const least = Math.max(minQuantity, quantityStep);
  const mayBePieces = packSize > 1 && least % packSize === 0 && !COUNTS_PACKS.test(said);
  const countsPieces = mayBePieces &&
    (terms.countsPieces || least === packSize || /pcs|pieces/.test(said) || packSize >= LARGE_PACK);
  // A pack of 100 that is ordered by the hundred is priced by the piece, unless the price says otherwise.
  if (countsPieces && !isForPack && !terms.countsPieces) {
    return quantityStep === packSize
      ? withLimits({ ...terms, packSize: undefined }, evidence)
      : { ...terms, price: undefined };
  }
  const inPacks = (count: number): number | undefined => {
    const sold = countsPieces ? Math.ceil(count / packSize) : count;
    return sold > 1 ? sold : undefined;
  };
  // A multiple that the minimum does not keep to is for something else.
  const step = (terms.minQuantity ?? quantityStep) % quantityStep === 0 ? quantityStep : 1;
  return { ...terms, minQuantity: inPacks(terms.minQuantity ?? step), quantityStep: inPacks(step) };
}
