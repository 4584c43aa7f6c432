// The form for one slash command, built from the definition that the bot synced.
import { element } from "./dom.js";

const [STRING, INTEGER, BOOLEAN, USER, CHANNEL, ROLE, NUMBER, ATTACHMENT] = [3, 4, 5, 6, 7, 8, 10, 11];

/** Fills `form`. Text typed after the command's name goes into its first free-text option. */
export function drawCommand(form, command, typed, world, close) {
  const fields = command.options.map((option) => field(option, world));
  const text = fields.find(({ option }) => option.type === STRING && !option.choices?.length);
  if (text) text.input.value = typed;
  form.replaceChildren(
    element("p", {}, element("b", {}, `/${command.name}`), " ", command.description),
    ...fields.map(({ option, input }) => labelled(option, input)),
    element(
      "div",
      { className: "row" },
      element("button", { className: "primary" }, "Run"),
      element("button", { type: "button", onclick: close }, "Cancel"),
    ),
  );
  return async () => {
    const given = fields.filter(({ input }) => input.value !== "");
    return Object.fromEntries(await Promise.all(given.map(async (f) => [f.option.name, await f.read()])));
  };
}

function labelled(option, input) {
  input.required = Boolean(option.required);
  const name = element("span", {}, option.name, !option.required && element("i", {}, " optional"));
  return element("label", {}, name, input, element("small", {}, option.description));
}

function field(option, world) {
  const choices = choicesFor(option, world);
  if (choices) {
    const entries = choices.map(({ name }, value) => element("option", { value }, name));
    const input = element("select", {}, element("option", { value: "" }), entries);
    return { option, input, read: () => choices[input.value].value };
  }
  if (option.type === ATTACHMENT) {
    const input = element("input", { type: "file" });
    return { option, input, read: () => encodeFile(input.files[0]) };
  }
  if (option.type === INTEGER || option.type === NUMBER) {
    const limits = { min: option.min_value ?? "", max: option.max_value ?? "" };
    const input = element("input", { type: "number", step: option.type === NUMBER ? "any" : 1, ...limits });
    return { option, input, read: () => input.valueAsNumber };
  }
  const input = element("input", { maxLength: option.max_length ?? 6000, autocomplete: "off" });
  if (option.name === "message") input.setAttribute("list", "links");
  return { option, input, read: () => input.value };
}

function choicesFor(option, world) {
  if (option.choices?.length) return option.choices;
  if (option.type === BOOLEAN) return [{ name: "True", value: true }, { name: "False", value: false }];
  const things = { [USER]: world.members, [CHANNEL]: world.channels, [ROLE]: world.roles }[option.type];
  return things?.map(({ id, name }) => ({ name, value: { type: "Reference", id } }));
}

function encodeFile(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ type: "File", name: file.name, data: reader.result.split(",")[1] ?? "" });
    reader.readAsDataURL(file);
  });
}
