// The dialog of an action. It lies outside the regions, and each draft is kept until it is sent.
import { morph } from "./morph.js";
import { debounced, json, post, query } from "./request.js";
import { session } from "./storage.js";

const dialog = document.querySelector("dialog");
const form = dialog.querySelector("form");
const [about, label, preview, trouble] = [".about", "label", ".preview", ".trouble"].map((x) => form.querySelector(x));
const PATIENCE_MS = 200;
let order, draft;

const body = () => JSON.stringify({ ...order, ...Object.fromEntries(new FormData(form)) });
const typeset = debounced(async () => {
  try {
    morph(preview, form.text.value && (await post("preview", body())));
  } catch (error) {
    morph(preview, "");
    trouble.textContent = error.message;
  }
});

// With no verb there is nothing to send: it is a wait, a refusal, or a receipt.
function show({ html = "", asks = "", required = false, text = "", verb = "", refusal = "" }) {
  about.innerHTML = html;
  morph(preview, "");
  label.hidden = !asks;
  label.firstElementChild.textContent = asks;
  Object.assign(form.text, { required, value: asks && (session[draft] ?? text) });
  Object.assign(form.send, { hidden: !verb, textContent: verb });
  form.cancel.textContent = verb ? "Cancel" : "Close";
  trouble.textContent = refusal;
  dialog.dataset.about = verb && order.action;
  dialog.showModal();
  (asks ? form.text : form.cancel).focus();
  typeset();
}

export async function ask({ action, target }) {
  const asked = (order = { action, target });
  let waited = false;
  const timer = setTimeout(() => {
    if ((waited = order === asked)) show({ html: '<p role="status">Getting this ready. Nothing has started.</p>' });
  }, PATIENCE_MS);
  const shown = await json(`dialog?${query(asked)}`).catch((error) => ({ refusal: error.message }));
  clearTimeout(timer);
  if (order !== asked || (waited && !dialog.open)) return;
  order.terms = shown.terms;
  // An edit of a text belongs to that version of it.
  draft = `${location.pathname} ${action} ${target} ${shown.text}`;
  show(shown);
}

function edited() {
  session[draft] = form.text.value;
  trouble.textContent = "";
  typeset();
}

form.text.addEventListener("input", edited);
form.querySelector("[type=file]").addEventListener("change", async ({ target }) => {
  try {
    form.text.value = await post("decode", target.files[0]);
    edited();
  } catch (error) {
    trouble.textContent = error.message;
  }
  target.value = "";
});
form.cancel.addEventListener("click", () => dialog.close());
about.addEventListener("click", (event) => event.target.closest("a") && dialog.close());
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [sent, kept] = [order, draft];
  form.send.disabled = true;
  try {
    const { receipt } = await post("steer", body());
    delete session[kept];
    if (order === sent) receipt ? show({ html: receipt }) : dialog.close();
  } catch (error) {
    trouble.textContent = error.message;
    if (order === sent) dialog.showModal();
  } finally {
    form.send.disabled = false;
  }
});
