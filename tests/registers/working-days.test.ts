import assert from "node:assert/strict";
import { assert as holds, constantFrom, integer, property } from "fast-check";
import { workingDaysAfter } from "../../src/registers/takedowns/register.ts";

const due = (from, days, calendar = {}) =>
  new Date(workingDaysAfter(Date.parse(from), days, { holidays: [], time_zone: "Europe/London", ...calendar }))
    .toISOString();

Deno.test("a deadline is the end of a working day, past weekends and holidays", () => {
  assert.equal(due("2026-12-01T09:00Z", 2), "2026-12-03T23:59:59.999Z");
  assert.equal(due("2026-12-04T09:00Z", 2), "2026-12-08T23:59:59.999Z");
  assert.equal(due("2026-12-05T09:00Z", 1), "2026-12-07T23:59:59.999Z");
  assert.equal(due("2026-12-24T09:00Z", 2, { holidays: ["2026-12-25", "2026-12-28"] }), "2026-12-30T23:59:59.999Z");
});

Deno.test("days are those of the policy's time zone, across a change of the clocks", () => {
  assert.equal(due("2026-06-01T23:30Z", 1), "2026-06-03T22:59:59.999Z");
  assert.equal(due("2026-03-27T12:00Z", 1), "2026-03-30T22:59:59.999Z");
  assert.equal(due("2026-12-03T20:00Z", 1, { time_zone: "Pacific/Auckland" }), "2026-12-07T10:59:59.999Z");
});

Deno.test("counting in two steps gives the same deadline as counting in one", async () => {
  const moments = integer({ min: Date.UTC(2026, 0), max: Date.UTC(2028, 0) });
  const days = integer({ min: 1, max: 20 });
  const zones = constantFrom("Europe/London", "America/Santiago", "Asia/Kolkata");
  await holds(
    property(moments, days, days, zones, (from, first, second, time_zone) => {
      const calendar = { holidays: ["2026-12-25", "2027-01-01"], time_zone };
      const halfway = workingDaysAfter(from, first, calendar);
      assert.equal(workingDaysAfter(halfway, second, calendar), workingDaysAfter(from, first + second, calendar));
    }),
    { seed: 5 },
  );
});
