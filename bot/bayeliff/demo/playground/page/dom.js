/** Builds an element. Children that are strings become text nodes, never markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const SAME_SPOT = 12; // pixels
let lastClick;
document.addEventListener("click", (event) => (lastClick = event));

/** The second half of a double click, by when something else may be under the pointer. */
export function repeats({ detail, clientX, clientY }) {
  return detail > 1 && Math.hypot(clientX - lastClick?.clientX, clientY - lastClick?.clientY) < SAME_SPOT;
}

export function button(label, press, properties = {}) {
  const onclick = (event) => void (repeats(event) || press());
  return element("button", { type: "button", onclick, ...properties }, label);
}

/** Names of the server's channels, roles and members, by id. */
export const names = new Map();
