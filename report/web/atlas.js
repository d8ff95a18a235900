// Lays out a map: the main view, framed to the data, and any insets below it.
import { readJSON } from "./data.js";
import * as lib from "./library.js";
import { muted, rule, titleRoom } from "./panel.js";

const [land, border] = ["#eceef1", "#c3c9d2"];
const outlines = new Map();

function outline(name) {
  if (!outlines.has(name)) {
    const topology = readJSON(`outline-${name}`);
    outlines.set(name, lib.feature(topology, topology.objects.shapes));
  }
  return outlines.get(name);
}

/**
 * Returns a map's height, a function that puts a place on it, and one that
 * draws its land. The costly work is done once for all the maps of a figure.
 */
export function layOut({ outlines: names, views: [main, ...insets] }, places, width) {
  const views = [fit(main, places, [0, titleRoom], width, 0.85 * width)];
  const [gap, top] = [6, views[0].bottom + 2];
  const insetWidth = Math.min(0.24 * width, (width + gap) / insets.length - gap);
  insets.forEach((inset, i) => {
    views.push({ ...fit(inset, places, [i * (insetWidth + gap), top], insetWidth, 0.62 * insetWidth, true), name: inset.name });
  });
  const paths = views.flatMap((view) => names.map((name) => lib.geoPath(view.projection).digits(1)(outline(name))));

  return {
    height: Math.ceil(lib.max(views, (view) => view.bottom)) + (insets.length > 0 ? 16 : 2),
    project: (place) => (views.find((view) => view.name && holds(view.box, place)) ?? views[0]).projection(place),
    drawLand() {
      const g = lib.create("svg:g").attr("aria-label", "land");
      for (const path of paths.filter(Boolean)) {
        g.append("path").attr("d", path).attr("fill", land).attr("stroke", border).attr("stroke-width", 0.5).attr("stroke-linejoin", "round");
      }
      if (names[0] !== "states") { // land that runs off the map needs a frame
        g.append("rect").attr("y", titleRoom).attr("width", width).attr("height", views[0].bottom - titleRoom).attr("fill", "none").attr("stroke", rule);
      }
      for (const { name, left, bottom } of views.slice(1)) {
        g.append("text").attr("x", left + insetWidth / 2).attr("y", bottom + 11).attr("font-size", insetWidth < 75 ? 9 : 10).attr("fill", muted).text(name);
      }
      return g.node();
    },
  };
}

// A box that crosses the date line has an east beyond 180.
const holds = ({ west, east, south, north }, [longitude, latitude]) =>
  south <= latitude && latitude <= north && (longitude - west + 720) % 360 <= east - west;

/** Fits a view into the width. It takes the height that it needs, or if fixed all of the most. */
function fit(view, places, [left, top], width, mostHeight, fixed) {
  const { west, east, south, north } = view.box;
  const middle = [(west + east) / 2, (south + north) / 2];
  const projection = view.global ? lib.geoEqualEarth().rotate([-middle[0], 0]) : lib.geoAzimuthalEqualArea().rotate([-middle[0], -middle[1]]).clipAngle(100);
  const shown = { type: "MultiPoint", coordinates: [...(view.landmarks ?? []), ...places.filter((place) => holds(view.box, place))] };
  const pad = Math.max(5, width * (view.landmarks ? 0.02 : 0.06));
  const [[, y0], [, y1]] = lib.geoPath(projection.fitWidth(width - 2 * pad, shown)).bounds(shown);
  const height = fixed ? mostHeight : Math.max(0.4 * width, Math.min(mostHeight, y1 - y0 + 2 * pad));
  projection.fitExtent([[left + pad, top + pad], [left + width - pad, top + height - pad]], shown);
  projection.clipExtent([[left, top], [left + width, top + height]]);
  return { projection, box: view.box, left, bottom: top + height };
}
