// A table that sorts and filters.
import { count, html, remember } from "./dom.js";

/**
 * @template T
 * @typedef {{title: string, value: (row: T) => string | number | null, show?: (value: any, row: T) => Node | string}} Column
 */

const ROWS_AT_A_TIME = 200;
const collator = new Intl.Collator("en", { numeric: true });

/** @param {string | number | null} a @param {string | number | null} b */
function compareCells(a, b) {
  return typeof a === "string" && typeof b === "string" ? collator.compare(a, b) : Number(a ?? -1) - Number(b ?? -1);
}

/**
 * @template T
 * @param {T[]} rows @param {Column<T>[]} columns @param {URLSearchParams} state
 * @param {string} order a column's title, with "-" in front for descending
 */
export function dataTable(rows, columns, state, order) {
  let limit = ROWS_AT_A_TIME;
  order = state.get("sort") ?? order;
  const numeric = columns.map((column) => rows.some((row) => typeof column.value(row) === "number"));
  const body = html("tbody");
  const status = html("span", { class: "quiet", role: "status" });
  const more = html("button", { click: () => show((limit += 5 * ROWS_AT_A_TIME)) }, "Show more");
  const filter = html("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter the table",
    value: state.get("filter") ?? "",
  });
  const headers = columns.map((column, i) => {
    const sort = () => {
      const [first, second] = numeric[i] ? [`-${column.title}`, column.title] : [column.title, `-${column.title}`];
      order = order === first ? second : first;
      remember({ sort: order });
      show(limit);
    };
    return html(
      "th",
      { class: numeric[i] ? "number" : "", scope: "col" },
      html("button", { click: sort }, column.title),
    );
  });

  /** @param {number} most */
  function show(most) {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const kept = rows.filter((row) => {
      const text = words.length
        ? columns
            .map((column) => column.value(row) ?? "")
            .join(" ")
            .toLowerCase()
        : "";
      return words.every((word) => text.includes(word));
    });
    const sign = order.startsWith("-") ? -1 : 1;
    const sorted = columns.find((column) => column.title === order.replace(/^-/, "")) ?? columns[0];
    kept.sort((a, b) => sign * compareCells(sorted.value(a), sorted.value(b)));
    headers.forEach((header, i) =>
      header.setAttribute("aria-sort", columns[i] !== sorted ? "none" : sign > 0 ? "ascending" : "descending"),
    );
    const cells = (/** @type {T} */ row) =>
      columns.map((column, i) => {
        const value = column.value(row);
        return html("td", { class: numeric[i] ? "number" : "" }, column.show?.(value, row) ?? String(value ?? ""));
      });
    body.replaceChildren(...kept.slice(0, most).map((row) => html("tr", {}, ...cells(row))));
    status.textContent = `${count(Math.min(most, kept.length))} of ${count(rows.length)}`;
    more.hidden = kept.length <= most;
  }

  filter.addEventListener("input", () => {
    remember({ filter: filter.value });
    show(limit);
  });
  show(limit);
  const table = html("table", {}, html("thead", {}, html("tr", {}, ...headers)), body);
  return html(
    "div",
    {},
    html("div", { class: "tools" }, filter, status),
    html("div", { class: "scroll" }, table),
    more,
  );
}
