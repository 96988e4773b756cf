const MOST_REMEMBERED = 8;

/** A form asks about the same long listings many times for each key that is pressed. This keeps
 * the answers for the last few texts.
 * @template T @param {(text: string) => T} read @returns {(text: string) => T} */
export function remembering(read) {
  /** @type {Map<string, T>} */
  const answers = new Map();
  return (text) => {
    const answer = answers.get(text) ?? read(text);
    if (answers.size > MOST_REMEMBERED) answers.clear();
    answers.set(text, answer);
    return answer;
  };
}
