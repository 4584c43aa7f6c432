// A channel's message box, with the list of commands that opens on "/".
import { drawCommand } from "./command.js";
import { element } from "./dom.js";

export class Composer {
  matches = [];
  selected = 0;

  constructor(dock, channel, world, send) {
    Object.assign(this, { channel, world, send });
    [this.palette, this.form, this.box] = dock.children;
    this.input = this.box.querySelector("input");
    this.palette.id = `palette${channel.id}`;
    this.input.setAttribute("aria-controls", this.palette.id);
    this.input.ariaLabel = this.input.placeholder = `Message #${channel.name} as ${channel.speaker}`;
    this.input.oninput = () => this.filter();
    this.input.onkeydown = (event) => this.key(event);
    this.input.onblur = () => this.list([]);
    this.box.querySelector(".slash").onclick = () => this.draft("/");
    this.box.onsubmit = (event) => this.submit(event);
    this.form.addEventListener("keydown", (event) => event.key === "Escape" && this.close());
  }

  /** Puts text in the box for the visitor to send, or opens the command that it names. */
  draft(text) {
    this.close();
    this.input.value = text;
    this.filter();
    if (this.matches.length === 1) this.open(this.matches[0]);
  }

  filter() {
    const typed = this.input.value;
    const fits = ({ name }) => name.includes(typed.slice(1)) || typed.startsWith(`/${name} `);
    this.list(typed.startsWith("/") ? this.world.commands.filter(fits) : []);
  }

  list(matches, selected = 0) {
    Object.assign(this, { matches, selected });
    this.palette.replaceChildren(...matches.map((command, index) => this.entry(command, index)));
    this.palette.hidden = !matches.length;
    this.input.ariaExpanded = matches.length > 0;
    const current = this.palette.children[selected];
    this.input.setAttribute("aria-activedescendant", current?.id ?? "");
    current?.scrollIntoView({ block: "nearest" });
  }

  entry(command, index) {
    const onmousedown = (event) => {
      event.preventDefault();
      this.open(command);
    };
    const id = `${this.palette.id}-${index}`;
    const properties = { id, role: "option", ariaSelected: index === this.selected, onmousedown };
    return element("li", properties, element("b", {}, `/${command.name}`), element("small", {}, command.description));
  }

  key(event) {
    const count = this.matches.length;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") this.list([]);
    if (!step || !count) return;
    event.preventDefault();
    this.list(this.matches, (this.selected + step + count) % count);
  }

  submit(event) {
    event.preventDefault();
    if (this.matches.length) return this.open(this.matches[this.selected]);
    const text = this.input.value.trim();
    if (text) this.send({ type: "Say", channel: this.channel.id, text });
    this.input.value = "";
  }

  open(command) {
    const prefix = `/${command.name} `;
    const typed = this.input.value.startsWith(prefix) ? this.input.value.slice(prefix.length) : "";
    const read = drawCommand(this.form, command, typed, this.world, () => this.close());
    this.form.onsubmit = async (event) => {
      event.preventDefault();
      this.send({ type: "Slash", channel: this.channel.id, name: command.name, values: await read() });
      this.close();
    };
    this.input.value = "";
    this.list([]);
    [this.form.hidden, this.box.hidden] = [false, true];
    this.form.querySelector("input, select, button").focus();
  }

  close() {
    [this.form.hidden, this.box.hidden] = [true, false];
    this.input.focus();
  }
}
