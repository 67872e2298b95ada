// Sums of terms: naive Bayes, linear models and additive ones.

/** What a term says once its input's name is known. @param {Effect} effect @param {Term} term */
const valueName = (effect, term) => term.name.replace(`${effect.name} = `, "");

/** @param {Task} task @param {Effect[]} effects @param {string[]} classes */
function bayesView(task, effects, classes) {
  /** @param {number} a @param {number} b */
  function contrast(a, b) {
    const ratios = effects
      .flatMap((effect) => effect.terms)
      .map((term) => ({label: term.name, log: (term.values[a] ?? -14) - (term.values[b] ?? -14)}));
    const rows = ratios
      .sort((x, y) => Math.abs(y.log) - Math.abs(x.log))
      .map(({label: name, log}) => ({
        label: name,
        marks: [
          {name: classes[log > 0 ? a : b], colour: classColour(task, classes[log > 0 ? a : b]), value: Math.exp(log)},
        ],
      }));
    return rowChart(
      {
        title: `What tells ${classes[a]} from ${classes[b]}`,
        x: `times the odds of ${classes[a]}`,
        logX: true,
        guide: 1,
        rows,
      },
      12,
    );
  }
  /** @param {Effect} effect */
  const profileTable = (effect) =>
    table(
      `${effect.name} within each class`,
      ["class", ...effect.terms.map((term) => valueName(effect, term))],
      classes.map((name, c) => [name, ...effect.terms.map((term) => Math.exp(term.values[c] ?? -Infinity))]),
      (cell) =>
        typeof cell === "number" &&
        html("span", {class: "heat", style: `background:rgba(0,114,178,${0.6 * cell})`}, percent(cell)),
    );
  /** @param {Effect} effect */
  const profile = (effect) =>
    rowChart({
      title: `${effect.name} within each class`,
      x: "share of the class",
      guide: 0,
      rows: effect.terms.map((term) => ({
        label: valueName(effect, term),
        marks: classes.map((name, c) => ({
          name,
          colour: classColour(task, name),
          value: Math.exp(term.values[c] ?? -Infinity),
        })),
      })),
    });
  return [
    classes.length === 2
      ? contrast(0, 1)
      : chooser("Tell", classes, (a) => chooser("from", classes, (b) => contrast(a, b), a === 0 ? 1 : 0)),
    chooser(
      "Profile of",
      effects.map((effect) => effect.name),
      (i) => (classes.length > 5 ? profileTable : profile)(effects[i]),
    ),
  ];
}

/** @param {Term[]} terms @param {number} output @param {string} name @param {boolean} isOdds */
function coefficientView(terms, output, name, isOdds) {
  /** @param {number | undefined} value */
  const scaled = (value) => (isOdds && typeof value === "number" ? Math.exp(value) : value);
  const rows = terms
    .filter((term) => !term.baseline && term.name !== "(intercept)")
    .map((term) => ({
      label: term.name,
      marks: [
        {
          name: "",
          colour: INK,
          value: scaled(term.values[output]) ?? NaN,
          low: scaled(term.intervals?.[output][0]),
          high: scaled(term.intervals?.[output][1]),
        },
      ],
    }));
  const hasTests = terms.some((term) => term.intervals);
  const lines = terms.map((term) =>
    term.baseline
      ? [`${term.name} (baseline)`, null, null, null, null]
      : [
          term.name,
          term.values[output],
          ...(term.intervals?.[output].map((figure, i) => (i === 2 ? pText(figure) : figure)) ?? [null, null, null]),
        ],
  );
  return [
    rows.length > 0 &&
      rowChart(
        {
          title: `${isOdds ? "Odds ratios" : "Coefficients"} for ${name}`,
          x: isOdds ? "odds ratio" : "coefficient",
          logX: isOdds,
          guide: isOdds ? 1 : 0,
          rows,
          note: `${hasTests ? "Lines are 95% intervals. " : ""}A number's coefficient is for one of its own units.`,
        },
        20,
      ),
    folded("The coefficients as a table", () =>
      table(`Terms of ${name}`, ["term", "coefficient", ...(hasTests ? ["95% low", "95% high", "p"] : [])], lines),
    ),
  ];
}

/** @param {Effect} effect @param {number} output @param {string} unit */
function functionChart(effect, output, unit) {
  if (effect.pair) {
    const reach = d3.max(effect.terms, (term) => Math.abs(term.values[output])) || 1;
    /** @param {number} value */
    const shade = (value) => `rgba(${value > 0 ? "0,114,178" : "230,159,0"},${(0.6 * Math.abs(value)) / reach})`;
    return table(
      `${effect.name}: added to ${unit}`,
      ["where", "adds"],
      effect.terms.map((term) => [term.name, term.values[output]]),
      (cell) =>
        typeof cell === "number" && html("span", {class: "heat", style: `background:${shade(cell)}`}, shown(cell, 2)),
    );
  }
  const steps = effect.terms.filter((term) => term.range);
  if (steps.length < 3)
    return rowChart({
      title: effect.name,
      x: `added to ${unit}`,
      guide: 0,
      rows: effect.terms.map((term) => ({
        label: valueName(effect, term),
        marks: [{name: "", colour: INK, value: term.values[output]}],
      })),
    });
  const [low = 0, high = 0] = d3.extent(
    steps.flatMap((term) => term.range ?? []),
    (cut) => cut ?? undefined,
  );
  const points = steps.flatMap(({range = [], values}) => [
    [range[0] ?? low - (high - low) / 15, values[output]],
    [range[1] ?? high + (high - low) / 15, values[output]],
  ]);
  const rest = effect.terms
    .filter((term) => !term.range)
    .map((term) => `Where ${term.name}: ${shown(term.values[output], 3)}.`);
  return xyChart(
    {
      title: effect.name,
      x: effect.name,
      y: `added to ${unit}`,
      series: [{name: "", kind: "line", colour: INK, points}],
      note: rest.join(" "),
    },
    150,
  );
}

/** The functions that vary most come first. @param {Effect[]} effects @param {number} output @param {string} unit */
function additiveView(effects, output, unit) {
  /** @param {Effect} effect */
  const reach = (effect) => d3.deviation(effect.terms, (term) => term.values[output]) ?? 0;
  const order = [...effects].sort((a, b) => reach(b) - reach(a));
  return [
    order.slice(0, 3).map((effect) => functionChart(effect, output, unit)),
    order.length > 3 &&
      folded(`The other ${order.length - 3} functions`, () =>
        order.slice(3).map((effect) => functionChart(effect, output, unit)),
      ),
  ];
}

/** @param {Task} task @param {Model} model */
function termsView(task, {effects = [], outputs = [], intercept, meaning}) {
  const names = outputs.map((output) => output.name);
  if (effects.length === 0) return aside("The model uses no input.");
  if (meaning === "log-likelihood") return bayesView(task, effects, names);
  const terms = [
    ...(intercept && !intercept.baseline ? [intercept] : []),
    ...effects.flatMap((effect) => effect.terms),
  ];
  if (meaning === "formula")
    return table(
      "Add up the terms that apply",
      ["term", ...names],
      terms.map((term) => [term.name, ...term.values.map((value) => value || null)]),
    );
  const isAdditive = effects.every((effect) => !effect.slope) && !terms.some((term) => term.intervals ?? term.baseline);
  return chooser("Output", names, (i) =>
    isAdditive
      ? additiveView(effects, i, outputs[i].scores ? `the score of ${names[i]}` : names[i])
      : coefficientView(terms, i, names[i], meaning === "log-odds"),
  );
}
