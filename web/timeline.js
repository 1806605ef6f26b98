// The timeline view: its controls, and moving around in it.
import { FLAG, PHASES } from "./data.js";
import { html, remember } from "./dom.js";
import { legendKey } from "./overview.js";
import { AXIS, GUTTER, OUTCOMES, PHASE_COLOURS, Painter, boxLabel, firstBoxFrom, layOut } from "./painter.js";
import { describeSpan } from "./ranges.js";

/** Which stages "sql 3", "job 7" or "stage 12" lights up; null for any other text.
 * @param {import("./data.js").Run} run @param {string} pick */
function stagesOf(run, pick) {
  const [, kind, id] = /^(sql|job|stage)\s*(\d+)$/i.exec(pick.trim()) ?? [];
  const key = /** @type {"sql" | "job" | "id"} */ (kind?.toLowerCase().replace("stage", "id"));
  return kind ? Uint8Array.from(run.stages, (stage) => Number(stage[key] === Number(id))) : null;
}

/** @param {import("./data.js").Run} run @param {string} kind @param {number} box */
function describeBox(run, kind, box) {
  const { boxes } = run;
  const item = (kind === "job" ? run.jobs : kind === "sql" ? run.sqls : run.stages)[boxes.item[box]];
  const marks = Object.entries(FLAG)
    .filter(([, bit]) => boxes.flags[box] & bit)
    .map(([name]) => name.replace(/no(End|Start)/, "no $1 in the log").toLowerCase());
  const phases = PHASES.map((name, i) => (boxes.phases[i][box] ? `${name} ${boxes.phases[i][box]} ms` : ""));
  const title = (kind === "task" ? `Task ${boxes.id[box]} of stage ${item.id}: ` : "") + boxLabel(run, kind, box);
  return {
    pick: `${kind === "job" || kind === "sql" ? kind : "stage"} ${item.id}`,
    text: [[title, ...marks].join(", "), item.name, ...phases].filter(Boolean).join("\n"),
  };
}

class TimelineView {
  /** @param {import("./data.js").Run} run @param {URLSearchParams} state */
  constructor(run, state) {
    this.run = run;
    this.canvas = html("canvas", {
      tabindex: 0,
      role: "application",
      "aria-label": "Timeline. Plus and minus zoom, the arrows move, 0 shows all.",
    });
    this.tip = html("div", { class: "tip", role: "tooltip", hidden: "" });
    this.legend = html("span");
    this.picker = html("input", {
      type: "search",
      list: "picks",
      placeholder: "Light up: sql 3, job 7, stage 12",
      "aria-label": "Query, job or stage to light up",
      size: 30,
    });
    this.painter = new Painter(run, this.canvas);
    /** @type {import("./painter.js").Row[]} */
    this.rows = [];
    /** @type {import("./painter.js").View} */
    this.view = { from: 0, to: run.span_ms, scroll: 0, colour: state.get("colour") ?? "stage", lit: null };
    this.frame = this.saver = 0;
    this.tall = state.has("tall");
    this.pick(state.get("pick") ?? "", true);
    if (Number(state.get("to")) > Number(state.get("from")))
      this.show(Number(state.get("from")), Number(state.get("to")));
    this.listen();
  }

