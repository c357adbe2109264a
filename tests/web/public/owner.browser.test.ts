// An owner's way through their link, on a phone. Set SCREENSHOTS to a folder to keep a picture of each step.
import assert from "node:assert/strict";
import { makeReviewLink } from "../../../src/registers/review-links.ts";
import { NO_BROWSER, PHONE, startBrowser } from "../../support/browser.ts";
import { BRANCHES, crawledSalon, OTHER_PHONE } from "../../support/salon.ts";
import { served } from "../console/support.ts";

Deno.test("an owner keeps their facts right, on a phone", { ignore: NO_BROWSER }, async (test) => {
  await using salon = await crawledSalon();
  await using web = served(salon.bot);
  await using browser = await startBrowser();
  const { url } = await makeReviewLink(salon.bot.store, salon.bot.policy, "willow.example");
  const link = web.outside.origin + new URL(url).pathname;
  const page = await browser.open(link, { viewport: PHONE });
  page.setDefaultTimeout(20_000);

  const press = (name) => Promise.all([page.waitForEvent("load"), page.getByRole("button", { name }).click()]);
  async function sees(step, heading) {
    assert.equal(await page.locator(":is(.review, .health) h2").first().innerText(), heading);
    assert.ok(
      await page.locator("html").evaluate((root) => root.scrollWidth <= root.clientWidth),
      "it scrolls sideways",
    );
    const folder = Deno.env.get("SCREENSHOTS");
    if (folder) await page.screenshot({ path: `${folder}/${step}.png`, fullPage: true });
  }
  async function rescan(changes) {
    Object.assign(salon.facts, changes);
    salon.bot.skip(60 * 60_000);
    await press("Read the site again");
    assert.match(await page.getByRole("status").innerText(), /pages will be read again/);
    await salon.bot.crawl();
    await page.goto(link);
  }

  await test.step("a change comes first, and is one decision", async () => {
    await press(/^Confirm all/);
    await sees("checked", "All checked");
    await rescan({ phone: "0113 496 0777", email: "", price: "20 a month" });
    await sees("changes", "3 changes to check");
    const first = await page.locator("section").first().innerText();
    assert.match(first, /Changes on your site.*496 0777\s+Was \+44 113 496 0123.*no longer gives this/is);
    await press("Use the new one +44 113 496 0777");
    await press("Remove it hello@willow.example");
    await press(/^Keep the old one/);
    await sees("accepted", "All checked");
    const { phones, emails, services } = await salon.profile();
    assert.deepEqual([phones, emails, services[0].price], [["+441134960777", OTHER_PHONE], undefined, "18"]);
  });

  await test.step("one tap withdraws nothing", async () => {
    await page.getByLabel(/^Withdraw Mon-Fri/).click();
    await sees("withdraw", "All checked");
    assert.ok((await salon.profile()).hours);
    await press(/^Yes, withdraw Mon-Fri/);
    assert.equal((await salon.profile()).hours, undefined);
  });

  await test.step("a branch is corrected and confirmed as one thing", async () => {
    await rescan({ branches: BRANCHES.slice(0, 2) });
    await page.getByLabel("Edit York").click();
    await page.getByLabel("Hours", { exact: true }).filter({ visible: true }).fill("Mon-Fri 8-6; Sat 9-1");
    await sees("branches", "4 changes to check");
    await press("Save and confirm");
    await press("Accept all 3 changes");
    await sees("branches-confirmed", "All checked");
    const { address, locations } = await salon.profile();
    const saturdays = Object.fromEntries(locations.map(({ name, hours }) => [name, hours.sat]));
    assert.deepEqual([address, saturdays], [undefined, { Leeds: undefined, York: ["09:00-13:00"] }]);
  });

  await test.step("the health report puts the gravest first, and says what was fixed", async () => {
    const open = () =>
      Promise.all([page.waitForEvent("load"), page.getByRole("link", { name: /health report/ }).click()]);
    await rescan({
      extra:
        '<a href="tel:01134960999">0113 496 0777</a> <a href="/offers-for-the-whole-of-the-summer-holidays-2024">Offers</a>',
    });
    await sees("health-link", "All checked");
    await open();
    await sees("health", "A call button dials another number");
    assert.match(
      await page.locator("main").innerText(),
      /Fix now.*dials 01134960999.*Broken links.*Linked from \/contact/s,
    );
    await page.goto(link);
    await rescan({ extra: "" });
    await open();
    await sees("health-fixed", "Pages served without HTTPS");
    assert.match(await page.locator("section").last().innerText(), /Fixed since.*call button.*Broken links/s);
  });

  assert.deepEqual(browser.problems, []);
});
