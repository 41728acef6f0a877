// Block Kit's line and bar charts.

import { el } from "./dom.js";

const COLOURS = ["#1d7fbf", "#d9632b", "#2f9463", "#9361c4"];
const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [440, 200, 60, 10, 176];

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity));
  return node;
}

export function chart({ title, chart: { type, series, axis_config: { categories, y_label: unit } } }) {
  const values = series.flatMap(({ data }) => data.map((point) => point.value));
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const step = (WIDTH - LEFT) / categories.length;
  const x = (label) => LEFT + step * (categories.indexOf(label) + 0.5);
  const y = (value) => BOTTOM - (BOTTOM - TOP) * (value - low) / (high - low || 1);
  const colour = (index) => COLOURS[index % COLOURS.length];
  const bar = step * 0.7 / series.length;

  const marks = series.map(({ data }, index) => type === "line"
    ? svg("polyline", { points: data.map(({ label, value }) => `${x(label)},${y(value)}`).join(" "), fill: "none", stroke: colour(index), "stroke-width": 2 })
    : data.map(({ label, value }) => svg("rect", {
      x: x(label) - step * 0.35 + bar * index, y: Math.min(y(value), y(0)), width: bar, height: Math.abs(y(value) - y(0)), fill: colour(index),
    })));
  const scale = [...new Set([low, 0, high])].map((value) => [
    svg("line", { x1: LEFT, x2: WIDTH, y1: y(value), y2: y(value) }),
    svg("text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, value.toLocaleString()),
  ]);
  const every = Math.ceil(categories.length / 6);
  const labels = categories.filter((_, index) => index % every === 0).map((label) =>
    svg("text", { x: x(label), y: HEIGHT - 6, "text-anchor": "middle" }, label));
  const legend = series.map(({ name }, index) => {
    const key = el("span", {}, `■ ${name}`);
    key.style.color = colour(index);
    return key;
  });
  return el("figure", { class: "chart" },
    el("figcaption", {}, title, unit && ` (${unit})`),
    svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title }, scale, marks, labels),
    el("div", {}, legend));
}
