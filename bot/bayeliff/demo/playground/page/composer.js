// A channel's message box, with the list of commands that opens on "/".
import { placeArguments } from "./arguments.js";
import { CommandForm, encodeFile, tooLarge } from "./command.js";
import { request } from "./connection.js";
import { button, element } from "./dom.js";
import { clearProblem, complain } from "./notices.js";

export class Composer {
  matches = [];
  selected = 0;
  drafted = "";
  extras = new Map(); // what goes with the next message: the one that it answers, and a picture

  constructor(dock, channel, world, send) {
    Object.assign(this, { channel, world, send });
    [this.palette, this.form, this.chips, this.box] = dock.children;
    const [input, chooser] = this.box.querySelectorAll("input");
    this.input = input;
    // The box outlives a reload.
    input.value = sessionStorage[`draft ${channel}`] ?? "";
    addEventListener("pagehide", () => (sessionStorage[`draft ${channel}`] = input.value));
    this.box.querySelector(".attach").onclick = () => chooser.click();
    chooser.onchange = () => this.attach(chooser.files[0]).then(() => (chooser.value = ""));
    this.palette.id = `palette-${channel}`;
    this.palette.onmousedown = (event) => event.preventDefault(); // The box keeps the focus.
    this.input.setAttribute("aria-controls", this.palette.id);
    this.input.oninput = () => (clearProblem(), this.list(this.fitting()));
    this.input.onkeydown = (event) => this.key(event);
    this.input.onblur = () => this.list([]);
    this.box.querySelector(".slash").onclick = () => (this.input.focus(), this.list(world.commands));
    this.box.onsubmit = (event) => (event.preventDefault(), this.submit());
    this.form.addEventListener("keydown", (event) => event.key === "Escape" && this.close());
  }

  speakAs(name) {
    this.input.ariaLabel = this.input.placeholder = `Message #${this.channel} as ${name}`;
  }

  mention(name) {
    this.input.value = `${this.input.value} @${name} `.trimStart();
    this.close();
  }

  replyTo(id, name) {
    this.addExtra("reply_to", id, `Replying to ${name}`);
  }

  async attach(file) {
    const problem = tooLarge(file, this.world.largestFile);
    if (problem) return complain(problem);
    const picture = await createImageBitmap(file).catch(() => complain(`${file.name} is not a picture.`));
    if (picture) this.addExtra("files", [{ ...(await encodeFile(file)), width: picture.width, height: picture.height }], file.name);
  }

  addExtra(field, value, label) {
    this.removeExtra(field);
    const remove = button("×", () => this.removeExtra(field), { className: "close", ariaLabel: `Remove “${label}”` });
    const chip = this.chips.appendChild(element("span", {}, element("span", {}, label), remove));
    this.extras.set(field, { value, chip });
    this.close();
  }

  removeExtra(field) {
    this.extras.get(field)?.chip.remove();
    this.extras.delete(field);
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
    const chosen = this.matches[this.selected] ?? (this.meansCommand(typed.trim()) && this.fitting()[0]);
    if (chosen && !this.named(typed.trim())) return this.open(chosen);
    if (!typed.trim() && !this.extras.has("files")) return;
    this.input.value = "";
    this.list([]);
    if (!(await this.post(typed.trim()))) this.input.value = typed + this.input.value;
  }

  /** Says the text, or runs the command that it is. False if it was not taken. */
  async post(text) {
    if (!this.meansCommand(text)) return this.say(text);
    const named = this.named(text);
    if (!named) return complain("There is no such command. Type / to see them all."), false;
    const { form, problem, guessed } = this.filled(named.command, named.rest);
    if (problem) return false;
    if (form.valid && !guessed) return this.run(form);
    return this.show(form), true;
  }

  /** Whether the text begins like a command, or with one of its words. "/s" and "/shrug" are chat. */
  meansCommand(text) {
    const [, word] = /^\/(\S*)/.exec(text.toLowerCase()) ?? [];
    const like = ({ name }) => name.startsWith(word.slice(0, 3)) || name.split(" ").includes(word);
    return word !== undefined && this.world.commands.some(like);
  }

  async say(text) {
    const extras = [...this.extras].map(([field, { value }]) => [field, value]);
    const { problem } = await this.send({ type: "Say", text: this.withMentions(text), ...Object.fromEntries(extras) });
    if (!problem) for (const [field] of extras) this.removeExtra(field);
    return !problem;
  }

  withMentions(text) {
    const find = (typed) => this.world.members.find(({ name }) => name.toLowerCase() === typed.toLowerCase());
    return text.replace(/(?<!\S)@(\w+)/g, (whole, name) => (find(name) ? `<@${find(name).id}>` : whole));
  }

  filled(command, typed) {
    const slash = { type: "Slash", channel: this.channel, name: command.name };
    const complete = async (completing, values) => (await request({ ...slash, completing, values })).choices ?? [];
    const form = new CommandForm(command, this.world, complete);
    const placed = placeArguments(form.fields, typed);
    if (placed.problem) complain(`/${command.name}: ${placed.problem}`);
    return { form, ...placed };
  }

  async run(form) {
    const values = await form.values().catch(({ message }) => complain(message));
    const slash = { type: "Slash", name: form.command.name, values };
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
