// A mode's nodes as a table that can be searched and sorted, a page at a time.
import { max } from "./library.js";
import { alike, count, element, share, swatch } from "./words.js";

const pageSize = 10;

// A column has a heading, a number to sort a node by, and the node's cell.
function columnsOf(mode) {
  const numbers = (name, value, format = alike(max(mode.nodes, (node) => Math.abs(value(node))), 4)) =>
    ({ name, value, className: "number", cell: (node) => [format(value(node))] });
  const places = new Map(mode.nodes.map((node, i) => [node, i]));
  const columns = [{ name: mode.name, rising: true, value: (node) => places.get(node), cell: (node) => [element("bdi", { title: node.label }, node.label)] }];
  if (mode.shares) {
    columns.push(...mode.groups.map((group, j) => ({ ...group, value: (node) => node.shares?.[j], cell: (node) => shareCell(node, j, group) })));
  } else if (mode.communities) {
    columns.push({
      name: "community",
      rising: true,
      value: (node) => (node.community < 0 ? null : node.community),
      cell: (node) => [swatch(mode.groups[node.community].color), String(node.community + 1)],
    }, numbers("confidence", (node) => node.confidence, share));
  } else {
    columns.push(...mode.groups.map(({ name }, j) => numbers(name, (node) => node.loadings?.[j])));
  }
  if (mode.sizes) columns.push(numbers(mode.sizeName, (node) => node.size));
  return columns;
}

function shareCell(node, j, { color }) {
  const bar = element("i", { className: "gauge" });
  bar.style.background = `linear-gradient(to right, ${color} ${100 * node.shares[j]}%, var(--wash) 0)`;
  const spread = node.errors ? [element("small", {}, node.errors[j] == null ? "" : ` ± ${node.errors[j].toFixed(3)}`)] : [];
  return [...(node.shares.length <= 6 ? [bar] : []), share(node.shares[j]), ...spread];
}

// Case and accents are ignored: "sao" finds São Paulo.
const fold = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

export function fillTable(listing, mode) {
  const [search, head, body, status, previous, next] =
    ["input", "thead tr", "tbody", "output", ".previous", ".next"].map((part) => listing.querySelector(part));
  const columns = columnsOf(mode);
  let [sortedBy, rising, found, first] = [columns[0], true, mode.nodes, 0];

  function select() {
    const wanted = fold(search.value.trim());
    const key = (node) => (rising ? 1 : -1) * (sortedBy.value(node) ?? (rising ? Infinity : -Infinity)); // empty cells go last
    found = mode.nodes.filter((node) => !wanted || fold(node.label).includes(wanted)).sort((a, b) => key(a) - key(b) || 0);
    columns.forEach((column, c) => (head.children[c].ariaSort = column !== sortedBy ? null : rising ? "ascending" : "descending"));
    show(0);
  }

  function show(from) {
    first = from;
    const page = found.slice(first, first + pageSize);
    body.replaceChildren(...page.map((node) =>
      element("tr", {}, ...columns.map((column) => element("td", { className: column.className ?? "" }, ...(column.value(node) == null ? ["–"] : column.cell(node)))))));
    status.value = page.length > 0 ? `${count(first + 1)}–${count(first + page.length)} of ${count(found.length)}` : "No label matches.";
    previous.disabled = first === 0;
    next.disabled = first + pageSize >= found.length;
  }

  head.append(...columns.map((column) => {
    const onclick = () => {
      rising = column === sortedBy ? !rising : Boolean(column.rising);
      sortedBy = column;
      select();
    };
    const name = [...(column.color ? [swatch(column.color)] : []), element("bdi", {}, column.name)];
    return element("th", { scope: "col", className: column.className ?? "" }, element("button", { onclick, title: `Sort by ${column.name}` }, ...name));
  }));
  search.addEventListener("input", select);
  previous.addEventListener("click", () => show(first - pageSize));
  next.addEventListener("click", () => show(first + pageSize));
  select();
}
