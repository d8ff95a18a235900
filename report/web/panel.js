// What the charts share: their look, their grid, their titles and their keys.
import * as lib from "./library.js";
import { amount, font, fontSize, shorten, textWidth } from "./words.js";

export const ink = "#1c2430";
export const muted = "#5d6776";
export const rule = "#d5dae1";
export const wash = "#f1f3f6";

/** The room that a panel's title takes at its top. */
export const titleRoom = 26;

// As in style.css.
const gap = 16;

/** Draws one panel. Its marks are objects from Observable Plot. */
export function panel({ title, color, marks, width, titleWidth = width, ...options }) {
  const svg = lib.plot({ style: { color: muted, overflow: "visible" }, color: { type: "identity" }, ...options, width, marks });
  svg.setAttribute("font-family", font);
  svg.setAttribute("font-size", fontSize);
  if (title != null) svg.append(entry({ name: title, color }, 0, 11, titleWidth, 600));
  return svg;
}

/** The options of a panel whose positions are already in pixels. */
export const inPixels = { margin: 0, x: { type: "identity", axis: null }, y: { type: "identity", axis: null } };

/** Returns the width of n panels in even rows, each at least the given width if one fits. */
export function panelWidth(width, n, least) {
  const most = Math.max(1, Math.floor((width + gap) / (least + gap)));
  const columns = Math.ceil(n / Math.ceil(n / most));
  return Math.floor((width + gap) / columns - gap);
}

/** Draws a name after a dot of its colour, if it has one. */
function entry({ name, color }, x, y, room, weight) {
  const g = lib.create("svg:g").attr("class", "entry").attr("transform", `translate(${x},${y})`);
  const indent = color ? 15 : 0;
  if (color) g.append("circle").attr("cx", 5).attr("r", 5).attr("fill", color);
  g.append("text").attr("x", indent).attr("dy", "0.35em").attr("text-anchor", "start").attr("fill", ink).attr("font-weight", weight)
    .text(shorten(name, room - indent, weight));
  return g.node();
}

/** Draws the key to communities' colours, in as many lines as it takes. */
export function legend(width, groups) {
  const [longest, lineHeight] = [Math.min(width, 220), 20];
  let [x, y] = [0, lineHeight / 2];
  const entries = groups.map((group) => {
    const needed = Math.min(longest, 15 + textWidth(group.name));
    if (x + needed > width) [x, y] = [0, y + lineHeight];
    x += needed + gap;
    return entry(group, x - needed - gap, y, longest, 400);
  });
  const svg = panel({ ...inPixels, width, height: y + lineHeight / 2, marks: [] });
  svg.append(...entries);
  return svg;
}

/** Draws the key to a scale of colours. */
export function ramp(width, { domain: [low, high], paint, label, ticks, format = amount }) {
  const steps = 60;
  const at = (step) => low + ((high - low) * step) / steps;
  return panel({
    width, height: 44, marginTop: 16, marginBottom: 20, marginLeft: 6, marginRight: Math.max(20, width - 260),
    x: { domain: [low, high], label: null, ticks: ticks ?? 4, tickFormat: format, tickSize: 3 },
    marks: [
      lib.rect(lib.range(steps), { x1: at, x2: (step) => at(step + 1), fill: (step) => paint(at(step + 0.5)), shapeRendering: "crispEdges" }),
      lib.text([shorten(label, width - 6)], { frameAnchor: "top-left", dy: -16 }),
    ],
  });
}

/** Returns a scale of colours for values: light to dark, or blue and red about 0 if they have both signs. */
export function shades(values) {
  const [low = 0, high = 0] = lib.extent(values);
  if (low < -0.05 * high) {
    const reach = Math.max(-low, high);
    return { domain: [-reach, reach], paint: (value) => lib.interpolateRdBu(0.5 - (0.45 * value) / reach) };
  }
  const from = low > high / 2 && low < high ? low : Math.min(low, 0); // means that barely differ would all look alike
  const to = high > from ? high : from + 1;
  return { domain: [from, to], paint: (value) => lib.interpolateGnBu((value - from) / (to - from)) };
}

/** Marks the datum under the pointer with a ring. */
export const ring = (data, position) => lib.dot(data, lib.pointer({ ...position, r: 7, stroke: ink, maxRadius: 24 }));

/** Draws nodes as dots, the small on top of the large. A point has a node, x, y and perhaps a bulk of its own. */
export function dots(points, width, options, crowd = points.length) {
  const crowding = Math.min(1, Math.max(0.45, 20 / Math.sqrt(crowd)));
  const radius = ({ node, bulk = node.bulk }) => crowding * Math.min(1.15, 0.45 + width / 800) * (2.2 + 7 * bulk);
  return lib.dot(lib.sort(points, (point) => -radius(point)), {
    x: "x", y: "y", r: { value: radius, scale: null }, sort: null,
    stroke: "white", strokeWidth: 0.6, fillOpacity: 0.88, ariaLabel: ({ node }) => node.label, ...options,
  });
}

/** Names as many of the points, in order, as fit without touching. Positions are in pixels. */
export function names(points, width, taken = []) {
  const placed = [];
  for (const { node, x, y } of points) {
    const text = shorten(node.label, 110, 400, 11);
    const half = textWidth(text, 400, 11) / 2 + 2;
    const lift = 9 + 6 * node.bulk;
    const spot = [y - lift, y + lift]
      .map((level) => ({ text, half, x: Math.max(half, Math.min(width - half, x)), y: level }))
      .find((a) => [...taken, ...placed].every((b) => Math.abs(a.x - b.x) > a.half + b.half || Math.abs(a.y - b.y) > 13));
    if (spot) placed.push(spot);
  }
  return lib.text(placed, { x: "x", y: "y", text: "text", fontSize: 11, fill: ink, stroke: "white", strokeWidth: 3 });
}

/** Returns the leading members of all communities: each one's first, then each one's second, and so on. */
export function leadersOf(mode, most) {
  return [...new Set(lib.range(most).flatMap((place) => mode.groups.flatMap((group) => group.leaders[place] ?? [])))];
}

/** Returns the options of the horizontal scale for dates or ordered numbers. */
export function axisScale(axis, width) {
  const ticks = Math.max(2, Math.floor(width / 110));
  if (axis.dates) return { type: "utc", label: null, ticks };
  const whole = axis.at.every(Number.isInteger);
  return { label: null, ticks, tickFormat: (value) => (whole && !Number.isInteger(value) ? "" : String(value)) };
}

export const gridLines = (options) => lib.gridY({ stroke: rule, strokeOpacity: 0.6, ...options });
