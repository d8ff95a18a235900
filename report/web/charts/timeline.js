// A network in time: its changes, the flows between its communities, and its movers.
import * as lib from "../library.js";
import { axisScale, gridLines, ink, legend, muted, panel, titleRoom } from "../panel.js";
import { explain } from "../tooltip.js";
import { amount, count, shorten, textWidth } from "../words.js";

const kinds = {
  affinity: { name: "How the communities connect", color: ink },
  membership: { name: "Who belongs to them", color: "#b2182b" },
  both: { name: "Both", color: "#762a83" },
};
const others = { name: "Other communities", color: "#9aa3af" };

const nodesOf = (n) => `${count(n)} ${n === 1 ? "node" : "nodes"}`;
const runOf = (labels, { first, last }) => (first === last ? labels[first] : `${labels[first]} to ${labels[last]}`);

/** Draws the size of each change, above the volume of each layer. */
export function timeline(width, _, { timeline: { axis, labels, volumes, changes } }) {
  const at = (layer) => axis.at[layer];
  const frame = { width, marginTop: titleRoom + 6, marginLeft: 44, marginRight: 20, marginBottom: 34, x: { ...axisScale(axis, width), domain: lib.extent(axis.at) } };
  const y = { zero: true, ticks: 3, tickSize: 0, tickFormat: amount, label: null };
  const layers = lib.range(labels.length);
  const volume = panel({
    ...frame, title: "Volume, over its highest", height: 160, y,
    marks: [
      gridLines({ ticks: 3 }),
      lib.ruleX(changes, { x: ({ layer }) => at(layer), stroke: muted, strokeDasharray: "2 3" }),
      lib.areaY(layers, { x: at, y: volumes, fill: muted, fillOpacity: 0.12 }),
      lib.lineY(layers, { x: at, y: volumes, stroke: muted }),
      lib.dot(layers, lib.pointerX({ x: at, y: volumes, r: 4, fill: muted, stroke: ink })),
    ],
  });
  explain(volume, (layer) => ({ title: labels[layer], rows: [{ name: "volume", value: amount(volumes[layer]) }] }));
  if (changes.length === 0) return [volume];

  const place = { x: ({ layer }) => at(layer), y: "size" };
  const color = ({ kind }) => kinds[kind].color;
  const sizes = panel({
    ...frame, title: "Size of each change", height: 190, y: { ...y, insetTop: 8 },
    marks: [
      gridLines({ ticks: 3 }),
      lib.ruleX(changes, { ...place, stroke: color, strokeWidth: 2 }),
      lib.dot(changes, { ...place, r: 5, fill: color, ariaLabel: ({ layer }) => labels[layer] }),
      lib.dot(changes, lib.pointerX({ ...place, r: 8, stroke: ink })),
    ],
  });
  explain(sizes, ({ layer, size, p, kind }) => ({
    title: labels[layer],
    rows: [{ ...kinds[kind], value: "" }, { name: "size", value: amount(size) }, { name: "p", value: amount(p) }],
  }));
  return [legend(width, Object.keys(kinds).filter((kind) => changes.some((change) => change.kind === kind)).map((kind) => kinds[kind])), sizes, volume];
}

/** Stacks each stage's communities, and joins them by ribbons. Heights are in nodes. */
function layOut(stages) {
  const gap = 0.2 * lib.max(stages, ({ sizes }) => lib.sum(sizes)) / lib.max(stages, ({ sizes }) => sizes.filter(Boolean).length + 2);
  const tops = stages.map(({ sizes }) => sizes.map((_, j) => lib.sum(sizes.slice(0, j), (size) => size && size + gap)));
  const bars = stages.flatMap(({ sizes }, s) => sizes.flatMap((size, j) => (size > 0 ? { s, j, size, top: tops[s][j] } : [])));
  const ribbons = stages.flatMap(({ flows }, s) => {
    if (s === 0) return [];
    const [leaving, arriving] = [[...tops[s - 1]], [...tops[s]]];
    return flows.flatMap((row, from) => row.flatMap((size, to) => {
      if (size === 0) return [];
      const ribbon = { s, from, to, size, start: leaving[from], end: arriving[to] };
      leaving[from] += size;
      arriving[to] += size;
      return ribbon;
    }));
  });
  return { bars, ribbons };
}

