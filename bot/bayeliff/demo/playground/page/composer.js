// A channel's message box, with the list of commands that opens on "/".
import { placeArguments } from "./arguments.js";
import { CommandForm } from "./command.js";
import { element } from "./dom.js";
import { clearProblem, complain } from "./notices.js";

export class Composer {
  matches = [];
  selected = 0;
  drafted = "";

  /** `send` is for what the visitor does, and `request` for what the page asks by itself. */
  constructor(dock, channel, world, send, request) {
    Object.assign(this, { channel, world, send, request });
    [this.palette, this.form, this.box] = dock.children;
    this.input = this.box.querySelector("input");
    this.palette.id = `palette${channel.id}`;
    this.palette.onmousedown = (event) => event.preventDefault(); // The box keeps the focus.
    this.input.setAttribute("aria-controls", this.palette.id);
    this.speakAs(channel.speaker);
    this.input.oninput = () => (clearProblem(), this.list(this.fitting()));
    this.input.onkeydown = (event) => this.key(event);
    this.input.onblur = () => this.list([]);
    this.box.querySelector(".slash").onclick = () => (this.input.focus(), this.list(world.commands));
    this.box.onsubmit = (event) => (event.preventDefault(), this.submit());
    this.form.addEventListener("keydown", (event) => event.key === "Escape" && this.close());
  }

  speakAs(name) {
    this.input.ariaLabel = this.input.placeholder = `Message #${this.channel.name} as ${name}`;
  }

  /** Leaves text in the box for the visitor to send, unless they are writing something there. */
  draft(text) {
    const free = this.form.hidden && ["", this.drafted].includes(this.input.value);
    if (free) this.input.value = this.drafted = text;
    return free;
  }

  /** The commands that what is typed so far may become. */
  fitting() {
    const typed = this.input.value.trimStart().toLowerCase();
    if (!typed.startsWith("/")) return [];
    const named = this.named(typed);
    return named ? [named.command] : this.world.commands.filter(({ name }) => name.includes(typed.slice(1)));
  }

  /** The command that the text names in full, and what follows its name. */
  named(text) {
    for (const command of this.world.commands) {
      const match = new RegExp(`^/${command.name.replaceAll(" ", "\\s+")}(?:\\s+(.*))?$`, "is").exec(text);
      if (match) return { command, rest: match[1] ?? "" };
    }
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
    const id = `${this.palette.id}-${index}`;
    const properties = { id, role: "option", ariaSelected: index === this.selected, onclick: () => this.open(command) };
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

  async submit() {
    const typed = this.input.value;
    const chosen = this.matches[this.selected] ?? this.fitting()[0];
    if (chosen && !this.named(typed.trim())) return this.open(chosen);
    if (!typed.trim()) return;
    this.input.value = "";
    this.list([]);
    if (!(await this.post(typed.trim()))) this.input.value = typed + this.input.value;
  }

  /** Says the text, or runs the command that it is. False if it was not taken. */
  async post(text) {
    if (!text.startsWith("/")) return !(await this.send({ type: "Say", channel: this.channel.id, text })).problem;
    const named = this.named(text);
    if (!named) return complain("There is no such command. Type / to see them all."), false;
    const { form, problem, guessed } = this.filled(named.command, named.rest);
    if (problem) return false;
    if (form.valid && !guessed) return this.run(form);
    return this.show(form), true;
  }

  filled(command, typed) {
    const slash = { type: "Slash", channel: this.channel.id, name: command.name };
    const complete = async (completing, values) => (await this.request({ ...slash, completing, values })).choices ?? [];
    const form = new CommandForm(command, this.world, complete);
    const placed = placeArguments(form.fields, typed);
    if (placed.problem) complain(`/${command.name}: ${placed.problem}`);
    return { form, ...placed };
  }

  async run(form) {
    const values = await form.values().catch(({ message }) => complain(message));
    const slash = { type: "Slash", channel: this.channel.id, name: form.command.name, values };
    return Boolean(values) && !(await this.send(slash)).problem;
  }

  /** Opens a command's form. Half-typed chat waits in the box meanwhile. */
  open(command) {
    const typed = this.input.value.trim();
    const named = this.named(typed);
    const { form, problem } = this.filled(command, named?.command === command ? named.rest : "");
    if (problem) return;
    if (typed.startsWith("/")) this.input.value = "";
    this.show(form);
  }

  show(form) {
    this.form.replaceChildren(...form.nodes(() => this.close()));
    this.form.onsubmit = async (event) => {
      event.preventDefault();
      this.close();
      if (!(await this.run(form)) && this.form.hidden) this.show(form);
    };
    this.list([]);
    [this.form.hidden, this.box.hidden] = [false, true];
    (this.form.querySelector(":invalid") ?? this.form.querySelector("input, select, button")).focus();
  }

  close() {
    [this.form.hidden, this.box.hidden] = [true, false];
    this.input.focus();
  }
}
