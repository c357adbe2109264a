import assert from "node:assert/strict";
import * as fc from "fast-check";
import { DAY, MINUTE } from "../../src/core/time.ts";
import { retryAfter } from "../../src/net/headers.ts";

const now = Date.UTC(2026, 10, 6, 8, 0, 0);
const wait = (value?: string | string[], date?: string) => retryAfter({ "retry-after": value, date }, now);

Deno.test("seconds are never shortened, up to ten years", () => {
  assert.deepEqual(["0", " 120 ", "1.5", "0.0001", "31536000"].map((v) => wait(v)), [0, 120_000, 1500, 1, 365 * DAY]);
  assert.equal(wait("9".repeat(400)), 3653 * DAY);
  assert.equal(wait(["5", "soon", "60"]), MINUTE);
});

Deno.test("the three date forms are UTC, and measured against the site's own clock", () => {
  for (const date of ["Fri, 06 Nov 2026 08:49:00 GMT", "Friday, 06-Nov-26 08:49:00 GMT", "Fri Nov  6 08:49:00 2026"]) {
    assert.equal(wait(date), 49 * MINUTE);
    assert.equal(wait(date, "nonsense"), 49 * MINUTE);
    assert.equal(wait(date, "Fri, 06 Nov 2026 07:00:00 GMT"), 109 * MINUTE);
  }
  assert.equal(wait("Sunday, 06-Nov-94 08:49:37 GMT"), 0);
  assert.equal(wait("Sunday, 06-Nov-60 08:49:37 GMT"), 3653 * DAY);
});

Deno.test("garbage gives no wait", () => {
  for (
    const value of [
      undefined,
      "",
      "-5",
      "1e3",
      "soon",
      "Fri, 06 Foo 2026 08:49:00 GMT",
      "Fri, 45 Nov 2026 08:49:00 GMT",
    ]
  ) {
    assert.equal(wait(value), undefined, value);
  }
});

Deno.test("any date within ten years gives its exact distance", async () => {
  await fc.assert(
    fc.property(
      fc.nat(300_000_000),
      (seconds) => wait(new Date(now + seconds * 1000).toUTCString()) === seconds * 1000,
    ),
    { seed: 1 },
  );
});

Deno.test("seconds are read with a unit, or joined into a list", () => {
  for (const value of ["120s", "120 seconds", "60, 120"]) {
    assert.equal(retryAfter({ "retry-after": value }, 0), 120_000);
  }
});
