// The strips above the channels: a hint, the last problem, and a lost connection.
import { button, element } from "./dom.js";

/** `offer` is a button to show after the text. */
export function hint(text, offer) {
  document.querySelector("#hint").replaceChildren(element("span", {}, text), offer ?? "");
}

export function complain(text, offer) {
  const close = button("×", clearProblem, { className: "close", ariaLabel: "Close this notice" });
  document.querySelector("#problem").replaceChildren(element("span", {}, text), offer ?? "", close);
}

export function clearProblem() {
  document.querySelector("#problem").replaceChildren();
}

export function disconnected() {
  document.querySelector("#offline").hidden = false;
}
