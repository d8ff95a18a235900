// Loadings: each column along its mode, and the nodes in the planes of two columns.
import * as lib from "../library.js";
import { axisScale, dots, gridLines, ink, inPixels, leadersOf, legend, muted, names, panel, panelWidth, ring, rule, titleRoom } from "../panel.js";
import { describeNode, explain } from "../tooltip.js";
import { amount } from "../words.js";

const blue = "#2166ac";

/** Draws each column against the mode's dates or numbers, or else in falling order. */
export function loadings(fullWidth, mode) {
  const width = panelWidth(fullWidth, mode.rank, 320);
  const nodes = mode.drawn.filter((node) => node.loadings);
  return mode.groups.map(({ name }, j) => {
    const points = lib.sort(nodes, (node) => node.at ?? -node.loadings[j]).map((node, i) => ({ node, x: node.at ?? i, y: node.loadings[j] }));
    const svg = panel({
      title: name, width, height: 180, marginTop: titleRoom + 4, marginLeft: 46, marginRight: 14, marginBottom: mode.axis ? 34 : 12,
      x: mode.axis ? axisScale(mode.axis, width) : { axis: null, inset: 4 },
      y: { ticks: 4, tickSize: 0, tickFormat: amount, label: null },
      marks: [
        gridLines({ ticks: 4 }),
        lib.ruleY([0], { stroke: muted }),
        lib.areaY(points, { x: "x", y1: 0, y2: "y", fill: blue, fillOpacity: 0.12 }),
        lib.line(points, { x: "x", y: "y", stroke: blue }),
        points.length < width / 4 ? lib.dot(points, { x: "x", y: "y", r: 2, fill: blue, ariaLabel: ({ node }) => node.label }) : [],
        lib.dot(points, lib.pointerX({ x: "x", y: "y", r: 4.5, fill: blue, stroke: ink })),
      ],
    });
    return explain(svg, ({ node }) => describeNode(mode, node));
  });
}

/** Draws the nodes in the planes of the leading columns: u1 and u2, u2 and u3, u3 and u4. */
export function embedding(fullWidth, mode) {
  const nodes = mode.drawn.filter((node) => node.loadings);
  const planes = lib.range(Math.min(3, nodes[0].loadings.length - 1));
  const width = Math.min(560, panelWidth(fullWidth, planes.length, 300));
  const [height, left, right, top, bottom] = [Math.round(Math.min(380, width)), 48, 12, 26, 38];
  const panels = planes.map((j) => {
    const points = nodes.map((node) => ({ node, x: node.loadings[j], y: node.loadings[j + 1] }));
    const scale = (axis, label) => ({ domain: padded(lib.extent(points, (point) => point[axis])), label, labelArrow: false, ticks: 4, tickSize: 0, tickFormat: amount });
    const [x, y] = [scale("x", `u${j + 1}`), scale("y", `u${j + 2}`)];
    const svg = panel({
      width, height, marginLeft: left, marginRight: right, marginTop: top, marginBottom: bottom, x, y,
      marks: [
        gridLines({ ticks: 4 }),
        lib.gridX({ stroke: rule, strokeOpacity: 0.6, ticks: 4 }),
        dots(points, width, { fill: ({ node }) => mode.groups[node.community]?.color ?? blue }),
        ring(points, { x: "x", y: "y" }),
      ],
    });
    const pixels = (node) => ({ node, x: svg.scale("x").apply(node.loadings[j]), y: svg.scale("y").apply(node.loadings[j + 1]) });
    const named = leadersOf(mode, mode.rank > 6 ? 1 : 3).filter((node) => node.loadings).map(pixels);
    svg.append(...panel({ ...inPixels, width, height, marks: [names(named, width)] }).querySelectorAll(":scope > g"));
    return explain(svg, ({ node }) => describeNode(mode, node));
  });
  return mode.communities ? [legend(fullWidth, mode.featured), ...panels] : panels;
}

function padded([low, high]) {
  const pad = 0.06 * (high - low || 1);
  return [low - pad, high + pad];
}
