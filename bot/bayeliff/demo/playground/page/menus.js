// A message's Apps menu, and its author's: a toolbar under a mouse, and otherwise a dialog.
import { openMenu } from "./dialogs.js";
import { button, element } from "./dom.js";

const WIDE = matchMedia("(width >= 1200px)"); // enough for the toolbar

export class Menus {
  constructor(world, send) {
    Object.assign(this, { world, send });
  }

  attach(node, message) {
    const choose = (about_author) => (name) => [name, () => this.send({ type: "Menu", name, message: message.id, about_author })];
    const own = this.world.menus.map(choose(false));
    const all = [...own, ...this.world.memberMenus.map(choose(true))];
    const open = () => openMenu(message.author.name, message.content, all);
    const toolbar = element("div", { className: "menus" }, all.map(([name, act]) => button(name, act)));
    // A tap is also a hover, and whatever a hover put under the finger would get its click.
    node.onpointerenter = ({ pointerType }) => pointerType === "mouse" && WIDE.matches && node.append(toolbar);
    node.onpointerleave = () => toolbar.remove();
    node.onclick = (event) => !toolbar.isConnected && !toolbar.contains(event.target) && open();
    node.onkeydown = (event) => event.key === "Enter" && event.target === node && (event.preventDefault(), open());
  }
}
