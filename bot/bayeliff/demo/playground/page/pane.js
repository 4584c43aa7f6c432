// One channel: its messages, the message menus, and its tab on a narrow screen.
import { Composer } from "./composer.js";
import { element } from "./dom.js";
import { drawMessage } from "./message.js";

export class Pane {
  constructor(channel, caption, world, send) {
    this.send = send;
    this.node = document.querySelector("#pane").content.firstElementChild.cloneNode(true);
    this.node.ariaLabel = channel.name;
    this.node.querySelector("h2").textContent = channel.name;
    this.node.querySelector("header p").textContent = caption;
    this.log = this.node.querySelector(".log");
    this.log.ariaLabel = `Messages in ${channel.name}. Arrow keys choose one.`;
    this.log.onkeydown = (event) => this.step(event);
    this.composer = new Composer(this.node.querySelector(".dock"), channel, world, send);
    this.menus = element("div", { className: "menus" }, world.menus.map((name) => this.menu(name)));
    this.unread = element("span", { className: "unread" });
    this.tab = element("button", { onclick: () => this.select() }, `# ${channel.name}`, this.unread);
    // Pictures load late and forms come and go: stay at the newest message.
    this.log.addEventListener("load", () => this.scroll(), true);
    new ResizeObserver(() => this.scroll()).observe(this.log);
  }

  select() {
    for (const pane of document.querySelectorAll(".pane")) pane.classList.toggle("selected", pane === this.node);
    for (const tab of this.tab.parentNode.children) tab.ariaCurrent = tab === this.tab;
    this.unread.textContent = "";
  }

  show(message) {
    const old = document.getElementById(`m${message.id}`);
    if (message.deleted) return old?.remove();
    const node = drawMessage(message, this.send);
    if (!message.bot) node.onmouseenter = node.onfocus = () => this.offerMenus(node);
    const focused = old?.contains(document.activeElement);
    old ? old.replaceWith(node) : this.append(node);
    if (focused) node.focus({ preventScroll: true });
    if (node === this.log.lastElementChild) this.scroll();
  }

  append(node) {
    this.log.append(node);
    if (!this.node.checkVisibility()) this.unread.textContent = Number(this.unread.textContent) + 1;
  }

  scroll() {
    this.log.scrollTop = this.log.scrollHeight;
  }

  // One set of buttons follows the pointer and the focus, so a raid adds no tab stops.
  offerMenus(node) {
    if (this.menus.parentNode !== node) node.append(this.menus);
  }

  menu(name) {
    const onclick = () => this.send({ type: "Menu", name, message: this.menus.parentNode.id.slice(1) });
    return element("button", { onclick }, name);
  }

  step(event) {
    const sibling = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key];
    if (!sibling) return;
    event.preventDefault();
    const current = event.target.closest(".message");
    (current ? current[sibling] : this.log.lastElementChild)?.focus();
  }
}
