// The bar that asks for the server's token. It shows only while the server refuses the page.
import { token } from "../base/api.js";
import { part } from "../base/dom.js";

/** @returns {string} what the user should do */
export function askForToken() {
  part("#access").hidden = false;
  part("#access label").textContent = token.get()
    ? "Refused: that is not this server's token"
    : "This server needs its token";
  part("#token").ariaInvalid = token.get() ? "true" : null;
  return token.get() ? "The token was refused." : "Enter the server's token above.";
}

export function hideTokenBar() {
  part("#access").hidden = true;
}

/** @param {() => void} onChange */
export function watchToken(onChange) {
  const input = /** @type {HTMLInputElement} */ (part("#token"));
  part("#access").addEventListener("submit", (event) => event.preventDefault());
  input.addEventListener("input", () => {
    token.set(input.value);
    onChange();
  });
}
