// What opens over the page: a message's menu, and the forms (modals) that the bot asks for.
import { request } from "./connection.js";
import { button, element, repeats } from "./dom.js";

const PARAGRAPH = 2;

function open(title, ...children) {
  const dialog = element("dialog", { ariaLabel: title }, element("div", {}, element("h2", {}, title), ...children));
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** `choices` are pairs of a name and what it does. */
export function openMenu(title, text, choices) {
  const choice = ([name, act]) =>
    button(name, () => {
      dialog.close();
      act();
    });
  const cancel = button("Cancel", () => dialog.close(), { autofocus: true, className: "quiet" });
  const dialog = open(title, text && element("p", {}, text), element("div", { className: "menu" }, choices.map(choice)), cancel);
  dialog.onclick = (event) => event.target === dialog && !repeats(event) && dialog.close();
}

/** It stays open until the bot has the answers, so that a problem loses none. */
export function openForm({ custom_id, title, components }) {
  const fields = components.map(({ label, component }) => ({ ...component, label }));
  const inputs = fields.map(input);
  const problem = element("p", { className: "problem", role: "alert" });
  const submit = element("button", { className: "primary" }, "Submit");
  const form = element(
    "form",
    {},
    inputs.map((node, index) => element("label", {}, fields[index].label, node)),
    problem,
    element("div", { className: "row" }, submit, button("Cancel", () => dialog.close())),
  );
  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    const answers = Object.fromEntries(inputs.map((node, index) => [fields[index].custom_id, node.value]));
    const done = await request({ type: "Submit", form: custom_id, answers });
    if (!done.problem) return dialog.close();
    [problem.textContent, submit.disabled] = [done.problem, false];
  };
  const dialog = open(title, form);
}

function input(field) {
  const required = field.required ?? true;
  const properties = { required, value: field.value ?? "", placeholder: field.placeholder ?? "" };
  return element(field.style === PARAGRAPH ? "textarea" : "input", { maxLength: field.max_length ?? 4000, ...properties });
}
