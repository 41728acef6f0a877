// The box in which a person writes. It keeps one draft for each thread.

import { el } from "./dom.js";

const MAX_BYTES = 50 * 2 ** 20;

export function composer({ label, placeholder, inThread, send, complain }) {
  const drafts = new Map();
  let key = null;
  let files = [];
  const box = el("textarea", { "aria-label": label, placeholder, rows: 1 });
  const picker = el("input", { type: "file", multiple: true, "aria-label": "Attach files" });
  const broadcast = el("input", { type: "checkbox" });
  const attached = el("div", { class: "attached" });
  const form = el("form", { class: "composer" }, box, attached, el("footer", {},
    el("label", { class: "attach" }, "Attach", picker),
    inThread && el("label", {}, broadcast, "Also send to #general"),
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
    const draft = { thread: key, text: box.value, broadcast: broadcast.checked };
    const sent = files;
    if (!draft.text.trim() && !sent.length) return;
    box.value = "";
    broadcast.checked = false;
    attach([]);
    const encoded = await Promise.all(sent.map(async (file) => [file.name, await base64(file)]));
    if ((await send({ ...draft, files: Object.fromEntries(encoded) })) || box.value || key !== draft.thread) return;
    box.value = draft.text;
    attach(sent);
  };
  form.switchTo = (thread) => {
    drafts.set(key, [box.value, files]);
    key = thread;
    const [text, list] = drafts.get(key) ?? ["", []];
    box.value = text;
    attach(list);
  };
  return Object.assign(form, { box });
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