/** Draws the communities of each stage, and the nodes that pass from each to the next stage's. */
export function alluvial(width, { featured }, { timeline: { labels, stages } }) {
  const group = (j) => featured[j] ?? others;
  const { bars, ribbons } = layOut(stages);
  const half = 0.1; // of a bar's width, in stages
  const flowing = (_, { x, y }) => {
    const g = lib.create("svg:g").attr("aria-label", "flows");
    for (const { s, from, to, size, start, end } of lib.sort(ribbons, (ribbon) => ribbon.from !== ribbon.to)) {
      const [left, middle, right] = [x(s - 1 + half), x(s - 0.5), x(s - half)];
      g.append("path").attr("fill", group(from).color).attr("fill-opacity", from === to ? 0.22 : 0.7).attr("aria-label", `${from + 1} to ${to + 1}: ${size}`)
        .attr("d", `M${left},${y(start)}C${middle},${y(start)} ${middle},${y(end)} ${right},${y(end)}`
          + `V${y(end + size)}C${middle},${y(end + size)} ${middle},${y(start + size)} ${left},${y(start + size)}z`);
    }
    return g.node();
  };
  const box = { x1: ({ s }) => s - half, x2: ({ s }) => s + half, y1: "top", y2: ({ top, size }) => top + size };
  const room = width / stages.length - 6;
  const caption = ({ first, last }) => (first === last ? [labels[first]] : [labels[first], `to ${labels[last]}`]).map((line) => shorten(line, room)).join("\n");
  const svg = panel({
    width, height: 420, margin: 0, marginTop: 6, marginBottom: 40,
    x: { domain: [-0.5, stages.length - 0.5], axis: null },
    y: { domain: [lib.max(bars, box.y2), 0], axis: null },
    marks: [
      flowing,
      lib.rect(bars, { ...box, fill: ({ j }) => group(j).color }),
      lib.text(stages, { x: (_, s) => s, text: caption, frameAnchor: "bottom", lineAnchor: "top", dy: 8, fill: ink }),
      lib.rect(bars, lib.pointer({ ...box, stroke: ink, maxRadius: 120 })),
    ],
  });
  return [legend(width, featured), explain(svg, ({ s, j, size }) => ({
    title: runOf(labels, stages[s]),
    rows: [
      { ...group(j), value: nodesOf(size) },
      ...ribbons.filter((r) => r.s === s && r.to === j && r.from !== j).map((r) => ({ color: group(r.from).color, name: `from ${group(r.from).name}`, value: nodesOf(r.size) })),
    ],
  }))];
}

/** Draws a strip for each mover, in the colours of its communities. */
export function movers(width, { groups }, { timeline: { axis, labels, movers: nodes } }) {
  const stays = nodes.flatMap(({ label, stays: own }, row) => own.map((stay) => ({ ...stay, label, row })));
  const after = (layer) => axis.at[layer + 1] ?? 2 * axis.at[layer] - (axis.at[layer - 1] ?? axis.at[layer] - 1);
  const box = { x1: ({ first }) => axis.at[first], x2: ({ last }) => after(last), y: "row" };
  const room = Math.min(width / 3, lib.max(nodes, ({ label }) => textWidth(label, 400, 11)));
  const svg = panel({
    width, height: 44 + 15 * nodes.length, marginTop: 4, marginBottom: 40, marginLeft: room + 10, marginRight: 20,
    x: axisScale(axis, width - room),
    y: { type: "band", domain: lib.range(nodes.length), padding: 0.2, axis: null },
    marks: [
      lib.barX(stays, { ...box, fill: ({ community }) => groups[community].color, ariaLabel: "label" }),
      lib.text(nodes, { y: (_, row) => row, text: ({ label }) => shorten(label, room + 1, 400, 11), frameAnchor: "left", textAnchor: "end", dx: -6, fontSize: 11, fill: ink }),
      lib.barX(stays, lib.pointer({ ...box, stroke: ink, maxRadius: width })),
    ],
  });
  const visited = groups.filter((_, j) => stays.some(({ community }) => community === j));
  return [legend(width, visited), explain(svg, (stay) => ({ title: stay.label, rows: [{ ...groups[stay.community], value: runOf(labels, stay) }] }))];
}
