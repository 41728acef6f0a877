// The modal that the app has open. As in Slack, what was entered outlives an update.

import { act, encoded, request } from "./act.js";
import { blocks } from "./blocks.js";
import { initial, input } from "./controls.js";
import { dialog, el } from "./dom.js";
import { plain } from "./mrkdwn.js";
import { place } from "./place.js";

const readers = new Map(); // for each input ever drawn, a function that reads it
let open = null;

export function showModal(view) {
  const signature = view && JSON.stringify(view);
  if (open?.signature === signature) return;
  open?.node.close();
  open = view && { signature, node: modal(view) };
}

function modal(view) {
  const fields = [];
  const body = view.blocks.map((block, index) => {
    if (block.type !== "input") return blocks([block], { view: view.id });
    fields.push(field(view, block, `field-${index}`));
    return fields.at(-1).row;
  });
  async function onsubmit() {
    const form = { values: {}, files: {} };
    for (const { id, read } of fields) {
      if (read() instanceof FileList) form.files[id] = await encoded(read());
      else form.values[id] = read();
    }
    const { errors = {} } = await act({ do: "submit", view: view.id, ...form }) ?? {};
    for (const each of fields) each.showError(errors[each.id]);
    fields.find((each) => errors[each.id])?.reveal();
  }
  return dialog({
    title: plain(view.title), body, submit: view.submit && plain(view.submit), close: view.close && plain(view.close),
    onsubmit, oncancel: () => request({ do: "dismiss", view: view.id }),
  });
}

function field(view, { block_id: id, element, label, hint, optional }, domId) {
  const key = `${view.id}/${id}/${element.action_id}`;
  const offers = view.offers[id];
  const here = element.default_to_current_conversation && offers.includes(place.channel) ? place.channel : undefined;
  const { node, read } = input({ ...element, offers }, readers.get(key)?.() ?? here ?? initial(element), {
    id: domId, autofocus: element.focus_on_load, "aria-labelledby": `${domId}-label`, "aria-describedby": `${domId}-error`,
  });
  readers.set(key, read);
  const error = el("p", { id: `${domId}-error`, class: "error", role: "alert" });
  const row = el("div", { class: "input" },
    el("label", { for: domId, id: `${domId}-label` }, plain(label)), optional && el("small", { class: "optional" }, " (optional)"),
    node, error, hint && el("small", {}, plain(hint)));
  const showError = (problem = "") => {
    error.textContent = problem;
    node.ariaInvalid = Boolean(problem);
  };
  const reveal = () => {
    (node.querySelector("input") ?? node).focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  };
  row.oninput = () => showError();
  return { id, row, read, showError, reveal };
}
