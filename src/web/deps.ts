import type { Policy } from "../policy/policy.ts";
import type { Store } from "../store/store.ts";

export interface WebDeps {
  store: Store;
  policy: Policy;
}

/** The address at which outsiders reach `path` of the public pages. With no such address known, `path` itself. */
export function publicUrl({ serve, identity }: Policy, path: string): string {
  const base = serve.public_url ?? (identity.info_url && new URL(identity.info_url).origin);
  return (base ?? "").replace(/\/$/, "") + path;
}
