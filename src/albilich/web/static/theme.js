// Light or dark. The last choice is kept for pages whose address names none.
import { lasting } from "./storage.js";

export function applyTheme(theme) {
  document.documentElement.style.colorScheme = theme || lasting.theme || "";
}

export function switchTheme() {
  const now = document.documentElement.style.colorScheme;
  const dark = now ? now === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  applyTheme((lasting.theme = dark ? "light" : "dark"));
  return lasting.theme;
}
