// Keeps the page equal to the server's rendering of what the reader has asked for.
import * as camera from "./camera.js";
import { morph } from "./morph.js";
import { json, request } from "./request.js";
import { ask } from "./steer.js";

const PULSE_MS = 100;
const RETRY_MS = 2000;
const $ = (selector) => document.querySelector(selector);
const region = (name) => $(`[data-region=${name}]`);
const slider = $("[name=at]"), search = $("[name=search]");
const view = { page: "proof", id: "", at: "", search: "", spine: false, fold: false, failed: true, more: 0 };
let drawn = {}, pulse, wake;

const query = (fields) => new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== ""));
const complain = (message) => ($("footer .trouble").textContent = message);

function change(fields) {
  Object.assign(view, fields);
  wake?.();
}

function highlight(id) {
  const hits = $("[data-hits]")?.dataset.hits.split(" ");
  const found = new Set(hits);
  for (const node of document.querySelectorAll(".canvas .node")) {
    node.classList.toggle("dim", Boolean(hits) && !found.has(node.hash.slice(1)));
    node.classList.toggle("chosen", node.hash === `#${id}`);
  }
  return id || hits?.[0];
}

function draw(asked, reply) {
  const differs = (...names) => names.some((name) => asked[name] !== drawn[name]);
  if (differs("spine", "fold", "failed")) camera.release();
  camera.steady(() => {
    document.body.dataset.page = asked.page;
    for (const [name, html] of Object.entries(reply.regions)) morph(region(name), html);
  });
  const chosen = highlight(asked.id);
  if (chosen && differs("id", "search", "page")) camera.reveal(camera.nodeOf(chosen));
  if (differs("page")) region("main").scrollTop = 0;
  if (differs("id", "search")) region("side").scrollTop = 0;
  if (differs("id") && asked.id) region("side").focus();
  document.title = reply.title;
  slider.max = reply.latest;
  slider.value = view.at || reply.latest;
  $(".moment").textContent = reply.moment;
  $(".now").hidden = !asked.at;
  [drawn, pulse] = [asked, reply.pulse];
}

// One request at a time, so that an old answer can never replace a newer one.
async function follow() {
  const behind = () => `${query(view)}` !== `${query(drawn)}`;
  for (let failed = false; ; ) {
    try {
      if (behind() || (!document.hidden && pulse !== (await json(`pulse?${query({ id: view.id })}`)))) {
        const asked = { ...view };
        draw(asked, await json(`view?${query(asked)}`));
      }
      if (failed) complain("");
      failed = false;
    } catch (error) {
      complain(error.message);
      failed = true;
    }
    if (failed || !behind()) {
      await new Promise((resolve) => setTimeout((wake = resolve), failed ? RETRY_MS : PULSE_MS));
    }
  }
}

// The address is #/page/id. A bare #id, as in a citation, opens that object beside the current page.
function navigate() {
  const [bare, page = view.page, id = bare] = location.hash.slice(1).split("/");
  history.replaceState(null, "", `#/${page}${id && `/${id}`}`);
  change({ page, id, more: page === view.page ? view.more : 0 });
}

async function download(link) {
  const url = URL.createObjectURL(await (await request(link.href)).blob());
  Object.assign(document.createElement("a"), { href: url, download: link.getAttribute("href") }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

function switchTheme() {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

addEventListener("click", (event) => {
  const control = event.target.closest("button, .reports a");
  if (!control) return;
  const data = control.dataset, report = (error) => complain(error.message);
  if (data.action) ask(data).catch(report);
  else if (data.zoom) camera.move(data.zoom);
  else if ("at" in data) change({ at: data.at });
  else if (control.matches(".more")) change({ more: view.more + 1 });
  else if (control.matches(".theme")) switchTheme();
  else if (control.href) {
    event.preventDefault();
    download(control).catch(report);
  }
});

$(".tools").addEventListener("input", ({ target }) => {
  change({ [target.name]: target === search ? target.value : target.checked });
  if (target === search && view.id) location.hash = `#/${view.page}`;
});
slider.addEventListener("input", () => change({ at: slider.value === slider.max ? "" : slider.value }));
addEventListener("keydown", (event) => {
  if ($("dialog").open || event.target === search) return;
  if (event.key === "Escape") location.hash = `#/${view.page}`;
  if (event.key === "/" && view.page === "proof") {
    event.preventDefault();
    search.focus();
  }
});
addEventListener("hashchange", navigate);
navigate();
follow();
