// The Allocation view's inputs.
import { warnOfTakenName } from "../input/fields.js";

/** @type {import("../input/fields.js").FormSpec} */
export const allocationForm = {
  name: "allocation",
  title: "Allocation",
  sections: [
    {
      title: "The machine",
      fields: [
        { at: "/cores", label: "Cores", kind: "count", size: "wide" },
        {
          at: "/strategy",
          label: "Strategy",
          kind: "text",
          size: "wide",
          choices: ["descending-share", "proportional", "even"],
        },
      ],
    },
    {
      title: "Groups of work",
      rows: { at: "/groups", noun: "group" },
      fields: [
        { at: "/id", label: "Name", kind: "text", warn: warnOfTakenName },
        { at: "/iterations", label: "Iterations", kind: "count" },
        { at: "/shares", label: "Each core's share", kind: "numbers", placeholder: "equal" },
        { at: "/stateful", label: "Stateful: never split", kind: "flag" },
      ],
    },
  ],
};
