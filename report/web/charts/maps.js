// A map for each community, after one of them all; for loadings, a map for each column.
import { layOut } from "../atlas.js";
import { shareIn } from "../data.js";
import * as lib from "../library.js";
import { dots, inPixels, leadersOf, legend, muted, names, panel, panelWidth, ramp, ring, shades } from "../panel.js";
import { describeNode, explain } from "../tooltip.js";

export function maps(fullWidth, mode) {
  const grouped = Boolean(mode.shares ?? mode.communities);
  const nodes = mode.drawn.filter((node) => node.place && (!grouped || node.community >= 0));
  const count = mode.rank + Number(grouped && mode.rank > 1);
  const width = Math.min(760, panelWidth(fullWidth, count, count > 12 ? 240 : mode.map.views[0].global ? 420 : 300));
  const { height, project, drawLand } = layOut(mode.map, nodes.map((node) => node.place), width);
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
    const column = ({ name, leaders }, j) =>
      map({ title: name }, [dots(all, width, { fill: ({ node }) => paint(node.loadings[j]), stroke: muted, strokeWidth: 0.3 })], leaders);
    return [ramp(fullWidth, { domain, paint, label: "loading" }), ...mode.groups.map(column)];
  }

  const community = ({ name, color, leaders }, j) => {
    const tint = lib.interpolateLab("white", color);
    const [members, others] = [all.filter(({ node }) => shareIn(node, j) > 0), all.filter(({ node }) => shareIn(node, j) === 0)];
    return map({ title: name, color }, [
      specks(others),
      dots(members, width, { fill: ({ node }) => tint(shareIn(node, j)), fillOpacity: 0.95, stroke: color, strokeOpacity: 0.55, strokeWidth: 0.5 }, all.length),
    ], leaders.slice(0, width < 300 ? 2 : 5));
  };
  if (mode.rank === 1) return mode.groups.map(community);
  const overview = dots(all, width, { fill: ({ node }) => mode.groups[node.community].color });
  return [
    legend(fullWidth, mode.groups),
    map({ title: mode.shares ? "Largest share" : "All communities" }, [overview], leadersOf(mode, 1)),
    ...mode.groups.map(community),
  ];
}

// The nodes outside a community are one path, as there may be thousands in each of thirty maps.
const specks = (points) => () => lib.create("svg:path")
  .attr("d", points.map(({ x, y }) => `M${x.toFixed(1)},${y.toFixed(1)}h0`).join(""))
  .attr("stroke", "#9aa3af").attr("stroke-width", 2.2).attr("stroke-linecap", "round").node();
