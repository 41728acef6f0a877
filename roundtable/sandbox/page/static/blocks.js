// Block Kit's layout blocks.

import { chart } from "./chart.js";
import { control } from "./controls.js";
import { el } from "./dom.js";
import { link, mention, plain, text } from "./mrkdwn.js";
import { nameOf, withEmoji } from "./workspace.js";

const STYLES = { bold: "strong", italic: "em", strike: "s", code: "code" };
const unfolded = new Set();

// `on` names what holds them: a message as {ts}, or a view as {view}.
export function blocks(list, on) {
  return list.map((block, index) => {
    switch (block.type) {
      case "header": return el("h3", {}, plain(block.text));
      case "divider": return el("hr");
      case "context": return el("div", { class: "context" }, block.elements.map((each) => words(each)));
      case "actions": return el("div", { class: "actions" }, block.elements.map((each) => control(each, block, on)));
      case "rich_text": return rich(block);
      case "table": return table(block);
      case "data_visualization": return chart(block);
      default: {
        const said = block.text && (on.ts && !block.expand ? foldable(words(block.text), `${on.ts}/${index}`) : words(block.text));
        return el("div", { class: "section" },
          el("div", {}, said, block.fields && el("div", { class: "fields" }, block.fields.map(words))),
          block.accessory && control(block.accessory, block, on));
      }
    }
  });
}

const words = (object) => el("div", { class: "text" }, text(object));

// Offers "Show more" on each folded section that has more to show at its present width.
export function measureFolds() {
  const folds = [...document.querySelectorAll(".folded")].map(({ children: [content, toggle] }) =>
    [toggle, content.scrollHeight <= content.clientHeight + 2]);
  for (const [toggle, fits] of folds) toggle.hidden = fits;
}

// Slack folds a message's section by its drawn height, so more often on a narrow screen.
function foldable(content, key) {
  const toggle = el("button", { class: "link", hidden: !unfolded.has(key) });
  const node = el("div", {}, content, toggle);
  const show = () => { toggle.textContent = node.classList.toggle("folded", !unfolded.has(key)) ? "Show more" : "Show less"; };
  toggle.onclick = () => {
    if (!unfolded.delete(key)) unfolded.add(key);
    show();
  };
  show();
  return node;
}

function table({ rows, column_settings: columns = [] }) {
  const row = (cells, at) => el("tr", {}, cells.map((cell, index) =>
    el(at ? "td" : "th", { class: `${columns[index]?.align ?? "left"} ${columns[index]?.is_wrapped ? "wrapped" : ""}` },
      cell.type === "raw_text" ? cell.text : rich(cell))));
  return el("div", { class: "table", tabindex: 0 }, el("table", {}, rows.map(row)));
}

function rich(node) {
  const inside = node.elements?.map(rich);
  switch (node.type) {
    case "rich_text": return el("div", { class: "text" }, inside);
    case "rich_text_section": return el("div", {}, inside);
    case "rich_text_quote": return el("blockquote", {}, inside);
    case "rich_text_preformatted": return el("pre", {}, inside);
    case "rich_text_list": return el(node.style === "ordered" ? "ol" : "ul", {}, inside.map((item) => el("li", {}, item)));
    case "emoji": return withEmoji(`:${node.name}:`);
    case "user": return mention(`@${nameOf(node.user_id) ?? node.user_id}`);
    default: return Object.keys(STYLES).filter((style) => node.style?.[style]).reduce(
      (inner, style) => el(STYLES[style], {}, inner), node.url ? link(node.url, node.text ?? node.url) : node.text);
  }
}
