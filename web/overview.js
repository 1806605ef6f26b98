// The first view: what to change, and where the time went.
import { count, duration, html, percent, queryLink, stageLink, svg, ticks } from "./dom.js";

/** @type {Record<string, [string, string]>} */
const TIME_PARTS = {
  startup_ms: ["start-up", "#c3a6e3"],
  driver_only_ms: ["driver only", "#f5b579"],
  tasks_running_ms: ["tasks running", "#5b9bd5"],
  compute_ms: ["compute", "#5b9bd5"],
  gc_ms: ["GC", "#c3a6e3"],
  read_ms: ["read", "#7fd3d0"],
  shuffle_ms: ["shuffle", "#95d1a0"],
  gpu_semaphore_ms: ["GPU wait", "#f08c5a"],
  python_ms: ["Python", "#e8a6c8"],
  overhead_ms: ["overhead", "#f0cf6e"],
  failed_ms: ["failed work", "#d9534f"],
  idle_ms: ["idle", "#9ca3af55"],
};

/** @param {string} colour @param {string} text */
export function legendKey(colour, text) {
  return html("span", { class: "key" }, html("i", { style: `background:${colour}` }), text);
}

/** @param {string} title @param {Record<string, number>} parts */
function splitBar(title, parts) {
  const total = Object.values(parts).reduce((sum, ms) => sum + ms, 0);
  const shown = Object.entries(parts).filter(([, ms]) => ms > total / 400);
  const pieces = shown.map(([key, ms]) =>
    html("i", {
      style: `flex:${ms};background:${TIME_PARTS[key][1]}`,
      title: `${TIME_PARTS[key][0]}: ${duration(ms)}`,
    }),
  );
  const keys = shown.map(([key, ms]) => legendKey(TIME_PARTS[key][1], `${TIME_PARTS[key][0]} ${percent(ms / total)}`));
  return html(
    "div",
    {},
    html("h3", {}, `${title}: ${duration(total)}`),
    html("div", { class: "split" }, ...pieces),
    html("p", {}, ...keys),
  );
}

/** @param {import("./data.js").Run} run */
function usageChart(run) {
  const [width, height, most] = [640, 120, Math.max(1, ...run.available, ...run.busy)];
  const area = (/** @type {number[]} */ values) =>
    `M0 ${height}${values.map((value, i) => `V${height - (value / most) * height}H${((i + 1) / values.length) * width}`).join("")}V${height}z`;
  const labels = ticks(0, run.span_ms, width).map(({ ms, label }) =>
    svg("text", { x: (ms / run.span_ms) * width, y: height + 15, "text-anchor": "middle" }, label),
  );
  const chart = svg(
    "svg",
    {
      viewBox: `-34 -8 ${width + 56} ${height + 28}`,
      class: "usage",
      role: "img",
      "aria-label": "Cores in use over time",
    },
    svg("path", { d: area(run.available), fill: TIME_PARTS.idle_ms[1] }),
    svg("path", { d: area(run.busy), fill: TIME_PARTS.compute_ms[1] }),
    svg("text", { x: -6, y: 5, "text-anchor": "end" }, count(Math.round(most))),
    ...labels,
  );
  return html("div", {}, html("h3", {}, "Cores in use, of those available"), chart);
}

/** @param {import("./data.js").Finding} finding @param {number} runMs */
function findingCard(finding, runMs) {
  const saving = `${finding.failure ? "cost" : "a fix saves"} ${finding.rough ? "roughly" : "about"} ${duration(finding.saving_ms)}, ${percent(finding.saving_ms / runMs)} of the run`;
  const places = [...finding.stage_ids.slice(0, 5).map(stageLink), ...finding.sql_ids.slice(0, 3).map(queryLink)];
  return html(
    "li",
    { class: finding.failure ? "card failure" : "card finding" },
    html(
      "h3",
      {},
      finding.kind.replaceAll("_", " "),
      finding.saving_ms > runMs / 200 && html("span", { class: "quiet" }, saving),
    ),
    html("p", {}, finding.evidence),
    html("p", {}, html("b", {}, "Fix: "), finding.advice),
    html("p", { class: "places quiet" }, ...places, [finding.operator, finding.call_site].filter(Boolean).join(" · ")),
  );
}

/** @param {import("./data.js").Run} run */
function buildCard({ build }) {
  const parts = Object.entries(build).filter(([, map]) => map && typeof map === "object" && Object.keys(map).length);
  const details = parts.map(
    ([name, map]) =>
      `${name}\n${Object.entries(map)
        .map(([key, value]) => `  ${key}: ${value}\n`)
        .join("")}`,
  );
  return html(
    "section",
    { class: "card" },
    html("h3", {}, "RAPIDS build"),
    html(
      "p",
      {},
      `Plugin ${build.plugin_version ?? "unknown"}, cuDF ${build.cudf_version ?? "unknown"}, from the ${build.source}.`,
    ),
    parts.length > 0 &&
      html("details", {}, html("summary", {}, "All that the log says"), html("pre", {}, details.join(""))),
  );
}

/** @param {import("./data.js").Run} run */
export function overviewView(run) {
  const warnings =
    run.warnings.length > 0 &&
    html("ul", { class: "card warning" }, ...run.warnings.map((text) => html("li", {}, text)));
  const ran = run.lanes.some((lane) => lane.executor?.tasks);
  const findings = run.findings.length
    ? html("ol", { class: "findings" }, ...run.findings.map((finding) => findingCard(finding, run.duration_ms ?? 1)))
    : html("p", { class: "card" }, ran ? "Found nothing worth changing." : "This log is empty: no task ran.");
  const longest = run.sqls
    .filter((sql) => sql.tasks)
    .sort((a, b) => (b.ms ?? 0) - (a.ms ?? 0))
    .slice(0, 5);
  const queries = longest.map((sql) =>
    html(
      "p",
      { class: "places" },
      queryLink(sql.id),
      `${duration(sql.ms)} `,
      html("span", { class: "quiet" }, sql.name),
    ),
  );
  return html(
    "div",
    {},
    warnings,
    html(
      "div",
      { class: "columns" },
      html("div", {}, html("h2", {}, "What to change"), findings),
      html(
        "div",
        {},
        ran && html("h2", {}, "Where the time went"),
        ran &&
          html(
            "section",
            { class: "card" },
            splitBar("Wall time", run.breakdown.wall),
            splitBar("Core time", run.breakdown.core),
            usageChart(run),
          ),
        queries.length > 0 && html("section", { class: "card" }, html("h3", {}, "Longest queries"), ...queries),
        run.build.source !== null && buildCard(run),
      ),
    ),
  );
}
