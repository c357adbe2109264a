import { deepEqual, equal, match } from "node:assert/strict";
import { saveAdverts } from "../../support/adverts.ts";
import { testBot } from "../../support/bot.ts";
import { served, wordsOf } from "./support.ts";

Deno.test("the console searches by field, place and words, plots the points, and marks the box at fault", async () => {
  await using bot = await testBot({ preset: "property" });
  const adverts = Array.from({ length: 80 }, (_, index) => ({
    ...{ key: `A${index}`, address: `${index % 2 ? "Mill" : "<b>Fen</b>"} Road, Ely`, town: "Ely" },
    ...{ price: String(100_000 + 1000 * index), bedrooms: 2 + index % 2 },
    point: { lat: index < 70 ? 52.4 : 52.6, lon: 0.26 + index % 3 / 100 },
  }));
  await saveAdverts(bot, adverts);
  await using web = served(bot);
  const search = (query) => web.read(`/records?${new URLSearchParams(query)}`);
  const keysOn = ({ text }) => [...text.matchAll(/Property · A(\d+)/g)].map(([, key]) => Number(key));

  const first = await search({ near: "52.4,0.26", km: "5", bedrooms: "3", price: ">101000 <400,000", sort: "-price" });
  const [, next] = /href="([^"]+)">Next page/.exec(first.text);
  const odd = Array.from({ length: 34 }, (_, index) => 69 - 2 * index);
  deepEqual([...keysOn(first), ...keysOn(await web.read(next.replaceAll("&amp;", "&")))], odd);
  equal(first.text.match(/<circle cx=/g).length, 3);
  match(wordsOf(first), /30 records of this page, within 5 km of 52\.40, 0\.26/);

  const worded = await search({ q: "fen", sort: "price", price: "<105000" });
  deepEqual([keysOn(worded), worded.text.includes("<b>Fen")], [[0, 2, 4], false]);
  for (const [name, typed] of [["bedrooms", "many"], ["near", "Atlantis"]]) {
    const { status, text } = await search({ [name]: typed });
    equal(status, 400);
    match(text, new RegExp(`name="${name}"[^>]*aria-invalid="true"`));
  }
});
