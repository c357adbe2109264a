/** Degrees north and east. */
export interface Point {
  lat: number;
  lon: number;
}

/** To two decimal places, which is about a kilometre. Undefined if there is no such place, or for 0, 0: "no pin". */
export function coarsePoint(lat: number, lon: number): Point | undefined {
  if (!(Math.abs(lat) <= 90 && Math.abs(lon) <= 180) || lat === 0 && lon === 0) return undefined;
  // Adding 0 turns -0 into 0.
  const rounded = (degrees: number): number => Number(degrees.toFixed(2)) + 0;
  return { lat: rounded(lat), lon: rounded(lon) };
}
