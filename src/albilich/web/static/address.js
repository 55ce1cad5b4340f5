// All that the reader has asked for is in the address, #/page/id?at=7&search=x, so a reload or a copy keeps it.

const DEFAULTS = { page: "", id: "", at: "", search: "", spine: false, fold: false, failed: true, near: true, theme: "" };

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

// What a link changes. A bare #id, as in a citation, opens that object beside the current page.
export function target(hash) {
  const [bare, page, id = ""] = hash.slice(1).split("?")[0].split("/").map(decoded);
  return page === undefined ? { id: bare } : { page, id };
}

export function read() {
  const view = { ...DEFAULTS, ...target(location.hash) };
  for (const [name, value] of new URLSearchParams(location.hash.replace(/^[^?]*/, ""))) {
    if (Object.hasOwn(DEFAULTS, name)) view[name] = typeof DEFAULTS[name] === "boolean" ? value === "true" : value;
  }
  return view;
}

export function write({ page, id, ...rest }, push) {
  const query = `${new URLSearchParams(Object.entries(rest).filter(([name, value]) => value !== DEFAULTS[name]))}`;
  const hash = `#/${page}${id && `/${encodeURIComponent(id)}`}${query && `?${query}`}`;
  if (hash !== location.hash) history[push ? "pushState" : "replaceState"](null, "", hash);
}
