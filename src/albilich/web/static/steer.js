// The dialog of an action. It lies outside the regions, and each draft is kept until it is sent.
import { morph } from "./morph.js";
import { debounced, json, post, query } from "./request.js";

const dialog = document.querySelector("dialog");
const form = dialog.querySelector("form");
const [about, label, preview, trouble] = [".about", "label", ".preview", ".trouble"].map((x) => form.querySelector(x));
let order;

const draft = ({ action, target }) => `${location.pathname} ${action} ${target}`;
const body = () => JSON.stringify({ ...order, text: form.text.value });
const typeset = debounced(async () => {
  try {
    morph(preview, form.text.value && (await post("preview", body())));
  } catch (error) {
    morph(preview, "");
    trouble.textContent = error.message;
  }
});

export async function ask({ action, target }) {
  let shown;
  try {
    shown = await json(`dialog?${query({ action, target })}`);
  } catch (error) {
    shown = { html: "", asks: "", refusal: error.message };
  }
  order = { action, target, terms: shown.terms };
  morph(about, shown.html);
  morph(preview, "");
  label.hidden = !shown.asks;
  label.firstElementChild.textContent = shown.asks;
  Object.assign(form.text, { required: shown.required, value: sessionStorage[draft(order)] ?? shown.text ?? "" });
  Object.assign(form.send, { hidden: Boolean(shown.refusal), textContent: shown.verb });
  trouble.textContent = shown.refusal ?? "";
  dialog.dataset.about = action;
  dialog.showModal();
  (shown.asks ? form.text : form.cancel).focus();
  typeset();
}

form.text.addEventListener("input", () => {
  sessionStorage[draft(order)] = form.text.value;
  trouble.textContent = "";
  typeset();
});
form.cancel.addEventListener("click", () => dialog.close());
about.addEventListener("click", (event) => event.target.closest("a") && dialog.close());
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const sent = order;
  form.send.disabled = true;
  try {
    await post("steer", body());
    sessionStorage.removeItem(draft(sent));
    if (order === sent) dialog.close();
  } catch (error) {
    trouble.textContent = error.message;
    dialog.showModal();
  } finally {
    form.send.disabled = false;
  }
});
