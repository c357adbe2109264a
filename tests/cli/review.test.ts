import { deepEqual, equal, match } from "node:assert/strict";
import { crawledSalon, MAIN_PHONE, OTHER_PHONE } from "../support/salon.ts";

Deno.test("review lists, rejects, corrects and confirms, and export follows", async () => {
  await using salon = await crawledSalon();
  const { run } = salon.bot;
  const listed = (await run("review", "list", "https://WWW.willow.example/", "--json")).json();
  const idOf = (value) => listed.find((entry) => entry.value === value).id;
  match((await run("review", "list")).stdout, /hours +suggested .* Mon-Fri 09:00-17:00; Sat 09:00-13:00; Sun closed/);

  match((await run("review", "reject", idOf(OTHER_PHONE).toUpperCase())).stdout, /rejected: willow.example phones/);
  equal((await run("review", "confirm", idOf("Willow Hair"), "--value", "Willow Studio")).code, 0);
  equal((await run("review", "confirm", "--best", "willow.example")).code, 0);

  const [{ data }] = (await run("export", "--type", "business")).json();
  deepEqual([data.name, data.phones], ["Willow Studio", [MAIN_PHONE]]);
  deepEqual((await run("review", "list", "--json")).json(), []);
  const all = (await run("review", "list", "--all", "--json")).json();
  deepEqual(all.filter(({ state }) => state === "rejected").map(({ value }) => value), ["Willow Hair", OTHER_PHONE]);
  match((await run("review", "link", "willow.example")).stdout, /^https:\/\/bot.example\/bot\/review\/\S+\n$/);
});

Deno.test("review names what is wrong with its arguments", async () => {
  await using salon = await crawledSalon();
  const mistakes = [
    [["confirm"], /Give either the ids/],
    [["confirm", "a", "b", "--value", "x"], /Give one id/],
    [["confirm", await salon.idOf(MAIN_PHONE), "nonsense"], /no suggestion nonsense/],
    [["list", "wilow.example"], /not in this crawl/],
    [["link", "willow.example", "--for", "91d"], /90 days at most/],
  ];
  for (const [args, message] of mistakes) {
    const { code, stderr } = await salon.bot.run("review", ...args);
    equal(code, 2);
    match(stderr, message);
  }
  equal(await salon.profile(), undefined);
});
