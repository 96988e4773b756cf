/** @typedef {{label: string, text: string}} Reading One thing that unclear input may mean. */

/** Why there is no answer: the server refused, did not reply, or the input could not be read. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {object} [about]
   * @param {string} [about.key] The input at fault, or a place inside it.
   * @param {number} [about.status] Of the server's reply.
   * @param {string} [about.code] Of the server's problem.
   * @param {boolean} [about.passing] Asking again may help.
   * @param {Reading[]} [about.readings] Each is offered as a button that rewrites the input.
   */
  constructor(message, { key = "", status = 0, code = "", passing = false, readings = [] } = {}) {
    super(message);
    this.key = key;
    this.status = status;
    this.code = code;
    this.passing = passing;
    this.readings = readings;
  }
}
