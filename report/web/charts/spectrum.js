// A mode's singular values, with the rank and the noise edge marked.
import * as lib from "../library.js";
import { gridLines, ink, muted, panel, ring, rule } from "../panel.js";
import { explain } from "../tooltip.js";
import { amount, textWidth } from "../words.js";

const edgeColor = "#b3261e";

export function spectrum(width, { spectrum: values, rank, noiseEdge }) {
  const points = values.map((y, i) => ({ x: i + 1, y, kept: i < rank })).filter(({ y }) => y > 0);
  const [low = 1, high = 1] = lib.extent([...points.map(({ y }) => y), noiseEdge || NaN]);
  // The first value often dwarfs the rest.
  const log = high > 20 * low;
  const halo = { stroke: "white", strokeWidth: 3 };
  const cut = rank + 0.5;
  const late = cut > 0.7 * (values.length + 1);
  const svg = panel({
    width, height: 300, marginTop: 30, marginRight: 10, marginBottom: 30, marginLeft: 16 + textWidth(amount(2 * high)),
    x: { domain: [0.5, values.length + 1], ticks: lib.range(1, values.length + 1).filter(tickFor(values.length)), tickFormat: "d", label: null },
    y: {
      type: log ? "log" : "linear", domain: log ? [low / 1.3, high * 1.3] : [0, high * 1.05], ticks: log ? logTicks(low / 1.3, high * 1.3) : 5,
      tickFormat: amount, tickSize: 0, label: log ? "singular value (log scale)" : "singular value", labelArrow: false,
    },
    marks: [
      gridLines({ ticks: log ? logTicks(low / 1.3, high * 1.3) : 5 }),
      lib.ruleX([cut], { stroke: muted, strokeDasharray: "3,3" }),
      lib.text([cut], { x: cut, text: () => `rank ${rank}`, frameAnchor: "top", textAnchor: late ? "end" : "start", dx: late ? -6 : 6, fill: ink, ...halo }),
      noiseEdge > 0 ? [
        lib.ruleY([noiseEdge], { stroke: edgeColor, strokeDasharray: "5,3" }),
        lib.text([noiseEdge], { y: noiseEdge, text: () => "noise edge", frameAnchor: "left", dx: 4, dy: -9, fill: edgeColor, ...halo }),
      ] : [],
      lib.line(points, { x: "x", y: "y", stroke: rule }),
      lib.dot(points, { x: "x", y: "y", r: 4, fill: ({ kept }) => (kept ? ink : "white"), stroke: ink, strokeWidth: 1.2, ariaLabel: ({ y }) => String(y) }),
      ring(points, { x: "x", y: "y" }),
    ],
  });
  return [explain(svg, ({ x, y, kept }) => ({ title: `Singular value ${x}`, rows: [{ name: kept ? "kept" : "left out", value: amount(y) }] }))];
}

const tickFor = (n) => (i) => n <= 12 || i === 1 || i % 5 === 0;

function logTicks(low, high) {
  const decades = Math.log10(high / low);
  const powers = lib.range(Math.floor(Math.log10(low)), Math.log10(high), Math.ceil(decades / 7));
  return powers.flatMap((power) => (decades < 3 ? [1, 2, 5] : [1]).map((m) => m * 10 ** power)).filter((tick) => low <= tick && tick <= high);
}
