// Slack's mrkdwn, as DOM nodes.

import { el } from "./dom.js";
import { withEmoji } from "./emoji.js";

export const names = new Map(); // user id to name

const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };
const TAGS = { "*": "strong", _: "em", "~": "s" };
const INLINE =
  /`([^`\n]+)`|<([^<>\n]+)>|(?<![\p{L}\p{N}])([*_~])(?!\s|\3)((?:<[^<>\n]*>|[^<\n])+?)(?<!\s)\3(?![\p{L}\p{N}])/gu;
const QUOTED = /^(?:>|&gt;) ?/gm;

const decode = (text) => text.replace(/&(?:amp|lt|gt);/g, (entity) => ENTITIES[entity]);

export const plain = (object) => (object.emoji === false ? decode(object.text) : withEmoji(decode(object.text)));

export const text = (object) => (object.type === "mrkdwn" ? mrkdwn(object.text) : plain(object));

export function mrkdwn(source) {
  return source.split(/\n?```\n?([^]+?)\n?```\n?/).map((part, index) => (index % 2 ? el("pre", {}, decode(part)) : prose(part)));
}

// The text as its author typed it, for editing.
export function typed(source) {
  return decode(source.replace(/<(@?)([^<>|]+)[^<>]*>/g, (_, at, target) => (at ? `@${names.get(target)}` : target)));
}

function prose(source) {
  return source.split(/((?:^(?:>|&gt;).*\n?)+)/m).map((part, index) =>
    index % 2 ? el("blockquote", {}, inline(part.replace(QUOTED, ""))) : inline(part));
}

function inline(source) {
  const nodes = [];
  let from = 0;
  for (const found of source.matchAll(INLINE)) {
    const [whole, code, bracketed, mark, marked] = found;
    nodes.push(withEmoji(decode(source.slice(from, found.index))));
    if (code) nodes.push(el("code", {}, decode(code)));
    else nodes.push(bracketed ? special(bracketed) : el(TAGS[mark], {}, inline(marked)));
    from = found.index + whole.length;
  }
  return [...nodes, withEmoji(decode(source.slice(from)))];
}

function special(inside) {
  const [target, ...rest] = decode(inside).split("|");
  const label = rest.join("|");
  const mention = (words) => el("span", { class: "mention" }, words);
  if (target.startsWith("!date^")) return label;
  if (target.startsWith("@")) return mention(`@${names.get(target.slice(1)) ?? (label || target.slice(1))}`);
  if (target.startsWith("#")) return mention(`#${label || "general"}`);
  if (target.startsWith("!")) return mention(label || `@${target.slice(1)}`);
  return link(target, label || target);
}

export function link(href, label, properties = {}) {
  if (!/^https?:\/\//i.test(href)) return label;
  return el("a", { href, target: "_blank", rel: "noopener noreferrer", ...properties }, label);
}
