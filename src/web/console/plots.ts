// Plots are inline SVG that stretches to its box. Their labels are HTML, so that text keeps its size on a phone.
import { html } from "hono/html";
import { figure } from "../../core/text.ts";
import { DAY, isoTime } from "../../core/time.ts";
import type { Html } from "../shell.ts";

const WIDTH = 1000;
const HEIGHT = 100;

/** The stylesheet gives each its colour. */
export type Ink = "main" | "pale" | "blue" | "grey" | "amber" | "red";

/** A line holds each value from its place, between 0 and 1, to the next. No value is a gap. */
type Step = { from: number; value?: number };

export interface Plot {
  title: string;
  /** A few words on what it shows, for those who cannot see it too. */
  summary: string;
  /** The values at the bottom and at the top, and how to write one. */
  range: [number, number];
  write(value: number): string;
  /** Each marks the start of an equal part of the width. */
  times: string[];
  legend?: { label: string; ink: Ink | "line" }[];
  /** How many bars there is room for, if more than there are. */
  slots?: number;
  /** From left to right, each stacked from the bottom. */
  bars?: { tip: string; parts: { value: number; ink: Ink }[] }[];
  lines?: { ink?: Ink; steps: Step[] }[];
}

export function plot(
  { title, summary, range: [low, high], write, times, legend = [], bars = [], slots, lines = [] }: Plot,
): Html {
  const y = (value: number): number => HEIGHT * (1 - (Math.min(Math.max(value, low), high) - low) / (high - low));
  const slot = WIDTH / (slots ?? bars.length);
  const columns = bars.map(({ tip, parts }, index) => {
    let reached = low;
    const blocks = parts.filter(({ value }) => value > 0).map(({ value, ink }) => {
      const [bottom, top] = [y(reached), y(reached += value)];
      return rectangle(ink, (index + 0.1) * slot, top, 0.8 * slot, bottom - top);
    });
    return html`<g><title>${tip}</title>${rectangle("slot", index * slot, 0, slot, HEIGHT)}${blocks}</g>`;
  });
  const pathOf = (steps: Step[]): string =>
    steps.map(({ from, value }, index) => {
      if (value === undefined) return "";
      const start = steps[index - 1]?.value === undefined ? `M${rounded(from * WIDTH)} ` : "V";
      return `${start}${rounded(y(value))}H${rounded((steps[index + 1]?.from ?? 1) * WIDTH)}`;
    }).join("");
  const values = [high, (low + high) / 2, low].map((at) => html`<span>${write(at)}</span>`);
  return html`
    <figure class="plot">
      <figcaption><b>${title}</b> <span>${summary}</span></figcaption>
      <div class="values" aria-hidden="true">${values}</div>
      <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" preserveAspectRatio="none" role="img"
        aria-label="${title}: ${summary}">
        <path class="grid" d="M0 0H${WIDTH}M0 ${HEIGHT / 2}H${WIDTH}M0 ${HEIGHT}H${WIDTH}" />
        ${columns} ${lines.map(({ ink, steps }) => html`<path class="line ${ink}" d="${pathOf(steps)}" />`)}
      </svg>
      <div class="times" aria-hidden="true">${times.map((words) => html`<span>${words}</span>`)}</div>
      <div class="legend">${legend.map(({ label, ink }) => html`<span class="${ink}">${label}</span>`)}</div>
    </figure>
  `;
}

/** The axes for these prices over this time, and the place of a moment along them. */
export function priceAxes(
  prices: number[],
  startAt: number,
  endAt: number,
): Pick<Plot, "range" | "times"> & { placeOf(at: number): number } {
  const [least, most] = [Math.min(...prices), Math.max(...prices)];
  const margin = (most - least || most || 1) / 4;
  // A little past the end, so that a price that has only just been seen has a line too.
  const span = Math.max(1, endAt - startAt) * 1.05;
  const [from, to] = span < 4 * DAY ? [5, 16] : [0, 10];
  const times = [0, 1, 2, 3].map((part) => isoTime(startAt + span * part / 4).slice(from, to).replace("T", " "));
  return {
    range: [Math.max(0, least - margin), most + margin],
    times: times.map((label, index) => label === times[index - 1] ? "" : label),
    placeOf: (at) => (at - startAt) / span,
  };
}

/** The least round number, from 2 up, that is no less than `value` and has a whole half. */
export function roundedUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return [10, 12, 16, 20, 30, 40, 60, 80, 100].map((tenths) => tenths * power / 10).find((top) =>
    top >= value && top % 2 === 0
  )!;
}

/** `1.5k`. */
export function compact(value: number): string {
  return value < 1000 ? figure(value) : value < 1e6 ? `${figure(value / 1e3)}k` : `${figure(value / 1e6)}M`;
}

function rectangle(style: string, ...box: number[]): Html {
  const [x, y, width, height] = box.map(rounded);
  return html`<rect class="${style}" x="${x}" y="${y}" width="${width}" height="${height}" />`;
}

function rounded(value: number): number {
  return Number(value.toFixed(1));
}
