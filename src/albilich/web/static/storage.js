// What is kept for this tab, and for good. A browser that blocks storage keeps it until the next load.

function usable(name) {
  try {
    return window[name] ?? {};
  } catch {
    return {};
  }
}

export const session = usable("sessionStorage"), lasting = usable("localStorage");
