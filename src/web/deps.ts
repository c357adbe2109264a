import type { Policy } from "../policy/policy.ts";
import type { Store } from "../store/store.ts";

export interface WebDeps {
  store: Store;
  policy: Policy;
}
