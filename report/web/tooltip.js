// The one tooltip. It is HTML, so that a long label wraps and is shown whole.
import { amount, element, error, share, swatch } from "./words.js";

const tooltip = document.getElementById("tooltip");
const mostRows = 8;

/**
 * Shows what a plot's pointer mark is on. The function describe turns that
 * into a title and rows, each with a name, a value and perhaps a colour.
 */
export function explain(svg, describe) {
  const follow = (event) => {
    tooltip.hidden = svg.value == null;
    if (tooltip.hidden) return;
    const { title, rows } = describe(svg.value);
    tooltip.replaceChildren(
      element("strong", { dir: "auto" }, title),
      ...rows.slice(0, mostRows).map(({ color, name, value }) =>
        element("div", {}, ...(color ? [swatch(color)] : []), element("bdi", {}, name), element("span", {}, value))),
    );
    place(event);
  };
  // A finger leaves as soon as it lifts, so what it touched stays until the page moves.
  svg.addEventListener("pointerleave", (event) => (event.pointerType === "mouse" ? hide() : addEventListener("scroll", hide, { once: true })));
  svg.addEventListener("pointermove", follow);
  svg.addEventListener("pointerenter", follow);
  // A click would pin the mark while the tooltip went on following the pointer.
  svg.addEventListener("pointerdown", (event) => event.stopImmediatePropagation(), { capture: true });
  return svg;
}

function hide() {
  tooltip.hidden = true;
}

function place({ clientX, clientY }) {
  const gap = 14;
  const { clientWidth, clientHeight } = document.documentElement;
  const beside = (at, size, room) => Math.max(4, at + gap + size < room ? at + gap : at - gap - size);
  tooltip.style.translate =
    `${beside(clientX, tooltip.offsetWidth, clientWidth)}px ${beside(clientY, tooltip.offsetHeight, clientHeight)}px`;
}

/** Describes a node: its largest shares, or its community, or else its loadings. */
export function describeNode(mode, node) {
  let rows;
  if (node.shares) {
    rows = mode.groups
      .map((group, j) => ({
        ...group,
        part: node.shares[j],
        value: share(node.shares[j]) + (node.errors?.[j] > 0 ? ` ± ${error(node.errors[j])}` : ""),
      }))
      .filter((row) => row.part > 0)
      .sort((a, b) => b.part - a.part);
  } else if (node.community >= 0) {
    rows = [{ ...mode.groups[node.community], value: "" }, { name: "confidence", value: share(node.confidence) }];
  } else {
    rows = mode.groups.map(({ name }, j) => ({ name, value: amount(node.loadings[j]) }));
  }
  if (node.size != null) rows.push({ name: mode.sizeName, value: amount(node.size) });
  return { title: node.label, rows };
}
