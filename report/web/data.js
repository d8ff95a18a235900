// Turns the page's columns of numbers into a list of nodes for each mode.
import { max, maxIndex } from "./library.js";

export const readJSON = (id) => JSON.parse(document.getElementById(id).textContent);

export function readData() {
  const data = readJSON("data");
  data.modes.forEach(addNodes);
  return data;
}

function addNodes(mode) {
  const largest = max(mode.sizes ?? []);
  mode.nodes = mode.labels.map((label, i) => {
    const shares = mode.shares?.[i];
    return {
      label,
      shares,
      community: shares ? maxIndex(shares) : mode.communities?.[i] ?? -1,
      confidence: mode.confidence?.[i],
      errors: mode.errors?.[i],
      loadings: mode.loadings?.[i],
      size: mode.sizes?.[i],
      // A dot's area goes with its node's size.
      bulk: largest > 0 ? Math.sqrt(Math.max(0, mode.sizes[i]) / largest) : 0.25,
      at: mode.axis?.at[i],
      level: mode.levels?.[i],
      place: mode.places?.[i],
    };
  });
  mode.sampled = Boolean(mode.drawn);
  mode.drawn = (mode.drawn?.map((i) => mode.nodes[i]) ?? mode.nodes).filter((node) => (mode.shares || mode.communities ? node.community >= 0 : node.loadings));
  mode.featured = mode.groups.slice(0, mode.featured);
  for (const group of mode.groups) group.leaders = group.leaders.map((i) => mode.nodes[i]);
}

/** Returns the part of a node that is in community j, from 0 to 1. */
export const shareIn = (node, j) => node.shares?.[j] ?? Number(node.community === j);
