// Times `quality` and its console page on a SQLite database of many sites and records.
import { DatabaseSync } from "node:sqlite";
import { testBot } from "../support/bot.ts";
import { served } from "../web/console/support.ts";
import { figure, paragraph, progress, reportFaults, table } from "./report.ts";

const SITES = 300;
const RECORDS = 1_000_000;

export async function manyRecords(scale: number) {
  const records = Math.ceil(RECORDS * scale);
  await using bot = await testBot();
  progress("Building the database…");
  fill(bot.policy.database, records);
  await using web = served(bot);
  const rows: string[][] = [];
  const timed = async (name, work) => {
    const startedAt = performance.now();
    const result = await work();
    rows.push([name, figure(performance.now() - startedAt)]);
    return result;
  };
  const { json } = await timed("`quality`, which checks every site", () => bot.run("quality", "--json"));
  await timed("The console's Quality page", () => web.read("/quality"));
  await timed("One site's page, which checks it", () => web.read("/sites/shop7.example/quality"));
  await timed("`/metrics`", () => web.read("/metrics"));
  paragraph(`**quality**: ${figure(records)} records on ${SITES} sites, of which every tenth has lost its prices.`);
  table(["Step", "ms"], rows);
  const warned = json().filter(({ warnings }) => warnings.length > 0).length;
  reportFaults("quality", warned === SITES / 10 ? [] : [`${warned} sites have a warning`]);
}

function fill(database: string, records: number) {
  using db = new DatabaseSync(database);
  const upTo = (count) => `with recursive n(i) as (select 0 union all select i + 1 from n where i + 1 < ${count})`;
  const site = `'shop' || (i % ${SITES}) || '.example'`;
  const now = Date.now();
  db.exec(`pragma cache_size = -200000;
    ${upTo(SITES)} insert into sites (site, state, request_count) select ${site}, 'up-to-date', 1 from n;
    ${upTo(records)}
    insert into records (type, site, key, host, url, state, first_seen, last_seen, expires_at, data, evidence, signals)
    select 'product', ${site}, 'AB-' || i, ${site}, 'https://' || ${site} || '/p/' || i, 'live', ${now}, ${now},
      ${now + 86_400_000},
      json_patch(json_object('name', 'Part ' || i, 'sku', 'AB-' || i, 'availability', 'InStock'),
        iif(i % 10 = 0, '{}', json_object('price', (1 + i % 997) || '.20', 'currency', 'GBP'))),
      '{}', '{}' from n`);
}
