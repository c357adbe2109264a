import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { hasHash, pageHash } from "../../src/crawl/stamp.ts";

Deno.test("a page's hash follows its bytes and how they may be read, and a released one is still known", () => {
  const [page, changed] = ["<p>£4.20", "<p>£2.40"].map((text) => new TextEncoder().encode(text));
  for (const hash of [pageHash(page, false), createHash("sha1").update("<p>£4.20false").digest("base64url")]) {
    const matches = [hasHash(page, false, hash), hasHash(changed, false, hash), hasHash(page, true, hash)];
    assert.deepEqual(matches, [true, false, false]);
  }
});
