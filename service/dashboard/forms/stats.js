// The Stats view's inputs.

/** The view adds the runs that have reported to its choices.
 * @type {import("../input/fields.js").FieldSpec} */
export const RUN = {
  at: "/run",
  label: "Run",
  kind: "text",
  size: "wide",
  choices: [["", "the default run"]],
};

/** @type {import("../input/fields.js").FormSpec} */
export const statsForm = {
  name: "stats",
  title: "Stats",
  sections: [
    {
      title: "Reports",
      fields: [
        RUN,
        {
          at: "/rounds",
          key: "forecast/training/rounds",
          label: "Rounds that it will run",
          kind: "count",
          size: "wide",
        },
      ],
    },
  ],
};
