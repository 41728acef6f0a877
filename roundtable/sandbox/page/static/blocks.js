// Block Kit: a message's blocks, and modals.

import { dialog, el } from "./dom.js";
import { link, names, plain, text } from "./mrkdwn.js";

// `use` is given what a control did: {do: "press", label} or {do: "pick_date", date}.
export function blocks(list, use) {
  return list.map((block) => {
    switch (block.type) {
      case "header": return el("h3", {}, plain(block.text));
      case "divider": return el("hr");
      case "context": return el("div", { class: "context" }, block.elements.map((each) => words(each)));
      case "actions": return el("div", { class: "actions" }, block.elements.map((each) => control(each, use)));
      default: return el("div", { class: "section" },
        el("div", {}, block.text && words(block.text), block.fields && el("div", { class: "fields" }, block.fields.map(words))),
        block.accessory && control(block.accessory, use));
    }
  });
}

const words = (object) => el("div", { class: "text" }, text(object));

function control(element, use) {
  if (element.type === "datepicker") {
    const label = element.placeholder ? plain(element.placeholder) : "Select a date";
    // A year passes through 0002, 0020 and 0202 as it is typed.
    const onchange = ({ target }) => target.value >= "1000" && use({ do: "pick_date", date: target.value });
    return el("label", { class: "date" }, label, el("input", { type: "date", value: element.initial_date, onchange }));
  }
  const onclick = () => use({ do: "press", label: element.text.text });
  if (element.url) return link(element.url, plain(element.text), { class: `button ${element.style ?? ""}`, onclick });
  return el("button", { type: "button", class: element.style, onclick }, plain(element.text));
}

// Opens a view, and returns its dialog with a `showErrors` method.
export function modal(view, people, act) {
  const inputs = new Map();
  const body = view.blocks.map((block, index) => {
    if (block.type !== "input") return blocks([block], () => {});
    const { node, read } = field(block, `field-${index}`, people);
    const error = el("p", { class: "error", role: "alert" });
    inputs.set(block.block_id, { read, error });
    return el("div", { class: "input" },
      el("label", { for: node.id, id: `${node.id}-label` }, plain(block.label)), block.optional && el("small", {}, " (optional)"),
      node, block.hint && el("small", {}, plain(block.hint)), error);
  });
  const values = () => Object.fromEntries([...inputs].map(([id, { read }]) => [id, read()]));
  const node = dialog({
    title: plain(view.title), body, submit: view.submit && plain(view.submit), close: view.close && plain(view.close),
    onsubmit: async () => {
      node.querySelector("footer").inert = true;
      await act({ do: "submit", values: values() });
      node.querySelector("footer").inert = false;
    },
    oncancel: () => act({ do: "dismiss" }),
  });
  node.showErrors = (errors) => inputs.forEach(({ error }, id) => { error.textContent = errors[id] ?? ""; });
  return node;
}

function field({ element, optional }, id, people) {
  const placeholder = element.placeholder && plain(element.placeholder);
  const options = element.options?.map((option) => [option.value, plain(option.text)]) ?? people.map((user) => [user, names.get(user)]);
  if (element.type.startsWith("multi_")) {
    const chosen = element.initial_users ?? element.initial_options?.map((option) => option.value) ?? [];
    const boxes = options.map(([value, label]) =>
      el("label", {}, el("input", { type: "checkbox", value, checked: chosen.includes(value) }), label));
    const node = el("div", { id, class: "choices", role: "group", "aria-labelledby": `${id}-label` }, boxes);
    return { node, read: () => [...node.querySelectorAll(":checked")].map((box) => box.value) };
  }
  const common = { id, required: !optional };
  const typing = { ...common, placeholder, maxlength: element.max_length };
  let node;
  if (element.type === "static_select") {
    node = el("select", common, [["", placeholder ?? "Select an option"], ...options].map(([value, label]) => el("option", { value }, label)));
  } else if (element.type === "datepicker") node = el("input", { ...common, type: "date" });
  else node = element.multiline ? el("textarea", { ...typing, rows: 3 }) : el("input", typing);
  node.value = element.initial_value ?? element.initial_date ?? element.initial_option?.value ?? "";
  return { node, read: () => node.value };
}
