import { deepEqual, equal, match, ok, throws } from "node:assert/strict";
import * as fc from "fast-check";
import { UsageError } from "../../src/core/errors.ts";
import { HOUR } from "../../src/core/time.ts";
import { parseTime } from "../../src/operations/log/pasted-time.ts";
import { traceRequest } from "../../src/operations/log/trace.ts";
import { parseLogLine } from "../../src/parse/log-line.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite } from "../support/mock-site.ts";
import { served, wordsOf } from "../web/console/support.ts";

function apacheTime(at) {
  const [, day, month, year, clock] = new Date(at).toUTCString().split(" ");
  return `${day}/${month}/${year}:${clock} +0000`;
}

const combined = ({ ip, at, method, path, agent }) =>
  `${ip} - - [${apacheTime(at)}] "${method} ${path} HTTP/1.1" 200 512 "https://ref.example/" "${agent}"`;
const w3c = (at, gap) => new Date(at).toISOString().slice(0, 19).replace("T", gap);
const parted = (path) => [...path.split("?"), "-"].slice(0, 2);

/** Each format, and whether it names the host. */
const FORMATS = [
  [combined, false],
  [(hit) => `/var/log/nginx/access.log.1:${combined(hit)} "-"`, false],
  [(hit) => `> ${combined(hit).replace(" 200 ", "\r\n> 200 ")}`, false],
  [(hit) => `${combined({ ...hit, ip: "10.0.0.2" })} "${hit.ip}"`, false],
  [(hit) => `${hit.host}:443 ${combined(hit)}`, true],
  [(hit) => combined(hit).replace(/\[.*?\]/, `[${w3c(hit.at - 5 * HOUR, " ")} -0500]`), false],
  [(hit) => combined(hit).replace(/\[.*?\]/, `[${new Date(hit.at).toUTCString()}]`), false],
  [
    ({ ip, at, method, path, agent, host }) =>
      `${w3c(at, "T")}+00:00 heroku[router]: at=info method=${method} path="${path}" host=${host} ` +
      `fwd="${ip}, 10.0.0.2" user_agent="${agent}" status=200`,
    true,
  ],
  [
    ({ ip, at, method, path, agent }) =>
      `${w3c(at, " ")} 10.0.0.5 ${method} ${parted(path).join(" ")} 443 - ${ip} ${
        agent.replaceAll(" ", "+")
      } - 200 0 0 15`,
    false,
  ],
  [
    ({ ip, at, method, path, agent, host }) =>
      [
        w3c(at, "\t"),
        "LHR50",
        512,
        ip,
        method,
        "d1.cloudfront.net",
        parted(path)[0],
        200,
        "-",
        encodeURI(agent),
        parted(path)[1],
        "-",
        "Miss",
        "abc==",
        host,
      ].join("\t"),
    true,
  ],
  [
    ({ ip, at, method, path, agent, host }) =>
      JSON.stringify({
        ts: at / 1000,
        request: { remote_ip: ip, method, host, uri: path, headers: { "User-Agent": [agent] } },
      }),
    true,
  ],
  [
    ({ ip, at, method, path, agent }) =>
      JSON.stringify({
        remote_addr: ip,
        time_local: apacheTime(at),
        request: `${method} ${path} HTTP/2.0`,
        http_user_agent: agent,
      }),
    false,
  ],
];

