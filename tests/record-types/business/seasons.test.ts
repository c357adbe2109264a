import assert from "node:assert/strict";
import { DAY } from "../../../src/core/time.ts";
import { extractBusiness } from "./profile.ts";

const inDays = (days) => new Date(Date.now() + days * DAY).toISOString().slice(0, 10);
const entry = (dayOfWeek, opens, from, through) => ({
  dayOfWeek,
  opens,
  closes: "17:00",
  ...from && { validFrom: inDays(from), validThrough: inDays(through) },
});

function hoursOf(...openingHoursSpecification) {
  const data = JSON.stringify({ "@type": "Bakery", name: "Millstone", openingHoursSpecification });
  return extractBusiness(`<script type="application/ld+json">${data}</script>`, "https://bakery.example/").data.hours;
}

Deno.test("of several seasons' hours, today's are read", () => {
  const winter = { sat: ["10:00-17:00"] };
  assert.deepEqual(hoursOf(entry("Saturday", "08:00", -270, -91), entry("Saturday", "10:00", -90, 90)), winter);
  assert.deepEqual(hoursOf(entry("Saturday", "10:00", -455, -275), entry("Saturday", "08:00", -274, -91)), winter);
});

Deno.test("a season replaces the usual hours on its days, and a holiday does not", () => {
  const usual = entry(["Friday", "Saturday"], "09:00");
  assert.deepEqual(hoursOf(usual, entry("Saturday", "10:00", -30, 30)), { fri: ["09:00-17:00"], sat: ["10:00-17:00"] });
  assert.deepEqual(hoursOf(usual, entry("Saturday", "10:00", -2, 2)), hoursOf(usual));
  assert.deepEqual(hoursOf(usual, entry("Saturday", "10:00", 30, 90)), hoursOf(usual));
});

Deno.test("seasons in the page's words are told by their dates, and the coming ones are given too", () => {
  const month = (ahead) =>
    new Date(Date.UTC(2001, new Date().getUTCMonth() + ahead)).toLocaleString("en", { month: "long", timeZone: "UTC" });
  const { data, findings } = extractBusiness(
    `<h2>Opening hours</h2><h3>Low season (${month(3)} to ${month(8)})</h3><p>Sat 10am-4pm<p>Sun 10am-2pm
    <h3>High season: 1st ${month(-3)} - end of ${month(2)}</h3><p>Sat 8am-6pm<p>Sun 9am-5pm`,
    "https://farm.example/",
  );
  assert.deepEqual(data.hours, { sat: ["08:00-18:00"], sun: ["09:00-17:00"] });
  const [next, after] = findings[0].seasons;
  const firstOf = (ahead) => Date.UTC(new Date().getUTCFullYear(), new Date().getUTCMonth() + ahead);
  assert.deepEqual([next.from, next.value.sat, after.from, after.value], [
    firstOf(3),
    ["10:00-16:00"],
    firstOf(9),
    data.hours,
  ]);
});
