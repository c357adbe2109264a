import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { ResponseParser } from "../../src/net/http/response-parser.ts";
import { sharedData } from "./shared-data.ts";

/** Every labelled page of the shared data. */
export function savedPages() {
  return ["product", "product-more", "property", "business"].flatMap((folder) =>
    JSON.parse(readFileSync(sharedData(`${folder}/labels.json`), "utf8")).map(({ file, url }) => ({
      folder,
      file,
      url,
      bytes: gunzipSync(readFileSync(sharedData(`${folder}/${file}`))),
    }))
  );
}

/** Every answer in these recordings of whole sites. */
export function* recordedAnswers(files = readdirSync(sharedData("sites")).map((name) => `sites/${name}`)) {
  for (const file of files.filter((name) => name.endsWith(".warc.xz"))) {
    const warc = execFileSync("xz", ["-dc", sharedData(file)], { maxBuffer: 2 ** 30 });
    for (let at = 0; (at = warc.indexOf("WARC/1.0\r\n", at)) >= 0;) {
      const start = warc.indexOf("\r\n\r\n", at) + 4;
      const fields = warc.toString("utf8", at, start);
      at = start + Number(/^Content-Length: (\d+)/m.exec(fields)[1]);
      if (!fields.includes("WARC-Type: response")) continue;
      let head;
      const chunks = [];
      new ResponseParser({ onHead: (read) => head = read, onData: (chunk) => chunks.push(chunk) })
        .write(warc.subarray(start, at));
      yield { url: /^WARC-Target-URI: (\S+)/m.exec(fields)[1], ...head, bytes: Buffer.concat(chunks) };
    }
  }
}
