// The strips above the channels: a hint, the last problem, and a lost connection.
import { button, element } from "./dom.js";

/** `offer` is a button to show after the text. */
export function hint(text, offer) {
  const strip = document.querySelector("#hint");
  const close = button("×", () => strip.replaceChildren(), { className: "close", ariaLabel: "Close this hint" });
  strip.replaceChildren(element("span", {}, text, offer), close);
}

export function complain(text) {
  const close = button("×", clearProblem, { className: "close", ariaLabel: "Close this notice" });
  document.querySelector("#problem").replaceChildren(element("span", {}, text), close);
}

export function clearProblem() {
  document.querySelector("#problem").replaceChildren();
}

export function showConnected(connected) {
  document.querySelector("#offline").hidden = connected;
}
