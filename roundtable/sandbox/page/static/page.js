// Follows the workspace, and draws what the person has open.

import { act, OFFLINE, request } from "./act.js";
import { blocks, measureFolds } from "./blocks.js";
import { composer } from "./composer.js";
import { $, el, reconcile } from "./dom.js";
import { article } from "./message.js";
import { showModal } from "./modal.js";
import { HOME, linked, move, onBack, place } from "./place.js";
import { drawSidebar } from "./sidebar.js";
import { labelOf, nameOf, personOf, workspace } from "./workspace.js";

const desktop = matchMedia("(min-width: 800px)");
const CARD_WAIT = 20_000;

let polling = new AbortController();
let askedAt = 0; // when this person last did something that may start a debate
let announced = ""; // the app's tab that it was last told is open
let pressing = false;

function pane(root, inThread) {
  const scroll = root.querySelector(".scroll");
  const form = composer({ inThread, send: (draft) => { scroll.scrollTop = scroll.scrollHeight; return act({ do: "send", ...draft }); } });
  root.append(form);
  const list = root.querySelector(".messages");
  let shown;
  function show(messages, to) {
    const key = JSON.stringify([workspace.user, to]);
    const following = key !== shown || scroll.scrollHeight - scroll.scrollTop - scroll.clientHeight < 60;
    form.switchTo(shown = key, to);
    const items = messages.map((message) => ({ ...message, key: message.ts, me: personOf(workspace.user).tz + workspace.user, inThread }));
    const last = list.lastChild?.dataset.key;
    reconcile(list, items, (message) => article(message, openThread));
    measureFolds();
    if (!following) return;
    // A new message that is taller than the screen is shown from its top.
    scroll.scrollTop = list.lastChild && list.lastChild.dataset.key !== last ? list.lastChild.offsetTop : scroll.scrollHeight;
  }
  return { form, show };
}

const channelPane = pane($("#channel"), false);
const threadPane = pane($("#thread"), true);

function go(to) {
  askedAt = 0;
  if (to.user && !to.channel && place.channel === personOf(place.user)?.direct) to = { ...to, channel: personOf(to.user).direct, thread: null };
  move(to);
  draw();
}

function openThread(thread) {
  go({ thread });
  if (desktop.matches) (thread ? threadPane : channelPane).form.box.focus();
}

function draw() {
  if (place.user !== workspace.user) return polling.abort();
  if (pressing) return; // replacing a button under the pointer would lose its click
  if (place.channel !== HOME && !workspace.channels.some(({ id }) => id === place.channel)) {
    move({ channel: workspace.channels[0].id, thread: null }, { replace: true });
  }
  const channel = workspace.channels.find(({ id }) => id === place.channel);
  $("#home").hidden = Boolean(channel);
  $("#channel").hidden = $("#thread").hidden = !channel;
  if (channel) drawChannel(channel);
  else drawHome();
  announce(channel ? channel.im && "messages" : "home");
  drawSidebar(go);
  showModal(workspace.view);
}

function drawChannel({ id, im, members }) {
  const messages = workspace.messages.filter((message) => message.channel === id);
  const inChannel = messages.filter((message) => !message.thread_ts || message.broadcast);
  const thread = messages.some((message) => message.ts === place.thread) ? place.thread : null;
  const isFirst = id === workspace.channels[0].id;
  $("#channel h2").textContent = labelOf(id);
  $("#channel > header small").textContent = members && !im ? members.map(nameOf).join(", ") : "";
  const isNew = (message) => !message.private && (message.app || message.user === workspace.people[0].id);
  $("#empty").hidden = im || inChannel.some(isNew); // what colleagues said before the visitor came does not count
  $("#empty-direct").hidden = !im || inChannel.length > 0;
  $("#examples").hidden = !isFirst || !workspace.examples.length;
  $("#thread").hidden = !thread;
  reconcile($("#examples"), workspace.examples.map((each, key) => ({ ...each, key })), example);
  channelPane.show(inChannel, { channel: id });
  threadPane.show(thread ? messages.filter((message) => [message.ts, message.thread_ts].includes(thread)) : [], { channel: id, thread });
  if (place.message) $(`#thread [data-key="${place.message}"]`)?.scrollIntoView();
  place.message = null;
}

