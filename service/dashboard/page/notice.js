// A message about something that the user just did, such as a download that failed. It stays in
// view until it is dismissed or the plan changes.
import { button, part } from "../base/dom.js";
import { plan } from "../plan/store.js";

export function clearNotice() {
  part("#notice").hidden = true;
}

/** @param {string} text @param {HTMLElement[]} actions */
export function notify(text, ...actions) {
  const dismiss = button("Dismiss", clearNotice, { class: "link" });
  part("#notice").replaceChildren(text, ...actions, dismiss);
  part("#notice").hidden = false;
}

/** For an edit that may have been a slip.
 * @param {string} text says what it did */
export function offerUndo(text) {
  notify(text, button("Undo", plan.undo));
}
