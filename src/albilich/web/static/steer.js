// The dialog of an action. It lies outside the regions, and each draft is kept until it is sent.
import { morph } from "./morph.js";
import { debounced, json, post, query } from "./request.js";
import { session } from "./storage.js";

const dialog = document.querySelector("dialog");
const form = dialog.querySelector("form");
const [about, label, preview, trouble] = [".about", "label", ".preview", ".trouble"].map((x) => form.querySelector(x));
let order;

const draft = ({ action, target }) => `${location.pathname} ${action} ${target}`;
const body = () => JSON.stringify({ ...order, ...Object.fromEntries(new FormData(form)) });
const typeset = debounced(async () => {
  try {
    morph(preview, form.text.value && (await post("preview", body())));
  } catch (error) {
    morph(preview, "");
    trouble.textContent = error.message;
  }
});

// With no verb there is nothing to send: it is a refusal, or a receipt.
function show({ html = "", asks = "", required = false, text = "", verb = "", refusal = "" }) {
  about.innerHTML = html;
  morph(preview, "");
  label.hidden = !asks;
  label.firstElementChild.textContent = asks;
  Object.assign(form.text, { required, value: asks && (session[draft(order)] ?? text) });
  Object.assign(form.send, { hidden: !verb, textContent: verb });
  form.cancel.textContent = verb ? "Cancel" : "Close";
  trouble.textContent = refusal;
  dialog.dataset.about = verb && order.action;
  dialog.showModal();
  (asks ? form.text : form.cancel).focus();
  typeset();
}

export async function ask({ action, target }) {
  const shown = await json(`dialog?${query({ action, target })}`).catch((error) => ({ refusal: error.message }));
  order = { action, target, terms: shown.terms };
  show(shown);
}

function edited() {
  session[draft(order)] = form.text.value;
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
  const sent = order;
  form.send.disabled = true;
  try {
    const { receipt } = await post("steer", body());
    delete session[draft(sent)];
    if (order === sent) receipt ? show({ html: receipt }) : dialog.close();
  } catch (error) {
    trouble.textContent = error.message;
    if (order === sent) dialog.showModal();
  } finally {
    form.send.disabled = false;
  }
});
