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
