// Made-up parts and words, the same for the same seed.

const BRANDS = "Arvel Brandt Corvane Delmar Eskdale Ferrum Galvia Holt".split(" ");
const FINISHES = "Stainless Brass Galvanised Nylon Ceramic Sealed Flanged Miniature".split(" ");
export const KINDS = "Bearing Coupling Valve Relay Bracket Pulley Gasket Sensor Spring Hinge Clamp Bush".split(" ");
const WORDS = `the a with for and of in to is are this each our designed suitable supplied machined tested rated fitted
  housing shaft thread seal surface load pressure temperature tolerance assembly workshop conveyor pump motor panel
  outdoor continuous light heavy standard precise durable compact smooth corrosion vibration moisture wear resists
  reduces allows keeps replaces mounts installation maintenance service life range grade finish edge bore face`
  .split(/\s+/);

export type Random = (below: number) => number;

/** Park and Miller's generator. */
export function seeded(seed: number): Random {
  let state = (seed * 7919 + 104_729) % 2_147_483_647;
  return (below) => (state = state * 48_271 % 2_147_483_647) % below;
}

export function productOf(shop: number, index: number) {
  const random = seeded(shop * 10_007 + index);
  const [brand, finish, kind] = [BRANDS, FINISHES, KINDS].map((list) => list[random(list.length)]);
  const name = `${finish} ${kind} ${4 + random(60)} mm`;
  const sku = `${kind.slice(0, 2).toUpperCase()}-${10_000 + index}`;
  return {
    name: `${brand} ${name}`,
    brand,
    kind,
    sku,
    mpn: `${brand[0]}${1000 + random(9000)}-${random(100)}`,
    price: 2 + random(20_000) / 100,
    stock: 1 + random(900),
    path: `/product/${`${name} ${sku}`.toLowerCase().replaceAll(" ", "-")}`,
  };
}

export type Product = ReturnType<typeof productOf>;

export function prose(random: Random, sentences: number) {
  return Array.from({ length: sentences }, () => {
    const words = Array.from({ length: 9 + random(10) }, () => WORDS[random(WORDS.length)]).join(" ");
    return `${words[0].toUpperCase()}${words.slice(1)}.`;
  }).join(" ");
}
