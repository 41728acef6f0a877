// The box in which a person writes. It keeps a draft for each person in each place.

import { complain, encoded } from "./act.js";
import { el } from "./dom.js";
import { labelOf, nameOf } from "./workspace.js";

const MAX_BYTES = 50 * 2 ** 20;

export function composer({ inThread, send }) {
  const drafts = new Map();
  let key = null;
  let to = null; // the channel, and the thread if there is one
  let files = [];
  const box = el("textarea", { rows: 1 });
  const picker = el("input", { type: "file", multiple: true, "aria-label": "Attach files" });
  const broadcast = el("input", { type: "checkbox" });
  const also = el("span");
  const attached = el("div", { class: "attached" });
  const form = el("form", { class: "composer" }, box, attached, el("footer", {},
    el("label", { class: "attach" }, "Attach", picker),
    inThread && el("label", {}, broadcast, also),
    el("button", { class: "primary" }, "Send")));

  function attach(list) {
    files = list;
    attached.replaceChildren(...files.map((file) => el("button", {
      type: "button", "aria-label": `Remove ${file.name}`, onclick: () => attach(files.filter((other) => other !== file)),
    }, `${file.name} ✕`)));
  }

  picker.onchange = () => {
    const all = [...files, ...picker.files];
    if (all.reduce((bytes, file) => bytes + file.size, 0) > MAX_BYTES) complain("The sandbox takes 50 MB of files a message.");
    else attach(all);
    picker.value = "";
  };
  box.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const from = key;
    const draft = { ...to, text: box.value, broadcast: broadcast.checked };
    const sent = files;
    if (!draft.text.trim() && !sent.length) return;
    box.value = "";
    broadcast.checked = false;
    attach([]);
    if ((await send({ ...draft, files: await encoded(sent) })) || box.value || key !== from) return;
    box.value = draft.text;
    attach(sent);
  };
  form.switchTo = (next, place) => {
    if (next === key) return;
    drafts.set(key, [box.value, files]);
    [key, to] = [next, place];
    const name = nameOf(to.channel) ? `#${nameOf(to.channel)}` : labelOf(to.channel);
    box.ariaLabel = inThread ? "Reply" : `Message ${name}`;
    box.placeholder = inThread ? "Reply…" : `Message ${name}, or /roundtable`;
    also.textContent = `Also send to ${name}`;
    broadcast.checked = false;
    const [text, list] = drafts.get(key) ?? ["", []];
    box.value = text;
    attach(list);
  };
  return Object.assign(form, { box });
}
