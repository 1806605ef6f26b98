// Making elements, and the words for numbers. The log's text only ever becomes text nodes and attribute values.

/** @typedef {Node | string | null | false} Child */
/** @typedef {Record<string, string | number | ((event: any) => void)>} Attributes functions listen for that event */

/** @template {Element} T @param {T} element @param {Attributes} attributes @param {Child[]} children */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @template {keyof HTMLElementTagNameMap} K @param {K} tag @param {Attributes} attributes @param {...Child} children */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {...Child} children */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} view @param {Record<string, string | number>} state */
export function address(view, state = {}) {
  const query = new URLSearchParams(Object.entries(state).map(([key, value]) => [key, String(value)])).toString();
  return `#${view}${query ? "?" : ""}${query}`;
}

/** Keeps a view's state in its address, so that it can be shared. @param {Record<string, string | number | null>} changes */
export function remember(changes) {
  const [view, query] = location.hash.slice(1).split("?");
  const state = Object.fromEntries(new URLSearchParams(query));
  for (const [key, value] of Object.entries(changes)) {
    if (value === null || value === "") delete state[key];
    else state[key] = String(value);
  }
  history.replaceState(null, "", location.href.split("#")[0] + address(view, state));
}

/** @param {string} text @param {string} view @param {Record<string, string | number>} state */
export function link(text, view, state) {
  return html("a", { href: address(view, state) }, text);
}

/** @param {number} id */
export const stageLink = (id) => link(`stage ${id}`, "timeline", { pick: `stage ${id}` });
/** @param {number} id */
export const queryLink = (id) => link(`SQL ${id}`, "queries", { sql: id });

/** @param {?number} value */
export const count = (value) => (value === null ? "" : value.toLocaleString("en-US"));

/** @param {?number} ms */
export function duration(ms) {
  if (ms === null) return "";
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120e3) return `${(ms / 1e3).toFixed(1)} s`;
  return ms < 7200e3 ? `${(ms / 60e3).toFixed(1)} min` : `${(ms / 3600e3).toFixed(1)} h`;
}

/** @param {number} value */
export function size(value) {
  const power = Math.min(5, Math.floor(Math.log2(Math.max(1, value)) / 10));
  return value
    ? `${(value / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power]}`
    : "";
}

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {string} text @param {number} most */
export const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** Round times about 110 pixels apart, each with its label. @param {number} from @param {number} to @param {number} pixels */
export function ticks(from, to, pixels) {
  const least = ((to - from) * 110) / pixels;
  const steps = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 15e3, 3e4, 6e4, 12e4, 3e5, 6e5, 9e5, 18e5];
  const step = steps.find((ms) => ms >= least) ?? 36e5 * Math.ceil(least / 36e5);
  const made = [];
  for (let ms = Math.max(0, Math.ceil(from / step) * step); ms <= to; ms += step) {
    const clock = `${Math.floor(ms / 36e5)}:${new Date(ms % 36e5).toISOString().slice(14, step < 1e3 ? 23 : 19)}`;
    made.push({ ms, label: to < 6e5 ? `${Number((ms / 1e3).toFixed(3))} s` : clock });
  }
  return made;
}
