// Numbers and labels as they are shown.
import { format } from "./library.js";

export const font = 'Inter, system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif';
export const fontSize = 12;

export const count = format(",");
export const share = format(".2f");
export const error = format(".2~r");

export function amount(value) {
  const size = Math.abs(value);
  if (size >= 1e6 && size < 1e15) return format(".3~s")(value).replace("G", "B");
  if (size >= 1e15 || (size > 0 && size < 1e-3)) return format(".1~e")(value);
  return format(size >= 100 ? ",.0f" : ".3~r")(value);
}

/** Writes the numbers of a column, whose largest is given, with their points in line. */
export function alike(largest, digits = 3) {
  if (!(largest >= 1e-3 && largest < 1e6)) return amount;
  return format(`,.${Math.max(0, digits - Math.ceil(Math.log10(largest)))}f`);
}

const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(text, weight = 400, size = fontSize) {
  ruler.font = `${weight} ${size}px ${font}`;
  return ruler.measureText(text).width;
}

/** Cuts the middle out of a text that is wider than the room: labels often differ only at the end. */
export function shorten(text, room, weight, size) {
  if (textWidth(text, weight, size) <= room) return text;
  const letters = Array.from(text);
  for (let kept = Math.min(letters.length - 1, Math.floor(room / 4)); kept > 0; kept--) {
    const tail = Math.floor(kept / 3);
    const cut = [...letters.slice(0, kept - tail), "…", ...letters.slice(letters.length - tail)].join("");
    if (textWidth(cut, weight, size) <= room) return cut;
  }
  return "…";
}

/** Makes an element. Children that are strings become text, never markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function swatch(color) {
  const made = element("i", { className: "swatch" });
  made.style.background = color;
  return made;
}
