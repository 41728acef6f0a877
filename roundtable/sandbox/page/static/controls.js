// Block Kit's interactive elements: controls, which act at once, and a form's inputs, which are read when it is sent.

import { act } from "./act.js";
import { calendarDay } from "./dates.js";
import { dialog, el, menu } from "./dom.js";
import { link, plain, text } from "./mrkdwn.js";
import { labelOf, workspace } from "./workspace.js";

let groups = 0;

export function control(element, block, on) {
  const use = (chosen) => act({ do: "use", ...on, block_id: block.block_id, action_id: element.action_id, value: element.value, chosen });
  const prompt = element.placeholder ? plain(element.placeholder) : element.type === "datepicker" ? "Select a date" : "Select";
  const start = initial(element);
  switch (element.type) {
    case "button": return button(element, use);
    case "checkboxes":
    case "radio_buttons": {
      const { node, read } = input(element, start);
      return Object.assign(node, { onchange: () => use(read()) });
    }
    case "datepicker": {
      // A date that is half typed is a date too, so none is sent until it is saved.
      const onclick = () => {
        const { node, read } = input(element, start, { "aria-label": "Date", required: true });
        dialog({ title: prompt, body: node, submit: "Save", onsubmit: async (form) => (await use(read())) && form.close() });
      };
      return el("button", { type: "button", class: "picker", title: prompt, onclick }, start ? calendarDay(start) : prompt);
    }
    default: {
      const offered = options(element);
      const onclick = ({ currentTarget }) => menu(currentTarget, offered.map(({ value, label }) => [label, () => use(value)]));
      if (element.type === "overflow") return el("button", { type: "button", "aria-label": "More options", onclick }, "⋯");
      return el("button", { type: "button", class: "picker", title: prompt, onclick }, offered.find(({ value }) => value === start)?.label ?? prompt);
    }
  }
}

function button({ text: label, url, style, confirm }, use) {
  if (url) return link(url, plain(label), { class: `button ${style ?? ""}`, onclick: () => { use(); } });
  const ask = () => dialog({
    title: plain(confirm.title), body: el("div", { class: "text" }, text(confirm.text)),
    submit: plain(confirm.confirm), close: plain(confirm.deny), style: confirm.style,
    onsubmit: (node) => { node.close(); use(); },
  });
  return el("button", { type: "button", class: style, onclick: () => (confirm ? ask() : use()) }, plain(label));
}

export const initial = (element) => element.initial_value ?? element.initial_date ?? element.initial_user ?? element.initial_users
  ?? element.initial_conversation ?? element.initial_option?.value ?? element.initial_options?.map(({ value }) => value);

function options(element) {
  if (element.options) return element.options.map((each) => ({ value: each.value, label: text(each.text), note: each.description }));
  const everyone = element.type === "conversations_select" ? workspace.channels.filter(({ im }) => !im) : workspace.people;
  return (element.offers ?? everyone.map(({ id }) => id)).filter(labelOf).map((id) => ({ value: id, label: labelOf(id) }));
}

// Returns its node, and a function that reads its value.
export function input(element, value, properties = {}) {
  const { type } = element;
  const placeholder = element.placeholder && plain(element.placeholder);
  if (["radio_buttons", "checkboxes"].includes(type) || type.startsWith("multi_")) return choices(element, value, properties);
  let node;
  if (type.endsWith("_select")) {
    const offered = [{ value: "", label: placeholder ?? "Select an option" }, ...options(element)];
    node = el("select", properties, offered.map((each) => el("option", { value: each.value }, each.label)));
  } else if (type === "file_input") {
    node = el("input", { ...properties, type: "file", multiple: element.max_files !== 1 });
    if (value) node.files = value;
    return { node, read: () => node.files };
  } else if (type === "datepicker") node = el("input", { ...properties, type: "date", min: "1000-01-01", max: "9999-12-31" });
  else if (element.multiline) node = el("textarea", { ...properties, placeholder, rows: 3 });
  else node = el("input", { ...properties, placeholder, inputmode: type === "number_input" ? "decimal" : undefined });
  node.value = value ?? "";
  return { node, read: () => node.value };
}

function choices(element, chosen, properties) {
  const one = element.type === "radio_buttons";
  const name = `group-${groups++}`;
  const boxes = options(element).map(({ value, label, note }) => el("label", {},
    el("input", { type: one ? "radio" : "checkbox", name, value, checked: [chosen].flat().includes(value) }),
    el("span", {}, label, note && el("small", {}, text(note)))));
  const node = el("div", { ...properties, class: `choices ${element.type.startsWith("multi_") ? "many" : ""}`, role: one ? "radiogroup" : "group" }, boxes);
  const ticked = () => [...node.querySelectorAll(":checked")].map((box) => box.value);
  return { node, read: () => (one ? ticked()[0] ?? "" : ticked()) };
}
