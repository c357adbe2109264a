import assert from "node:assert/strict";
import * as fc from "fast-check";
import { findSchedules } from "../../../src/parse/values/hours/schedules.ts";
import { WEEK } from "../../../src/parse/values/hours/vocabulary.ts";

/** The first schedule, with like days folded: "mon-fri 09:00-17:00; sun closed". */
function read(text: string) {
  const hours = findSchedules(text)[0]?.hours ?? {};
  const said = WEEK.map((day) => hours[day] && (hours[day].join(",") || "closed"));
  return WEEK.flatMap((day, at) => {
    if (!said[at] || said[at] === said[at - 1]) return [];
    let last = at;
    while (said[last + 1] === said[at]) last++;
    return `${last > at ? `${day}-${WEEK[last]}` : day} ${said[at]}`;
  }).join("; ");
}

function reads(name: string, cases: [string, string][]) {
  Deno.test(name, () => assert.deepEqual(cases.map(([text]) => [text, read(text)]), cases));
}

reads("times are read in each spelling", [
  ["0830 to 1815 Monday to Friday", "mon-fri 08:30-18:15"],
  ["Mon-Fri 8:00-5:30", "mon-fri 08:00-17:30"],
  ["M-F 7a-6p", "mon-fri 07:00-18:00"],
  ["Mon – Fri: 9 a.m. – 5 p.m.", "mon-fri 09:00-17:00"],
  ["Weekdays between 8.30am and 5pm", "mon-fri 08:30-17:00"],
  ["Monday thru Friday, 830am til 5", "mon-fri 08:30-17:00"],
  ["Mon-Fri 09:00-05:00", "mon-fri 09:00-17:00"],
  ["Mon-Fri 09:00am - 17:30pm", "mon-fri 09:00-17:30"],
  ["Daily 12 noon until midnight", "mon-sun 12:00-24:00"],
  ["Open Tue-Sat 5-10pm", "tue-sat 17:00-22:00"],
  ["Open Tue-Sat 8-9pm", "tue-sat 08:00-21:00"],
  ["Open Tue-Sat 11-11", "tue-sat 11:00-23:00"],
  ["Hours: Sat 9-12, Sun 12-4", "sat 09:00-12:00; sun 12:00-16:00"],
  ["Fri & Sat 6pm-2am", "fri-sat 18:00-02:00"],
  ["Fri 10:00-02:00", "fri 10:00-02:00"],
  ["Mo-Fr 9-18 Uhr, Sa 9-13 Uhr", "mon-fri 09:00-18:00; sat 09:00-13:00"],
  ["Du lundi au vendredi de 9h à 18h30", "mon-fri 09:00-18:30"],
  ["Open 24 hours", "mon-sun 00:00-24:00"],
  ["We are open 24 hours a day, 7 days a week", "mon-sun 00:00-24:00"],
  ["Monday - Sunday: Open 24 Hours", "mon-sun 00:00-24:00"],
  ["Mon-Sun 12:00 AM - 11:59 PM", "mon-sun 00:00-24:00"],
]);

reads("days are read in ranges, lists and exceptions", [
  ["Sun-Thurs 11am-9pm", "mon-thu 11:00-21:00; sun 11:00-21:00"],
  ["Mon, Wed & Fri 9am-1pm", "mon 09:00-13:00; wed 09:00-13:00; fri 09:00-13:00"],
  ["Mon-Wed-Fri 9am-1pm", "mon 09:00-13:00; wed 09:00-13:00; fri 09:00-13:00"],
  ["Tues./Thurs. 9am-1pm", "tue 09:00-13:00; thu 09:00-13:00"],
  ["M-Th 8am-5pm, F 8am-noon", "mon-thu 08:00-17:00; fri 08:00-12:00"],
  ["Open daily 9am-5pm, Sundays 10am-4pm", "mon-sat 09:00-17:00; sun 10:00-16:00"],
  ["Open every day except Monday, 9am-5pm", "tue-sun 09:00-17:00"],
  ["Open 9am-5pm every day except Monday", "tue-sun 09:00-17:00"],
  ["Mon-Sat 9am-5pm, closed Sundays and bank holidays", "mon-sat 09:00-17:00; sun closed"],
  ["Closed Monday, Tue-Sun 9am-5pm", "mon closed; tue-sun 09:00-17:00"],
  ["9am-5pm Mon-Fri, Sat 10am-2pm", "mon-fri 09:00-17:00; sat 10:00-14:00"],
  ["9am-5pm Mon-Fri and 10am-2pm on Saturdays", "mon-fri 09:00-17:00; sat 10:00-14:00"],
  ["Mon-Fri 9am-5pm, 10am-2pm Sat", "mon-fri 09:00-17:00; sat 10:00-14:00"],
  ["Mon-Fri 9am-5pm Sat by appointment Sun closed", "mon-fri 09:00-17:00; sun closed"],
  ["Mon-Fri by appointment, 9am-5pm", "mon-fri 09:00-17:00"],
  ["Mon-Fri 9am-5pm (the last car goes in half an hour before)\nSat 9am-1pm", "mon-fri 09:00-17:00; sat 09:00-13:00"],
  ["Open 7 days a week Mon-Sat 9am-5pm Sun 10am-4pm", "mon-sat 09:00-17:00; sun 10:00-16:00"],
  ["Mon-Fri 9am-5pm\nBank Holiday Monday 10am-2pm\nSat 24th Dec closed", "mon-fri 09:00-17:00"],
]);

