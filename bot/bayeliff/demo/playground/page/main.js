import { request, watch } from "./connection.js";
import { openForm, openMenu } from "./dialogs.js";
import { button, element, names } from "./dom.js";
import { clearProblem, complain, hint, showConnected } from "./notices.js";
import { Pane } from "./pane.js";

const [SLASH_COMMAND, MEMBER_MENU, MESSAGE_MENU] = [1, 2, 3];

const panes = new Map(); // by channel name, which outlasts a restart of the playground
const world = {}; // shared with the panes, and filled anew by each connection
let chat, review;

/** Does what the visitor asked for, and shows what came of it. */
async function send(action) {
  clearProblem();
  const done = await request(action);
  if (done.problem) complain(done.problem);
  if (done.form) openForm(done.form);
  return done;
}

function speakAs(member) {
  sessionStorage.member = member.id; // Each tab has its own, which a reload keeps.
  for (const pane of panes.values()) pane.composer.speakAs((pane === review ? world.moderator : member).name);
}

function welcome(event) {
  const ofType = (wanted) => event.commands.filter(({ type }) => type === wanted);
  const [commands, memberMenus, messageMenus] = [SLASH_COMMAND, MEMBER_MENU, MESSAGE_MENU].map(ofType);
  Object.assign(world, event, { commands, memberMenus, messageMenus });
  for (const { id, name } of [...world.channels, ...world.roles, ...world.members]) names.set(id, name);
  if (!panes.size) build();
  speakAs(world.members.find(({ id }) => id === sessionStorage.member) ?? world.visitor);
  const present = new Set(world.messages.map(({ id }) => id));
  panes.forEach((pane) => pane.keepOnly(present));
  document.querySelector("#links").replaceChildren();
  for (const item of world.messages) message(item, false);
  showConnected(true);
}

function build() {
  const [left, right] = document.querySelector("#tabs").children;
  for (const { name } of world.channels) {
    const isReview = name === world.channels.at(-1).name;
    const pane = new Pane(name, world, send, isReview ? null : speakAs);
    pane.node.classList.toggle("review", isReview);
    panes.set(name, pane);
    document.querySelector("main").append(pane.node);
    (isReview ? right : left).append(pane.tab);
  }
  left.append(element("small", {}, "What members see"));
  right.append(element("small", {}, "What moderators see"));
  [chat, review] = [[...panes.values()][0], [...panes.values()].at(-1)];
  chat.select();
  chat.composer.input.focus();
  offerScenes();
}

function offerScenes() {
  const offered = Object.entries(world.scenes).filter(([, { title }]) => title);
  const choices = offered.map(([name, scene]) => [scene.title, () => play(name, scene)]);
  document.querySelector("#scenes").append(...choices.map(([title, act]) => button(title, act)));
  document.querySelector("#try").onclick = () => openMenu("Things to try", "", choices);
  hint("Type as a member, or select a message to reply to it. Likely abuse becomes a card in #review, and your verdicts teach the bot.");
}

function play(scene, { hint: text, draft }) {
  send({ type: "Play", scene });
  panes.forEach((pane) => pane.closeReplies());
  chat.select();
  const waiting = chat.composer.draft(draft) || !draft;
  const post = () => (hint(text), chat.composer.post(draft));
  hint(text, waiting ? null : button(`Send “${draft}”`, post));
}

function meet(member) {
  if (!names.has(member.id)) world.members.push(member);
  names.set(member.id, member.name);
}

function message(item, news = true) {
  meet({ id: item.author.id, name: item.author.username });
  const links = document.querySelector("#links");
  const link = `https://discord.com/channels/${item.guild_id}/${item.channel_id}/${item.id}`;
  [...links.options].find(({ value }) => value === link)?.remove();
  if (!item.author.bot && !item.deleted) links.prepend(new Option(item.content, link));
  panes.get(names.get(item.channel_id)).show(item, news);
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
watch({ welcome, message, closed: () => showConnected(false) });
