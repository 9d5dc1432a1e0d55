"use strict";
// Draws the timeline. Users' text only ever goes into textContent.

const { runs, compared } = JSON.parse(document.getElementById("data").textContent);
const ROW = 18;
const LABELS = 230;
const MANY_JOBS = 300;
const MOST_LISTED = 1000;
const TICKS = [0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14400, 21600, 43200];
const byId = (id) => document.getElementById(id);
const view = { run: null, zoom: null, shown: [], width: 0 };

function add(parent, tag, attributes = {}, text = null) {
  const namespace = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const element = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== null) element.textContent = text;
  return parent.appendChild(element);
}

function clock(seconds, precise = false) {
  const tenths = Math.round(seconds * 10);
  const whole = Math.floor(tenths / 10);
  const two = (number) => String(Math.floor(number)).padStart(2, "0");
  const days = whole >= 86400 ? `${Math.floor(whole / 86400)}-` : "";
  const time = `${days}${two((whole / 3600) % 24)}:${two((whole / 60) % 60)}:${two(whole % 60)}`;
  return precise ? `${time}.${tenths % 10}` : time;
}

const peers = () => (compared ? runs : [view.run]);
const range = () => view.zoom ?? [0, Math.max(1, ...peers().map((run) => run.length))];

// Among many jobs each would be a sliver, so the rows' time axis follows those in sight.
function rowsRange() {
  if (view.shown.length <= MANY_JOBS) return range();
  const [from, to] = range();
  const spans = rowsInSight().flatMap((job) => job.spans);
  const start = Math.max(from, Math.min(to - 1, ...spans.map((span) => span[1])));
  return [start, Math.min(to, Math.max(start + 1, ...spans.map((span) => span[2])))];
}

function rowsInSight() {
  const { scrollTop, clientHeight } = byId("timeline");
  const first = Math.floor(scrollTop / ROW);
  return view.shown.slice(first, first + Math.ceil(clientHeight / ROW) + 1);
}

function toX(time, [from, to] = range()) {
  const share = Math.min(1, Math.max(0, (time - from) / (to - from)));
  return LABELS + share * (view.width - LABELS);
}

function toTime(x, [from, to]) {
  const share = Math.min(1, Math.max(0, (x - LABELS) / (view.width - LABELS)));
  return from + share * (to - from);
}

function ticks([from, to]) {
  const least = ((to - from) * 90) / (view.width - LABELS);
  const step = TICKS.find((each) => each >= least) ?? Math.ceil(least / 86400) * 86400;
  const times = [];
  for (let n = Math.ceil(from / step); n * step <= to; n++) times.push(n * step);
  return { times, precise: step < 1 };
}

function drawGrid(svg, height, span) {
  for (const x of ticks(span).times.map((time) => toX(time, span))) {
    add(svg, "line", { class: "grid", x1: x, x2: x, y1: 0, y2: height });
  }
}

function drawAxis(axis, span) {
  axis.replaceChildren();
  const { times, precise } = ticks(span);
  const origin = view.run.origin && new Date(view.run.origin * 1000).toISOString();
  const since = origin ? `${origin.slice(0, 19).replace("T", " ")} UTC` : "the first submit";
  add(axis, "text", { x: 0, y: 15 }, `time since ${since}`);
  for (const time of times.filter((each) => toX(each, span) < view.width - 65)) {
    add(axis, "text", { x: toX(time, span) + 2, y: 15 }, clock(time, precise));
  }
}