reads("layouts are read across lines and columns", [
  ["Mon-Fri\n9am-5pm\nSat\n10am-2pm\nSun\nClosed", "mon-fri 09:00-17:00; sat 10:00-14:00; sun closed"],
  ["9am-5pm\nMon-Fri\n10am-2pm\nSat", "mon-fri 09:00-17:00; sat 10:00-14:00"],
  ["Mon-Fri\nSaturday\nSunday\n9am-5pm\n10am-2pm\nClosed", "mon-fri 09:00-17:00; sat 10:00-14:00; sun closed"],
  ["Day\nOpen\nClose\nMon\n09:00\n17:00\nTue\n09:00\n-\n18:00", "mon 09:00-17:00; tue 09:00-18:00"],
  ["Open today\n09:00 am – 05:00 pm\nMon\n09:00 am – 05:00 pm\nTue\nClosed", "mon 09:00-17:00; tue closed"],
  ["Monday..........9am-5pm\nTuesday.........9am-6pm", "mon 09:00-17:00; tue 09:00-18:00"],
  ["Mon-Fri\n9am-5pm\nClosed Saturday & Sunday", "mon-fri 09:00-17:00; sat-sun closed"],
  ["Mon-Fri 9am-5pm\nSaturday\nSunday\nClosed", "mon-fri 09:00-17:00; sun closed"],
  ["Albany NY 12207\n9am-5pm Mon-Fri\n518-555-0100", "mon-fri 09:00-17:00"],
]);

reads("a day may have two sittings", [
  ["Mon-Fri 9:00-12:30, 1:30-5:00", "mon-fri 09:00-12:30,13:30-17:00"],
  ["Mon\n9am-1pm\n2pm-5pm\nTue\n9am-1pm", "mon 09:00-13:00,14:00-17:00; tue 09:00-13:00"],
  ["Lunch\nMon-Fri 12-2:30pm\nDinner\nMon-Sat 6-10pm", "mon-fri 12:00-14:30,18:00-22:00; sat 18:00-22:00"],
  ["Mon-Fri 9am-5pm (closed for lunch 1-2pm)", "mon-fri 09:00-13:00,14:00-17:00"],
  ["Mon-Thu 8am-5pm\nLunch 12-1\nFri 8am-noon", "mon-thu 08:00-12:00,13:00-17:00; fri 08:00-12:00"],
  [
    "Mon 8:30am-6pm\nLunch 1-2pm\nTue 8:30am-5pm\nWed 9am-6pm\nLunch break: 12-1",
    "mon 08:30-13:00,14:00-18:00; tue 08:30-17:00; wed 09:00-12:00,13:00-18:00",
  ],
  ["Mon 9am-5pm\nTue 9am-6pm\nLunch 1-2pm", "mon 09:00-13:00,14:00-17:00; tue 09:00-13:00,14:00-18:00"],
  ["Open Tue-Sat\nLunch 12-1:30pm\nDinner 6-10pm", "tue-sat 12:00-13:30,18:00-22:00"],
  ["Open Sat 09:00-13:00\nSun 00:00 - 00:00", "sat 09:00-13:00; sun closed"],
]);

