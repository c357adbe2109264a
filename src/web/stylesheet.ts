// The look that the public pages and the console share. The console adds its own asset after these.
import { type Asset, asset } from "./shell.ts";

const CSS = `
:root {
  color-scheme: light dark;
  --paper: #faf8f4; --card: #fff; --sunk: #f1eee7; --line: #e0dbd0; --edge: #8b8678;
  --ink: #1f2523; --muted: #5b635f; --accent: #17665a; --on-accent: #fff;
  --good: #1b6b3d; --good-wash: #e6f3ea; --warn: #80540a; --warn-wash: #fbf1da; --bad: #a52d25; --bad-wash: #fceae7;
  --serif: "Iowan Old Style", Charter, "Bitstream Charter", "Palatino Linotype", Georgia, serif;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "Liberation Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --paper: #141817; --card: #1c2220; --sunk: #242b29; --line: #323b38; --edge: #7b8783;
    --ink: #e8ebe8; --muted: #a3aea9; --accent: #74cdbb; --on-accent: #0d211d;
    --good: #86d6a2; --good-wash: #172d20; --warn: #e9c273; --warn-wash: #322a15; --bad: #f4a098; --bad-wash: #381e1b;
  }
}

* { box-sizing: border-box; }
body {
  margin: 0; background: var(--paper); color: var(--ink); overflow-wrap: break-word;
  font: 1rem/1.6 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
}
.wrap { max-width: 50rem; margin-inline: auto; padding-inline: 1.25rem; }
.wide .wrap { max-width: 78rem; }
main.wrap { padding-block: clamp(1.5rem, 5vw, 3rem); }
footer.wrap { padding-block: 0 2.5rem; color: var(--muted); font-size: .9rem; }
footer p { margin: 0; padding-top: 1.25rem; border-top: 1px solid var(--line); }
:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
.skip { position: absolute; top: -4rem; left: 1rem; padding: .5rem 1rem; background: var(--card); }
.skip:focus { top: .5rem; }

.top { background: var(--card); border-bottom: 1px solid var(--line); }
.top .wrap { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 0 2rem; }
.top a { padding-block: .8rem; text-decoration: none; }
.top nav { display: flex; flex-wrap: wrap; gap: 0 1.25rem; font-size: .95rem; }
.top nav a { color: var(--muted); }
.top nav a:hover, .top [aria-current=page] { color: var(--ink); box-shadow: inset 0 -2px var(--accent); }
.brand { display: flex; align-items: center; gap: .55rem; min-width: 0; color: var(--ink); font-weight: 650; }
.brand::before {
  content: ""; flex: none; width: .9rem; height: 1.35rem; border-radius: .45rem .45rem .05rem .05rem;
  background: radial-gradient(circle at 73% 58%, var(--card) .08rem, var(--accent) .11rem);
}

h1, h2 { font-family: var(--serif); font-weight: 600; line-height: 1.2; }
h1 { margin: 0 0 .75rem; font-size: clamp(1.9rem, 6vw, 2.6rem); letter-spacing: -.01em; }
h2 { margin: 2.75rem 0 .75rem; font-size: 1.55rem; }
h3 { margin: 1.75rem 0 .5rem; font-size: 1.05rem; line-height: 1.3; }
p, ul, ol { margin: 0 0 1rem; }
ul, ol { padding-left: 1.3rem; }
li + li { margin-top: .35rem; }
a { color: var(--accent); text-underline-offset: .18em; }
code, pre { font-family: var(--mono); font-size: .875em; }
code { padding: .1em .3em; border-radius: .25rem; background: var(--sunk); overflow-wrap: anywhere; }
pre {
  margin: 0 0 1rem; padding: .85rem 1rem; border-radius: .5rem; background: var(--sunk); white-space: pre-wrap;
  overflow-wrap: anywhere;
}
.lead { color: var(--muted); font-size: 1.15rem; }
.muted, .hint { color: var(--muted); }

.card {
  margin: 1.5rem 0; padding: clamp(1rem, 3vw, 1.5rem); border: 1px solid var(--line); border-radius: .75rem;
  background: var(--card);
}
.card > :first-child, .card > [type=hidden] + *, .notice > :first-child { margin-top: 0; }
.card > :last-child, .notice > :last-child { margin-bottom: 0; }
.good { --tone: var(--good); --wash: var(--good-wash); }
.warn { --tone: var(--warn); --wash: var(--warn-wash); }
.bad { --tone: var(--bad); --wash: var(--bad-wash); }
.notice {
  margin: 1.25rem 0; padding: .9rem 1.1rem; border-left: 4px solid var(--tone); border-radius: .4rem;
  background: var(--wash);
}
.badge {
  padding: .1rem .6rem; border-radius: 1rem; background: var(--wash, var(--sunk)); color: var(--tone, var(--muted));
  font-size: .85rem; font-weight: 600; white-space: nowrap;
}

.facts { display: grid; grid-template-columns: fit-content(13rem) minmax(0, 1fr); gap: .6rem 1.75rem; }
.facts dt { color: var(--muted); }
.facts dd { margin: 0; }
table { width: 100%; border-collapse: collapse; font-size: .95rem; }
th, td { padding: .5rem 1rem .5rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th { color: var(--muted); font-size: .85rem; font-weight: 600; }

.field, fieldset { min-width: 0; margin: 0 0 1.25rem; padding: 0; border: 0; }
label, legend { display: block; padding: 0; font-weight: 600; }
.hint { display: block; font-size: .9rem; font-weight: 400; }
input, select, textarea, button { font: inherit; }
input, select, textarea {
  padding: .55rem .7rem; border: 1px solid var(--edge); border-radius: .4rem; background: var(--card); color: inherit;
  accent-color: var(--accent);
}
.field :is(input, select, textarea) { display: block; width: 100%; margin-top: .35rem; }
[aria-invalid=true] { border-color: var(--bad); box-shadow: 0 0 0 1px var(--bad); scroll-margin-block: 6rem 12rem; }
[aria-invalid=true]:focus-visible { outline: 2px solid var(--bad); outline-offset: 0; }
[tabindex="-1"]:focus-visible { outline: 0; }
.fault { margin: .45rem 0 0; color: var(--bad); font-size: .95rem; font-weight: 600; overflow-wrap: anywhere; }
form > .notice { flex-basis: 100%; margin: 0 0 1rem; }
.field .choice input { width: 1.15rem; margin: 0; }
.choice { display: flex; align-items: center; gap: .6rem; padding-block: .25rem; font-weight: 400; }
.choice input { flex: none; width: 1.15rem; height: 1.15rem; margin: 0; }
button, .button {
  display: inline-block; padding: .55rem 1.15rem; border: 1px solid var(--accent); border-radius: .4rem;
  background: var(--accent); color: var(--on-accent); font-weight: 600; text-decoration: none; cursor: pointer;
}
button:hover, .button:hover { filter: brightness(1.12); }
.quiet { background: transparent; color: var(--accent); }
.actions { display: flex; flex-wrap: wrap; align-items: center; gap: .6rem; }

@media (max-width: 36rem) {
  .facts { display: block; }
  .facts dt { font-size: .9rem; }
  .facts dd:not(:last-child) { margin-bottom: .75rem; }
}
@media print { .top, .skip { display: none; } }
`;

const ICON = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">' +
  '<path d="M3 15V6a5 5 0 0 1 10 0v9z" fill="#1d8172"/><circle cx="10.5" cy="9.5" r="1" fill="#fff"/></svg>';

/** Under /bot/, so that a reverse proxy has one prefix to pass on. */
export const SHARED_ASSETS: readonly Asset[] = [asset("/bot/style", "css", CSS), asset("/bot/icon", "svg", ICON)];
