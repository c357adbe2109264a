const UNITS = ["kB", "MB", "GB", "TB"];

/** `240 kB`, `1.5 GB`. */
export function formatSize(bytes: number): string {
  const power = Math.max(0, UNITS.findLastIndex((_, index) => bytes >= 1000 ** (index + 1)));
  return `${Number((bytes / 1000 ** (power + 1)).toFixed(1))} ${UNITS[power]}`;
}
