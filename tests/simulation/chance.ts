/** Seeded randomness (a 32-bit linear congruential generator), so that a failure can be run again. */
export function chanceFrom(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const between = (low: number, high: number) => Math.floor(low + next() * (high - low));
  return { next, between, pick: <T>(items: readonly T[]) => items[between(0, items.length)] };
}

export type Chance = ReturnType<typeof chanceFrom>;
