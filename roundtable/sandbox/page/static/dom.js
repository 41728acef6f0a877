// Builds elements. Strings become text nodes, so nothing that anyone wrote is ever parsed as HTML.

export const $ = (selector) => document.querySelector(selector);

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
  const wanted = new Set(items.map((item) => `${item.key}`));
  for (const node of [...list.children]) if (!wanted.has(node.dataset.key)) node.remove();
  items.forEach((item, index) => {
    const there = list.children[index];
    const signature = JSON.stringify(item);
    const same = there?.dataset.key === `${item.key}`;
    if (same && there.signature === signature) return;
    const node = Object.assign(build(item), { signature });
    node.dataset.key = item.key;
    if (!same) return list.insertBefore(node, there ?? null);
    const focused = there.contains(document.activeElement) && nameOf(document.activeElement);
    there.replaceWith(node);
    const again = focused && [node, ...node.querySelectorAll("button, a, input")].find((each) => nameOf(each) === focused);
    if (again) again.focus({ preventScroll: true });
  });
}

const nameOf = (node) => node.getAttribute("aria-label") ?? node.textContent;

// Opens a modal form. It lives outside the message lists, so updates never disturb it.
export function dialog({ title, body, submit, style = "primary", close = "Cancel", onsubmit, oncancel }) {
  const cancel = () => { node.close(); oncancel?.(); };
  const footer = el("footer", {},
    el("button", { type: "button", onclick: cancel }, close),
    submit && el("button", { class: style }, submit));
  const form = el("form", {}, el("h2", {}, title), el("div", { class: "body" }, body), el("p", { class: "error", role: "alert" }), footer);
  const node = el("dialog", { "aria-label": title, oncancel: (event) => event.target === node && cancel(), onclose: () => node.remove() }, form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (footer.inert) return;
    footer.inert = true;
    await onsubmit(node);
    footer.inert = false;
  };
  document.body.append(node);
  node.showModal();
  (node.querySelector("[autofocus]") ?? node.querySelector("input, select, textarea") ?? footer.firstChild).focus();
  return node;
}

// Opens a menu of [label, action] under a button. It lives outside the button's message, so an edit does not close it.
export function menu(button, items, kind = "") {
  const node = el("div", { class: `menu ${kind}`, role: "menu", popover: "auto" }, items.map(([label, choose]) =>
    el("button", { role: "menuitem", onclick: () => { node.hidePopover(); choose(); } }, label)));
  node.ontoggle = ({ newState }) => newState === "closed" && node.remove();
  (button.closest("dialog") ?? document.body).append(node);
  node.showPopover();
  const anchor = button.getBoundingClientRect();
  node.style.left = `${Math.max(4, anchor.right - node.offsetWidth)}px`;
  node.style.top = `${Math.max(8, Math.min(anchor.bottom + 4, innerHeight - node.offsetHeight - 8))}px`;
  node.firstChild.focus();
}
