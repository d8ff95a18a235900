// Saves a figure as one SVG file: its title, then its panels as they stand on the page.
import { create } from "./library.js";
import { element, font, shorten } from "./words.js";

const margin = 16;
const titleHeight = 30;

export function saveSVG(figure) {
  const panels = figure.querySelector(".panels");
  const frame = panels.getBoundingClientRect();
  const [width, height] = [frame.width + 2 * margin, frame.height + titleHeight + 2 * margin].map(Math.ceil);

  const svg = create("svg").attr("width", width).attr("height", height).attr("viewBox", [0, 0, width, height]).attr("font-family", font);
  svg.append("rect").attr("width", width).attr("height", height).attr("fill", "white");
  svg.append("text").attr("x", margin).attr("y", margin + 14).attr("font-size", 15).attr("font-weight", 600)
    .text(shorten(figure.querySelector("h3").textContent, frame.width, 600, 15));
  for (const panel of panels.children) {
    const { left, top } = panel.getBoundingClientRect();
    const copy = panel.cloneNode(true);
    copy.querySelector("style")?.remove(); // its rules are for a web page, and confuse drawing programs
    svg.append("g").attr("transform", `translate(${margin + left - frame.left},${margin + titleHeight + top - frame.top})`).append(() => copy);
  }

  const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(svg.node())], { type: "image/svg+xml" }));
  element("a", { href, download: `${figure.id}.svg` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
