// The nodes in their simplex. Each corner is a community, and a node stands at
// the mean of the corners, weighted by its shares.
import * as lib from "../library.js";
import { dots, ink, inPixels, leadersOf, names, panel, ring, rule, wash } from "../panel.js";
import { describeNode, explain } from "../tooltip.js";
import { shorten, textWidth } from "../words.js";

export function simplex(width, mode) {
  const { height, corners, scatter } = mode.rank === 2 ? segment(width) : polygon(width, mode.rank);
  ringOrder(mode).forEach((j, place) => Object.assign(corners[place], { j, ...mode.groups[j] }));
  const pure = new Set(mode.groups.map((group) => group.leaders[0]));
  const mean = (node, axis) => lib.sum(corners, (corner) => node.shares[corner.j] * corner[axis]);
  const points = new Map(mode.drawn.map((node) => [node, { node, x: mean(node, "x"), y: mean(node, "y") + (pure.has(node) ? 0 : scatter()) }]));
  const titles = corners.map((corner) => titleOf(corner, width));
  const named = [...leadersOf(mode, 6), ...(points.size <= 30 ? points.keys() : [])].filter((node) => !pure.has(node));

  const svg = panel({
    ...inPixels, width, height,
    marks: [
      lib.line(corners, { x: "x", y: "y", curve: "linear-closed", fill: wash, fillOpacity: 0.6, stroke: "#b9c0ca" }),
      lib.line(guides(corners), { x: "x", y: "y", z: "guide", stroke: rule, strokeWidth: 0.75, strokeDasharray: "2,3" }),
      dots([...points.values()], width, { fill: ({ node }) => mode.groups[node.community].color }),
      lib.dot(corners, { x: "x", y: "y", r: 5, fill: "color", stroke: ink, strokeWidth: 1.2 }),
      names([...new Set(named)].flatMap((node) => points.get(node) ?? []), width, titles),
      lib.text(titles, { x: "x", y: "y", text: "text", fill: ink, fontWeight: 600 }),
      ring([...points.values()], { x: "x", y: "y" }),
    ],
  });
  return [explain(svg, ({ node }) => describeNode(mode, node))];
}

// With two communities the simplex is a line, and nodes are spread above and below it.
function segment(width) {
  const random = lib.randomLcg(0.5);
  const corner = (x) => ({ x, y: 110, outward: [0, -4.5], room: width / 2 - 10 });
  return { height: 200, corners: [corner(24), corner(width - 24)], scatter: () => 110 * (random() - 0.5) };
}

function polygon(width, sides) {
  // A side lies level at the bottom.
  const outward = lib.range(sides).map((place) => {
    const angle = (2 * Math.PI * (place - (sides % 2 ? 0 : 0.5))) / sides;
    return [Math.sin(angle), -Math.cos(angle)];
  });
  const [top, bottom] = lib.extent(outward, ([, y]) => y);
  const reach = lib.max(outward, ([x]) => x);
  const flank = sides > 4 ? Math.min(90, width / 5) : 24;
  const radius = Math.min((width / 2 - flank) / reach, 380 / (bottom - top));
  const corners = outward.map(([x, y]) => ({
    x: width / 2 + radius * x,
    y: 32 + radius * (y - top),
    outward: sides > 4 ? [x, y] : [0, Math.sign(y)],
    room: sides > 4 ? Math.max(flank - 14, Math.min(160, 900 / sides, width / 2 - radius * Math.abs(x) - 14)) : width / 2 - 10,
  }));
  return { height: Math.ceil(64 + radius * (bottom - top)), corners, scatter: () => 0 };
}

function titleOf({ name, x, y, outward: [dx, dy], room }, width) {
  const text = shorten(name, room, 600);
  const half = textWidth(text, 600) / 2;
  const aside = Math.abs(dx) < 0.05 ? 0 : Math.sign(dx) * half + 14 * dx;
  return { text, half, x: Math.max(half, Math.min(width - half, x + aside)), y: y + 20 * dy };
}

// Lines from the centre to the middle of each side part the communities.
function guides(corners) {
  if (corners.length < 3) return [];
  const centre = { x: lib.sum(corners, (c) => c.x) / corners.length, y: lib.sum(corners, (c) => c.y) / corners.length };
  return corners.flatMap((a, guide) => {
    const b = corners[(guide + 1) % corners.length];
    return [{ ...centre, guide }, { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, guide }];
  });
}

// Communities that share members become neighbours, so that mixtures of two lie
// along a side and not across the middle, where they would look like any other.
function ringOrder(mode) {
  if (mode.rank <= 3) return lib.range(mode.rank);
  const shared = (a, b) => lib.sum(mode.drawn, (node) => node.shares[a] * node.shares[b]);
  const [order, left] = [[0], new Set(lib.range(1, mode.rank))];
  while (left.size > 0) {
    order.push(lib.greatest(left, (j) => shared(order[order.length - 1], j)));
    left.delete(order[order.length - 1]);
  }
  return order;
}
