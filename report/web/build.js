// Writes ../dist, the files that the Go package embeds.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { quantize } from "topojson-client";
import { presimplify, quantile, simplify } from "topojson-simplify";

const read = (path) => readFileSync(`node_modules/${path}`, "utf8");

function write(name, text) {
  // Each file goes into a <script> element as it is.
  if (/<\/script|<!--/i.test(text)) throw new Error(`${name} would break out of its element`);
  writeFileSync(`../dist/${name}`, text);
}

/** Writes one script, and returns the packages that have code in it. */
async function bundle(name, options) {
  const { outputFiles, metafile } = await build({
    bundle: true, minify: true, lineLimit: 500, target: "es2021", legalComments: "none", write: false, metafile: true, ...options,
  });
  write(name, outputFiles[0].text);
  return Object.entries(Object.values(metafile.outputs)[0].inputs)
    .filter(([, input]) => input.bytesInOutput > 0)
    .flatMap(([path]) => path.match(/^node_modules\/((?:@[^/]+\/)?[^/]+)/)?.[1] ?? []);
}

const libraryAsGlobal = {
  name: "library as a global",
  setup(bundler) {
    bundler.onResolve({ filter: /\/library\.js$/ }, () => ({ path: "library", namespace: "global" }));
    bundler.onLoad({ filter: /./, namespace: "global" }, () => ({ contents: "module.exports = tenmixLibrary" }));
  },
};

/** Writes a file's one layer of shapes, keeping the given share of its points. */
function outline(name, path, layer, share) {
  let topology = JSON.parse(read(path));
  const geometries = topology.objects[layer].geometries
    .filter((shape) => shape.properties.name !== "Antarctica")
    .map(({ type, arcs }) => ({ type, arcs }));
  topology.objects = { shapes: { type: "GeometryCollection", geometries } };
  if (share < 1) {
    topology = presimplify(topology);
    topology = quantize(simplify(topology, quantile(topology, share)), 2e4);
  }
  write(`${name}.json`, JSON.stringify(topology));
  return path.split("/")[0];
}

/** Gives each licence's text once, under the names of the packages that use it. */
function licences(packages) {
  const users = new Map();
  for (const name of [...new Set(packages)].sort()) {
    const file = readdirSync(`node_modules/${name}`).find((file) => /^licen[cs]e/i.test(file));
    const text = read(`${name}/${file}`).trim();
    users.set(text, [...(users.get(text) ?? []), `${name} ${JSON.parse(read(`${name}/package.json`)).version}`]);
  }
  return [...users].map(([text, names]) => `== ${names.join(", ")}\n\n${text}\n`).join("\n");
}

write("LICENSES.txt", licences([
  ...(await bundle("library.js", { entryPoints: ["library.js"], globalName: "tenmixLibrary" })),
  ...(await bundle("charts.js", { entryPoints: ["main.js"], plugins: [libraryAsGlobal] })),
  outline("world", "world-atlas/countries-110m.json", "countries", 1),
  outline("countries", "world-atlas/countries-50m.json", "countries", 0.5),
  outline("states", "us-atlas/states-10m.json", "states", 1),
]));
