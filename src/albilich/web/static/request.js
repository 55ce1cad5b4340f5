// Every call to the server. A refusal becomes an Error with the server's own words.
export async function request(path, options) {
  let response;
  try {
    response = await fetch(path, options);
  } catch {
    throw new Error("The server has stopped. This is the last that it sent.");
  }
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const json = async (path, options) => (await request(path, options)).json();
