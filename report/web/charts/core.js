// The core: heat maps of its slices and, for ordered layers, lines through them.
import * as lib from "../library.js";
import { axisScale, gridLines, ink, legend, panel, panelWidth, ramp, shades, titleRoom, wash } from "../panel.js";
import { explain } from "../tooltip.js";
import { alike, amount, shorten, textWidth } from "../words.js";

// Beside a dot of its colour, a numbered community needs only its number.
const brief = ({ name }) => name.replace(/^Community (?=\d+$)/, "");

export function core(fullWidth, _, { core: { rows, columns, slices }, adjacency }) {
  const scale = shades(slices.flatMap((slice) => slice.values));
  const largest = lib.max(scale.domain, Math.abs);
  const write = (value) => alike(largest >= 100 && Math.abs(value) < 10 ? 99 : largest)(value);
  const room = (side, most) => Math.min(most, lib.max(side.groups, (group) => textWidth(brief(group))));
  const [nRows, nColumns] = [rows.groups.length, columns.groups.length];
  const left = room(rows, 100) + 20;
  const roomy = slices.length <= 12 && nColumns <= 8;
  const width = Math.min(left + Math.max(130, 90 * nColumns), panelWidth(fullWidth, slices.length, Math.max(130, left + nColumns * (roomy ? 42 : 15))));
  const cellWidth = (width - left) / nColumns;
  const cellHeight = Math.min(cellWidth, slices.length > 1 ? 38 : 48);
  const upright = room(columns, 100) + 4 <= cellWidth;
  const top = (slices[0].title ? titleRoom : 0) + 16 + (upright ? 14 : room(columns, 100));
  const written = cellWidth >= 4 + lib.max(slices, (slice) => lib.max(slice.values, (value) => textWidth(write(value), 400, 11)));
  const place = { x: ({ j }) => j, y: ({ i }) => i };
  // Where rows are narrower than a line of text, only some are named.
  const named = (side, size) => lib.range(0, side.groups.length, Math.ceil(11 / size));
  const name = (side) => (k) => shorten(brief(side.groups[k]), 101);
  const color = (side) => (k) => side.groups[k].color ?? "none";

  const panels = slices.map(({ title, color: titleColor, values }) => {
    const cells = values.map((value, at) => ({ i: Math.floor(at / nColumns), j: at % nColumns, value }));
    const fill = ({ value }) => (value == null ? wash : scale.paint(value));
    const svg = panel({
      title: title || null, color: titleColor, width, height: top + cellHeight * nRows + 8, marginTop: top, marginLeft: left, marginRight: 0, marginBottom: 8,
      x: { type: "band", domain: lib.range(nColumns), padding: 0, round: false, axis: null },
      y: { type: "band", domain: lib.range(nRows), padding: 0, round: false, axis: null },
      marks: [
        lib.cell(cells, { ...place, fill, inset: cellWidth > 10 ? 0.5 : 0, ariaLabel: ({ value }) => String(value) }),
        lib.text(written ? cells.filter(({ value }) => value != null) : [], {
          ...place, text: ({ value }) => write(value), fontSize: 11, fill: (cell) => (lib.lab(fill(cell)).l < 55 ? "white" : ink),
        }),
        lib.dot(lib.range(nRows), { y: (i) => i, frameAnchor: "left", dx: -7, r: 3.5, fill: color(rows) }),
        lib.dot(lib.range(nColumns), { x: (j) => j, frameAnchor: "top", dy: -7, r: 3.5, fill: color(columns) }),
        lib.text(named(rows, cellHeight), { y: (i) => i, text: name(rows), frameAnchor: "left", textAnchor: "end", dx: -15, fontSize: 11 }),
        lib.text(named(columns, cellWidth), {
          x: (j) => j, text: name(columns), frameAnchor: "top", dy: -15, fontSize: 11,
          ...(upright ? { lineAnchor: "bottom" } : { rotate: -90, textAnchor: "start", lineAnchor: "middle" }),
        }),
        lib.cell(cells, lib.pointer({ ...place, stroke: ink, strokeWidth: 1.5, maxRadius: Math.max(cellWidth, cellHeight) * 0.75 })),
      ],
    });
    const row = (side, k) => ({ color: side.groups[k].color, name: side.groups[k].name, value: side.name });
    return explain(svg, ({ i, j, value }) => ({
      title: value == null ? "No data" : amount(value),
      rows: [row(rows, i), row(columns, j), ...(title ? [{ color: titleColor, name: title, value: "" }] : [])],
    }));
  });
  return [ramp(fullWidth, { ...scale, label: adjacency ? "mean weight" : `rows: ${rows.name}; columns: ${columns.name}` }), ...panels];
}

/** Draws, for each community, its block means with all communities along the layers. */
export function affinities(fullWidth, _, { core: { rows: { groups } }, layers: { axis, labels, means } }) {
  const width = panelWidth(fullWidth, groups.length, groups.length > 6 ? 240 : 400);
  const order = lib.sort(lib.range(labels.length), (l) => axis.at[l]);
  const panels = groups.map(({ name, color }, i) => {
    const mean = (l, j) => means[l]?.[i * groups.length + j];
    const line = (j, strokeWidth) =>
      lib.lineY(order, { x: (l) => axis.at[l], y: (l) => mean(l, j), stroke: groups[j].color, strokeWidth, ariaDescription: groups[j].name });
    const svg = panel({
      title: name, color, width, height: groups.length > 6 ? 150 : 200, marginTop: titleRoom + 4, marginLeft: 44, marginRight: 16, marginBottom: 34,
      x: axisScale(axis, width),
      y: { zero: true, ticks: 4, tickSize: 0, tickFormat: amount, label: null },
      marks: [
        gridLines({ ticks: 4 }),
        lib.range(groups.length).filter((j) => j !== i).map((j) => line(j, 1)),
        line(i, 2.25),
        lib.ruleX(order, lib.pointerX({ x: (l) => axis.at[l], stroke: ink, strokeWidth: 0.75 })),
      ],
    });
    return explain(svg, (l) => ({
      title: labels[l],
      rows: lib.sort(lib.range(groups.length), (j) => -mean(l, j)).map((j) => ({ ...groups[j], value: amount(mean(l, j)) })),
    }));
  });
  return [legend(fullWidth, groups), ...panels];
}
