/** Builds an element. Children that are strings become text nodes, never markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** Names of the server's channels, roles and members, by id. */
export const names = new Map();
