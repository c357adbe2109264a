// Frozen: users' databases hold digests of what this gives. To compare values differently, write another function.
export const IDENTITIES_V1 = { advertiser: firmIdentity };

/** What tells one firm from another, whatever its branch or legal form. */
export function firmIdentity(name: string): string {
  return name.toLowerCase().match(/[\p{L}\d]+/gu)?.find((word) => word !== "the") ?? name;
}