function drawPools() {
  const [top, bottom] = [8, 78];
  byId("pools").replaceChildren();
  if (!view.run.pools.length) add(byId("pools"), "p", {}, "This run has no tokens.");
  for (const pool of view.run.pools) {
    const svg = add(byId("pools"), "svg", { height: bottom + 4, role: "img" });
    const peak = pool.steps.reduce((most, [, used]) => Math.max(most, used), 0);
    const toY = (used) => bottom - (used / Math.max(1, peak, pool.size)) * (bottom - top);
    const outline = pool.steps.map(([time, used]) => `H${toX(time).toFixed(1)}V${toY(used)}`);
    drawGrid(svg, bottom, range());
    add(svg, "path", { class: "used", d: `M${LABELS},${bottom}${outline.join("")}V${bottom}Z` });
    const y = toY(pool.size);
    add(svg, "line", { class: "pool", x1: LABELS, x2: view.width, y1: y, y2: y });
    add(svg, "line", { class: "grid", x1: LABELS, x2: view.width, y1: bottom, y2: bottom });
    add(svg, "text", { x: LABELS - 6, y: y + 4, "text-anchor": "end" }, `pool ${pool.size}`);
    add(svg, "text", { class: "label", x: 0, y: 40 }, shorten(pool.name));
    add(svg, "text", { x: 0, y: 56 }, `at most ${peak} in use`);
    add(svg, "rect", { class: "sight", y: 0, height: bottom });
    zoomOnDrag(svg, range);
  }
  if (view.run.pools.length) drawAxis(add(byId("pools"), "svg", { height: 20 }), range());
}

function shorten(text) {
  const letters = [...text];
  return letters.length > 30 ? `${letters.slice(0, 29).join("")}…` : text;
}

function describe(job) {
  const tokens = Object.entries(job.tokens).map(([name, count]) => `${name}=${count}`);
  const facts = [job.user, job.partition, `${job.cpus} CPUs`, ...tokens, job.state];
  return `${job.id} ${job.name}\n${facts.filter(Boolean).join(", ")}`;
}

// Only the rows in sight exist, so that the page stays quick with any number of jobs.
function drawRows() {
  const svg = byId("rows");
  const span = rowsRange();
  const [from, to] = span;
  const x = (time) => toX(time, span);
  const { scrollTop, clientHeight } = byId("timeline");
  const toY = (row) => row * ROW - scrollTop;
  const first = Math.floor(scrollTop / ROW);
  svg.replaceChildren();
  svg.setAttribute("height", clientHeight);
  drawGrid(svg, clientHeight, span);
  drawAxis(byId("axis"), span);
  for (const mark of document.querySelectorAll(".sight")) {
    mark.setAttribute("x", toX(from));
    mark.setAttribute("width", view.shown.length > MANY_JOBS ? toX(to) - toX(from) + 1 : 0);
  }
  rowsInSight().forEach((job, offset) => {
    const y = toY(first + offset);
    const row = add(svg, "g", { class: "job", "data-id": job.id });
    const shade = (first + offset) % 2 ? "stripe" : "clear";
    add(row, "title", {}, describe(job));
    add(row, "rect", { class: shade, x: 0, y, width: view.width, height: ROW, opacity: 0.7 });
    add(row, "text", { class: "label", x: 0, y: y + 13 }, shorten(`${job.id} ${job.name}`));
    for (const [activity, start, end] of job.spans) {
      if (end < from || start > to) continue;
      const inset = activity === "pending" ? 6 : 3;
      const bar = add(row, "rect", {
        class: activity === "running" && job.urgent ? "urgent" : activity,
        x: x(start),
        y: y + inset,
        width: Math.max(1.5, x(end) - x(start)),
        height: ROW - 2 * inset,
      });
      const when = `${activity} from ${clock(start, true)} for ${clock(end - start, true)}`;
      add(bar, "title", {}, `${describe(job)}\n${when}`);
    }
  });
  for (const [time, victim, preemptor] of view.run.preemptions) {
    const [y1, y2] = [preemptor, victim].map((id) => toY(view.rowOf.get(id)) + ROW / 2);
    const inSight = (y) => y >= 0 && y <= clientHeight;
    if (time < from || time > to || Number.isNaN(y1 + y2) || !(inSight(y1) || inSight(y2))) continue;
    add(svg, "line", { class: "link", x1: x(time), x2: x(time), y1, y2 });
    add(svg, "circle", { class: "link", cx: x(time), cy: y2, r: 2 });
  }
}

