// The page's frame: its header, and the view that the address names.
import { loadRun } from "./data.js";
import { address, count, duration, html } from "./dom.js";
import { executorsView, failuresView, settingsView, stagesView } from "./lists.js";
import { overviewView } from "./overview.js";
import { queriesView } from "./plan.js";
import { rangesView } from "./ranges.js";
import { timelineView } from "./timeline.js";

/** @type {Record<string, (run: import("./data.js").Run, state: URLSearchParams) => HTMLElement>} */
const VIEWS = {
  overview: overviewView,
  timeline: timelineView,
  queries: queriesView,
  stages: stagesView,
  executors: executorsView,
  failures: failuresView,
  settings: settingsView,
};

/** @param {import("./data.js").Run} run */
function headline(run) {
  const facts = [
    run.app_id + (run.attempt > 1 ? `, attempt ${run.attempt}` : ""),
    run.start_epoch_ms !== null && `${new Date(run.start_epoch_ms).toISOString().slice(0, 16).replace("T", " ")} UTC`,
    duration(run.duration_ms) + (run.duration_estimated && run.duration_ms !== null ? " (estimated)" : ""),
    `Spark ${run.spark_version ?? "?"} on ${run.runtime.replace("SPARK_RAPIDS", "GPU").replace("SPARK", "CPU")}`,
    `${count(run.stages.reduce((sum, stage) => sum + stage.tasks, 0))} tasks`,
    run.redacted && "redacted",
  ];
  return html(
    "div",
    {},
    html("h1", {}, run.app_name || run.app_id),
    html("p", { class: "quiet" }, facts.filter(Boolean).join(" · ")),
  );
}

/** @param {import("./data.js").Run} run */
function showPage(run) {
  const main = html("main");
  if (run.nvtx) VIEWS.ranges = rangesView;
  const tabs = Object.keys(VIEWS).map((name) => html("a", { href: address(name) }, name));
  const route = () => {
    const [asked, query] = location.hash.slice(1).split("?");
    const name = Object.hasOwn(VIEWS, asked) ? asked : "overview";
    for (const tab of tabs) tab.setAttribute("aria-current", tab.textContent === name ? "page" : "false");
    main.replaceChildren(VIEWS[name](run, new URLSearchParams(query)));
  };
  const switchTheme = () => {
    const { dataset } = document.documentElement;
    const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = dark ? "light" : "dark";
    route();
  };
  const header = html(
    "header",
    {},
    headline(run),
    html("nav", {}, ...tabs, html("button", { click: switchTheme }, "Light / dark")),
  );
  document.getElementById("page")?.replaceChildren(header, main);
  addEventListener("hashchange", route);
  // In a notebook's frame a link would be resolved against the notebook's own address.
  addEventListener("click", (event) => {
    const target = event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
    if (!target || location.protocol !== "about:") return;
    event.preventDefault();
    location.hash = target;
  });
  route();
}

loadRun().then(showPage, (error) => {
  document.body.append(
    html(
      "p",
      { class: "card failure" },
      `This report cannot be read; the file may be cut off, or the browser too old. ${error}`,
    ),
  );
});
