/** How the parts of a page announce themselves. */
import { longPattern } from "../../../core/long-pattern.ts";
import { looselyAnyOf, phrases } from "../../../parse/values/phrases.ts";

/** "12 Kingsway, Hove": a house number, a name and a place, whatever the street is called. */
export const NUMBERED_ADDRESS = longPattern("u")`
  ^(?:\p{Lu}[\p{L}' ]{1,30}(?: \d{1,4}[a-zA-Z]?)?, )?\d{1,4}[a-zA-Z]?(?: ?[-–/&] ?\d{1,4}[a-zA-Z]?)?,?\x20
  (?![^,]{0,20}(?:[Rr]ooms?|[Rr]eceptions?|[Bb]aths?|[Ss]paces?|[Ss]toreys?|[Pp]hotos?|[Ii]mages)\b|(?:Jan|Febr)uary
  |(?:March|April|May|June|July|August|(?:Septem|Octo|Novem|Decem)ber)(?:,| \d))\p{Lu}[\p{L}'’. -]{2,40}, \p{Lu}`;

/** Words that make a line a sentence, and so neither a name nor an address. */
export const PROSE = phrases(`is, are, has, have, we, you, your, this, with, offers?, benefits?, located, situated,
  call, click, please, miles?, minutes?, view (?:on|map|all|more), back to`);

/** The site's name, after the advert's own part of a title. */
export const TITLE_SEPARATOR = / [|–—·»•-] | :: | by (?=[A-Z])/;

export const NOT_A_PHOTO = longPattern("i")`
  logo|icon|sprite|avatar|staff|team|negotiator|headshot|portrait|profile|agent[-_]?(?:photo|image|pic)|placeholder
  |blank|spacer|pixel|badge|floor[-_ ]?plan|(?<![a-z])epc|(?<![a-z])maps?(?![a-z])|staticmap|street[-_]?view|\.svg
  |\.gif`;

export const REFERENCE_LABEL = looselyAnyOf(`(?:property|listing|advert|ad|web|our) (?:reference|ref|id|code|number|no),
  reference, ref, mls®?(?: id)?, referencia, riferimento, rif, r[eé]f[eé]rence, objekt (?:nr|id|nummer)`);

export const PLOT = /\b(?:plot|home ?site) (?:no\.? ?)?#?(\d{1,4}[a-z]?)\b/i;