reads("other times are not opening hours", [
  ["24/7 emergency line", ""],
  ["Emergency call-outs 24 hours a day, 7 days a week", ""],
  ["Mon-Fri 8am-5pm\n24/7 emergency service", "mon-fri 08:00-17:00"],
  ["24/7 emergency service\nMon-Fri 8am-5pm", "mon-fri 08:00-17:00"],
  ["Mon-Fri 8am-5pm\nSat-Sun 24 hour emergency service", "mon-fri 08:00-17:00"],
  ["Happy hour: Mon-Fri 4-6pm", ""],
  ["Tue-Sun 5pm-11pm\nHappy Hour\nMon-Fri 3-5pm", "tue-sun 17:00-23:00"],
  ["Join us on Saturday 14 June, 10am-2pm", ""],
  ["Open house Sat, 21/02 11:00 - 11:20", ""],
  ["Saturday, June 14 10am-2pm", ""],
  ["We deliver Mon-Fri in 3-5 days", ""],
  ["Call Mon-Fri 518-555-0100", ""],
  ["Open Mon-Fri 0113 496 0000", ""],
]);

Deno.test("a second branch's hours are a second schedule", () => {
  const schedules = findSchedules("Leeds\nMon-Fri 9am-5pm\nYork\nMon-Fri 10am-4pm");
  assert.deepEqual(schedules.map(({ hours }) => hours.mon), [["09:00-17:00"], ["10:00-16:00"]]);
});

const NAMES = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const pad = (value: number) => String(value).padStart(2, "0");
const clock = (time: number, mark = ":") => `${pad(Math.floor(time / 60))}${mark}${pad(time % 60)}`;
const twelve = (time: number, mark: string, am: string, pm: string) =>
  `${Math.floor(time / 60) % 12 || 12}${time % 60 ? mark + pad(time % 60) : ""}${time < 720 ? am : pm}`;
const CLOCKS = [
  (time: number) => clock(time),
  (time: number) => clock(time, ""),
  (time: number) => twelve(time, ":", "am", "pm"),
  (time: number) => twelve(time, ".", " A.M.", " P.M."),
  (time: number) => twelve(time, ":", "a", "p"),
];

Deno.test("any week reads back the same, however it is written", async () => {
  const quarter = (from: number, to: number) => fc.integer({ min: from * 4, max: to * 4 }).map((count) => count * 15);
  const day = fc.option(fc.tuple(quarter(6, 12), quarter(13, 23)));
  await fc.assert(
    fc.property(
      fc.array(day, { minLength: 7, maxLength: 7 }).filter((week) => week.some(Boolean)),
      fc.constantFrom(...CLOCKS),
      fc.constantFrom("-", " – ", " to ", " until "),
      fc.constantFrom([" ", " "], [": ", ", "], [" ", "; "], [": ", "\n"], [" | ", "\n"], ["\n", "\n"]),
      fc.constantFrom(3, 9),
      (week, write, until, [afterDay, afterRow], letters) => {
        const rows = week.map((span, at) =>
          `${NAMES[at].slice(0, letters)}${afterDay}${span ? span.map(write).join(until) : "Closed"}`
        );
        const wanted = week.map((span, at) => [WEEK[at], span ? [`${clock(span[0])}-${clock(span[1])}`] : []]);
        assert.deepEqual(findSchedules(rows.join(afterRow))[0]?.hours, Object.fromEntries(wanted));
      },
    ),
    { seed: 4, numRuns: 400 },
  );
});

Deno.test("any jumble gives well-formed spans in order, or nothing", async () => {
  const piece = fc.constantFrom(
    ...["Mon", "Fri", "S", "daily", "closed", "Open", "24/7", "noon", "am", "pm", "to", "late", "today", "ſun"],
    ...["0", "5", "9:30", "12", "24:00", "0830", "99", "9-5", "6pm-2am", "-", "-", ",", "\n", " ", " ", " "],
  );
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: "max" }), (pieces) => {
      for (const { hours } of findSchedules(`Tue 9am-5pm ${pieces.join("")}`)) {
        for (const spans of Object.values(hours)) {
          for (const span of spans) {
            assert.match(span, /^([01]\d|2[0-3]):[0-5]\d-(?!00:00)(([01]\d|2[0-3]):[0-5]\d|24:00)$/);
          }
          assert.deepEqual(spans, spans.toSorted());
        }
      }
    }),
    { seed: 4, numRuns: 1000 },
  );
});
