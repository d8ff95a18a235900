// What the tests ask of an open report. Values are read from what was drawn.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const frames = async () => { for (let i = 0; i < 2; i++) await new Promise(requestAnimationFrame); };

function texts(selector) {
  return all(selector).map((element) => element.textContent);
}

function dots(selector) {
  const svg = document.querySelector(selector);
  const land = all('[aria-label="land"] path', svg);
  return Object.fromEntries(all("circle[aria-label]", svg).map((circle) => {
    const [x, y] = [circle.cx.baseVal.value, circle.cy.baseVal.value];
    return [circle.ariaLabel, {
      x, y, u: +svg.scale("x").invert(x), v: +(svg.scale("y").invert?.(y) ?? svg.scale("y").domain.find((v) => Math.abs(svg.scale("y").apply(v) - y) < 1)),
      fill: circle.closest("[fill]").getAttribute("fill"),
      onLand: land.some((path) => path.isPointInFill(new DOMPoint(x, y))),
    }];
  }));
}

/** Returns how much of each bar each community fills, to the nearest hundredth. */
function bars(selector) {
  const svg = document.querySelector(`${selector} svg:last-child`);
  const [x, y] = [svg.scale("x"), svg.scale("y")];
  const heights = Array.from({ length: 100 }, (_, step) => y.apply((step + 0.5) / 100));
  return Array.from({ length: x.domain[1] }, (_, i) => all('[aria-label="area"] path', svg).map((path) =>
    heights.filter((height) => path.isPointInFill(new DOMPoint(x.apply(i + 0.5), height))).length / 100));
}

/** Returns the value of every cell of the heat maps, by panel, row and column. */
function cells(selector) {
  return all(`${selector} svg`).slice(1).map((svg) => {
    const rows = Map.groupBy(all("rect[aria-label]", svg), (cell) => cell.y.baseVal.value);
    return [...rows].sort(([a], [b]) => a - b).map(([, row]) => row.sort((a, b) => a.x.baseVal.value - b.x.baseVal.value).map((cell) => +cell.ariaLabel));
  });
}

/** Returns the heights of a line's points, in the units of its axis. */
function heights(selector) {
  const path = document.querySelector(selector);
  return path.getAttribute("d").slice(1).split("L").map((point) => path.ownerSVGElement.scale("y").invert(+point.split(",")[1]));
}

/** Scrolls to an element, and returns its centre on the screen. */
async function reveal(selector) {
  const element = document.querySelector(selector);
  element.scrollIntoView({ block: "center", inline: "center" });
  await frames();
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

/** Returns the centre on the screen of a cell of the adjacency, which has a bin for each node, and whether it is painted. */
async function adjacencyCell(row, column) {
  const selector = "#adjacency_node svg:last-child";
  await reveal(selector);
  const svg = document.querySelector(selector);
  const at = new DOMPoint(svg.scale("x").apply(+column + 0.5), svg.scale("y").apply(+row + 0.5));
  const { x, y } = at.matrixTransform(svg.getScreenCTM());
  return { at: [x, y], painted: all('[aria-label="cells"] path', svg).some((path) => path.isPointInFill(at)) };
}

/** Presses a figure's button, and returns the name and text of the file that it would save. */
async function saved(selector) {
  let blob, name;
  URL.createObjectURL = (made) => ((blob = made), "data:,");
  HTMLAnchorElement.prototype.click = function () { name = this.download; };
  document.querySelector(`${selector} button`).click();
  return [name, await blob.text()];
}

function faults() {
  const edge = document.documentElement.clientWidth;
  return [
    document.documentElement.scrollWidth > edge && "the page scrolls sideways",
    ...all("figure").flatMap((figure) => [
      all("svg :is(path, circle, rect)", figure).length === 0 && `${figure.id} is empty`,
      /NaN|undefined|Infinity|⚠/.test(figure.innerHTML) && `${figure.id} has a value that is no number, or a warning`,
      all("svg, text", figure).some((part) => part.getBoundingClientRect().right > edge || part.getBoundingClientRect().left < 0) && `${figure.id} spills off the page`,
    ]),
  ].filter(Boolean);
}
