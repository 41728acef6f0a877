// One message, with what a person can do to it.

import { act } from "./act.js";
import { blocks } from "./blocks.js";
import { postedAt } from "./dates.js";
import { dialog, el, menu } from "./dom.js";
import { mrkdwn, typed } from "./mrkdwn.js";
import { nameOf, withEmoji, workspace } from "./workspace.js";

const REACTIONS = [
  ["✅", "white_check_mark"], ["👍", "+1"], ["❌", "x"], ["👎", "-1"],
  ["1️⃣", "one"], ["2️⃣", "two"], ["3️⃣", "three"], ["4️⃣", "four"], ["5️⃣", "five"],
];

export function article(message, openThread) {
  const { ts, inThread, replies } = message;
  const me = workspace.user;
  const use = (action) => act({ ...action, ts });
  const open = () => openThread(message.thread_ts ?? ts);
  const count = `${replies} ${replies === 1 ? "reply" : "replies"}`;
  const name = message.deleted ? "Deleted" : message.name;
  const own = message.user === me && [["Edit message", () => edit(message, use)], ["Delete message", () => use({ do: "delete" })]];
  const tools = !message.private && !message.deleted && el("div", { class: "tools" },
    el("button", { "aria-label": "Add reaction", title: "Add reaction", onclick: (event) =>
      menu(event.currentTarget, REACTIONS.map(([glyph, emoji]) => [glyph, () => use({ do: "react", emoji })]), "emoji") }, "☺"),
    !inThread && el("button", { "aria-label": "Reply in thread", title: "Reply in thread", onclick: open }, "↩"),
    el("button", { "aria-label": "More actions", title: "More actions", onclick: (event) =>
      menu(event.currentTarget, [["Debate this thread", () => use({ do: "debate_thread" })], ...(own || [])]) }, "⋯"));

  return el("article", { "aria-label": name, "data-kind": message.kind, class: message.private ? "private" : undefined },
    avatar(message, name),
    el("div", { class: "body" },
      el("header", {}, el("div", {}, el("b", {}, name), message.app && el("span", { class: "app" }, "APP"), el("time", {}, postedAt(ts))), tools),
      message.private && el("small", {}, "Only visible to you"),
      message.broadcast && !inThread && el("button", { class: "link", onclick: open }, "replied to a thread"),
      message.blocks.length ? blocks(message.blocks, { ts })
        : el("div", { class: "text" }, mrkdwn(message.text), message.edited && el("small", {}, " (edited)")),
      message.files.map((file) => el("a", { class: "file", href: `/page/files/${file.id}`, download: file.name },
        file.name, file.image && el("img", { src: `/page/files/${file.id}`, alt: "" }))),
      message.reactions.length > 0 && el("div", { class: "reactions" }, message.reactions.map(([reaction, users]) =>
        el("button", {
          "aria-pressed": users.includes(me), "data-emoji": reaction.slice(1, -1), title: users.map(nameOf).join(", "),
          onclick: () => use({ do: "react", emoji: reaction }),
        }, `${withEmoji(reaction)} ${users.length}`))),
      replies > 0 && (inThread ? el("div", { class: "count" }, count) : el("button", { class: "link", onclick: open }, count))));
}

function avatar(message, name) {
  if (message.app && message.user && !message.icon && !message.deleted) return el("img", { class: "avatar", src: "/static/icon.svg", alt: "" });
  const glyph = message.icon && withEmoji(message.icon) !== message.icon && withEmoji(message.icon);
  return el("div", { class: glyph ? "avatar glyph" : "avatar", "aria-hidden": true, "data-name": name }, glyph || [...name][0]);
}

function edit(message, use) {
  const box = el("textarea", { "aria-label": "Message text", rows: 4, required: true }, typed(message.text));
  const onsubmit = async (node) => (await use({ do: "edit", text: box.value })) && node.close();
  dialog({ title: "Edit message", body: box, submit: "Save", onsubmit });
}
