// Keeps the page equal to the server's rendering of what the reader has asked for.
import * as address from "./address.js";
import * as camera from "./camera.js";
import { morph } from "./morph.js";
import { json, query, request } from "./request.js";
import { session } from "./storage.js";
import { ask } from "./steer.js";
import { applyTheme, switchTheme } from "./theme.js";

const PULSE_MS = 150;
const RETRY_MS = 1000;
const FILTERS = ["spine", "fold", "failed", "near"];
const OWN = Math.random().toString(36).slice(2);
const $ = (selector) => document.querySelector(selector);
const region = (name) => $(`[data-region=${name}]`);
const slider = $("[name=at]"), search = $("[name=search]");
let view, more = 0, drawn = {}, last, heard, wake, gesture;

const wanted = () => ({ ...view, more, theme: "" });
const complain = (message) => ($("footer .trouble").textContent = message);

function show(next) {
  if (next.page !== view?.page) more = 0;
  view = next;
  applyTheme(view.theme);
  if (search.value !== view.search) search.value = view.search;
  for (const name of FILTERS) $(`[name=${name}]`).checked = view[name];
  wake?.();
}

// Each change is a step for Back, but a drag of the slider or a typed word is only one.
function change(fields, control) {
  show({ ...view, ...fields });
  address.write(view, !control || control !== gesture);
  gesture = control;
}

function highlight() {
  const hits = $("[data-hits]")?.dataset.hits.split(" "), found = new Set(hits);
  const chosen = $(".canvas")?.dataset.chosen ?? view.id, near = new Set();
  for (const edge of document.querySelectorAll(".canvas .edge")) {
    const ends = edge.dataset.ends.split(" ");
    if (edge.classList.toggle("near", ends.includes(chosen))) ends.forEach((id) => near.add(id));
  }
  for (const node of document.querySelectorAll(".canvas .node")) {
    const id = node.hash.slice(1);
    node.classList.toggle("dim", Boolean(hits) && !found.has(id));
    node.classList.toggle("chosen", id === chosen);
    node.classList.toggle("near", id !== chosen && near.has(id));
  }
  for (const row of document.querySelectorAll("[data-result]")) row.classList.toggle("chosen", row.dataset.result === chosen);
  return chosen || hits?.find(camera.nodeOf);
}

function draw(asked, reply) {
  const differs = (...names) => names.some((name) => asked[name] !== drawn[name]);
  const wasNear = $("[data-large=near]");
  camera.steady(() => {
    Object.assign(document.body.dataset, { page: reply.page, id: asked.id || asked.search });
    for (const [name, html] of Object.entries(reply.regions)) morph(region(name), html);
    if (differs(...FILTERS) || (differs("id") && (wasNear || $("[data-large=near]")))) camera.release();
  });
  const chosen = highlight();
  if (differs("page")) region("main").scrollTop = 0;
  if (chosen && differs("id", "search", "page", "near")) {
    camera.reveal(camera.nodeOf(chosen));
    if ($(".canvas")) $("main").scrollIntoView(); // which moves only a narrow page
    $(".row.chosen")?.scrollIntoView({ block: "nearest" });
  }
  if (differs("id", "search")) region("side").scrollTop = 0;
  if (differs("id") && asked.id) region("side").focus({ preventScroll: true });
  document.title = reply.title;
  slider.max = reply.latest;
  slider.value = view.at || reply.latest;
  $(".moment").textContent = reply.moment;
  $("footer .now").hidden = !asked.at;
  [drawn, last] = [asked, reply];
}

// Without the server, nothing on the page may look live.
function connected(error) {
  const state = `What you see is the run as it was at ${heard?.toLocaleTimeString()}.`;
  const remedy = "This page comes back when `albilich ui` or `albilich solve` is given this run again.";
  $(".offline").textContent = error ? [error.message, last && state, !error.status && remedy].filter(Boolean).join(" ") : "";
  if (document.body.classList.contains("lost") === Boolean(error)) return;
  document.body.classList.toggle("lost", Boolean(error));
  for (const control of document.querySelectorAll("[data-action], .tools input, footer input")) control.disabled = Boolean(error);
}

// One request at a time, so that an old answer can never replace a newer one.
async function follow() {
  const behind = () => `${query(wanted())}` !== `${query(drawn)}`;
  for (let failure; ; ) {
    try {
      if (behind() || last.pulse !== (await json(`pulse?${query({ id: view.id, page: OWN, seen: last.pulse })}`))) {
        const asked = wanted();
        draw(asked, await json(`view?${query(asked)}`));
      }
      [heard, failure] = [new Date(), null];
    } catch (error) {
      failure = error;
      if (error.status === 400 && behind() && (view.page || view.at)) {
        complain("That address leads nowhere, so this is the first page.");
        change({ page: "", at: "" }, (gesture = error));
        continue;
      }
    }
    connected(failure);
    if (failure || !behind()) {
      await new Promise((resolve) => setTimeout((wake = resolve), failure || document.hidden ? RETRY_MS : PULSE_MS));
    }
  }
}

async function download(link) {
  const url = URL.createObjectURL(await (await request(link.href)).blob());
  Object.assign(document.createElement("a"), { href: url, download: `${last.name}.${link.getAttribute("href")}` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

addEventListener("click", (event) => {
  const control = event.target.closest("button, .reports a, a[href^='#']");
  if (!control || control.closest("form .buttons") || event.ctrlKey || event.metaKey) return;
  const data = control.dataset;
  event.preventDefault();
  complain("");
  if (data.action) ask(data);
  else if (data.zoom) camera.move(data.zoom);
  else if ("at" in data) change({ at: data.at });
  else if (control.matches(".more")) show(view, (more = Math.min(20, more + 1)));
  else if (control.matches(".theme")) change({ theme: switchTheme() }, (gesture = control));
  else if (control.hash) change(address.target(control.hash));
  else download(control).catch((error) => complain(error.message));
});

$(".tools").addEventListener("input", ({ target }) => {
  if (target === search) change({ search: search.value, id: "" }, search);
  else change({ [target.name]: target.checked });
});
slider.addEventListener("input", () => change({ at: slider.value === slider.max ? "" : slider.value }, slider));
addEventListener("change", () => (gesture = null));
addEventListener("keydown", (event) => {
  if ($("dialog").open || event.target === search) return;
  if (event.key === "Escape") change({ id: "" });
  if (event.key === "/") {
    event.preventDefault();
    search.focus();
  }
});
addEventListener("popstate", () => show(address.read(), (gesture = null)));
addEventListener("visibilitychange", () => wake?.());
$(".up").hidden = !location.pathname.includes("/runs/");
show(address.read());
follow();
// The folder's page sends a new run here, to be started.
if (session.start === location.pathname) ask({ action: "start", target: "root" });
delete session.start;
