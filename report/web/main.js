// Draws the figures and tables that the page asks for, from the data that it holds.
import { adjacency } from "./charts/adjacency.js";
import { bars } from "./charts/bars.js";
import { affinities, core } from "./charts/core.js";
import { course } from "./charts/course.js";
import { hubs } from "./charts/hubs.js";
import { embedding, loadings } from "./charts/loadings.js";
import { maps } from "./charts/maps.js";
import { simplex } from "./charts/simplex.js";
import { spectrum } from "./charts/spectrum.js";
import { alluvial, movers, timeline } from "./charts/timeline.js";
import { readData } from "./data.js";
import { saveSVG } from "./save.js";
import { fillTable } from "./table.js";

// A chart takes a width, its mode and all the data, and returns its panels as SVG elements.
const charts = { adjacency, affinities, alluvial, bars, core, course, embedding, hubs, loadings, maps, movers, simplex, spectrum, timeline };

const data = readData();
const figures = [...document.querySelectorAll("figure[data-chart]")];
const drawnAt = new Map();

function draw(figure) {
  const panels = figure.querySelector(".panels");
  const width = Math.floor(panels.getBoundingClientRect().width);
  if (width === 0 || width === drawnAt.get(figure)) return;
  drawnAt.set(figure, width);
  panels.replaceChildren(...charts[figure.dataset.chart](width, data.modes[figure.dataset.mode], data));
}

// The page stays usable between figures, and a failure in one spares the others.
async function drawAll() {
  document.body.ariaBusy = "true";
  for (const figure of figures) {
    await new Promise((done) => setTimeout(() => (done(), draw(figure))));
  }
  document.body.ariaBusy = "false";
}

// Charts are drawn at the paper's width: scaled down, their text would be too small.
function layOutForPaper(printing) {
  document.body.classList.toggle("paper", printing);
  figures.forEach(draw);
  for (const table of document.querySelectorAll("table")) {
    table.style.setProperty("--shrink", table.parentElement.clientWidth / table.offsetWidth);
  }
}

for (const figure of figures) figure.querySelector("button").addEventListener("click", () => saveSVG(figure));
for (const listing of document.querySelectorAll(".listing")) fillTable(listing, data.modes[listing.dataset.mode]);

let settling;
addEventListener("resize", () => {
  clearTimeout(settling);
  settling = setTimeout(drawAll, 150);
});
addEventListener("beforeprint", () => layOutForPaper(true));
addEventListener("afterprint", () => layOutForPaper(false));
drawAll();
