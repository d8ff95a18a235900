// Each community's members of highest degree.
import * as lib from "../library.js";
import { ink, panel, panelWidth, titleRoom } from "../panel.js";
import { describeNode, explain } from "../tooltip.js";
import { share, shorten, textWidth } from "../words.js";

export function hubs(fullWidth, mode) {
  const width = Math.min(520, panelWidth(fullWidth, mode.rank, 230));
  const all = mode.groups.flatMap((group) => group.leaders);
  const room = Math.min(width / 2.5, lib.max(all, (node) => textWidth(node.label)));
  return mode.groups.filter((group) => group.leaders.length > 0).map(({ name, color, leaders }) => {
    const nodes = lib.sort(leaders, (node) => -node.size);
    const place = { x: (node) => node.size, y: (_, i) => i };
    const svg = panel({
      title: name, color, width, height: titleRoom + 19 * nodes.length + 10, marginTop: titleRoom, marginLeft: room + 8, marginRight: 40, marginBottom: 10,
      x: { domain: [0, lib.max(all, (node) => node.size)], axis: null },
      y: { type: "band", padding: 0.25, axis: null },
      marks: [
        lib.barX(nodes, { ...place, fill: color, ariaLabel: (node) => node.label }),
        lib.text(nodes, { y: place.y, text: (node) => shorten(node.label, room + 1), frameAnchor: "left", textAnchor: "end", dx: -6, fill: ink }),
        lib.text(nodes, { ...place, text: (node) => share(node.size), textAnchor: "start", dx: 4, fontSize: 11 }),
        lib.barX(nodes, lib.pointerY({ ...place, stroke: ink })),
      ],
    });
    return explain(svg, (node) => describeNode(mode, node));
  });
}
