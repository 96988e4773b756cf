// A call, as a command for the shell.
import { token } from "./api.js";

// Linux caps one argument at 128 KiB, and a character takes up to 4 bytes.
const LONGEST_ARGUMENT = 30000;

/** @param {string} text */
function shellQuote(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** @param {import("./api.js").Call} call */
export function asCurl({ path, body, saveAs }) {
  const words = ["curl -sS", shellQuote(new URL(path, location.href).href)];
  if (token.get()) words.push('-H "Authorization: Bearer $FEDPLAN_TOKEN"');
  if (saveAs) words.push(`-o ${saveAs}`);
  if (body) {
    const json = JSON.stringify(body);
    words.push(
      json.length < LONGEST_ARGUMENT ? `-d ${shellQuote(json)}` : `-d @- <<'END'\n${json}\nEND`,
    );
  }
  return words.join(" ");
}
