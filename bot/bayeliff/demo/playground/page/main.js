import { connect } from "./connection.js";
import { openForm } from "./dialogs.js";
import { button, names } from "./dom.js";
import { clearProblem, complain, disconnected, hint } from "./notices.js";
import { Pane } from "./pane.js";

const CAPTIONS = ["What members see", "What moderators see"];

const request = connect({ welcome, message, closed: disconnected });
const panes = new Map();
let world, chat;

/** Does what the visitor asked for, and shows what came of it. */
async function send(action) {
  clearProblem();
  const done = await request(action);
  if (done.problem) complain(done.problem, done.silenced ? button("Go on as someone else", switchMember) : null);
  if (done.form) openForm(done.form, request);
  return done;
}

async function switchMember() {
  const { speaker } = await send({ type: "Switch" });
  if (!speaker) return;
  meet(speaker);
  chat.composer.speakAs(speaker.name);
  chat.composer.input.focus();
}

function welcome(event) {
  world = event;
  for (const { id, name } of [...world.channels, ...world.roles, ...world.members]) names.set(id, name);
  world.channels.forEach((channel, index) => {
    const pane = new Pane(channel, CAPTIONS[index], world, send, request);
    panes.set(channel.id, pane);
    document.querySelector("main").append(pane.node);
    document.querySelector("#tabs").append(pane.tab);
  });
  [chat] = panes.values();
  chat.select();
  document.querySelector("#suggestions").append(...world.suggestions.map(suggestion));
  for (const item of world.messages) message(item, false);
  chat.composer.input.focus();
}

function suggestion({ title, hint: text, draft }, index) {
  return button(title, () => {
    send({ type: "Suggest", index });
    panes.forEach((pane) => pane.closeReplies());
    chat.select();
    const waiting = chat.composer.draft(draft) || !draft;
    const post = () => (hint(text), chat.composer.post(draft));
    hint(text, waiting ? null : button(`Send “${draft}”`, post));
  });
}

function meet(member) {
  if (!names.has(member.id)) world.members.push(member);
  names.set(member.id, member.name);
}

function message(item, news = true) {
  meet(item.author);
  const links = document.querySelector("#links");
  [...links.options].find(({ value }) => value === item.link)?.remove();
  if (!item.bot && !item.deleted) links.prepend(new Option(item.content, item.link));
  panes.get(item.channel).show(item, news);
}

function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link) return;
  event.preventDefault();
  const paneOf = (node) => [...panes.values()].find((pane) => pane.node.contains(node));
  const command = world.commands.find(({ name }) => name === link.dataset.command);
  if (command) return paneOf(link).composer.open(command);
  const target = document.getElementById(link.hash.slice(1));
  if (!target) return complain("That message is gone.");
  const pane = paneOf(target);
  pane.select();
  pane.catchUp();
  pane.closeNotes();
  pane.reveal(target);
  target.focus();
}

document.addEventListener("click", followLink);