function example({ key, title, question, files, colleague }) {
  const onclick = () => {
    go({ user: workspace.people[0].id });
    act({ do: "example", index: key });
  };
  return el("button", { onclick, title: question },
    el("b", {}, title), el("span", {}, question), el("small", {}, ["Recording", ...files, colleague && `asks ${colleague}`].filter(Boolean).join(" · ")));
}

function drawHome() {
  const { home } = workspace;
  reconcile($("#home .scroll"), [{ key: HOME, ...home }], () => el("div", { class: "body" },
    home ? blocks(home.blocks, { view: home.id }) : el("small", {}, "Roundtable has put nothing here yet.")));
}

function announce(tab) {
  const open = tab && workspace.connected ? `${workspace.user} ${tab}` : "";
  if (open && open !== announced) request({ do: "open_tab", tab });
  announced = open;
}

// A person's own new debate opens by itself, but never under a reply that they are about to write.
function followOwnDebate(before) {
  const known = new Set(before.map((message) => message.ts));
  const card = workspace.messages.find((each) => workspace.asked.includes(each.ts) && each.channel === place.channel && !known.has(each.ts));
  if (!card || Date.now() - askedAt > CARD_WAIT) return;
  askedAt = 0;
  const replying = $("#thread").contains(document.activeElement) || threadPane.form.box.value;
  if (desktop.matches && !replying) move({ thread: card.thread_ts ?? card.ts });
}

function receive(next, isFirst) {
  const before = workspace.messages;
  Object.assign(workspace, next);
  if (isFirst) request({ do: "set_zone", tz: Intl.DateTimeFormat().resolvedOptions().timeZone });
  if (place.user !== next.user) move({ user: next.user }, { replace: true });
  Object.assign($("#notice"), { textContent: next.notice, hidden: !next.notice });
  $("#link").textContent = next.connected ? "" : "Waiting for the bot…";
  followOwnDebate(before);
  draw();
}

async function follow() {
  for (let seen = "", isFirst = true; ;) {
    const { signal } = polling = new AbortController();
    const query = new URLSearchParams({ seen, user: place.user });
    const next = await fetch(`/page/state?${query}`, { signal }).then((response) => response.json()).catch(() => null);
    seen = "";
    if (signal.aborted) continue;
    if (next) {
      receive(next, isFirst);
      [seen, isFirst] = [next.version, false];
    } else {
      $("#link").textContent = OFFLINE;
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
}

$("#person").onchange = ({ target }) => go({ user: target.value });
$("#close").onclick = () => openThread(null);
for (const button of document.querySelectorAll("#empty button")) {
  button.onclick = () => act({ do: "send", channel: place.channel, text: button.textContent });
}
document.addEventListener("act", ({ detail }) => {
  if (["example", "submit"].includes(detail.do) || /^(question|debate):/.test(detail.action_id) || (detail.do === "send" && !detail.thread)) askedAt = Date.now();
});
document.addEventListener("click", (event) => {
  // The second click of a double click would repeat the first, or land on whatever has replaced its button.
  if (event.detail > 1 && event.target.closest("button, .button")) {
    event.stopPropagation();
    return event.preventDefault();
  }
  const href = event.target.closest("a")?.href;
  const to = URL.canParse(href) && linked(new URL(href));
  if (!to) return;
  event.preventDefault();
  go(to);
}, { capture: true });
document.addEventListener("pointerdown", ({ target, button }) => { pressing = button === 0 && Boolean(target.closest("button, a")); });
for (const end of ["pointerup", "pointercancel", "blur"]) {
  addEventListener(end, () => pressing && setTimeout(() => { pressing = false; draw(); }));
}
addEventListener("resize", measureFolds);
onBack(draw);
follow();
