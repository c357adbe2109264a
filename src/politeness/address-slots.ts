/** Caps the requests in flight to one IP address, which many small sites may share. */
export class AddressSlots {
  readonly #addresses = new Map<string, { taken: number; waiting: (() => void)[] }>();

  constructor(private readonly most: number) {}

  /** Waits for a slot, and keeps it until `done` resolves. */
  async take(address: string, done: Promise<void>): Promise<void> {
    const slots = this.#addresses.get(address) ?? { taken: 0, waiting: [] };
    this.#addresses.set(address, slots);
    if (slots.taken < this.most) slots.taken++;
    else await new Promise<void>((resolve) => slots.waiting.push(resolve));
    void done.then(() => {
      const next = slots.waiting.shift();
      if (next) next();
      else if (--slots.taken === 0) this.#addresses.delete(address);
    });
  }
}