  arrange() {
    this.rows = layOut(this.run, this.tall ? Infinity : this.canvas.clientHeight);
    this.redraw();
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      const [began, last] = [performance.now(), this.rows.at(-1)];
      this.frame = 0;
      this.view.scroll = Math.max(
        0,
        Math.min(this.view.scroll, (last ? last.top + last.height : 0) + AXIS + 4 - this.canvas.clientHeight),
      );
      this.painter.draw(this.view, this.rows);
      this.canvas.dataset.frameMs = String(performance.now() - began); // for the benchmark
    });
  }

  /** @param {number} from @param {number} to */
  show(from, to) {
    const span = Math.max(1, Math.min(to - from, this.run.span_ms));
    this.view.from = Math.max(0, Math.min(from, this.run.span_ms - span));
    this.view.to = this.view.from + span;
    this.redraw();
    // Browsers limit how often the address may change.
    clearTimeout(this.saver);
    this.saver = setTimeout(
      () => this.canvas.isConnected && remember({ from: Math.floor(this.view.from), to: Math.ceil(this.view.to) }),
      150,
    );
  }

  /** @param {number} factor @param {number} around the share of the width that stays in place */
  zoom(factor, around) {
    const { from, to } = this.view;
    const span = Math.max(1, (to - from) * factor);
    const start = from + (to - from - span) * around;
    this.show(start, start + span);
  }

  /** @param {number} share of the width @param {number} pixels down */
  pan(share, pixels) {
    const { from, to } = this.view;
    this.view.scroll += pixels;
    this.show(from + (to - from) * share, to + (to - from) * share);
  }

  /** @param {string} text @param {boolean} zoomTo */
  pick(text, zoomTo) {
    const { boxes, lanes } = this.run;
    const lit = (this.view.lit = stagesOf(this.run, (this.picker.value = text)));
    const tasks = lanes.reduce((sum, lane) => sum + (lane.executor?.tasks ?? 0), 0);
    let [from, to] = [Infinity, -Infinity];
    for (let box = 0; lit && zoomTo && box < tasks; box++) {
      if (lit[boxes.item[box]]) [from, to] = [Math.min(from, boxes.start[box]), Math.max(to, boxes.end[box])];
    }
    if (from <= to) this.show(from - (to - from) / 20, to + (to - from) / 20);
    this.redraw();
  }

  /** @param {MouseEvent} event */
  shareAt(event) {
    return (event.offsetX - GUTTER) / (this.canvas.clientWidth - GUTTER);
  }

  /** @param {MouseEvent} event */
  boxAt(event) {
    const { from, to, scroll } = this.view;
    const { start, end } = this.run.boxes;
    const y = event.offsetY - AXIS + scroll;
    const row = this.rows.find(({ top, height }) => y >= top && y < top + height);
    if (!row || event.offsetX < GUTTER || event.offsetY < AXIS) return null;
    const [time, slack] = [from + (to - from) * this.shareAt(event), (to - from) / 1000];
    if (row.strip) return describeSpan(this.run, row.strip, time - slack, time + slack);
    const near = firstBoxFrom(this.run, row, time);
    const box = [near, near + 1].find((i) => i < row.end && start[i] - slack <= time && time <= end[i] + slack);
    return box === undefined ? null : describeBox(this.run, row.lane.kind, box);
  }

  /** @param {PointerEvent} event */
  hover(event) {
    const found = this.boxAt(event);
    this.tip.hidden = !found;
    this.tip.textContent = found?.text ?? "";
    this.tip.style.left = `${Math.min(event.clientX + 14, innerWidth - this.tip.offsetWidth - 8)}px`;
    this.tip.style.top = `${Math.min(event.clientY + 14, innerHeight - this.tip.offsetHeight - 8)}px`;
  }

  listen() {
    const { canvas } = this;
    let dragged = 0;
    canvas.onwheel = (event) => {
      event.preventDefault();
      if (event.shiftKey) this.pan(0, event.deltaY || event.deltaX);
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / canvas.clientWidth, 0);
      else this.zoom(Math.exp(event.deltaY / 300), Math.max(0, this.shareAt(event)));
    };
    canvas.onpointerdown = (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!event.buttons) return this.hover(event);
      this.tip.hidden = true;
      dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
      this.pan(-event.movementX / (canvas.clientWidth - GUTTER), -event.movementY);
    };
    canvas.onpointerleave = () => (this.tip.hidden = true);
    canvas.onclick = (event) => {
      if (dragged > 4) return;
      this.pick(this.boxAt(event)?.pick ?? "", false);
      remember({ pick: this.picker.value });
    };
    this.picker.oninput = () => {
      this.pick(this.picker.value, true);
      remember({ pick: this.picker.value });
    };
    /** @type {Record<string, () => void>} */
    const keys = {
      "+": () => this.zoom(0.5, 0.5),
      "=": () => this.zoom(0.5, 0.5),
      "-": () => this.zoom(2, 0.5),
      0: () => this.show(0, Infinity),
      ArrowLeft: () => this.pan(-0.2, 0),
      ArrowRight: () => this.pan(0.2, 0),
      ArrowUp: () => this.pan(0, -80),
      ArrowDown: () => this.pan(0, 80),
    };
    canvas.onkeydown = (event) => {
      if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      keys[event.key]();
    };
    new ResizeObserver(() => {
      [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
      this.arrange();
    }).observe(canvas);
  }

  /** @param {string} colour */
  colourBy(colour) {
    const phases = [
      ...PHASES.map((name, i) => [name, PHASE_COLOURS[i]]),
      ["failed", OUTCOMES.failed],
      ["killed", OUTCOMES.killed],
    ];
    this.legend.replaceChildren(
      ...(colour === "outcome" ? Object.entries(OUTCOMES) : phases).map(([name, fill]) => legendKey(fill, name)),
    );
    this.view.colour = colour;
    this.redraw();
  }
}

/** @param {import("./data.js").Run} run @param {URLSearchParams} state */
export function timelineView(run, state) {
  if (!run.boxes.start.length)
    return html("p", { class: "card" }, "This timeline is empty: no task, stage, job or query ran.");
  const timeline = new TimelineView(run, state);
  const colour = html("select", {}, ...["stage", "phase", "outcome"].map((name) => html("option", {}, name)));
  colour.value = timeline.view.colour;
  colour.onchange = () => {
    timeline.colourBy(colour.value);
    remember({ colour: colour.value });
  };
  timeline.colourBy(timeline.view.colour);
  const picks = run.sqls
    .filter((sql) => sql.tasks)
    .slice(0, 200)
    .map((sql) => html("option", { value: `sql ${sql.id}` }, sql.name));
  const tall = html("input", { type: "checkbox" });
  tall.checked = timeline.tall;
  tall.onchange = () => {
    timeline.tall = tall.checked;
    timeline.arrange();
    remember({ tall: tall.checked ? 1 : null });
  };
  const all = html("button", { click: () => timeline.show(0, Infinity) }, "Whole run");
  return html(
    "div",
    { class: "timeline" },
    html(
      "div",
      { class: "tools" },
      timeline.picker,
      html("datalist", { id: "picks" }, ...picks),
      html("label", {}, "Colour by ", colour),
      html("label", {}, tall, " Tall rows"),
      all,
      timeline.legend,
    ),
    timeline.canvas,
    html(
      "p",
      { class: "quiet" },
      "Wheel or + and − to zoom, drag or arrows to move, 0 for the whole run. Click a box to light up its tasks.",
    ),
    timeline.tip,
  );
}
