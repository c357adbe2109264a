// Whether a site's own ids for its items, as in its basket forms, are enough to know an item by.
import type { IdBelief } from "../../records/identity/twins.ts";
import { isHeld, type Kind, weigh } from "./beliefs.ts";
import { type Profile, rest } from "./resting.ts";

/** Its subject is a record type. An id that turns up on a different item contradicts it. */
export const STEADY_IDS: Kind<null> = {
  name: "steady-ids",
  needs: 3,
  needsAgain: 20,
  does: "choose",
  describe: (type) => `pages with the same id show the same ${type}, even under another name or picture`,
};

export function idBelief(profile: Profile, page: number): IdBelief {
  return async ({ type: subject, id: witness, agrees, decides }) => {
    const belief = await weigh(profile, STEADY_IDS, { subject, agrees, witness });
    // Also while it is not held, so that the page is read again once it is.
    if (decides) await rest(profile, [page], [belief]);
    return isHeld(belief);
  };
}
