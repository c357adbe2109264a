import assert from "node:assert/strict";
import { parsePage } from "../../../src/parse/page.ts";
import { parsePhone } from "../../../src/parse/values/phones.ts";
import { findPostcodes } from "../../../src/parse/values/postcodes-v1.ts";
import { isSameName, labelledPages, squeezed } from "../../support/scorer.ts";
import { withoutSharedData } from "../../support/shared-data.ts";
import { adverts } from "./support.ts";

Deno.test("the labelled adverts keep the promises", { ignore: withoutSharedData }, () => {
  for (const { file, url, html, expected } of labelledPages("property")) {
    const [advert] = adverts(html, url);
    assert.ok(advert, file);
    const { imageUrls = [], ...facts } = advert.data;
    const page = parsePage(html, url);
    const shown = `${page.title} ${page.text}`.toLowerCase().match(/[\p{L}\d]+/gu)!;
    for (const word of String(facts.address ?? "").toLowerCase().match(/[\p{L}\d]+/gu) ?? []) {
      assert.ok(shown.includes(word), `${file}: "${word}" of the address is not shown`);
    }
    for (const [field, { text }] of Object.entries(advert.evidence)) {
      assert.ok(text.split(" ").length <= (field === "address" ? 14 : 9), `${file}: ${field} quotes "${text}"`);
    }
    const stored = JSON.stringify([facts, advert.evidence]);
    assert.doesNotMatch(stored, /@/, file);
    assert.doesNotMatch(stored + imageUrls, /\d\.\d{4,}(?:,|%2C)-?\d+\.\d{4}/, file);
    for (const { code } of findPostcodes(stored).filter(({ form }) => form === "unit")) {
      assert.ok(expected.postcode?.map(squeezed).includes(squeezed(code)), `${file}: ${code} is not the advert's`);
    }
    if (facts.branchPhone) assert.equal(parsePhone(String(facts.branchPhone), undefined)?.kind, "phone", file);
    if (facts.advertiser && expected.advertiser) {
      assert.ok(expected.advertiser.some((firm) => isSameName(facts.advertiser, firm)), `${file}: ${facts.advertiser}`);
    }
  }
});
