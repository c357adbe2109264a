// Frozen: users' databases hold digests of what this gives. To compare values differently, write another function.
export const IDENTITIES_V1 = {
  gtin: (gtin: string): string => gtin.padStart(14, "0"),
  delivery: ({ minDays, maxDays }: { minDays?: number; maxDays?: number }): string => `${minDays}-${maxDays}`,
};
