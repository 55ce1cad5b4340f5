// Light or dark. The last choice is kept for pages whose address names none.

export function applyTheme(theme) {
  document.documentElement.style.colorScheme = theme || localStorage.theme || "";
}

export function switchTheme() {
  const now = document.documentElement.style.colorScheme;
  const dark = now ? now === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  applyTheme((localStorage.theme = dark ? "light" : "dark"));
  return localStorage.theme;
}
