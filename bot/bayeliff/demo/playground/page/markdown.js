// Discord's markdown, as DOM nodes. No link leads off the page.
import { element, names } from "./dom.js";

const MESSAGE_LINK = String.raw`https://discord\.com/channels/\d+/(\d+)/(\d+)`;
const RELATIVE_UNITS = [["year", 31_557_600], ["month", 2_629_800], ["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];

const wrap = (tag, className = "") => (match) => element(tag, { className }, inline(match[1]));
const mention = (text) => element("span", { className: "mention" }, text);

// At any position the first rule that matches wins.
const INLINE = [
  [/\\([^\w\s]|_)/y, (match) => match[1]],
  [/(``?)(.+?)\1/sy, (match) => element("code", {}, match[2])],
  [/\*\*((?:\\.|[^\\])+?)\*\*(?!\*)/sy, wrap("strong")],
  [/__((?:\\.|[^\\])+?)__(?!_)/sy, wrap("u")],
  [/~~((?:\\.|[^\\])+?)~~/sy, wrap("s")],
  [/\|\|((?:\\.|[^\\])+?)\|\|/sy, spoiler],
  [/\*(?=\S)((?:\\.|[^\\*])+?)\*/sy, wrap("em")],
  [/\b_((?:\\.|[^\\_])+?)_\b/sy, wrap("em")],
  [/<(@|#)[!&]?(\d+)>/y, (match) => mention(match[1] + (names.get(match[2]) ?? "unknown"))],
  [/<\/([\w -]+):\d+>/y, (match) => commandLink(match[1])],
  [/🟥|🟩/uy, (match) => square(match[0] === "🟥" ? "danger" : "success")],
  [/<t:(\d+)(?::(\w))?>/y, (match) => timestamp(new Date(match[1] * 1000), match[2])],
  [new RegExp(String.raw`\[([^\]]+)\]\(<?${MESSAGE_LINK}>?\)`, "y"), (m) => jump(m[3], inline(m[1]))],
  [new RegExp(MESSAGE_LINK, "y"), (m) => jump(m[2], mention(`#${names.get(m[1])} › message`))],
  [/\[([^\]]+)\]\(<?https?:[^\s)]+\)/y, (match) => element("span", {}, inline(match[1]))],
];

const LINES = [
  [/^> ?(.*)/, wrap("blockquote")],
  [/^-# (.*)/, wrap("div", "subtext")],
  [/^#{1,3} (.*)/, wrap("div", "heading")],
  [/^[-*] (.*)/, wrap("div", "bullet")],
  [/^(.*)/, wrap("div", "line")],
];

export function markdown(text) {
  return text.split(/\n?```(?:\w*\n)?(.*?)\n?```\n?/s).flatMap((part, index) => {
    if (index % 2) return codeBlock(part);
    return part ? part.split("\n").map(line) : [];
  });
}

export function inline(text) {
  const nodes = [];
  let plain = "";
  for (let at = 0; at < text.length; ) {
    const found = ruleAt(text, at);
    if (found) {
      nodes.push(plain, found.node);
      plain = "";
    } else {
      plain += text[at];
    }
    at += found?.length ?? 1;
  }
  return [...nodes, plain];
}

function ruleAt(text, at) {
  for (const [pattern, build] of INLINE) {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) return { node: build(match), length: match[0].length };
  }
}

function line(text) {
  const [pattern, build] = LINES.find(([each]) => each.test(text));
  return build(pattern.exec(text));
}

function codeBlock(text) {
  return element("pre", {}, text);
}

function spoiler(match) {
  const node = element("span", { className: "spoiler", tabIndex: 0 }, inline(match[1]));
  node.onfocus = () => node.classList.remove("spoiler");
  return node;
}

function timestamp(date, style) {
  const seconds = (date - Date.now()) / 1000;
  const [unit, size] = RELATIVE_UNITS.find(([, each]) => Math.abs(seconds) >= each) ?? ["second", 1];
  const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
  const exact = date.toLocaleString([], { dateStyle: "medium", timeStyle: style === "d" ? undefined : "short" });
  const text = style === "R" ? relative.format(Math.round(seconds / size), unit) : exact;
  return element("time", {}, text);
}

// Drawn, since a score's bars must show on a machine with no emoji font.
function square(colour) {
  return element("span", { className: `square ${colour}` });
}

function commandLink(name) {
  const node = element("a", { href: "#", className: "mention" }, `/${name}`);
  node.dataset.command = name;
  return node;
}

function jump(messageId, label) {
  return element("a", { href: `#m${messageId}` }, label);
}

/** Where a link to a message leads on this page, or nothing for any other link. */
export function localLink(url) {
  const match = new RegExp(MESSAGE_LINK).exec(url ?? "");
  return match && `#m${match[2]}`;
}
