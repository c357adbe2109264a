import type { Clock } from "../core/clock.ts";
import { VisitError } from "../core/errors.ts";
import type { Transport } from "../core/http.ts";
import type { HostFrontier } from "../frontier/host-frontier.ts";
import type { MemoryBudget } from "./memory-budget.ts";

/** A frontier whose gap is over, with its host's checked addresses or the reason that there are none. */
export interface Ready {
  frontier: HostFrontier;
  addresses: string[] | VisitError;
}

/** Does all the waiting, so that nothing comes between admission and sending. */
export function wait(
  { clock, transport, slots, memory }: {
    clock: Clock;
    transport: Transport;
    slots: AddressSlots;
    memory: MemoryBudget;
  },
): TransformStream<HostFrontier, Ready> {
  return new TransformStream({
    async transform(frontier, next): Promise<void> {
      const addresses = await transport.resolve(frontier.visit.url.hostname).catch((error) => {
        if (error instanceof VisitError) return error;
        frontier.settled.resolve();
        throw error;
      });
      const rest = frontier.readyAt - clock.monotonic();
      if (rest > 0) await clock.sleep(rest);
      await memory.room();
      if (Array.isArray(addresses)) await slots.take(addresses[0], frontier.settled.promise);
      next.enqueue({ frontier, addresses });
    },
  });
}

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