function listPreemptions() {
  const body = byId("preemptions").tBodies[0];
  const [from, to] = range();
  const names = new Map(view.run.jobs.map((job) => [job.id, job.name]));
  const title = (id) => (id === null ? "-" : shorten(`${id} ${names.get(id) ?? ""}`));
  const listed = view.run.preemptions.filter(([time]) => time >= from && time <= to);
  const cut = listed.length > MOST_LISTED ? `; zoom in to list more than ${MOST_LISTED}` : "";
  byId("preemption-count").textContent = `${listed.length} of ${view.run.preemptions.length}${cut}`;
  body.replaceChildren();
  for (const [time, victim, preemptor, action, cause] of listed.slice(0, MOST_LISTED)) {
    const row = add(body, "tr");
    for (const cell of [clock(time, true), title(preemptor), title(victim), action, cause]) {
      add(row, "td", {}, cell);
    }
    row.addEventListener("click", () => focusOn(victim, time));
  }
}

function focusOn(id, time) {
  const spans = view.run.jobs.find((job) => job.id === id)?.spans ?? [];
  const pause = spans.find(([activity, , end]) => activity !== "running" && end > time + 1);
  const length = Math.max(5, (pause?.[2] ?? time) - time);
  view.zoom = [Math.max(0, time - length / 2), time + length * 1.5];
  draw();
  byId("timeline").scrollTop = (view.rowOf.get(id) ?? 0) * ROW;
  byId("pools").scrollIntoView();
}

function chooseJobs() {
  const [from, to] = range();
  const involved = new Set(peers().flatMap((run) => run.preemptions.flatMap((p) => [p[1], p[2]])));
  const isOfKind = {
    all: () => true,
    tokens: (job) => Object.keys(job.tokens).length > 0,
    urgent: (job) => job.urgent,
    involved: (job) => involved.has(job.id),
  }[byId("kind").value];
  const wanted = byId("search").value.trim().toLowerCase();
  const matches = (job) =>
    [job.id, job.name, job.user, job.partition].some((text) => text.toLowerCase().includes(wanted));
  const inRange = (job) => job.spans.some(([, start, end]) => end >= from && start <= to);
  view.shown = view.run.jobs.filter(
    (job) => isOfKind(job) && matches(job) && (!view.zoom || inRange(job)),
  );
  view.rowOf = new Map(view.shown.map((job, row) => [job.id, row]));
  byId("count").textContent = `${view.shown.length} of ${view.run.jobs.length} jobs`;
}

function draw() {
  chooseJobs();
  byId("rows").setAttribute("height", 0); // or it would keep a shorter list scrolled out of sight
  byId("extent").style.height = `${view.shown.length * ROW}px`;
  byId("unzoom").disabled = !view.zoom;
  view.width = Math.max(LABELS + 100, byId("timeline").clientWidth);
  drawPools();
  drawRows();
  listPreemptions();
}

function zoomOnDrag(svg, spanOf) {
  svg.addEventListener("pointerdown", (down) => {
    const xOf = (event) => event.clientX - svg.getBoundingClientRect().left;
    const edges = (event) => [xOf(down), xOf(event)].sort((a, b) => a - b);
    const brush = add(svg, "rect", { class: "brush", y: 0, height: "100%" });
    const move = (event) => {
      const [left, right] = edges(event);
      brush.setAttribute("x", left);
      brush.setAttribute("width", right - left);
    };
    const finish = (event) => {
      removeEventListener("pointermove", move);
      const [left, right] = edges(event);
      const [from, to] = [left, right].map((x) => toTime(x, spanOf()));
      if (right - left > 4 && to - from > 0.1) view.zoom = [from, to];
      draw();
    };
    addEventListener("pointermove", move);
    addEventListener("pointerup", finish, { once: true });
  });
}

function show(run) {
  view.run = run;
  if (!compared) view.zoom = null;
  [...byId("tabs").children].forEach((tab, n) => tab.setAttribute("aria-pressed", runs[n] === run));
  draw();
}

if (runs.length) {
  for (const run of runs.length > 1 ? runs : []) {
    add(byId("tabs"), "button", { type: "button" }, run.label).onclick = () => show(run);
  }
  const first = compared ? runs.at(-1) : runs[0];
  if (first.jobs.length > MANY_JOBS && first.preemptions.length) byId("kind").value = "involved";
  byId("unzoom").onclick = () => {
    view.zoom = null;
    draw();
  };
  byId("kind").onchange = byId("search").oninput = window.onresize = draw;
  byId("timeline").onscroll = drawRows;
  zoomOnDrag(byId("rows"), rowsRange);
  show(first);
}
