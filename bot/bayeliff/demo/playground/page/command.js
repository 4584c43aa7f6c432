// The form for one slash command, built from the definition that the bot synced.
import { button, element } from "./dom.js";

const [INTEGER, BOOLEAN, USER, CHANNEL, ROLE, NUMBER, ATTACHMENT] = [4, 5, 6, 7, 8, 10, 11];
const TYPING_MILLISECONDS = 150;

export class CommandForm {
  /** `complete(option, values)` asks the bot for an option's suggestions. */
  constructor(command, world, complete) {
    this.command = command;
    this.fields = (command.options ?? []).map((option) => ({ name: option.name, option, ...field(option, world) }));
    for (const each of this.fields) {
      each.input.required = Boolean(each.option.required);
      if (each.option.autocomplete) this.suggest(each, complete);
    }
  }

  get valid() {
    return this.fields.every(({ input }) => input.checkValidity());
  }

  nodes(close) {
    const run = element("button", { className: "primary" }, "Run");
    return [
      element("p", {}, element("b", {}, `/${this.command.name}`), " ", this.command.description),
      ...this.fields.map(labelled),
      element("div", { className: "row" }, run, button("Cancel", close)),
    ];
  }

  async values(fields = this.fields) {
    const given = fields.filter(({ input }) => input.value !== "");
    return Object.fromEntries(await Promise.all(given.map(async ({ name, read }) => [name, await read()])));
  }

  suggest(field, complete) {
    const { input, name } = field;
    field.list = element("datalist", { id: crypto.randomUUID() });
    input.setAttribute("list", field.list.id);
    const ask = async () => {
      const others = await this.values(this.fields.filter(({ option }) => option.type !== ATTACHMENT));
      const choices = await complete(name, { ...others, [name]: input.value });
      field.list.replaceChildren(...choices.map((choice) => new Option(choice.name, choice.value)));
    };
    let timer;
    input.oninput = input.onfocus = () => {
      clearTimeout(timer);
      timer = setTimeout(ask, TYPING_MILLISECONDS);
    };
  }
}

function labelled({ option, input, list }) {
  const name = element("span", {}, option.name, !option.required && element("i", {}, " optional"));
  return element("label", {}, name, input, list, element("small", {}, option.description));
}

function field(option, world) {
  const choices = choicesFor(option, world);
  if (choices) return { ...choiceField(choices), needsName: option.type === BOOLEAN };
  if (option.type === ATTACHMENT) return fileField(world.largestFile);
  if (option.type === INTEGER || option.type === NUMBER) return numberField(option);
  const longest = option.max_length ?? 6000;
  const input = element("input", { maxLength: longest, autocomplete: "off" });
  if (option.name === "message") input.setAttribute("list", "links");
  const parse = (text) => (text.length <= longest ? text : undefined);
  return { input, free: true, parse, read: () => input.value };
}

function choicesFor(option, world) {
  if (option.choices?.length) return option.choices;
  if (option.type === BOOLEAN) return [{ name: "True", value: true }, { name: "False", value: false }];
  const things = { [USER]: world.members, [CHANNEL]: world.channels, [ROLE]: world.roles }[option.type];
  return things?.map(({ id, name }) => ({ name, value: { type: "Reference", id } }));
}

function choiceField(choices) {
  const entries = choices.map(({ name }, value) => element("option", { value }, name));
  const input = element("select", {}, element("option", { value: "" }), entries);
  const plain = (text) => String(text).replace(/^[#@]/, "").toLowerCase();
  const parse = (text) => {
    const index = choices.findIndex(({ name, value }) => [name, value].map(plain).includes(plain(text)));
    return index < 0 ? undefined : String(index);
  };
  return { input, parse, read: () => choices[input.value].value };
}

function numberField({ type, min_value, max_value }) {
  const limits = { min: min_value ?? -Number.MAX_SAFE_INTEGER, max: max_value ?? Number.MAX_SAFE_INTEGER };
  const input = element("input", { type: "number", step: type === NUMBER ? "any" : 1, ...limits });
  const parse = (text) => /^-?\d*\.?\d+$/.exec(text)?.[0];
  return { input, parse, read: () => input.valueAsNumber };
}

function fileField(largest) {
  const input = element("input", { type: "file" });
  input.onchange = () => input.setCustomValidity(tooLarge(input.files[0], largest));
  return { input, parse: () => undefined, read: () => encodeFile(input.files[0]) };
}

export function tooLarge(file, largest) {
  return file?.size > largest ? `Discord takes files of up to ${largest / 2 ** 20} MiB.` : "";
}

export function encodeFile(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ type: "File", name: file.name, data: reader.result.split(",")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
}
