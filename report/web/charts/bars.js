// Each node's shares as one stacked bar.
import * as lib from "../library.js";
import { ink, legend, panel } from "../panel.js";
import { describeNode, explain } from "../tooltip.js";
import { shorten, textWidth } from "../words.js";

export function bars(width, mode) {
  const nodes = mode.axis ? mode.drawn : lib.sort(mode.drawn, (node) => node.community, (node) => -node.shares[node.community]);
  const step = (width - 34) / nodes.length;
  const labels = step >= 12 || mode.axis ? nodeLabels(nodes, step, width) : runLabels(nodes, step, mode.groups);
  const places = lib.range(nodes.length);

  const svg = panel({
    width, height: 170 + labels.room, marginTop: 8, marginLeft: 30, marginRight: 4, marginBottom: labels.room,
    x: { domain: [0, nodes.length], axis: null },
    y: { domain: [0, 1], ticks: [0, 0.5, 1], tickSize: 0, tickFormat: String, label: null },
    marks: [
      mode.groups.map((group, j) => band(nodes, group, j)),
      step >= 5 ? lib.ruleX(places.slice(1), { stroke: "white", strokeWidth: step >= 12 ? 1.5 : 0.6 }) : [],
      labels.mark,
      lib.rect(places, lib.pointerX({ x1: (i) => i, x2: (i) => i + 1, y1: 0, y2: 1, stroke: ink, maxRadius: Math.max(40, step) })),
    ],
  });
  return [legend(width, mode.groups), explain(svg, (i) => describeNode(mode, nodes[i]))];
}

// One stepped area stands for all of a community's bars: thousands of
// rectangles would be slow, and show seams.
function band(nodes, { name, color }, j) {
  const edges = [...nodes, nodes[nodes.length - 1]].map(({ shares }, x) => {
    const below = lib.sum(shares.slice(0, j));
    return { x, below, above: below + shares[j] };
  });
  return lib.areaY(edges, { x: "x", y1: "below", y2: "above", curve: "step-after", fill: color, ariaDescription: name });
}

// Every bar is named if there is room, on its side if need be; otherwise some are.
function nodeLabels(nodes, step, width) {
  const widest = lib.max(nodes, (node) => Math.min(130, textWidth(node.label)));
  const options = { x: (i) => i + 0.5, frameAnchor: "bottom", fontSize: 11 };
  if (step >= 12 && widest + 6 > step) {
    const text = (i) => shorten(nodes[i].label, 130);
    return { room: widest + 10, mark: lib.text(lib.range(nodes.length), { ...options, text, rotate: -90, textAnchor: "end", lineAnchor: "middle", dy: 6 }) };
  }
  const every = Math.ceil((widest + (step >= 12 ? 6 : 24)) / step);
  const shown = lib.range(0, nodes.length, every).filter((i) => 30 + (i + 0.5) * step + widest / 2 <= width);
  return { room: 22, mark: lib.text(shown, { ...options, text: (i) => shorten(nodes[i].label, widest + 1), lineAnchor: "top", dy: 6 }) };
}

// Where bars are too thin to name, each community's run of them is named instead.
function runLabels(nodes, step, groups) {
  const runs = groups.map((group, j) => {
    const from = nodes.findIndex((node) => node.community === j);
    return { ...group, from, to: from + lib.sum(nodes, (node) => node.community === j) };
  }).filter(({ from }) => from >= 0);
  const text = ({ name, from, to }) => (step * (to - from) < 28 ? null : shorten(name, step * (to - from) - 6));
  return {
    room: 28,
    mark: [
      lib.ruleY(runs, { x1: "from", x2: "to", y: 0, dy: 6, inset: 1, stroke: "color", strokeWidth: 2 }),
      lib.text(runs, { x: ({ from, to }) => (from + to) / 2, text, frameAnchor: "bottom", lineAnchor: "top", dy: 12 }),
    ],
  };
}
