"use strict";
// Draws the timeline. Users' text only ever goes into textContent.

const runs = [...document.querySelectorAll("script.run")].map((run) => JSON.parse(run.textContent));
const ROW = 18;
const DAY = 86400;
const MANY_JOBS = 300;
const MOST_LISTED = 1000;
const TICKS = [0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14400, 21600, 43200];
const byId = (id) => document.getElementById(id);
const view = { run: null, zoom: null, shown: [], width: 0, left: 0 };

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
  return view.left + share * (view.width - view.left);
}

function toTime(x, [from, to]) {
  const share = Math.min(1, Math.max(0, (x - view.left) / (view.width - view.left)));
  return from + share * (to - from);
}

// Where there are dates, ticks fall on whole hours and days.
function ticks([from, to]) {
  const origin = view.run.origin ?? 0;
  const least = ((to - from) * 90) / (view.width - view.left);
  const step = TICKS.find((each) => each >= least) ?? Math.ceil(least / DAY) * DAY;
  const times = [];
  for (let n = Math.ceil((origin + from) / step); n * step <= origin + to; n++) {
    times.push(n * step - origin);
  }
  return { times, step };
}

// As in 2026-03-02 08:00:00.0
function date(time) {
  const tenths = Math.round((view.run.origin + time) * 10);
  return new Date(tenths * 100).toISOString().slice(0, 21).replace("T", " ");
}

const when = (time) => (view.run.origin === null ? clock(time, true) : date(time));

function tickLabel(time, step) {
  if (view.run.origin === null) return clock(time, step < 1);
  const [day, hour] = date(time).split(" ");
  return hour === "00:00:00.0" ? day : hour.slice(0, step < 1 ? 10 : step < 60 ? 8 : 5);
}

function drawGrid(svg, height, span) {
  for (const x of ticks(span).times.map((time) => toX(time, span))) {
    add(svg, "line", { class: "grid", x1: x, x2: x, y1: 0, y2: height });
  }
}

function drawAxis(axis, span) {
  axis.replaceChildren();
  const { times, step } = ticks(span);
  const day = view.run.origin === null ? null : `${date(span[0]).slice(0, 10)} ${view.run.zone}`;
  add(axis, "text", { x: 0, y: 15 }, `from ${day ?? "first submit"}`);
  for (const time of times.filter((each) => toX(each, span) < view.width - 65)) {
    add(axis, "text", { x: toX(time, span) + 2, y: 15 }, tickLabel(time, step));
  }
}

// The mean of a layer's tokens under each column of pixels.
function columnMeans(steps) {
  const sums = new Float64Array(view.width - view.left);
  const span = range();
  for (let n = 0; n < steps.length; n += 2) {
    const [start, end] = [steps[n], steps[n + 2] ?? Infinity].map((t) => toX(t, span) - view.left);
    for (let x = Math.floor(start); x < end; x++) {
      sums[x] += steps[n + 1] * (Math.min(end, x + 1) - Math.max(start, x));
    }
  }
  return sums;
}

function stack(layers) {
  let below = null;
  return layers.map((layer) => {
    below = columnMeans(layer.steps).map((mean, x) => mean + (below?.[x] ?? 0));
    return { layer, tops: below };
  });
}

function drawPool(pool) {
  const [top, bottom] = [8, 108];
  const svg = add(byId("pools"), "svg", { height: bottom + 4, role: "img" });
  const stacked = stack(pool.layers);
  const highest = Math.max(1, pool.peak, pool.size, ...(stacked.at(-1)?.tops ?? []));
  const toY = (used) => (bottom - (used / highest) * (bottom - top)).toFixed(1);
  drawGrid(svg, bottom, range());
  for (const { layer, tops } of stacked.reverse()) {
    const outline = Array.from(tops, (used) => `V${toY(used)}h1`).join("");
    const d = `M${view.left},${bottom}${outline}V${bottom}Z`;
    add(add(svg, "path", { class: `used ${layer.color}`, d }), "title", {}, layer.name);
  }
  const y = toY(pool.size);
  add(svg, "line", { class: "pool", x1: view.left, x2: view.width, y1: y, y2: y });
  add(svg, "line", { class: "grid", x1: view.left, x2: view.width, y1: bottom, y2: bottom });
  add(svg, "text", { class: "label", x: 0, y: 40 }, shorten(pool.name, view.left));
  add(svg, "text", { x: 0, y: 56 }, `pool ${pool.size} (dashed)`);
  add(svg, "text", { x: 0, y: 72 }, `jobs' peak ${pool.peak}`);
  add(svg, "rect", { class: "sight", y: 0, height: bottom });
  zoomOnDrag(svg, range);
}

function drawPools() {
  const { pools } = view.run;
  byId("pools").replaceChildren();
  pools.forEach(drawPool);
  if (pools.length) drawAxis(add(byId("pools"), "svg", { height: 20 }), range());
  else add(byId("pools"), "p", {}, "This run has no tokens.");
  const layers = new Map(pools.flatMap((pool) => pool.layers).map((each) => [each.color, each.name]));
  byId("layers").replaceChildren();
  for (const [color, name] of [...layers].sort()) {
    const entry = add(byId("layers"), "span");
    add(entry, "i", { class: color });
    entry.append(name);
  }
}

function shorten(text, pixels = 230) {
  const [letters, most] = [[...text], Math.floor(pixels / 7.5)];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

function describe(job) {
  const tokens = Object.entries(job.tokens).map(([name, count]) => `${name}=${count}`);
  const facts = [job.user, job.account, job.partition, `${job.cpus} CPUs`, ...tokens, job.state];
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
    add(row, "text", { class: "label", x: 0, y: y + 13 }, shorten(`${job.id} ${job.name}`, view.left));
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
      const stretch = `${activity} from ${when(start)} for ${clock(end - start, true)}`;
      add(bar, "title", {}, `${describe(job)}\n${stretch}`);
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
    for (const cell of [when(time), title(preemptor), title(victim), action, cause]) {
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
    [job.id, job.name, job.user, job.account, job.partition].some((text) =>
      text.toLowerCase().includes(wanted),
    );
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
  view.width = Math.max(200, byId("timeline").clientWidth);
  view.left = Math.min(230, Math.round(view.width / 3));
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
  for (const part of document.querySelectorAll("[data-run]")) {
    part.hidden = runs[part.dataset.run] !== run;
  }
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
