import { phrases } from "./phrases.ts";

/** The words that end, or on the continent begin, a street's name. */
export const STREET_WORDS = `road, rd, street, st, lane, ln, avenue, ave, close, drive, dr, way, court, ct, place, pl,
  gardens?, crescent, terrace, grove, hill, park, square, mews, row, walk, green, view, rise, wharf, quay, parade, end,
  approach, vale, chase, mead, croft, causeway, esplanade, promenade,
  boulevard, blvd, circle, cir, trail, highway, hwy, parkway, pkwy, broadway, pike, plaza, route, loop, calle, avenida,
  rua, via, viale, piazza, rue, [a-zà-ž]{2,20}(?:stra(?:ss|ß)e|straat|weg|laan|platz|gasse)`;

export const STREET: RegExp = phrases(STREET_WORDS);
