import assert from "node:assert/strict";
import { extractBusiness } from "./profile.ts";

const read = (html: string, host = "lakeside.example") => extractBusiness(html, `https://${host}/`).data;

Deno.test("hours are read from grids, exceptions and loose spacing", () => {
  const row = (cells: string) => `<tr><td>${cells.replaceAll(" ", "<td>")}`;
  const table = (...rows: string[]) => `<table>${rows.map(row).join("")}</table>`;
  const tuesdays = {
    [table("Day Mon Tue Wed Thu Fri", "Open 8:00 9:00 8:00 8:00 Closed", "Close 6:00 5:00 6:00 6:00 Closed")]:
      "09:00-17:00",
    [table("Monday 8:30-12 2-6", "Tuesday Closed 2-6", "Wednesday 8:30-12 2-6")]: "14:00-18:00",
    "Open daily 11 AM - 10 PM<br>Tue & Sat 'til 11 PM": "11:00-23:00",
    "Mon ~ Sat : 10 : 00 am ~ 7 : 30 pm": "10:00-19:30",
    "Hours: M-F 8-noon<br>Toll Free 1-800-555-0150": "08:00-12:00",
    "Gate Access Hours: 6am-10pm daily<br>Office Hours: Monday-Friday 9am-6pm": "09:00-18:00",
  };
  for (const [html, span] of Object.entries(tuesdays)) assert.deepEqual(read(html).hours?.tue, [span], html);
});

Deno.test("a title's search slogan is not the name", () => {
  assert.equal(read("<title>Tires Reno NV | Quality Tire</title>", "qtire.example").name, "Quality Tire");
  assert.equal(
    read("<title>Physio Newcastle | Coastline Physiotherapy</title>", "coastlinephysio.example").name,
    "Coastline Physiotherapy",
  );
  assert.equal(read(`<meta property="og:site_name" content="Reliable Plumber in Leeds">`).name, undefined);
});

Deno.test("services come from sentences and headings where nothing lists them, without a menu's offers", () => {
  const services = (html: string) => read(html).services?.map(({ name }) => name);
  assert.deepEqual(services("<p>We offer termite treatment, good value and bee removal.</p>"), [
    "termite treatment",
    "bee removal",
  ]);
  assert.deepEqual(services("<h2>Deep Cleaning</h2><h2>Oven Cleaning</h2><h2>Kind Words</h2>"), [
    "Deep Cleaning",
    "Oven Cleaning",
  ]);
  assert.deepEqual(services("<h2>Our services</h2><ul><li>Crowns<li>For Adults<li>Savings<li>Braces</ul>"), [
    "Crowns",
    "Braces",
  ]);
});
