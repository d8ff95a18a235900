// A network's matrix, sorted by community.
import * as lib from "../library.js";
import { ink, legend, muted, panel, ramp, shades } from "../panel.js";
import { explain } from "../tooltip.js";
import { amount, count } from "../words.js";

const levels = 24;

export function adjacency(fullWidth, { groups, featured }, { adjacency: { bins, weights } }) {
  const width = Math.min(fullWidth, 760);
  let total = 0;
  const runs = bins.map((bin) => ({ ...bin, from: total, to: (total += bin.nodes) }));
  const blocks = groups.flatMap((group, j) => {
    const own = runs.filter((run) => run.community === j);
    return own.length > 0 ? { ...group, from: own[0].from, to: own[own.length - 1].to } : [];
  });
  const cells = runs.flatMap((row, a) => runs.map((column, b) => ({ row, column, weight: weights[a]?.[b] ?? 0 })));
  const { depth, ...scale } = depths(cells.map((cell) => cell.weight));
  const square = { x1: (cell) => cell.column.from, x2: (cell) => cell.column.to, y1: (cell) => cell.row.from, y2: (cell) => cell.row.to };

  // A path for each shade draws ten thousand cells at the cost of a few.
  const shading = (_, { x, y }) => {
    const paths = Array(levels + 1).fill("");
    for (const { row, column, weight } of cells.filter((cell) => cell.weight !== 0)) {
      const [x1, x2, y1, y2] = [x(column.from), x(column.to), y(row.from), y(row.to)].map((at) => at.toFixed(1));
      paths[Math.round(levels * depth(weight))] += `M${x1},${y1}H${x2}V${y2}H${x1}z`;
    }
    const g = lib.create("svg:g").attr("aria-label", "cells").attr("shape-rendering", "crispEdges");
    paths.forEach((path, level) => path && g.append("path").attr("d", path).attr("fill", scale.paint(level / levels)));
    return g.node();
  };

  const strip = 0.014 * total;
  const svg = panel({
    width, height: width, margin: 1, marginTop: 14, marginLeft: 14,
    x: { domain: [0, total], axis: null },
    y: { domain: [total, 0], axis: null },
    marks: [
      shading,
      lib.rect(blocks, { x1: "from", x2: "to", y1: -1.5 * strip, y2: -0.5 * strip, fill: "color" }),
      lib.rect(blocks, { y1: "from", y2: "to", x1: -1.5 * strip, x2: -0.5 * strip, fill: "color" }),
      lib.ruleX([0, ...blocks.map((block) => block.to)], { stroke: muted, strokeWidth: 0.5 }),
      lib.ruleY([0, ...blocks.map((block) => block.to)], { stroke: muted, strokeWidth: 0.5 }),
      lib.rect(cells, lib.pointer({ ...square, stroke: ink })),
    ],
  });
  const side = ({ community, nodes }) => ({ ...groups[community], value: `${count(nodes)} ${nodes === 1 ? "node" : "nodes"}` });
  return [
    legend(fullWidth, featured),
    ramp(fullWidth, scale),
    explain(svg, ({ row, column, weight }) => ({ title: `Mean weight ${amount(weight)}`, rows: [side(row), side(column)] })),
  ];
}

// Weights have heavy tails, so the shades follow their logarithms, over three decades at most.
// With both signs, they are even about 0.
function depths(weights) {
  const signed = shades(weights);
  if (signed.domain[0] === -signed.domain[1]) {
    const value = (depth) => signed.domain[0] + depth * (signed.domain[1] - signed.domain[0]);
    return {
      depth: (weight) => (weight - value(0)) / (value(1) - value(0)),
      paint: (depth) => signed.paint(value(depth)),
      domain: [0, 1],
      ticks: [0, 0.5, 1],
      format: (depth) => amount(value(depth)),
      label: "mean weight",
    };
  }
  const [least = 1, most = 1] = lib.extent(weights.filter((weight) => weight > 0));
  const low = Math.min(Math.max(least, most / 1000), most / 2);
  return {
    depth: (weight) => Math.log(Math.max(1, weight / low)) / Math.log(most / low),
    paint: (depth) => lib.interpolateGnBu(0.2 + 0.8 * depth),
    domain: [0, 1],
    ticks: [0, 1 / 3, 2 / 3, 1],
    format: (depth) => amount(low * (most / low) ** depth),
    label: "mean weight (log scale)",
  };
}
