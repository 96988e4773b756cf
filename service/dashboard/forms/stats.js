// The Stats view's inputs.
import { stepFor } from "../base/pointer.js";
import { plan } from "../plan/store.js";

/** The view adds the runs that have reported to its choices.
 * @type {import("../input/fields.js").FieldSpec} */
export const RUN = {
  at: "/run",
  label: "Run",
  kind: "text",
  size: "wide",
  choices: [["", "the default run"]],
};

/** Each run has its own rounds. */
export const roundsKey = () => `stats/rounds/${stepFor(plan.get("stats/run"))}`;

/** @type {import("../input/fields.js").FormSpec} */
export const statsForm = {
  name: "stats",
  title: "Stats",
  sections: [
    {
      title: "Reports",
      get fields() {
        /** @type {import("../input/fields.js").FieldSpec} */
        const rounds = {
          at: "/rounds",
          key: roundsKey(),
          label: "Rounds that it will run",
          kind: "count",
          size: "wide",
          placeholder: "as its trace says",
        };
        return [RUN, rounds];
      },
    },
  ],
};
