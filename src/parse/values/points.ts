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

export const KM_IN_A_DEGREE = 111.195;

/** As a column holds it. */
export function inHundredths({ lat, lon }: Point): Point {
  return { lat: Math.round(lat * 100), lon: Math.round(lon * 100) };
}

/** How much shorter a degree east is than a degree north, halfway from `lat` to another: `level - slope * other`. */
export function narrowingAt(lat: number): { level: number; slope: number } {
  const radians = Math.PI / 180;
  const slope = Math.sin(lat * radians) * radians / 2;
  return { level: Math.cos(lat * radians) + slope * lat, slope };
}

/** It needs only arithmetic on `to`, so that SQL can do the same. Over 500 km it errs by less than 1 km. */
export function kmBetween(from: Point, to: Point): number {
  const { level, slope } = narrowingAt(from.lat);
  return KM_IN_A_DEGREE * Math.hypot(to.lat - from.lat, (to.lon - from.lon) * (level - slope * to.lat));
}
