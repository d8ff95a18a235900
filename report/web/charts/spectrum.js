// A mode's singular values, with the rank and the noise edge marked.
import * as lib from "../library.js";
import { gridLines, ink, muted, panel, ring, rule } from "../panel.js";
import { explain } from "../tooltip.js";
import { amount, textWidth } from "../words.js";

const edgeColor = "#b3261e";

export function spectrum(width, { spectrum: values, rank, noiseEdge, shares }) {
  const points = values.map((y, i) => ({ x: i + 1, y, kept: i < rank })).filter(({ y }) => y > 0);
  const [low = 1, high = 1] = lib.extent([...points.map(({ y }) => y), noiseEdge || NaN]);
  // The first value often dwarfs the rest.
  const y = high > 20 * low
    ? { type: "log", domain: [low / 1.3, high * 1.3], ticks: logTicks(low / 1.3, high * 1.3), label: "singular value (log scale)" }
    : { domain: [0, high * 1.05], ticks: 5, label: "singular value" };
  const halo = { stroke: "white", strokeWidth: 3 };
  const cut = rank + 0.5;
  const late = cut > 0.7 * (values.length + 1);
  const svg = panel({
    // Beside a simplex, it is as tall as that.
    width, height: Math.round(width * (shares && rank > 2 ? 0.83 : 0.55)), marginTop: 30, marginRight: 10, marginBottom: 30, marginLeft: 16 + textWidth(amount(2 * high)),
    x: { domain: [0.5, values.length + 1], ticks: lib.range(1, values.length + 1).filter(tickFor(values.length)), tickFormat: "d", label: null },
    y,
    marks: [
      lib.axisY({ ticks: y.ticks, text: amount, tickSize: 0, labelArrow: false }),
      gridLines({ ticks: y.ticks }),
      lib.ruleX([cut], { stroke: muted, strokeDasharray: "3,3" }),
      lib.text([`rank ${rank}`], { x: cut, frameAnchor: "top", textAnchor: late ? "end" : "start", dx: late ? -6 : 6, fill: ink, ...halo }),
      noiseEdge > 0 ? [
        lib.ruleY([noiseEdge], { stroke: edgeColor, strokeDasharray: "5,3" }),
        lib.text(["noise edge"], { y: noiseEdge, frameAnchor: "left", dx: 4, dy: -9, fill: edgeColor, ...halo }),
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
