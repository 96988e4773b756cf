// A message about something that the user just did, such as a download that failed. It stays in
// view until it is dismissed or the plan changes.
import { button, part } from "../base/dom.js";

export function clearNotice() {
  part("#notice").hidden = true;
}

/** @param {string} text */
export function notify(text) {
  part("#notice").replaceChildren(`${text} `, button("Dismiss", clearNotice, { class: "link" }));
  part("#notice").hidden = false;
}