Deno.test("a line of each common log gives its time, request, address and user agent", () => {
  const hit = fc.record({
    ip: fc.constantFrom("203.0.113.7", "2001:db8::7"),
    at: fc.integer({ min: 1_700_000_000, max: 1_900_000_000 }).map((seconds) => seconds * 1000),
    method: fc.constantFrom("GET", "POST"),
    path: fc.constantFrom("/", "/p/6204-2RS", "/p?id=7&size=%C3%A9"),
    host: fc.constant("www.shop.example"),
    agent: fc.constantFrom("Mozilla/5.0 (compatible; TestBot/1.0)", "curl/8.1"),
  });
  fc.assert(
    fc.property(hit, fc.constantFrom(...FORMATS), (hit, [write, hasHost]) => {
      const { at, method, target, ip, userAgent, host } = parseLogLine(write(hit));
      deepEqual([parseTime(at).at, method, target, ip, userAgent], [hit.at, hit.method, hit.path, hit.ip, hit.agent]);
      equal(host?.replace(":443", ""), hasHost ? hit.host : undefined);
    }),
    { seed: 16, numRuns: 300 },
  );
  const balancer =
    'https 2026-12-25T19:35:48.186641Z app/shop/50dc 203.0.113.7:2817 10.0.0.1:80 0.0 0.1 0.0 200 200 34 366 "GET https://shop.example:443/p/1 HTTP/1.1" "curl/8.1" ECDHE TLSv1.2';
  const { ip, target, userAgent } = parseLogLine(balancer);
  deepEqual([ip, target, userAgent], ["203.0.113.7", "https://shop.example:443/p/1", "curl/8.1"]);
  for (const text of ["", "hello", '"GET / HTTP/1.1"', `${balancer}\n${balancer}`, "x".repeat(20_000)]) {
    throws(() => parseLogLine(text), UsageError);
  }
});

Deno.test("a request is ours only on enough evidence, and a near miss is shown", async () => {
  await using site = await mockSite({ "/": links("/p/1"), "/p/1": links() });
  const origin = `http://www.shop.example:${site.port}`;
  await using bot = await testBot({
    seeds: [origin],
    network: { resolve: { "www.shop.example": site.address, "shop.example": site.address } },
  });
  await bot.crawl();
  bot.skip(2 * HOUR);
  const { startedAt, headers } = site.log.find(({ path }) => path === "/p/1");
  const at = apacheTime(startedAt);
  const line = (changes = {}) =>
    combined({ ip: "127.0.0.1", at: startedAt, method: "GET", path: "/p/1", agent: headers["user-agent"], ...changes });
  const cases = [
    [{ line: line() }, "ours"],
    [{ at: line() }, "ours"],
    [{ line: line(), site: "shop.example" }, "ours"],
    [{ line: line({ method: "POST" }) }, "not ours"],
    [{ at, site: "shop.example", url: '"POST /p/1 HTTP/1.1"' }, "not ours"],
    [{ line: line({ agent: "Mozilla/5.0 (compatible; OtherBot/1.0; +https://other.example)" }) }, "not ours"],
    [{ line: line({ path: "/p/2" }) }, "not ours"],
    [{ line: line({ ip: "203.0.113.7" }) }, "cannot tell"],
    [{ at, site: "shop.example" }, "cannot tell"],
    [{ at, site: "shopp.example", url: "/p/1" }, "cannot tell"],
    [{ at, site: "blog.shop.example", url: "/p/1" }, "not ours", "host"],
    [{ at, url: "https://www.shop.example/p/1" }, "cannot tell", "spelling"],
    [{ at, url: origin.replace("www.", "") + "/p/1" }, "cannot tell", "spelling"],
    [{ at: apacheTime(startedAt - HOUR), url: `${origin}/p/1` }, "cannot tell", "time"],
    [{ at: apacheTime(startedAt + HOUR), url: `${origin}/p/1` }, "not ours", "time"],
    [{ at: new Date(startedAt + HOUR).toISOString().slice(0, 19), url: `${origin}/p/1` }, "cannot tell", "time"],
    [{ at, url: `${origin}/p/1/?from=search` }, "not ours", "query"],
  ];
  for (const [query, answer, differs] of cases) {
    const trace = await traceRequest(bot.store, query);
    deepEqual([trace.answer, trace.nearMisses[0]?.differs], [answer, differs], JSON.stringify(query));
  }

  await using web = served(bot);
  match(wordsOf(await web.read(`/requests?${new URLSearchParams({ line: line() })}`)), / Ours\. .* It went to http/);
  const { stdout } = await bot.run("requests", "--line", line({ path: "/p/1/" }));
  ok(/^Not ours\. [^]*Near misses:[^]*\/p\/1\n/.test(stdout), stdout);
});
