import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import zlib from "node:zlib";
import * as fc from "fast-check";
import { VisitError } from "../../src/core/errors.ts";
import { ACCEPT_ENCODING, gunzipIfPacked, inflate } from "../../src/net/inflate.ts";

const MIB = 1024 * 1024;
const ROOMY = { wireBytes: 10 * MIB, bytes: 10 * MIB };
const PACKERS: Record<string, (bytes: Uint8Array) => Uint8Array> = {
  "identity": (bytes) => bytes,
  "gzip": zlib.gzipSync,
  "X-GZip": zlib.gzipSync,
  "deflate": zlib.deflateSync,
  "br": (bytes) => zlib.brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 3 } }),
  "Deflate": zlib.deflateRawSync,
  "zstd": zlib.zstdCompressSync,
  "none": (bytes) => bytes,
  "aws-chunked, gzip": zlib.gzipSync,
  "deflate, gzip": (bytes) => zlib.gzipSync(zlib.deflateSync(bytes)),
};
const PAGE = Buffer.from(Array.from({ length: 5000 }, (_, n) => `<p>${n}</p>`).join(""));
const LARGE = Buffer.from(randomBytes(MIB).toString("hex"));

async function* chunked(bytes: Uint8Array, size = 50_000, failure?: Error) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
  if (failure) throw failure;
}

async function read(body: AsyncIterable<Uint8Array>) {
  const chunks = [];
  try {
    for await (const chunk of body) chunks.push(chunk);
  } catch (error) {
    assert.ok(error instanceof VisitError, String(error));
    return { bytes: Buffer.concat(chunks), chunks, failure: error.failure };
  }
  return { bytes: Buffer.concat(chunks), chunks };
}

Deno.test("any body, in any encoding and chunks, gives exactly what fits under the cap", async () => {
  const bodies = fc.uint8Array({ maxLength: 2000, size: "max" });
  const encodings = fc.constantFrom("identity", "X-GZip", "deflate", "Deflate", "zstd", ...ACCEPT_ENCODING.split(", "));
  await fc.assert(
    fc.asyncProperty(
      bodies,
      encodings,
      fc.integer({ min: 1, max: 500 }),
      fc.nat(3000),
      async (body, name, size, cap) => {
        const { bytes, failure } = await read(
          inflate(chunked(PACKERS[name](body), size), name, { ...ROOMY, bytes: cap }),
        );
        assert.ok(bytes.equals(body.subarray(0, cap)));
        assert.equal(failure, body.length > cap ? "body-too-large" : undefined);
      },
    ),
    { seed: 1 },
  );
});

for (const [name, pack] of Object.entries(PACKERS)) {
  Deno.test(`${name}: a large body streams, and may fill both caps exactly`, async () => {
    const packed = pack(LARGE);
    const limits = { wireBytes: packed.length, bytes: LARGE.length };
    const { bytes, failure } = await read(inflate(chunked(packed), name, limits));
    assert.equal(failure, undefined);
    assert.ok(bytes.equals(LARGE));
  });

  Deno.test(`${name}: the start is kept when the wire cap or the body's own error ends it`, async () => {
    const packed = pack(LARGE);
    for (const length of [200_000, 700_000]) {
      const capped = await read(inflate(chunked(packed), name, { ...ROOMY, wireBytes: length }));
      const late = new VisitError("timeout", "too slow");
      const failed = await read(inflate(chunked(packed.subarray(0, length), 50_000, late), name, ROOMY));
      assert.deepEqual([capped.failure, failed.failure], ["body-too-large", "timeout"]);
      for (const { bytes } of [capped, failed]) assert.ok(bytes.subarray(0, length).equals(LARGE.subarray(0, length)));
    }
  });

  Deno.test(`${name}: an empty body is empty`, async () => {
    assert.deepEqual(await read(inflate(chunked(Buffer.alloc(0)), name, ROOMY)), {
      bytes: Buffer.alloc(0),
      chunks: [],
    });
  });

  Deno.test(`${name}: a reader that stops early releases the body`, async () => {
    const released = Promise.withResolvers<void>();
    async function* body() {
      try {
        yield* chunked(pack(LARGE));
      } finally {
        released.resolve();
      }
    }
    for await (const chunk of inflate(body(), name, ROOMY)) {
      assert.equal(chunk[0], LARGE[0]);
      break;
    }
    await released.promise;
  });
}

for (const name of ["gzip", "br", "deflate", "zstd"]) {
  Deno.test(`${name}: a bomb comes in small chunks, up to the cap`, async () => {
    const { bytes, chunks, failure } = await read(inflate(chunked(PACKERS[name](Buffer.alloc(64 * MIB))), name, ROOMY));
    assert.deepEqual([bytes.length, failure], [ROOMY.bytes, "body-too-large"]);
    assert.ok(chunks.every((chunk) => chunk.length <= 2 * MIB));
  });

  Deno.test(`${name}: no shortened body passes for a whole one`, async () => {
    const packed = PACKERS[name](PAGE.subarray(0, 2000));
    for (let length = 1; length < packed.length; length++) {
      assert.ok((await read(inflate(chunked(packed.subarray(0, length)), name, ROOMY))).failure, `${length} bytes`);
    }
  });
}

