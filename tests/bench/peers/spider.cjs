// Usage: spider.cjs SEEDS. Follows each site's own links, and stores nothing.
// Its Node binding has no setting for one request at a time, so it may send a site several.
const { readFileSync } = require("node:fs");
const { argv } = require("node:process");
const { Website } = require("@spider-rs/spider-rs");

for (const seed of JSON.parse(readFileSync(argv[2], "utf8"))) {
  new Website(seed).withUserAgent("BenchBot/1.0").withRespectRobotsTxt(true).withDelay(0).build().crawl();
}
