// Two or three pipelines side by side.

/** @param {Task} task @param {View} view */
function confusionTable(task, view) {
  const counts = view.confusion;
  if (!counts) return aside("There are too many classes for a confusion table.");
  const many = task.classes.length > 5;
  const header = ["actual ╲ predicted", ...task.classes.map((name, i) => (many ? String(i + 1) : name))];
  /** @type {Cell[][]} */
  const rows = counts.map((row, i) => [(many ? `${i + 1} ` : "") + task.classes[i], ...row]);
  const whole = table(`Confusion of ${view.name}`, header, rows, (cell, column, row) => {
    const share = Number(cell) / d3.sum(counts[rows.indexOf(row)]) || 0;
    const colour = `rgba(${rows.indexOf(row) === column - 1 ? "0,114,178" : "230,159,0"},${0.6 * Math.sqrt(share)})`;
    return column > 0 && html("span", {class: "heat", style: `background:${colour}`}, cell === 0 ? "·" : shown(cell));
  });
  whole.classList.add(many ? "wide" : "confusion");
  return whole;
}

/** @param {Task} task @param {Details} details @param {View[]} views */
function classCurves(task, details, views) {
  const classes = (views[0].curves ?? []).map((curves) => task.classes[curves.class]);
  const sampled = details.curveRows < details.tested ? ` From ${shown(details.curveRows)} of the test rows.` : "";
  return (
    classes.length > 0 &&
    chooser("Curves for the class", classes, (i) => {
      /** @param {(curves: NonNullable<View["curves"]>[0]) => number[][]} pointsOf @param {number[][]} guide @returns {Series[]} */
      const lines = (pointsOf, guide) => [
        guideLine(...guide),
        ...views.flatMap((view) =>
          (view.curves ?? [])
            .slice(i, i + 1)
            .flatMap((curves) =>
              (pointsOf(curves).length === 1 ? [/** @type {const} */ ("dots")] : [/** @type {const} */ ("line")]).map(
                (kind) => ({name: view.name, kind, colour: pipelineColour(task, view.name), points: pointsOf(curves)}),
              ),
            ),
        ),
      ];
      /** @param {{roc: number[][], share: number}} curves */
      const lift = ({roc, share}) => {
        const foundIn = d3
          .scaleLinear()
          .domain(roc.map(([alarms, found]) => share * found + (1 - share) * alarms))
          .range(roc.map((point) => point[1]));
        return d3.range(2, 101).map((part) => [part / 100, (100 * foundIn(part / 100)) / part]);
      };
      return grid(
        xyChart({
          title: `ROC curve for ${classes[i]}`,
          x: "false positive rate",
          y: "true positive rate",
          series: lines(
            (curves) => curves.roc,
            [
              [0, 0],
              [1, 1],
            ],
          ),
          note: `Nearer the top left is better.${sampled}`,
        }),
        xyChart({
          title: `Lift for ${classes[i]}`,
          x: "share of rows, most likely first",
          y: "times its overall rate",
          series: lines(lift, [
            [0, 1],
            [1, 1],
          ]),
        }),
        xyChart({
          title: `Calibration for ${classes[i]}`,
          x: "predicted probability",
          y: "actual share",
          series: lines(
            (curves) => curves.calibration,
            [
              [0, 0],
              [1, 1],
            ],
          ),
          note: "On the dashed line, a probability means what it says.",
        }),
      );
    })
  );
}

