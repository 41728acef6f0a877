// Follows the workspace, and draws the channel, the open thread and the open modal.

import { modal } from "./blocks.js";
import { composer } from "./composer.js";
import { el, reconcile } from "./dom.js";
import { article } from "./message.js";
import { names } from "./mrkdwn.js";

const $ = (selector) => document.querySelector(selector);
const desktop = matchMedia("(min-width: 800px)");
const OFFLINE = "The sandbox is not running";

let state = null;
let thread = linkedThread(new URL(location));
let openModal = null;
let polling = new AbortController();
let problemTimer;

function linkedThread(url) {
  const found = url.origin === location.origin && url.pathname.match(/^\/archives\/\w+\/p(\d+)(\d{6})$/);
  return found ? url.searchParams.get("thread_ts") ?? `${found[1]}.${found[2]}` : null;
}

function complain(problem) {
  const inDialog = $("dialog[open] form > .error");
  if (inDialog) return void (inDialog.textContent = problem);
  Object.assign($("#problem"), { textContent: problem, hidden: !problem });
  clearTimeout(problemTimer);
  problemTimer = setTimeout(() => { $("#problem").hidden = true; }, 8000);
}

// Resolves to whether it worked.
async function act(action) {
  const body = JSON.stringify({ ...action, user: $("#person").value });
  const { problem = "" } = await fetch("/page/act", { method: "POST", headers: { "Content-Type": "application/json" }, body })
    .then((response) => response.json())
    .catch(() => ({ problem: `${OFFLINE}.` }));
  complain(problem);
  return !problem;
}

function pane(root, options) {
  const scroll = root.querySelector(".scroll");
  const toEnd = () => { scroll.scrollTop = scroll.scrollHeight; };
  const form = composer({ ...options, complain, send: (draft) => { toEnd(); return act({ do: "send", ...draft }); } });
  root.append(form);
  function show(messages) {
    const following = scroll.scrollHeight - scroll.scrollTop - scroll.clientHeight < 60;
    const items = messages.map((message) => ({ ...message, me: $("#person").value, inThread: options.inThread }));
    reconcile(root.querySelector(".messages"), items, (message) => article(message, { act, openThread }));
    if (following) toEnd();
  }
  return { form, show, toEnd };
}

const channelPane = pane($("#channel"), { label: "Message #general", placeholder: "Message #general, or /roundtable a question" });
const threadPane = pane($("#thread"), { label: "Reply", placeholder: "Reply…", inThread: true });

function openThread(ts, { focus = true } = {}) {
  thread = ts;
  threadPane.form.switchTo(ts);
  draw();
  threadPane.toEnd();
  if (focus && desktop.matches) (ts ? threadPane : channelPane).form.box.focus();
}

function draw() {
  const { messages, view } = state;
  const inChannel = messages.filter((message) => !message.thread_ts || message.broadcast);
  const isOpen = messages.some((message) => message.ts === thread);
  $("#empty").hidden = inChannel.some((message) => !message.private);
  $("#thread").hidden = !isOpen;
  channelPane.show(inChannel);
  threadPane.show(isOpen ? messages.filter((message) => [message.ts, message.thread_ts].includes(thread)) : []);

  const signature = view && JSON.stringify([view.id, view.blocks]);
  if (openModal?.signature !== signature) {
    openModal?.close();
    openModal = view && Object.assign(modal(view, state.people, act), { signature });
  }
  openModal?.showErrors(view.errors);
}

function receive(next) {
  const known = state && new Set(state.messages.map((message) => message.ts));
  const card = known && next.messages.findLast((message) => message.kind === "card" && !known.has(message.ts));
  if (!state) {
    for (const [id, name] of Object.entries(next.names)) names.set(id, name);
    $("#person").append(...next.people.map((id) => el("option", { value: id }, names.get(id))));
    threadPane.form.switchTo(thread);
  }
  state = next;
  Object.assign($("#notice"), { textContent: state.notice, hidden: !state.notice });
  $("#link").textContent = state.connected ? "" : "Waiting for the bot…";
  if (card && desktop.matches && !threadPane.form.box.value) openThread(card.thread_ts ?? card.ts, { focus: false });
  else draw();
}

async function follow() {
  let seen = "";
  for (;;) {
    polling = new AbortController();
    const query = new URLSearchParams({ seen, ...(state && { user: $("#person").value }) });
    const next = await fetch(`/page/state?${query}`, { signal: polling.signal }).then((response) => response.json()).catch(() => null);
    seen = next?.version ?? "";
    if (next) receive(next);
    else if (!polling.signal.aborted) {
      $("#link").textContent = OFFLINE;
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
}

$("#person").onchange = () => polling.abort();
$("#close").onclick = () => openThread(null);
for (const example of document.querySelectorAll("#empty button")) {
  example.onclick = () => act({ do: "send", text: example.textContent });
}
document.addEventListener("click", (event) => {
  const href = event.target.closest("a")?.href;
  const linked = URL.canParse(href) && linkedThread(new URL(href));
  if (!linked) return;
  event.preventDefault();
  openThread(linked);
});
follow();
