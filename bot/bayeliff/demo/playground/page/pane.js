// One channel: its messages and their menus, the private replies above them, and its tab.
import { Composer } from "./composer.js";
import { openMenu } from "./dialogs.js";
import { button, element } from "./dom.js";
import { drawMessage, isPrivate, withNames } from "./message.js";
import { clearProblem } from "./notices.js";

const NEAR = 8; // pixels

export class Pane {
  unread = new Set();
  drawn = new Map(); // each message as it was last drawn, by id
  closed = new Set(); // private replies, which the bot may go on editing
  pinned = null; // the id of the message that stays in view, until the visitor scrolls

  constructor(name, world, send, speakAs) {
    Object.assign(this, { world, speakAs });
    this.send = (action) => (this.closeNotes(), send({ channel: name, ...action }));
    this.node = document.querySelector("#pane").content.firstElementChild.cloneNode(true);
    this.node.ariaLabel = name;
    this.replies = this.node.querySelector(".replies");
    this.log = this.node.querySelector(".log");
    this.log.ariaLabel = `Messages in ${name}. Arrow keys choose one, and Enter opens its menu.`;
    this.log.onkeydown = (event) => this.step(event);
    this.log.onscroll = () => this.scrolled();
    this.composer = new Composer(this.node.querySelector(".dock"), name, world, this.send);
    this.badge = element("span", { className: "unread" });
    this.tab = element("button", { onclick: () => this.select() }, `# ${name}`, this.badge);
    // Pictures load late, forms come and go, and a hidden pane cannot scroll.
    this.log.addEventListener("load", () => this.catchUp(), true);
    new ResizeObserver(() => this.catchUp()).observe(this.log);
  }

  /** A narrow screen has the `selected` pane alone; a wide one has the `shown` pane beside review. */
  select() {
    const isReview = this.node.matches(".review");
    for (const node of document.querySelectorAll(".pane, #tabs button")) {
      const own = node === this.node || node === this.tab;
      node.classList.toggle("selected", own);
      if (!isReview) node.classList.toggle("shown", own);
    }
    for (const tab of document.querySelectorAll("#tabs button")) tab.ariaCurrent = tab === this.tab;
  }

  /** Forgets the messages that went while the page was not connected. */
  keepOnly(ids) {
    for (const id of this.drawn.keys()) if (!ids.has(id)) this.show({ id, deleted: true });
  }

  /** `news` is false for what was there before the page opened. */
  show(message, news) {
    const old = document.getElementById(`m${message.id}`);
    const json = JSON.stringify(message);
    if (json === this.drawn.get(message.id) || this.closed.has(message.id)) return;
    this.drawn.set(message.id, json);
    this.unread.delete(message.id);
    if (message.deleted) old?.remove();
    else this.place(message, old, news);
    this.catchUp();
  }

  place(message, old, news) {
    const node = drawMessage(message, this.send);
    if (!message.author.bot) this.attachMenus(node, message);
    if (isPrivate(message)) node.append(this.closer(message.id));
    const focused = old?.contains(document.activeElement);
    const choosing = old?.querySelector("details[open]") && node.querySelector("details:has(fieldset)");
    if (choosing) choosing.open = true;
    if (old) old.replaceWith(node);
    else if (isPrivate(message)) this.replies.prepend(node);
    else this.log.append(node);
    if (focused) node.focus({ preventScroll: true });
    if (isPrivate(message)) return void (choosing || (this.replies.scrollTop = 0));
    if (news) this.unread.add(message.id);
    if (news || !old) this.pin(message);
    if (old && !focused) node.classList.add("changed");
  }

  /** What came or changed last is kept in view, but a notice does not push out the card that it follows. */
  pin({ id, author, embeds }) {
    const isNotice = author.bot && !embeds.length;
    if (!isNotice || !this.pinned) this.pinned = id;
  }

  attachMenus(node, { id, author, content }) {
    const run = (about_author) => ({ name }) => [name, () => (this.closeReplies(), this.send({ type: "Menu", name, message: id, about_author }))];
    const speak = () => (clearProblem(), this.speakAs({ id: author.id, name: author.username }), this.composer.close());
    const aboutAuthor = () => [
      ["Mention", () => this.composer.mention(author.username)],
      ...(this.speakAs ? [[`Speak as ${author.username}`, speak]] : []),
      ...this.world.memberMenus.map(run(true)),
    ];
    const aboutMessage = () => [["Reply", () => this.composer.replyTo(id, author.username)], ...this.world.messageMenus.map(run(false))];
    const open = () => openMenu(author.username, withNames(content), [...aboutMessage(), ...aboutAuthor()]);
    node.classList.add("selectable");
    node.onclick = ({ target }) => {
      if (target.closest("a") || !getSelection().isCollapsed) return; // A picture opens, and text can be copied.
      if (target.closest("header b, .avatar")) openMenu(author.username, "", aboutAuthor());
      else open();
    };
    node.onkeydown = (event) => event.key === "Enter" && event.target === node && (event.preventDefault(), open());
  }

  /** Shows the pinned message, or counts what is new while the pane is hidden. */
  catchUp() {
    if (this.node.checkVisibility()) {
      this.unread.clear();
      const pinned = document.getElementById(`m${this.pinned}`);
      if (pinned) this.reveal(pinned);
    }
    this.badge.textContent = this.unread.size || "";
  }

  /** Shows as much as fits of what follows a message, but never at the cost of its first line. */
  reveal(node) {
    this.pinned = node.id.slice(1);
    this.log.scrollTop = node.offsetTop;
    this.top = this.log.scrollTop;
  }

  /** A log that grows or shrinks may scroll by itself, but only to its end. */
  scrolled() {
    const { scrollTop, scrollHeight, clientHeight } = this.log;
    const atTheEnd = scrollHeight - scrollTop - clientHeight < NEAR;
    if (!atTheEnd && Math.abs(scrollTop - this.top) >= NEAR) this.pinned = null;
  }

  closer(id) {
    return button("×", () => this.closeReply(id), { className: "close", ariaLabel: "Close this reply" });
  }

  closeReply(id) {
    document.getElementById(`m${id}`).remove();
    this.closed.add(id);
  }

  /** When the visitor turns to something new. Replies left open would soon cover the messages. */
  closeReplies(which = ".message:not(:has(.thinking))") {
    for (const reply of this.replies.querySelectorAll(which)) this.closeReply(reply.id.slice(1));
  }

  /** A reply with nothing to press has been read by the time the visitor does something else. */
  closeNotes() {
    this.closeReplies(".message:not(:has(.row, .file, .picture, .thinking))");
  }

  step(event) {
    const sibling = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key];
    if (!sibling) return;
    event.preventDefault();
    const current = event.target.closest(".message");
    (current ? current[sibling] : this.log.lastElementChild)?.focus();
  }
}
