import { type Asset, asset } from "../shell.ts";

const CSS = `
:root { --main: #1d8172; --pale: #9fd0c5; --blue: #5487c4; --grey: #b4afa2; --amber: #e0a030; --red: #c8463c; }
@media (prefers-color-scheme: dark) { :root { --main: #4db8a4; --pale: #2f6158; --grey: #68726e; --red: #e5705f; } }

.wide main.wrap { padding-block: 1.75rem 2rem; }
.wide h1 { font-size: clamp(1.6rem, 5vw, 2rem); overflow-wrap: anywhere; }
.wide h2 { margin: 2.25rem 0 .6rem; font-size: 1.3rem; }
main > .notice:first-child { margin-top: 0; }
.heading { display: flex; flex-wrap: wrap; align-items: center; gap: .5rem 1rem; margin-bottom: .75rem; }
.heading h1 { margin: 0; }
.heading > :last-child:not(h1, .badge) { margin-left: auto; }
.about { max-width: 47.5rem; color: var(--muted); }
.crumb { margin-bottom: .25rem; font-size: .9rem; }
.closing {
  display: flex; align-items: center; justify-content: space-between; padding-top: 1rem;
  border-top: 1px solid var(--line);
}
.small { padding: .3rem .85rem; font-size: .9rem; white-space: nowrap; }
.danger { border-color: var(--bad); background: var(--bad); }
.sign-in { max-width: 26rem; margin: 8vh auto; }
.empty {
  padding: 1.5rem 1rem; border: 1px dashed var(--edge); border-radius: .75rem; color: var(--muted); text-align: center;
}
.plain { --tone: var(--muted); --wash: var(--sunk); }
time, .whole { white-space: nowrap; }
summary { width: fit-content; color: var(--accent); cursor: pointer; }
meter { display: block; width: 100%; max-width: 22rem; }
.share { display: flex; align-items: center; gap: .75rem; white-space: nowrap; }
.share meter { flex: 0 1 22rem; min-width: 0; max-width: calc(100% - 3.5rem); }
.warning + .warning { margin-top: .4rem; }
.part { display: inline-block; min-width: 9rem; }
.chips code { display: inline-block; line-height: 1.35; }
.ticks {
  display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 20rem), 1fr)); gap: 0 1rem;
  margin-bottom: 1rem; overflow-wrap: anywhere;
}
.ticks .field { margin: 0; }
:is(h2, h3) + .card { margin-top: 0; }
meter::-webkit-meter-optimum-value { background: var(--main); }
meter::-moz-meter-bar { background: var(--main); }

.tabs { display: flex; flex-wrap: wrap; gap: .25rem; font-size: .9rem; }
.tabs a { padding: .2rem .7rem; border-radius: 1rem; color: var(--muted); text-decoration: none; }
.tabs a:hover, .tabs [aria-current=true] { background: var(--sunk); color: var(--ink); }
.tabs [aria-current=true] { font-weight: 600; }
.filters { display: flex; flex-wrap: wrap; align-items: end; gap: .6rem .75rem; margin: 1rem 0 1.25rem; }
.filters .field { flex: 1 1 13rem; max-width: 30rem; margin: 0; }
.filters label { color: var(--muted); font-size: .85rem; }
.filters .field.menu { flex: 0 1 12rem; }
.filters .field.lines { flex-basis: 100%; max-width: none; }
.filters .field :is(input, select, textarea) { margin: 0; }
.filters :is(input, select, button) { height: 2.6rem; padding-block: 0; }
.filters details { flex-basis: 100%; }
.filters .boxes { display: grid; grid-template-columns: repeat(auto-fill, minmax(9.5rem, 1fr)); gap: .6rem .75rem; }
.filters:has(.fault) { align-items: start; }
.filters:has(.fault) button { margin-top: 1.36rem; }

.tiles, .pair { display: grid; gap: 1rem; margin: 1rem 0; }
.tiles { grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); }
.pair { grid-template-columns: repeat(auto-fit, minmax(min(100%, 26rem), 1fr)); }
.pair > * { min-width: 0; margin: 0; }
.stack { display: grid; align-content: start; gap: 1rem; }
.stack > * { margin: 0; }
h2 .badge { font-family: system-ui, sans-serif; vertical-align: middle; }
.tile, .plot, .sheet { border: 1px solid var(--line); border-radius: .75rem; background: var(--card); }
.tile { display: grid; align-content: start; padding: .8rem 1.1rem; }
.tile span { color: var(--muted); font-size: .85rem; line-height: 1.4; }
.tile strong { font-size: 1.6rem; font-weight: 600; line-height: 1.45; }
.wide .card { padding: 1rem 1.1rem; }
.wide .card h2 { margin-top: 0; font: inherit; font-weight: 700; }
.card .facts { margin: 0; }
ul.lines { margin: 0; padding: 0; list-style: none; }
.lines a { white-space: nowrap; }
.lines li { display: flex; flex-wrap: wrap; align-items: baseline; gap: .1rem 1rem; }
.lines .badge { margin-left: auto; }

.sheet { margin-bottom: 1rem; padding-inline: 1.1rem; overflow-x: auto; }
.sheet table { font-size: .925rem; font-variant-numeric: tabular-nums; }
.sheet :is(th, td) { vertical-align: baseline; }
.sheet :is(th, td):last-child { padding-right: 0; }
.sheet th { white-space: nowrap; }
.sheet tbody tr:last-child td { border-bottom: 0; }
.sheet .number { text-align: right; white-space: nowrap; }
.sheet .number + .text { padding-left: 1rem; }
.sheet .hint { font-size: .85rem; line-height: 1.4; }
.sheet .filters { margin: .4rem 0; }
.sheet ul { margin: 0; }
.long, .sheet .hint { overflow-wrap: anywhere; }
.rules { max-height: 20rem; overflow: auto; }
.rules span { display: inline-block; width: 2.5em; color: var(--muted); user-select: none; }
.said { white-space: pre-line; overflow-wrap: anywhere; }

.plot {
  display: grid; grid-template: auto 9rem auto 1fr / auto minmax(0, 1fr); column-gap: .5rem; margin: 0 0 1rem;
  padding: 1rem 1.1rem; font-size: .8rem; color: var(--muted);
}
.pair .plot { margin: 0; }
.plot figcaption { grid-column: 1 / -1; margin-bottom: 1rem; font-size: .9rem; }
.plot b { margin-right: .4rem; color: var(--ink); font-size: 1rem; }
.plot svg { width: 100%; height: 100%; overflow: visible; }
.plot .values {
  display: flex; flex-direction: column; justify-content: space-between; margin-block: -.6em; line-height: 1.2;
  text-align: right;
}
.plot .times {
  grid-column: 2; display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 1fr); line-height: 1.2;
}
.plot .times span { padding: .35rem 0 0 .25rem; border-left: 1px solid var(--line); }
.plot path { fill: none; vector-effect: non-scaling-stroke; }
.plot .grid { stroke: var(--line); }
.plot path.line { stroke: var(--fill, var(--ink)); stroke-width: 2; }
.plot rect { fill: var(--fill, transparent); }
.plot.points { grid-template: auto 20rem / minmax(0, 1fr); }
.points circle { fill: var(--main); fill-opacity: .8; }
.points circle.grid { fill: none; vector-effect: non-scaling-stroke; }
.plot g:hover .slot { fill: var(--sunk); }
.legend { grid-column: 1 / -1; display: flex; flex-wrap: wrap; align-content: start; gap: 0 1rem; margin-top: .6rem; }
.legend span::before {
  content: ""; display: inline-block; width: .7rem; height: .7rem; margin-right: .35rem; border-radius: .15rem;
  background: var(--fill);
}
.legend .line::before { height: 2px; vertical-align: middle; background: var(--ink); }
${["main", "pale", "blue", "grey", "amber", "red"].map((ink) => `.plot .${ink} { --fill: var(--${ink}); }`).join("\n")}

@media (max-width: 44rem) {
  .top nav { gap: 0 1rem; margin-bottom: .4rem; font-size: .9rem; }
  .top nav a { padding-block: .3rem; }
  .heading > :last-child:not(h1, .badge) { margin-left: 0; }
  .card .facts { display: grid; gap: .4rem 1rem; }
  .card .facts dt { font-size: inherit; }
  .card .facts dd:not(:last-child) { margin: 0; }
  .filters .field { flex-basis: 100%; max-width: none; }
  .filters .field.menu { flex: 1 1 9rem; }
  .plot .times span:nth-child(even) { visibility: hidden; }
  .plot .times span { white-space: nowrap; }
  .sheet thead { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
  .sheet :is(table, tbody) { display: block; }
  .sheet tbody tr { display: flex; flex-wrap: wrap; gap: .15rem 1rem; padding-block: .7rem; }
  .sheet tbody tr + tr { border-top: 1px solid var(--line); }
  .sheet tbody :is(td, .number + .text) { max-width: 100%; padding: 0; border: 0; text-align: left; }
  .sheet td:first-child { flex-basis: 100%; }
  .sheet td:empty { display: none; }
  .sheet td:not(:first-child, :has(> :is(.badge, details, .long):first-child))::before {
    content: attr(data-label) " "; color: var(--muted); font-size: .85rem;
  }
}
`;

export const CONSOLE_STYLE: Asset = asset("/console", "css", CSS);
