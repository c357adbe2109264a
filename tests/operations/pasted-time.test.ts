import assert from "node:assert/strict";
import { assert as holds, integer, property } from "fast-check";
import { UsageError } from "../../src/core/errors.ts";
import { parseTime } from "../../src/operations/log/pasted-time.ts";

const MOMENT = Date.UTC(2026, 11, 25, 19, 35, 48);

Deno.test("times are read as logs and people write them", () => {
  for (
    const typed of [
      "2026-12-25T19:35:48Z",
      " 2026-12-25 19:35:48 UTC ",
      "2026-12-25T20:35:48+01:00",
      "2026-12-26 01:05:48.000 +0530",
      "25/Dec/2026:19:35:48 +0000",
      "[25/DEC/2026:14:35:48 -0500]",
      "Fri, 25 Dec 2026 19:35:48 GMT",
      String(MOMENT / 1000),
      String(MOMENT),
    ]
  ) assert.deepEqual(parseTime(typed), { at: MOMENT, hasZone: true, hasClock: true }, typed);
  assert.deepEqual(parseTime("2026/12/25 19:35:48"), { at: MOMENT, hasZone: false, hasClock: true });
  assert.deepEqual(parseTime("2026-12-25"), { at: Date.UTC(2026, 11, 25), hasZone: false, hasClock: false });
});

Deno.test("an ambiguous or impossible time is refused", () => {
  const bad = [
    "",
    "01/02/2026 10:00",
    "2026-02-30T10:00Z",
    "2026-12-25T24:00",
    "2026-12-25 10:61",
    "2026-12-25 10:00 EST",
  ];
  for (const typed of [...bad, "25/Foo/2026:10:00:00", "9".repeat(1e6)]) {
    assert.throws(() => parseTime(typed), UsageError);
  }
});

Deno.test("any moment survives being written in any zone", async () => {
  await holds(
    property(integer({ min: 0, max: 4e12 }), integer({ min: -48, max: 56 }), (at, quarters) => {
      const [minutes, pad] = [Math.abs(quarters) * 15, (figure) => String(Math.floor(figure)).padStart(2, "0")];
      const zone = `${quarters < 0 ? "-" : "+"}${pad(minutes / 60)}${pad(minutes % 60)}`;
      const local = new Date(at + quarters * 900_000);
      const [, day, month, year, clock] = local.toUTCString().split(" ");
      assert.equal(parseTime(local.toISOString().replace("Z", zone)).at, at);
      assert.equal(parseTime(`${day}/${month}/${year}:${clock} ${zone}`).at, at - at % 1000);
    }),
    { seed: 1 },
  );
});
