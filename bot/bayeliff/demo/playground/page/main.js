import { element, names } from "./dom.js";
import { Pane } from "./pane.js";

const CAPTIONS = ["What members see", "What moderators see"];

const socket = new WebSocket(`ws://${location.host}/socket`);
const send = (action) => socket.send(JSON.stringify(action));
const panes = new Map();
let members;

function welcome(world) {
  members = world.members;
  for (const { id, name } of [...world.channels, ...world.roles, ...members]) names.set(id, name);
  world.channels.forEach((channel, index) => {
    const pane = new Pane(channel, CAPTIONS[index], world, send);
    panes.set(channel.id, pane);
    document.querySelector("main").append(pane.node);
    document.querySelector("#tabs").append(pane.tab);
  });
  const [chat] = panes.values();
  chat.select();
  document.querySelector("#suggestions").append(...world.suggestions.map((s, i) => suggestion(s, i, chat)));
  world.messages.forEach(message);
  chat.composer.input.focus();
}

function suggestion({ title, hint, draft }, index, chat) {
  const onclick = () => {
    send({ type: "Suggest", index });
    tell(hint);
    chat.select();
    chat.composer.draft(draft);
  };
  return element("button", { onclick }, title);
}

function message(item) {
  const { author } = item;
  if (!names.has(author.id)) members.push(author);
  names.set(author.id, author.name);
  if (!item.bot) document.querySelector("#links").prepend(new Option(item.content, item.link));
  panes.get(item.channel).show(item);
}

function tell(text, className = "") {
  Object.assign(document.querySelector("#hint"), { textContent: text, className });
}

function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link) return;
  event.preventDefault();
  const target = document.getElementById(link.hash.slice(1));
  if (!target) return tell("That message is gone.", "problem");
  [...panes.values()].find((pane) => pane.node.contains(target)).select();
  target.focus();
}

const handlers = { welcome, message, problem: ({ text }) => tell(text, "problem") };
socket.onmessage = ({ data }) => {
  const event = JSON.parse(data);
  handlers[event.kind](event);
};
socket.onclose = () => tell("Not connected. If the playground is still running, reload this page.", "problem");
document.addEventListener("click", followLink);