for (const name of ["gzip", "br", "deflate"]) {
  Deno.test(`${name}: truncated data is cut off, and other data is a bad encoding`, async () => {
    for (const body of [PAGE, LARGE]) {
      const packed = PACKERS[name](body);
      for (const length of [1, packed.length >> 1, packed.length - 1]) {
        assert.equal((await read(inflate(chunked(packed.subarray(0, length)), name, ROOMY))).failure, "cut-off");
      }
    }
    assert.equal((await read(inflate(chunked(PAGE), name, ROOMY))).failure, "bad-encoding");
  });

  Deno.test(`${name}: padding, a comment or a lost last chunk after the data is ignored`, async () => {
    const lost = new VisitError("cut-off", "the server closed the connection");
    for (const body of [PAGE, LARGE]) {
      const packed = PACKERS[name](body);
      for (const rest of [Buffer.alloc(200_000), Buffer.from("\n"), Buffer.from("<!-- cached at noon -->")]) {
        for (const [size, ending] of [[50_000], [packed.length], [50_000, lost]]) {
          const sent = chunked(Buffer.concat([packed, rest]), size, ending);
          const { bytes, failure } = await read(inflate(sent, name, ROOMY));
          assert.equal(failure, undefined, `${rest.length} bytes more, in chunks of ${size}`);
          assert.ok(bytes.equals(body));
        }
      }
    }
  });
}

Deno.test("a gzip bomb that understates its size is capped all the same", async () => {
  const bomb = Buffer.concat([zlib.gzipSync(Buffer.alloc(64 * MIB)), zlib.gzipSync("small")]);
  const { chunks, failure } = await read(inflate(chunked(bomb), "gzip", ROOMY));
  assert.equal(failure, "body-too-large");
  assert.ok(chunks.every((chunk) => chunk.length <= 2 * MIB));
});

Deno.test("a wrong checksum, an unknown encoding and a pile of encodings are bad encodings", async () => {
  const damaged = zlib.gzipSync(PAGE);
  damaged[damaged.length - 6] ^= 1;
  for (const name of ["gzip", "zstd", "constructor", "gzip, gzip, gzip"]) {
    assert.equal((await read(inflate(chunked(damaged), name, ROOMY))).failure, "bad-encoding");
  }
});

Deno.test("a label that names no coding is ignored, unless the body is no text", async () => {
  for (const name of ["none", "UTF-8", "8bit", "text/html; charset=utf-8", "gzip;q=1.0"]) {
    for (const sent of [PAGE, zlib.gzipSync(PAGE)]) {
      assert.ok((await read(inflate(chunked(sent), name, ROOMY))).bytes.equals(PAGE), name);
    }
    assert.equal(
      (await read(inflate(chunked(PAGE, 999, new VisitError("cut-off", "")), name, ROOMY))).failure,
      "cut-off",
    );
  }
  assert.equal((await read(inflate(chunked(zlib.deflateSync(PAGE)), "compress", ROOMY))).failure, "bad-encoding");
});

Deno.test("gzip's optional header fields are passed over", async () => {
  const packed = zlib.gzipSync(PAGE);
  packed[3] = 2 | 4 | 8 | 16;
  const fields = Buffer.from("\x03\0a\0csitemap.xml\0a comment\0", "latin1");
  const header = Buffer.concat([packed.subarray(0, 10), fields]);
  const checksum = zlib.crc32(header);
  const sent = Buffer.concat([header, Buffer.of(checksum, checksum >> 8), packed.subarray(10), Buffer.from("\n")]);
  const { bytes, failure } = await read(inflate(chunked(sent, 7), "gzip", ROOMY));
  assert.deepEqual([bytes.equals(PAGE), failure], [true, undefined]);
});

Deno.test("a sitemap is gunzipped by its first bytes, member after member, and capped either way", async () => {
  const members = Buffer.concat([zlib.gzipSync(PAGE.subarray(0, 99)), zlib.gzipSync(PAGE.subarray(99))]);
  for (const file of [PAGE, zlib.gzipSync(PAGE), members]) {
    assert.ok((await read(gunzipIfPacked(chunked(file, file === PAGE ? 999 : 1), MIB))).bytes.equals(PAGE));
    const { bytes, failure } = await read(gunzipIfPacked(chunked(file), PAGE.length - 1));
    assert.deepEqual([bytes.length, failure], [PAGE.length - 1, "body-too-large"]);
  }
  assert.deepEqual([...(await read(gunzipIfPacked(chunked(Buffer.of(0x1f)), MIB))).bytes], [0x1f]);
});
