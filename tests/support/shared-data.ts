import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Other people's labelled data, read in place from beside the checkout. Tests that need it are skipped without it. */
export function sharedData(path: string) {
  return fileURLToPath(new URL(`../../../shared/data/${path}`, import.meta.url));
}

export const withoutSharedData = !existsSync(sharedData(""));
