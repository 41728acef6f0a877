// The channels, the app's two tabs, and the people with their local times.

import { act } from "./act.js";
import { localTime } from "./dates.js";
import { $, dialog, el, reconcile } from "./dom.js";
import { HOME, place } from "./place.js";
import { labelOf, nameOf, personOf, workspace } from "./workspace.js";

const unread = (person) => person.inbox.filter((ts) => ts > (localStorage.getItem(person.direct) ?? "")).length;

export function drawSidebar(go) {
  const me = personOf(workspace.user);
  if (place.channel === me.direct && me.inbox.length) localStorage.setItem(me.direct, me.inbox.at(-1));
  const link = (channel, label, count) => ({ key: channel, label, count, current: place.channel === channel, to: { channel, thread: null } });
  const lists = {
    "#channels": workspace.channels.filter((each) => !each.im).map((each) => link(each.id, labelOf(each.id))),
    "#tabs": [link(HOME, "Home"), link(me.direct, "Messages", unread(me))],
    "#people": workspace.people.map((person) => ({
      key: person.id, label: nameOf(person.id), note: localTime(person.id), count: unread(person), current: person === me,
      to: { user: person.id, ...(unread(person) && { channel: person.direct, thread: null }) },
    })),
  };
  for (const [list, items] of Object.entries(lists)) {
    reconcile($(list), items, ({ label, note, count, current, to }) =>
      el("button", { "aria-current": current, onclick: () => { showSidebar(false); go(to); } },
        el("span", {}, label), count > 0 && el("b", { class: "badge", "aria-label": `${count} unread` }, `${count}`),
        note && el("small", {}, note)));
  }
  $("#menu").classList.toggle("unread", workspace.people.some(unread));
  reconcile($("#person"), workspace.people.map(({ id }) => ({ key: id })), ({ key }) => el("option", { value: key }, nameOf(key)));
  $("#person").value = me.id;
}

// On a narrow screen it is a drawer.
const showSidebar = (shown) => { $("#menu").ariaExpanded = shown; };

$("#menu").onclick = () => showSidebar($("#menu").ariaExpanded !== "true");
$("main").addEventListener("click", ({ target }) => target === $("main") && showSidebar(false));
$("#afresh").onclick = () => dialog({
  title: "Start afresh?",
  body: el("p", {}, "This erases every debate, decision, message and file in the sandbox. What a real model has cost still counts against the caps."),
  submit: "Erase everything", style: "danger",
  onsubmit: async (node) => {
    if (!await act({ do: "start_afresh" })) return;
    node.close();
    location.assign("/");
  },
});
