// The folder's page: its runs, and the form for a new one.
import { morph } from "./morph.js";
import { debounced, json, post, query } from "./request.js";
import { session } from "./storage.js";
import { applyTheme, switchTheme } from "./theme.js";

const LIST_MS = 1500;
const $ = (selector) => document.querySelector(selector);
const form = $("form"), trouble = $("form .trouble"), draft = `${location.pathname} new`;
const { kind, text, upload, file, title, send } = form.elements;
let named = false; // Until the user types a name, one is suggested.

const suggested = (words) => (words.match(/[\p{L}\p{N}]+/gu) ?? []).slice(0, 5).join("-").slice(0, 60);

function offer(path) {
  const chosen = upload.files[0];
  const fields = { kind: kind.value, name: title.value.trim(), upload: chosen?.name ?? "", file: file.value };
  return post(`${path}?${query(fields)}`, chosen ?? (file.value ? "" : text.value));
}

const preview = debounced(async () => {
  let html = "", complaint = "";
  try {
    if (text.value.trim() || upload.value || file.value) html = await offer("preview");
  } catch (error) {
    complaint = error.message;
  }
  morph($(".preview"), html);
  trouble.textContent = complaint;
});

// The last source that was touched is the one that counts.
form.addEventListener("input", ({ target }) => {
  if (target === title) return (named = Boolean(title.value));
  if ([text, upload, file].includes(target)) {
    for (const other of [upload, file]) if (other !== target) other.value = "";
    const name = upload.files[0]?.name ?? file.value;
    if (!named) title.value = suggested(name.replace(/\.\w+$/, "") || text.value.replace(/^\\.*|\$.*?\$/gm, ""));
    text.classList.toggle("unused", Boolean(name));
    session[draft] = text.value;
  }
  preview();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  send.disabled = true;
  try {
    const url = new URL((await offer("new")).url, location.href);
    delete session[draft];
    session.start = url.pathname;
    location.href = url;
  } catch (error) {
    trouble.textContent = error.message;
  } finally {
    send.disabled = false;
  }
});

async function follow() {
  let complaint = "";
  try {
    const shown = await json("list");
    document.title = $("h1").textContent = shown.name;
    morph($(".list"), shown.runs);
    morph(file, shown.files);
  } catch (error) {
    complaint = `${error.message} This list may be out of date.`;
  }
  $(".offline").textContent = complaint;
  document.body.classList.toggle("lost", Boolean(complaint));
  setTimeout(follow, LIST_MS);
}

$(".theme").addEventListener("click", switchTheme);
applyTheme();
text.value = session[draft] ?? "";
preview();
follow();
