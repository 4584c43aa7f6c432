/** Builds an element. Children that are strings become text nodes, never markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** A double click counts once: by its second half, another button may be under the pointer. */
export function button(label, press, properties = {}) {
  const onclick = (event) => event.detail < 2 && press();
  return element("button", { type: "button", onclick, ...properties }, label);
}

/** Names of the server's channels, roles and members, by id. */
export const names = new Map();
