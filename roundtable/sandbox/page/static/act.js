// Asks the sandbox to do something as the person being acted as, and shows what went wrong.

import { $ } from "./dom.js";
import { workspace } from "./workspace.js";

export const OFFLINE = "The sandbox is not running.";

const underWay = new Map();
let problemTimer;

export function complain(problem) {
  const inDialog = [...document.querySelectorAll("dialog[open] form > .error")].at(-1);
  if (inDialog) return void (inDialog.textContent = problem);
  Object.assign($("#problem"), { textContent: problem, hidden: !problem });
  clearTimeout(problemTimer);
  problemTimer = setTimeout(() => { $("#problem").hidden = true; }, 8000);
}

// Resolves to the sandbox's answer, which has `problem` if it failed. A repeat of what is under way is not sent.
export function request(action) {
  const body = JSON.stringify({ ...action, user: workspace.user });
  if (!underWay.has(body)) {
    underWay.set(body, fetch("/page/act", { method: "POST", headers: { "Content-Type": "application/json" }, body })
      .then((response) => response.json())
      .catch(() => ({ problem: OFFLINE }))
      .finally(() => underWay.delete(body)));
  }
  return underWay.get(body);
}

// Resolves to the answer, or to null once the problem has been shown.
export async function act(action) {
  document.dispatchEvent(new CustomEvent("act", { detail: action }));
  const answer = await request(action);
  complain(answer.problem ?? "");
  return answer.problem ? null : answer;
}

// Files as the sandbox takes them: a list, since two may have one name.
export const encoded = (files) => Promise.all([...files].map((file) => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve([file.name, reader.result.split(",")[1] ?? ""]);
  reader.onerror = () => reject(reader.error);
  reader.readAsDataURL(file);
})));