/** @param {Task} task @param {Details} details @param {View[]} views */
function numberCharts(task, details, views) {
  /** @param {Series["kind"]} kind @param {(view: View) => number[][]} pointsOf @returns {Series[]} */
  const series = (kind, pointsOf) =>
    views.map((view) => ({name: view.name, kind, colour: pipelineColour(task, view.name), points: pointsOf(view)}));
  const spread = xyChart({
    title: "Spread of the residuals",
    x: "actual less predicted",
    y: "test rows",
    series: series("line", (view) =>
      view.residuals
        ? barsOf(view.residuals).flatMap(([from, rows, to]) => [
            [from, rows],
            [to, rows],
          ])
        : [],
    ),
  });
  if (!details.points) return grid(spread, aside("The experiment leaves single rows out of this report."));
  const points = views.flatMap((view) => view.points ?? []);
  const [low = 0, high = 0] = d3.extent(points, (point) => point[1]);
  const note = `A sample of ${shown(views[0].points?.length)} of the ${shown(details.tested)} test rows. "report: {points: false}" leaves it out.`;
  return grid(
    xyChart({
      title: "Predicted against actual",
      x: "predicted",
      y: "actual",
      note,
      series: [
        guideLine([low, low], [high, high]),
        ...series("dots", (view) => (view.points ?? []).map(([actual, answer]) => [answer, actual])),
      ],
    }),
    xyChart({
      title: "Residuals",
      x: "predicted",
      y: "actual less predicted",
      note,
      series: [
        guideLine([low, 0], [high, 0]),
        ...series("dots", (view) => (view.points ?? []).map(([actual, answer]) => [answer, actual - answer])),
      ],
    }),
    spread,
  );
}

/** @param {Task} task @param {Details} details @param {string[]} names */
function agreement(task, details, names) {
  const numeric = task.classes.length === 0;
  const cards = details.pairs
    .filter((pair) => names.includes(pair.a) && names.includes(pair.b))
    .map(({a, b, all, spots}) => {
      /** @param {Disagreement} disagreement */
      const winner = ({right, differing}) =>
        `${a} is ${numeric ? "closer" : "right"} on ${percent(right[0] / differing)}, ${b} on ${percent(right[1] / differing)}`;
      return html(
        "div",
        {class: "card"},
        html(
          "p",
          {},
          swatch(pipelineColour(task, a)),
          html("b", {}, a),
          " and ",
          swatch(pipelineColour(task, b)),
          html("b", {}, b),
          ` agree on ${percent(1 - all.differing / all.rows)} of the rows. `,
          all.differing > 0 && `Where they differ, ${winner(all)}.`,
        ),
        html(
          "ul",
          {},
          spots?.map((spot) =>
            html(
              "li",
              {},
              html("code", {}, spot.where),
              `: they differ on ${shown(spot.differing)} of ${shown(spot.rows)} rows; ${winner(spot)}.`,
            ),
          ),
        ),
        !spots &&
          aside("Rules are worked out only for pairs of the best pipelines. “assay diff” gives them for any two."),
      );
    });
  return (
    cards.length > 0 && [
      html("h3", {}, "Where they disagree"),
      grid(cards),
      aside(
        (numeric ? "Two numbers agree within a quarter of the target's standard deviation. " : "") +
          `From ${shown(details.comparedRows)} of the ${shown(details.tested)} test rows.`,
      ),
    ]
  );
}

/** @param {Task} task @param {View[]} views */
function importanceChart(task, views) {
  const rows = [...new Set(views.flatMap((view) => Object.keys(view.importance)))]
    .map((column) => ({
      label: column,
      marks: views.map((view) => {
        const shares = Object.hasOwn(view.importance, column) ? view.importance[column] : [0];
        return {
          name: view.name,
          colour: pipelineColour(task, view.name),
          value: d3.mean(shares) ?? 0,
          low: d3.min(shares),
          high: d3.max(shares),
        };
      }),
    }))
    .sort((a, b) => d3.sum(b.marks, (mark) => mark.value) - d3.sum(a.marks, (mark) => mark.value));
  return (
    rows.length > 0 &&
    rowChart(
      {
        title: "Importance of the columns",
        x: "share of the model",
        guide: 0,
        rows,
        note: "A dot is the mean over the splits' models, and its line runs from the least to the most: a short line is a steady finding.",
      },
      15,
    )
  );
}

