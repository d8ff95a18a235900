// Communities along a mode of dates or ordered numbers.
import * as lib from "../library.js";
import { axisScale, gridLines, ink, muted, panel, panelWidth, ring, rule, titleRoom } from "../panel.js";
import { describeNode, explain } from "../tooltip.js";
import { textWidth } from "../words.js";

export function course(width, mode) {
  const panels = mode.shares ? shareCourses(width, mode) : [communityCourse(width, mode)];
  return panels.map((svg) => explain(svg, (node) => describeNode(mode, node)));
}

// A few communities stand one above the other, so that one date is one column.
function shareCourses(fullWidth, mode) {
  const series = mode.groups.map(({ name, color }, j) => ({ name, color, y: (node) => node.shares?.[j], error: (node) => (mode.banded ? node.errors?.[j] : null) }));
  if (mode.levels) {
    const highest = lib.max(mode.levels);
    series.push({ name: "Level of the data", y: (node) => node.level / highest, error: () => null });
  }
  const width = mode.rank <= 6 ? fullWidth : panelWidth(fullWidth, series.length, 320);
  // A node without data stays in the line, as a gap.
  const line = lib.sort(mode.sampled ? mode.drawn : mode.nodes, (node) => node.at);
  const nodes = line.filter((node) => node.shares);
  const [x, scale] = [(node) => node.at, axisScale(mode.axis, width)];

  return series.map(({ name, color, y, error }) => {
    const bound = (sign) => (node) => Math.max(0, Math.min(1, y(node) + sign * 1.96 * (error(node) ?? NaN)));
    const paint = color ?? muted;
    return panel({
      title: name, color, width, height: 136, marginTop: titleRoom + 2, marginLeft: 30, marginRight: 16, marginBottom: 32,
      x: scale,
      y: { domain: [0, 1], ticks: [0, 0.5, 1], tickSize: 0, tickFormat: String, label: null },
      marks: [
        gridLines({ ticks: [0, 0.5, 1] }),
        lib.gridX({ stroke: rule, strokeOpacity: 0.6, ticks: scale.ticks }),
        lib.areaY(line, { x, y1: 0, y2: y, fill: paint, fillOpacity: 0.12 }),
        lib.areaY(line, { x, y1: bound(-1), y2: bound(1), fill: paint, fillOpacity: 0.25 }),
        lib.lineY(line, { x, y, stroke: paint, strokeWidth: nodes.length > width ? 0.75 : 1.75 }),
        nodes.length < width / 8 ? lib.dot(nodes, { x, y, r: 2, fill: paint, ariaLabel: (node) => node.label }) : [],
        lib.dot(nodes, lib.pointerX({ x, y, r: 4.5, fill: paint, stroke: ink })),
      ],
    });
  });
}

function communityCourse(width, mode) {
  const position = { x: (node) => node.at, y: (node) => node.community };
  const nodes = mode.drawn;
  return panel({
    width, height: 44 + 26 * mode.rank, marginTop: 8, marginBottom: 36, marginRight: 16,
    marginLeft: 20 + lib.max(mode.groups, (group) => textWidth(group.name)),
    x: { ...axisScale(mode.axis, width), inset: 8 },
    y: { type: "point", domain: lib.range(mode.rank), tickFormat: (j) => mode.groups[j].name, tickSize: 0, label: null },
    marks: [
      gridLines(),
      lib.dot(nodes, { ...position, r: 4, fill: (node) => mode.groups[node.community].color, ariaLabel: (node) => node.label }),
      ring(nodes, position),
    ],
  });
}
