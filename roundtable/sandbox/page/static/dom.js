// Builds elements. Strings become text nodes, so nothing that anyone wrote is ever parsed as HTML.

export function el(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (name.startsWith("on")) node[name] = value;
    else if (name.startsWith("aria-")) node.setAttribute(name, value);
    else if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

// Makes `list` show `items`, rebuilding only those that changed, so that focus and selection survive.
export function reconcile(list, items, build) {
  const wanted = new Set(items.map((item) => item.ts));
  for (const node of [...list.children]) if (!wanted.has(node.dataset.ts)) node.remove();
  items.forEach((item, index) => {
    const there = list.children[index];
    const signature = JSON.stringify(item);
    const same = there?.dataset.ts === item.ts;
    if (same && there.signature === signature) return;
    const node = Object.assign(build(item), { signature });
    node.dataset.ts = item.ts;
    if (!same) return list.insertBefore(node, there ?? null);
    const focused = there.contains(document.activeElement) && nameOf(document.activeElement);
    there.replaceWith(node);
    const again = focused && [...node.querySelectorAll("button, a, input")].find((each) => nameOf(each) === focused);
    if (again) again.focus({ preventScroll: true });
  });
}

const nameOf = (node) => node.getAttribute("aria-label") ?? node.textContent;

// Opens a modal form. It lives outside the message lists, so updates never disturb it.
export function dialog({ title, body, submit, close = "Cancel", onsubmit, oncancel }) {
  const cancel = () => { node.close(); oncancel?.(); };
  const footer = el("footer", {},
    el("button", { type: "button", onclick: cancel }, close),
    submit && el("button", { class: "primary" }, submit));
  const form = el("form", {}, el("h2", {}, title), body, el("p", { class: "error", role: "alert" }), footer);
  const node = el("dialog", { "aria-label": title, oncancel: cancel, onclose: () => node.remove() }, form);
  form.onsubmit = (event) => { event.preventDefault(); onsubmit(node); };
  document.body.append(node);
  node.showModal();
  return node;
}
