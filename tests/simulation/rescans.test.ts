import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { audit } from "../../src/audit/audit.ts";
import { DAY, SECOND } from "../../src/core/time.ts";
import { rescan } from "../../src/operations/review/rescan.ts";
import { acceptAll, confirmBest, reviews } from "../../src/records/review.ts";
import { addConsent } from "../../src/registers/consents.ts";
import { BRANCHES, salonPages } from "../support/salon.ts";
import { breachesIn } from "./checker.ts";
import { BOT, SEED, Simulation } from "./simulation.ts";

const [DAYS, EVERY] = [182, 9];
const PHONES = ["0113 496 0123", "0113 496 0777", "0113 496 0888"];
const ADDRESSES = ["12 Mill Road, Leeds LS1 4AP", "7 Canal Street, Leeds LS11 5PS", "90 Otley Road, Leeds LS6 3PX"];
const CLOSING = { "5pm": "17:00", "6pm": "18:00", "7pm": "19:00" };
const SPANS = { "9am - 5pm": "09:00-17:00", "8am - 6pm": "08:00-18:00", "10am - 4pm": "10:00-16:00" };

/** Each has few choices, so that a site often goes back to what it said before. */
const CHANGES = {
  number: (facts, { pick }) => facts.phone = pick(PHONES),
  "second line": (facts) => facts.second = facts.second ? "" : "0113 496 0456",
  move: (facts, { pick }) => facts.address = pick(ADDRESSES),
  hours: (facts, { pick }) => facts.closes = pick(Object.keys(CLOSING)),
  price: (facts, { pick }) => facts.price = pick(["18", "20", "22"]),
  "branch opens or closes"(facts, { pick }) {
    const branch = pick(BRANCHES);
    const others = facts.branches?.filter(({ town }) => town !== branch.town) ??
      [pick(BRANCHES.filter((one) => one !== branch))];
    const open = others.length === facts.branches?.length || !facts.branches ? [...others, { ...branch }] : others;
    facts.branches = open.length > 1 ? open.map((one) => ({ ...one })) : undefined;
  },
  "branch changes"(facts, { pick }) {
    const branch = pick(facts.branches ?? [{ phone: "" }]);
    Object.assign(
      branch,
      pick([{ hours: pick(Object.keys(SPANS)) }, { phone: branch.phone.slice(0, -1) + pick([7, 8]) }]),
    );
  },
};

function firm(name) {
  const facts = { phone: PHONES[0], second: "0113 496 0456", address: ADDRESSES[0], closes: "5pm", price: "18" };
  const pages = salonPages(facts);
  return {
    name,
    facts,
    log: [],
    reply({ pathname }, sent) {
      const body = pages[pathname]?.();
      if (typeof body !== "string") return { status: 404 };
      const etag = `"${createHash("sha1").update(body).digest("hex")}"`;
      return sent["if-none-match"] === etag ? { status: 304 } : { headers: { etag }, body };
    },
  };
}

const dialled = (phone) => `+44${phone.slice(1).replaceAll(" ", "")}`;

/** What the site says, in the form of `summary`. */
function truthOf({ phone, second, address, closes, price, branches }) {
  return {
    phones: [phone, !branches && second].filter(Boolean).map(dialled).sort(),
    place: branches ? [] : [address, address.split("Leeds ")[1], `09:00-${CLOSING[closes]}`],
    locations: branches?.map((one) => [one.town, one.address, dialled(one.phone), SPANS[one.hours]].join()).sort(),
    prices: [price, "25", "60"],
  };
}

function summary({ phones, address, postcode, hours, locations, services }) {
  return {
    phones: phones.toSorted(),
    place: [address, postcode, hours?.mon[0]].filter(Boolean),
    locations: locations?.map((one) => [one.name, one.address, one.phones, one.hours?.mon].join()).sort(),
    prices: services.map(({ price }) => price).sort(),
  };
}

Deno.test(`six months of rescans, for owners who accept every proposal or none (seed ${SEED})`, async () => {
  await using simulation = new Simulation(24);
  const firms = ["eager-1", "eager-2", "eager-3", "silent"].map((name) => firm(`${name}.example`));
  const [wrong, proposed] = [[], new Set()];
  for (const server of firms) {
    const { name: host, facts } = server;
    const owner = () => ({ by: "owner", host, policy: simulation.policy });
    let expected = truthOf(facts);
    simulation.tell(0.01 * DAY, server, "consented", (store) => addConsent(store, host, { kind: "owner" }));
    simulation.at(2.5 * DAY, () => confirmBest(simulation.store, host, owner()));
    for (let day = 3.5; day < DAYS - 2; day += EVERY) {
      simulation.at(day * DAY, async () => {
        for (let changes = 0; changes < 3; changes++) {
          simulation.chance.pick(Object.values(CHANGES))(facts, simulation.chance);
        }
        await rescan(simulation.store, simulation.policy, { host });
      });
      simulation.at((day + 1) * DAY, async (now) => {
        const { store } = simulation;
        const changes = async () =>
          (await Array.fromAsync(reviews(store.db, now, { host })))[0].entries.filter(({ change }) => change);
        for (const { change, field } of await changes()) proposed.add(`${change} ${field}`);
        if (host.startsWith("eager")) {
          await acceptAll(store, host, "changes", owner());
          expected = truthOf(facts);
          wrong.push(...(await changes()).map(({ field }) => ({ host, day, unchecked: field })));
        }
        const exported = summary((await Array.fromAsync(store.records())).find(({ key }) => key === host).data);
        if (JSON.stringify(exported) !== JSON.stringify(expected)) wrong.push({ host, day, exported, expected });
      });
    }
  }
  await simulation.run(DAYS, firms, { preset: "business" });

  assert.deepEqual(wrong.slice(0, 2), []);
  const kinds = ["new", "replaces", "gone"].flatMap((change) => [`${change} phones`, `${change} locations`]);
  assert.deepEqual([...kinds, "replaces address", "replaces hours"].filter((kind) => !proposed.has(kind)), []);
  const { store, policy, clock } = simulation;
  const versions = await store.db.selectFrom("changes").select("id").where("key", "=", "silent.example").execute();
  assert.equal(versions.length, 1);
  const userAgent = `${BOT}/1.0 (+https://bot.example/bot)`;
  const terms = { name: BOT, userAgent, gap: 2 * SECOND, business: true, until: clock.now() };
  assert.deepEqual(firms.flatMap(({ log }) => breachesIn(log, terms)), []);
  assert.deepEqual((await audit(store, policy)).breaches, []);
});
