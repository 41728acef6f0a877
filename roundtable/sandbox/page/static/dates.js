// Dates and times, on the clock of the person being acted as.

import { personOf, workspace } from "./workspace.js";

const DAY = 86400;
const now = () => Date.now() / 1000;

function format(seconds, options, { user = workspace.user, locale } = {}) {
  return new Intl.DateTimeFormat(locale, { ...options, timeZone: personOf(user).tz }).format(seconds * 1000);
}

const HOUR = { hour: "numeric", minute: "2-digit" };
const LONG = { dateStyle: "long" };
const FORMATS = {
  date: LONG,
  date_short: { dateStyle: "medium" },
  date_long: { dateStyle: "full" },
  date_slash: { dateStyle: "short" },
  day_divider: { weekday: "long", month: "long", day: "numeric" },
  time: HOUR,
  time_secs: { ...HOUR, second: "2-digit" },
};

const isoDay = (seconds) => format(seconds, {}, { locale: "sv" });
const daysAway = (seconds) => (Date.parse(isoDay(seconds)) - Date.parse(isoDay(now()))) / 1000 / DAY;

function ago(seconds) {
  const gap = seconds - now();
  const [unit, size] = [["day", DAY], ["hour", 3600], ["minute", 60]].find(([, each]) => Math.abs(gap) >= each) ?? ["second", 1];
  return new Intl.RelativeTimeFormat("en").format(Math.round(gap / size), unit);
}

function token(name, seconds) {
  if (name === "date_num") return isoDay(seconds);
  if (name === "ago") return ago(seconds);
  const kind = name.replace(/_pretty$/, "");
  if (!Object.hasOwn(FORMATS, kind)) throw new RangeError(name);
  return (kind !== name && ["yesterday", "today", "tomorrow"][daysAway(seconds) + 1]) || format(seconds, FORMATS[kind]);
}

// The words for Slack's <!date^seconds^template>, or null if Slack would show the fallback.
export function spelled(seconds, template) {
  try {
    return /^\d+$/.test(seconds) ? template.replace(/\{(\w+)\}/g, (_, name) => token(name, Number(seconds))) : null;
  } catch {
    return null;
  }
}

export const postedAt = (ts) => format(ts, daysAway(ts) ? { month: "short", day: "numeric", ...HOUR } : HOUR);

export const localTime = (user) => format(now(), { weekday: "short", ...HOUR }, { user });

export const calendarDay = (iso) => new Date(iso).toLocaleDateString([], { dateStyle: "medium", timeZone: "UTC" });
