// Who is acting, and what they have open. It lives in the address, so that reloading and going back both work.

export const HOME = "home";

export const place = read(new URL(location));

function read(url) {
  const query = url.searchParams;
  return { user: query.get("as") ?? "", channel: query.get("in"), thread: query.get("thread"), ...linked(url) };
}

// What a permalink points at. One from an earlier run may name another port.
export function linked(url) {
  const found = ["127.0.0.1", "localhost"].includes(url.hostname) && url.pathname.match(/^\/archives\/(\w+)(?:\/p(\d+)(\d{6}))?$/);
  if (!found) return null;
  const message = found[2] ? `${found[2]}.${found[3]}` : null;
  return { channel: found[1], thread: url.searchParams.get("thread_ts") ?? message, message };
}

export function move(to, { replace = false } = {}) {
  Object.assign(place, to);
  const address = `/?${new URLSearchParams({ as: place.user, in: place.channel, ...(place.thread && { thread: place.thread }) })}`;
  if (address !== location.pathname + location.search) history[replace ? "replaceState" : "pushState"](null, "", address);
}

export function onBack(redraw) {
  addEventListener("popstate", () => { Object.assign(place, read(new URL(location))); redraw(); });
}
