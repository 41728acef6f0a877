// One message, with what a person can do to it.

import { blocks } from "./blocks.js";
import { dialog, el } from "./dom.js";
import { emoji } from "./emoji.js";
import { mrkdwn, names, typed } from "./mrkdwn.js";

const REACTIONS = ["white_check_mark", "+1", "x", "-1", "one", "two", "three", "four", "five"];

export function article(message, { act, openThread }) {
  const { ts, me, inThread, replies } = message;
  const use = (action) => act({ ...action, ts });
  const open = () => openThread(message.thread_ts ?? ts);
  const count = `${replies} ${replies === 1 ? "reply" : "replies"}`;
  const time = new Date(ts * 1000).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
  const name = message.deleted ? "Deleted" : message.name;
  const own = message.user === me && [["Edit message", () => edit(message, use)], ["Delete message", () => use({ do: "delete" })]];
  const tools = !message.private && !message.deleted && el("div", { class: "tools" },
    el("button", { "aria-label": "Add reaction", title: "Add reaction", onclick: (event) =>
      menu(event, "emoji", REACTIONS.map((each) => [emoji(each), () => use({ do: "react", emoji: each })])) }, "☺"),
    !inThread && el("button", { "aria-label": "Reply in thread", title: "Reply in thread", onclick: open }, "↩"),
    el("button", { "aria-label": "More actions", title: "More actions", onclick: (event) =>
      menu(event, "", [["Debate this thread", () => use({ do: "debate_thread" })], ...(own || [])]) }, "⋯"));

  return el("article", { "aria-label": name, "data-kind": message.kind, class: message.private ? "private" : undefined },
    avatar(message, name),
    el("div", { class: "body" },
      el("header", {}, el("b", {}, name), message.app && el("span", { class: "app" }, "APP"), el("time", {}, time), tools),
      message.private && el("small", {}, "Only visible to you"),
      message.broadcast && !inThread && el("button", { class: "link", onclick: open }, "replied to a thread"),
      message.blocks.length ? blocks(message.blocks, use)
        : el("div", { class: "text" }, mrkdwn(message.text), message.edited && el("small", {}, " (edited)")),
      message.files.map((file) => el("a", { class: "file", href: `/page/files/${file.id}`, download: file.name }, file.name)),
      message.reactions.length > 0 && el("div", { class: "reactions" }, message.reactions.map(([reaction, users]) =>
        el("button", {
          "aria-pressed": users.includes(me), "data-emoji": reaction, title: users.map((user) => names.get(user)).join(", "),
          onclick: () => use({ do: "react", emoji: reaction }),
        }, `${emoji(reaction) ?? `:${reaction}:`} ${users.length}`))),
      replies > 0 && (inThread ? el("div", { class: "count" }, count) : el("button", { class: "link", onclick: open }, count))));
}

function avatar(message, name) {
  if (message.app && message.user && !message.icon && !message.deleted) return el("img", { class: "avatar", src: "/static/icon.svg", alt: "" });
  const glyph = message.icon && emoji(message.icon);
  return el("div", { class: glyph ? "avatar glyph" : "avatar", "aria-hidden": true, "data-name": name }, glyph || [...name][0]);
}

// A menu lives outside its message, so that an edit to the message does not close it.
function menu({ currentTarget }, kind, items) {
  const node = el("div", { class: `menu ${kind}`, role: "menu", popover: "auto" }, items.map(([label, choose]) =>
    el("button", { role: "menuitem", onclick: () => { node.hidePopover(); choose(); } }, label)));
  node.ontoggle = ({ newState }) => newState === "closed" && node.remove();
  document.body.append(node);
  node.showPopover();
  const anchor = currentTarget.getBoundingClientRect();
  node.style.left = `${Math.max(8, anchor.right - node.offsetWidth)}px`;
  node.style.top = `${Math.max(8, Math.min(anchor.bottom + 4, innerHeight - node.offsetHeight - 8))}px`;
  node.firstChild.focus();
}

function edit(message, use) {
  const box = el("textarea", { "aria-label": "Message text", rows: 4, required: true }, typed(message.text));
  const onsubmit = async (node) => (await use({ do: "edit", text: box.value })) && node.close();
  dialog({ title: "Edit message", body: box, submit: "Save", onsubmit });
}
