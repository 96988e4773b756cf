// The bar that asks for the server's token. It shows only while the server refuses the page.
import { askText, token } from "../base/api.js";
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
  part("#token").ariaInvalid = null;
}

/** For a plan with a wrong field, which makes no request that could tell. */
export function checkToken() {
  if (part("#access").hidden) return;
  const checked = token.get();
  const ifStillTyped = (/** @type {() => unknown} */ act) => token.get() === checked && act();
  askText({ path: "openapi.yaml" }).then(
    () => ifStillTyped(hideTokenBar),
    (refusal) => refusal.status === 401 && ifStillTyped(askForToken),
  );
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
