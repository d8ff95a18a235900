// A map for each community, after one of them all; for loadings, a map for each column.
import { layOut } from "../atlas.js";
import { shareIn } from "../data.js";
import * as lib from "../library.js";
import { dots, inPixels, leadersOf, legend, muted, names, panel, panelWidth, ramp, ring, shades } from "../panel.js";
import { describeNode, explain } from "../tooltip.js";

// Dots that are all but white would only hide the others.
const faintest = 0.05;

export function maps(fullWidth, mode) {
  const grouped = Boolean(mode.shares ?? mode.communities);
  const nodes = mode.drawn.filter((node) => node.place);
  const count = mode.featured.length + Number(grouped && mode.rank > 1);
  const inPairs = count % 2 === 0 && count <= 6;
  const width = Math.min(760, panelWidth(fullWidth, count, count > 12 ? 240 : inPairs ? Math.max(300, 0.4 * fullWidth) : 300));
  const { height, project, drawLand } = layOut(mode.map, mode.places.filter(Boolean), width);
  const points = new Map(nodes.map((node) => {
    const [x, y] = project(node.place);
    return [node, { node, x, y }];
  }));
  const all = [...points.values()];

  const map = (heading, marks, named) => explain(panel({
    ...inPixels, ...heading, width, height,
    marks: [drawLand, ...marks, names(named.flatMap((node) => points.get(node) ?? []), width), ring(all, { x: "x", y: "y" })],
  }), ({ node }) => describeNode(mode, node));

  if (!grouped) {
    const { domain, paint } = shades(nodes.flatMap((node) => node.loadings));
    const reach = lib.max(domain, Math.abs);
    const column = ({ name, leaders }, j) => {
      const sized = all.map((point) => ({ ...point, bulk: Math.sqrt(Math.abs(point.node.loadings[j]) / reach) }));
      return map({ title: name }, [dots(sized, width, { fill: ({ node }) => paint(node.loadings[j]), stroke: muted, strokeWidth: 0.3 })], leaders);
    };
    return [ramp(fullWidth, { domain, paint, label: "loading" }), ...mode.groups.map(column)];
  }

  const community = ({ name, color, leaders }, j) => {
    const tint = lib.interpolateRgb("white", color);
    const [members, others] = [all.filter(({ node }) => shareIn(node, j) >= faintest), all.filter(({ node }) => shareIn(node, j) < faintest)];
    return map({ title: name, color, titleWidth: width >= 300 ? width - 130 : width }, [
      mode.shares && width >= 300 ? shareKey(tint, width) : [],
      specks(others),
      dots(members, width, { fill: ({ node }) => tint(shareIn(node, j)), fillOpacity: 0.95, stroke: color, strokeOpacity: 0.55, strokeWidth: 0.5 }, all.length),
    ], leaders.slice(0, width < 300 ? 2 : 5));
  };
  if (mode.rank === 1) return mode.groups.map(community);
  const overview = dots(all, width, { fill: ({ node }) => mode.groups[node.community].color });
  return [
    legend(fullWidth, mode.featured),
    map({ title: mode.shares ? "Largest share" : "All communities" }, [overview], leadersOf(mode, 1)),
    ...mode.featured.map(community),
  ];
}

function shareKey(tint, width) {
  const [steps, step, left] = [10, 6, width - 82];
  return [
    lib.rect(lib.range(steps), { x1: (i) => left + i * step, x2: (i) => left + (i + 1) * step, y1: 8, y2: 15, fill: (i) => tint((i + 1) / steps) }),
    lib.text([[left - 24, 11], [left + steps * step + 8, 11]], { text: ["share 0", "1"], fontSize: 10 }),
  ];
}

// The nodes outside a community are one path, as there may be thousands in each of thirty maps.
const specks = (points) => () => lib.create("svg:path")
  .attr("d", points.map(({ x, y }) => `M${x.toFixed(1)},${y.toFixed(1)}h0`).join(""))
  .attr("stroke", "#9aa3af").attr("stroke-width", 2.2).attr("stroke-linecap", "round").node();
