// Pan and zoom. The camera is a transform that the graph takes from its region, so redrawing keeps it.

const region = document.querySelector("[data-region=main]");
const canvas = () => region.querySelector(".canvas");
const LEGIBLE = 0.66;
const SKETCHY = 0.45; // On a narrow page, seeing all of the graph is worth smaller print.
const ROOMY = 0.9; // The scale of a graph that cannot be read whole.
let x = 0, y = 0, scale = 1;
let moved = false; // Until the reader moves it, the camera follows a growing graph.

const sheet = new CSSStyleSheet();
document.adoptedStyleSheets.push(sheet);
const apply = () => sheet.replaceSync(`.canvas .graph { transform: translate(${x}px, ${y}px) scale(${scale}) }`);

function pan(dx, dy) {
  [x, y] = [x + dx, y + dy];
  apply();
}

function zoom(factor, u = canvas().clientWidth / 2, v = canvas().clientHeight / 2) {
  factor = Math.min(3, Math.max(0.01, scale * factor)) / scale;
  scale *= factor;
  pan((u - x) * (1 - factor), (v - y) * (1 - factor));
}

// How far a node's middle is from the middle of the canvas.
function offset(node) {
  const box = node.parentNode, at = (name) => box[name].baseVal.value;
  return [
    x + scale * (at("x") + at("width") / 2) - canvas().clientWidth / 2,
    y + scale * (at("y") + at("height") / 2) - canvas().clientHeight / 2,
  ];
}

function fit(least) {
  const { clientWidth, clientHeight, firstChild: graph } = canvas();
  const [width, height] = [graph.width.baseVal.value, graph.height.baseVal.value];
  const whole = Math.min(1.1, clientWidth / width, clientHeight / height);
  scale = whole >= least ? whole : ROOMY;
  x = y = 0;
  // What does not fit is shown from the chosen node, or else from the problem's end.
  const [dx, dy] = offset(nodeOf(canvas().dataset.chosen) ?? nodeOf("root"));
  const place = (spare, wanted) => (spare >= 0 ? spare / 2 : Math.min(0, Math.max(spare, wanted)));
  pan(place(clientWidth - width * scale, -dx), place(clientHeight - height * scale, -dy));
}

export const nodeOf = (id) => canvas()?.querySelector(`[href="#${CSS.escape(id)}"]`);

const inSight = ([dx, dy]) =>
  Math.abs(dx) < canvas().clientWidth / 2 - 60 * scale && Math.abs(dy) < canvas().clientHeight / 2 - 10;

export function reveal(node) {
  if (!node || (scale >= LEGIBLE && inSight(offset(node)))) return;
  moved = true;
  if (scale < LEGIBLE) zoom(ROOMY / scale);
  pan(...offset(node).map((distance) => -distance));
}

export function release() {
  moved = false;
}

// The node that the reader is looking at: the chosen one if it is in sight, or else the most central.
function watched() {
  const chosen = canvas().querySelector(".chosen");
  if (chosen && inSight(offset(chosen))) return chosen;
  const distances = [...canvas().querySelectorAll(".node")].map((node) => [Math.hypot(...offset(node)), node]);
  return distances.sort((a, b) => a[0] - b[0])[0][1];
}

// Runs `redraw`, and keeps that node where it was.
export function steady(redraw) {
  const anchor = moved && canvas() ? watched() : null;
  const [id, before] = anchor ? [anchor.hash.slice(1), offset(anchor)] : [];
  redraw();
  if (!canvas()) return;
  if (!moved) return fit(matchMedia("(max-width: 820px)").matches ? SKETCHY : LEGIBLE);
  const node = id && nodeOf(id);
  if (node) pan(...offset(node).map((after, axis) => before[axis] - after));
}

const MOVES = {
  ArrowLeft: () => pan(80, 0), ArrowRight: () => pan(-80, 0), ArrowUp: () => pan(0, 80), ArrowDown: () => pan(0, -80),
  "+": () => zoom(1.25), "=": () => zoom(1.25), "-": () => zoom(0.8), 0: () => fit(0),
};

export function move(key) {
  moved = true;
  MOVES[key]();
}

function onCanvas(type, handle) {
  region.addEventListener(type, (event) => event.target.closest(".canvas") && handle(event), { passive: false });
}

onCanvas("keydown", (event) => {
  if (!(event.key in MOVES) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  move(event.key);
});
onCanvas("focusin", (event) => event.target.matches(".node:focus-visible") && reveal(event.target));
onCanvas("dragstart", (event) => event.preventDefault());
onCanvas("wheel", (event) => {
  event.preventDefault();
  const { left, top } = canvas().getBoundingClientRect();
  moved = true;
  zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 500)), event.clientX - left, event.clientY - top);
});

let last = null;
onCanvas("pointerdown", (event) => (last = event.button ? null : event));
addEventListener("pointerup", () => (last = null));
onCanvas("pointermove", (event) => {
  if (!last) return;
  const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
  if (last.type === "pointerdown" && Math.hypot(dx, dy) < 4) return;
  // With the pointer captured, the end of a drag is not a click on a node.
  canvas().setPointerCapture(event.pointerId);
  [last, moved] = [event, true];
  pan(dx, dy);
});
addEventListener("resize", () => steady(() => {}));
