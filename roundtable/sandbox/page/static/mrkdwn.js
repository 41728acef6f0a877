// Slack's mrkdwn, as DOM nodes.

import { spelled } from "./dates.js";
import { el } from "./dom.js";
import { nameOf, withEmoji } from "./workspace.js";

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
  return decode(source.replace(/<([@#]?)([^<>|]+)[^<>]*>/g, (_, sign, target) => (sign ? sign + nameOf(target) : target)));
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
  if (target.startsWith("!date^")) {
    const [, seconds, template, href] = target.split("^");
    return link(href, spelled(seconds, template) ?? label);
  }
  if (target.startsWith("@")) return mention(`@${nameOf(target.slice(1)) ?? (label || target.slice(1))}`);
  if (target.startsWith("#")) {
    const name = nameOf(target.slice(1));
    return name ? link(`${location.origin}/archives/${target.slice(1)}`, mention(`#${name}`)) : mention("🔒 private channel");
  }
  if (target.startsWith("!")) return mention(label || `@${target.slice(1)}`);
  return link(target, label || target);
}

export const mention = (words) => el("span", { class: "mention" }, words);

export function link(href, label, properties = {}) {
  if (!/^https?:\/\//i.test(href)) return label;
  return el("a", { href, target: "_blank", rel: "noopener noreferrer", ...properties }, label);
}