/** @param {Task} task @param {Details} details @param {View[]} views */
function cutCharts(task, details, views) {
  const columns = Object.keys(details.histograms).filter((column) => views.some((view) => view.cuts?.[column].length));
  return (
    columns.length > 0 &&
    chooser("Cut points in", columns, (i) => {
      /** @type {Series[]} */
      const cuts = views.map((view) => ({
        name: view.name,
        kind: "ticks",
        colour: pipelineColour(task, view.name),
        points: (view.cuts?.[columns[i]] ?? []).map((cut) => [cut]),
      }));
      return xyChart({
        title: `Cut points in ${columns[i]}`,
        x: columns[i],
        y: "rows",
        series: [{name: "", kind: "bars", colour: GREY, points: barsOf(details.histograms[columns[i]])}, ...cuts],
        note: "Up to 40 cuts of each model.",
      });
    })
  );
}

/** @param {View[]} views */
function sharedRules(views) {
  /** @type {Map<string, Set<string>>} */
  const owners = new Map();
  for (const {name, model} of views) {
    const leaves = (model?.nodes ?? [])
      .filter((node) => node.leaves <= 1 && node.parent !== null)
      .map((node) => ({when: node.rule, then: node.answer}));
    for (const {when, then} of model?.rules ?? leaves) {
      const key = JSON.stringify([when.split(" and ").sort().join(" and "), then]);
      owners.set(key, (owners.get(key) ?? new Set()).add(name));
    }
  }
  const rows = [...owners]
    .filter(([, names]) => names.size > 1)
    .map(([key, names]) => [...JSON.parse(key), [...names].join(", ")]);
  if (rows.length > 0) return table("Rules that they share", ["if", "then", "in"], rows);
  return (
    views.filter(({model}) => model?.rules ?? model?.nodes).length > 1 &&
    aside("These models share no rule word for word.")
  );
}

/** @param {Task} task @param {Details} details */
function sideBySide(task, details) {
  const all = details.pipelines;
  const picked = [0, Math.min(1, all.length - 1), -1];
  const body = html("div");
  function update() {
    const views = [...new Set(picked)].filter((i) => i >= 0).map((i) => all[i]);
    widestChart = views.length === 3 && window.innerWidth >= 1100 ? 346 : 520;
    body.className = `of-${views.length}`;
    replace(
      body,
      html(
        "div",
        {class: "sides"},
        views.map((view) =>
          html(
            "div",
            {class: "side"},
            html("h3", {}, swatch(pipelineColour(task, view.name)), view.name),
            modelView(task, view),
          ),
        ),
      ),
      html("h3", {}, "On the test rows"),
      task.classes.length > 0
        ? [grid(views.map((view) => confusionTable(task, view))), classCurves(task, details, views)]
        : numberCharts(task, details, views),
      agreement(
        task,
        details,
        views.map((view) => view.name),
      ),
      html("h3", {}, "What they rely on"),
      task.stand_ins.map((names) => aside(`These could stand in for one another: ${names.join(", ")}.`)),
      grid(importanceChart(task, views), cutCharts(task, details, views)),
      sharedRules(views),
    );
  }
  const pickers = ["First", "Second", "Third"].slice(0, all.length).map((name, place) => {
    const select = document.createElement("select");
    fill(select, {change: () => ((picked[place] = Number(select.value)), update())}, [
      place > 0 && html("option", {value: -1}, "none"),
      all.map((view, i) => html("option", {value: i}, view.name)),
    ]);
    select.value = String(picked[place]);
    return html("label", {class: "chooser"}, name, select);
  });
  update();
  const scored = task.pipelines.filter((pipeline) => !pipeline.error).length;
  return [
    html("div", {class: "pickers"}, pickers),
    all.length < scored && aside(`Only the best ${all.length} of the ${scored} pipelines can be picked.`),
    body,
  ];
}
