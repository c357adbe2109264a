import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { ADVERT_CHECKS } from "../../src/record-types/property/audit.ts";
import { adverts } from "../record-types/property/support.ts";
import { sharedData, withoutSharedData } from "../support/shared-data.ts";

Deno.test("the records of real adverts raise no alarm", { ignore: withoutSharedData }, () => {
  const records = JSON.parse(readFileSync(sharedData("property/labels.json"), "utf8"))
    .flatMap(({ file, url }) => adverts(gunzipSync(readFileSync(sharedData(`property/${file}`))), url));
  assert.ok(records.length > 0);
  assert.deepEqual(records.flatMap((record) => ADVERT_CHECKS.map(([, check]) => check(record))).filter(Boolean), []);
});
