// One channel: its messages, the private replies over them, and its tab on a narrow screen.
import { Composer } from "./composer.js";
import { button, element } from "./dom.js";
import { Menus } from "./menus.js";
import { drawMessage } from "./message.js";

const NEAR_THE_END = 8; // pixels

export class Pane {
  unread = new Set();
  drawn = new Map(); // each message as it was last drawn, by id
  following = true; // whether the view stays at the newest message
  top = 0;

  constructor(channel, caption, world, send, request) {
    this.request = request;
    this.send = (action) => (this.closeNotes(), send(action));
    this.node = document.querySelector("#pane").content.firstElementChild.cloneNode(true);
    this.node.ariaLabel = channel.name;
    this.node.querySelector("h2").textContent = channel.name;
    this.node.querySelector("header p").textContent = caption;
    this.replies = this.node.querySelector(".replies");
    this.log = this.node.querySelector(".log");
    this.log.ariaLabel = `Messages in ${channel.name}. Arrow keys choose one, and Enter opens its menu.`;
    this.log.onkeydown = (event) => this.step(event);
    this.log.onscroll = () => this.scrolled();
    this.composer = new Composer(this.node.querySelector(".dock"), channel, world, this.send, request);
    this.menus = new Menus(world, (action) => (this.closeReplies(), send(action)));
    this.badge = element("span", { className: "unread" });
    this.tab = element("button", { onclick: () => this.select() }, `# ${channel.name}`, this.badge);
    // Pictures load late, forms come and go, and a hidden pane cannot scroll.
    this.log.addEventListener("load", () => this.follow(), true);
    new ResizeObserver(() => this.catchUp()).observe(this.log);
  }

  select() {
    for (const pane of document.querySelectorAll(".pane")) pane.classList.toggle("selected", pane === this.node);
    for (const tab of this.tab.parentNode.children) tab.ariaCurrent = tab === this.tab;
  }

  /** `news` is false for what was there before the page opened. */
  show(message, news) {
    const old = document.getElementById(`m${message.id}`);
    const json = JSON.stringify(message);
    if (json === this.drawn.get(message.id)) return;
    this.drawn.set(message.id, json);
    this.unread.delete(message.id);
    if (message.deleted) old?.remove();
    else this.place(message, old, news);
    this.catchUp();
  }

  place(message, old, news) {
    const node = drawMessage(message, this.send);
    if (!message.bot) this.menus.attach(node, message);
    if (message.onlyFor) node.append(this.closer(message.id));
    const focused = old?.contains(document.activeElement);
    if (old) old.replaceWith(node);
    else if (message.onlyFor) this.replies.prepend(node);
    else this.log.append(node);
    if (focused) node.focus({ preventScroll: true });
    if (message.onlyFor) return void (this.replies.scrollTop = 0);
    if (news) this.unread.add(message.id);
    if (old && !focused) node.classList.add("changed");
  }

  /** Shows the message that came or changed last, or counts them while the pane is hidden. */
  catchUp() {
    if (this.node.checkVisibility()) {
      const latest = document.getElementById(`m${[...this.unread].at(-1)}`);
      this.unread.clear();
      if (latest && latest !== this.log.lastElementChild) this.reveal(latest);
      else this.following ||= Boolean(latest);
      this.follow();
    }
    this.badge.textContent = this.unread.size || "";
  }

  reveal(node) {
    node.scrollIntoView({ block: "nearest" });
    this.following = this.atTheEnd();
  }

  follow() {
    if (this.following) this.log.scrollTop = this.log.scrollHeight;
  }

  // A picture may have grown the log since it was scrolled, so only a move up stops following.
  scrolled() {
    this.following = this.atTheEnd() || (this.following && this.log.scrollTop >= this.top);
    this.top = this.log.scrollTop;
  }

  atTheEnd() {
    return this.log.scrollHeight - this.log.scrollTop - this.log.clientHeight < NEAR_THE_END;
  }

  closer(id) {
    return button("×", () => this.closeReply(id), { className: "close", ariaLabel: "Close this reply" });
  }

  closeReply(id) {
    document.getElementById(`m${id}`).remove();
    this.request({ type: "Close", message: id });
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
