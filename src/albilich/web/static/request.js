// Every call to the server. A refusal becomes an Error with the server's own words and its `status`.
export async function request(path, options) {
  let response;
  try {
    response = await fetch(path, options);
  } catch {
    throw new Error("The server does not answer.");
  }
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}

export const json = async (path, options) => (await request(path, options)).json();
export const post = (path, body) => json(path, { method: "POST", body });
export const query = (fields) => new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== ""));

// Runs `work` soon after the last of a burst of calls, and never beside itself.
export function debounced(work) {
  let timer, last = Promise.resolve();
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => (last = last.then(work)), 200);
  };
}
