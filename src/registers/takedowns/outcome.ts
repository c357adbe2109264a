// What became of a request, for the command, the console and the API alike.
import { count } from "../../core/text.ts";
import type { Takedown } from "./register.ts";

export type TakedownOutcome = "removed" | "corrected" | "nothing-matched";

/** Undefined until it is done, and for a removal from format 1, which did not keep count. */
export function outcomeOf({ state, kind, action, matched, earlier }: Takedown): TakedownOutcome | undefined {
  if (state !== "done" || matched === null && kind === "remove") return undefined;
  return matched === 0 && !earlier ? "nothing-matched" : (action ?? kind) === "remove" ? "removed" : "corrected";
}

/** For staff, once they have confirmed it. `erased` is their front's word for a removal. */
export function confirmedWords(
  { action, matched, earlier }: Partial<Pick<Takedown, "action" | "matched" | "earlier">>,
  erased: string,
): string {
  if (matched) return `${action === "remove" ? erased : "Corrected"} ${count(matched, "record")}.`;
  if (earlier) return `It had been removed already, by ${earlier}.`;
  return "No record matches it, so nothing was removed. One that matches later is kept out. If the advert is there " +
    "under another address, amend the request.";
}

export function undoneWords({ wasActedOn, pages }: { wasActedOn: boolean; pages: number }): string {
  if (!wasActedOn) return "The request is open again.";
  const next = pages === 0
    ? "It had touched no page."
    : `The records stay as they are until a crawl has read ${count(pages, "page")} again.`;
  return `Undone, and the request is open again. ${next}`;
}
