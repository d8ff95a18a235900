// All that the charts take from other packages. It is bundled apart, so that an
// edit to a chart leaves the large file as it was.
export {
  areaY, axisY, barX, cell, dot, gridX, gridY, line, lineY, plot,
  pointer, pointerX, pointerY, rect, ruleX, ruleY, text,
} from "@observablehq/plot";
export {
  create, extent, format, geoAzimuthalEqualArea, geoEqualEarth, geoPath, greatest, interpolateGnBu,
  interpolateRdBu, interpolateRgb, lab, max, maxIndex, range, randomLcg, sort, sum,
} from "d3";
export { feature } from "topojson-client";
