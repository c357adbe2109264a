import type { Element } from "domhandler";
import { type Cues, weigh } from "../../extract/candidates.ts";
import type { ItemRegion } from "../../extract/region.ts";
import type { Line } from "../../parse/html/lines.ts";
import { findPhones, parsePhone, type Phone } from "../../parse/values/phones.ts";
import { anchorsOf, hiddenText, isInPost, isSomeoneElses, type JoinedLines, shownText, siteCountry } from "./region.ts";
import { SIDE_LINE } from "./vocabulary.ts";
import { type BusinessDraft, type Cue, WEIGHTS } from "./weights.ts";

interface Mention {
  phone: Phone;
  element: Element;
  cues: Cues<Cue>;
}

const LINES_FROM_ADDRESS = 8;

/** The main number is the one that the page makes most of: labelled, linked, repeated, at the top or by the address. */
export function offerPhones(draft: BusinessDraft, site: ItemRegion, addresses: Line[]): void {
  const links = anchorsOf(site.page).filter(({ href }) => /^(?:tel|callto):/i.test(href)).slice(0, 50).flatMap(
    (anchor) => {
      const phone = parsePhone(anchor.href, siteCountry(site.page));
      return phone ? [{ ...anchor, phone }] : [];
    },
  );
  const linked = new Set(links.map(({ phone }) => phone.number));
  const shown = mentionsOn(shownText(site.page), site, addresses);
  // Where a link's words are a number, they are what the visitor takes away, whatever the link dials.
  const buttons = links.filter(({ text, element }) => !/\d{3}/.test(text) && site.owns(element))
    .map(({ phone, element }): Mention => ({ phone, element, cues: ["a hidden or linked number"] }));
  const hidden = shown.length > 0 ? [] : mentionsOn(hiddenText(site.page), site, []);

  for (const [number, mentions] of Map.groupBy([...shown, ...buttons, ...hidden], ({ phone }) => phone.number)) {
    const isVoice = mentions.some(({ phone }) => phone.kind !== "fax" && phone.isLabelled);
    if (!isVoice && mentions.some(({ phone }) => phone.kind === "fax")) continue;
    const [{ phone, element, cues }, ...repeats] = mentions.filter(({ phone }) => phone.kind !== "fax")
      .sort((a, b) => weigh(WEIGHTS, b.cues) - weigh(WEIGHTS, a.cues));
    const stress: Cues<Cue> = [["a repeated number", repeats.length], linked.has(number) && "also linked"];
    const isShown = cues[0] === "a number on the page";
    draft.offer({ phones: [number] }, { text: phone.text, element }, ...cues, ...isShown ? stress : []);
  }
}

function mentionsOn(joined: JoinedLines, site: ItemRegion, addresses: Line[]): Mention[] {
  return findPhones(joined.text, siteCountry(site.page)).flatMap((phone, rank): Mention[] => {
    const { line, offset } = joined.locate(phone.index);
    if (isSomeoneElses(joined, line, offset)) return [];
    const { element } = line;
    if (isInPost(site.page, element)) return [{ phone, element, cues: ["a number in a post"] }];
    if (joined.isHidden) return [{ phone, element, cues: ["a hidden or linked number"] }];
    const before = joined.text.slice(Math.max(0, phone.index - 30), phone.index);
    const label = before.split(/\d{3}/).at(-1)!.trimEnd().split("\n").at(-1)!;
    const cues: Cues<Cue> = [
      "a number on the page",
      phone.isLabelled && "labelled",
      rank === 0 && "the page's first",
      addresses.some(({ index }) => Math.abs(line.index - index) <= LINES_FROM_ADDRESS) && "by the address",
      line.region !== "main" && "outside the main text",
      phone.kind === "mobile" && "a mobile",
      SIDE_LINE.test(label) && !/\bcall\b/i.test(label) && "a line for one purpose",
    ];
    return [{ phone, element, cues }];
  });
}
