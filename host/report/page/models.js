// One model. The view depends only on its form, so any plugin's model gets it.

/** Drawn when it is first opened. @param {string} title @param {() => Child} draw */
function folded(title, draw) {
  const box = html(
    "details",
    {toggle: () => void (box.children.length === 1 && fill(box, {}, [draw()]))},
    html("summary", {}, title),
  );
  return box;
}

/** @param {Task} task @param {Model} model */
function rulesView(task, {rules = [], way, otherwise}) {
  const ways = {
    ordered: "The first rule that holds decides",
    votes: "The rules that hold vote",
    scores: `Each rule that holds ${task.classes.length > 0 ? "multiplies the odds of its class" : "adds to the start"}`,
  };
  const hasClasses = task.classes.length > 0;
  const header = [
    "if",
    "then",
    ...(way === "scores" && hasClasses ? ["odds ×"] : []),
    "rows",
    ...(hasClasses ? ["precision", "complete", "lift", "adjusted p"] : []),
  ];
  const rows = rules.map((rule) =>
    [
      rule.when,
      rule.then,
      ...(way === "scores" && hasClasses ? [Math.exp(rule.weight)] : []),
      rule.rows,
      rule.precision,
      rule.completeness,
      rule.lift,
      pText(rule.p),
    ].slice(0, header.length),
  );
  /** @type {Series[]} */
  const series = task.classes.map((name) => {
    const own = rules.filter((rule) => rule.then === name);
    return {
      name: own.length > 0 ? name : "",
      kind: "dots",
      colour: classColour(task, name),
      points: own.map((rule) => [rule.completeness, rule.precision]),
      labels: own.length > 1 ? own.map((rule) => rule.when) : undefined,
    };
  });
  /** @param {Cell} cell @param {number} column */
  const draw = (cell, column) =>
    column === 1 && hasClasses
      ? [swatch(classColour(task, String(cell))), String(cell)]
      : typeof cell === "number" && shown(cell, 2);
  const list = table("Rules", header, rows, draw);
  list.classList.add("rules");
  return [
    html("p", {}, `${ways[/** @type {keyof ways} */ (way)]}. Otherwise: ${otherwise}.`),
    list,
    hasClasses &&
      rules.length > 0 &&
      xyChart(
        {
          title: "Precision against completeness",
          x: "completeness: the share of its class covered",
          y: "precision: the share that is right",
          series,
        },
        200,
      ),
  ];
}

/** As the summary's own chart asks. @param {Task} task @param {Summary} summary */
function summaryView(task, {title, header, rows, chart}) {
  const numbers = /** @type {number[][]} */ (rows);
  if (chart.kind === "lines" && rows.length > 1) {
    /** @type {Series[]} */
    const series = header.slice(chart.first).map((name, i, all) => ({
      name,
      kind: "line",
      colour: i === all.length - 1 ? INK : GREY,
      points: numbers.map((row) => [row[0], row[chart.first + i]]),
    }));
    return xyChart({title, x: header[0], y: chart.y, logX: chart.logX, series}, 180);
  }
  if (chart.kind === "histogram") {
    return xyChart(
      {
        title,
        x: "score",
        y: chart.y,
        series: header.slice(2).map((name, c) => ({
          name,
          kind: "bars",
          colour: classColour(task, name),
          points: numbers.map((row) => [row[0], row[c + 2], row[1]]),
        })),
      },
      180,
    );
  }
  return rows.length > 3 && header.length > 8
    ? folded(title, () => table(title, header, rows))
    : table(title, header, rows);
}

/** @param {{rows: Cell[][], hidden: number}} firmness */
function firmnessView({rows, hidden}) {
  const title = "How firm each line is";
  const header = ["line", "found in folds", "figure", "in training", "on test rows", "test rows"];
  /** @param {Cell} cell @param {number} column */
  const draw = (cell, column) => typeof cell === "number" && (column === 1 ? percent(cell) : shown(cell, 3));
  const whole = () => {
    const list = table(title, header, rows, draw);
    list.classList.add("firmness");
    return [
      list,
      aside(
        "A line is found in a fold whose own model says the same of nearly the same rows. It is tested by those lines, each on its fold's test rows.",
      ),
      hidden > 0 && aside(`${shown(hidden)} more lines are in results.json.`),
    ];
  };
  return rows.length > 0 && (rows.length > 40 ? folded(title, whole) : whole());
}

/** @param {Task} task @param {View} view */
function modelView(task, {name, model, line, firmness}) {
  if (!model) return aside("No model was saved. With several splits that takes “refit: true”.");
  const fitted =
    line &&
    xyChart({
      title: "The fit",
      x: line.input,
      y: task.target,
      note: line.points.length > 0 ? `The dots are a sample of ${line.points.length} rows.` : "",
      series: [
        {name: "", kind: "dots", colour: GREY, points: line.points},
        {name, kind: "line", colour: pipelineColour(task, name), points: line.fitted},
      ],
    });
  return [
    fitted,
    model.nodes && treeDiagram(task, model.nodes),
    model.rules && rulesView(task, model),
    model.effects && termsView(task, model),
    model.text !== undefined && html("pre", {}, model.text),
    Boolean(model.hidden) &&
      aside(
        `${shown(model.hidden)} more ${model.nodes ? "nodes" : model.rules ? "rules" : "terms"} are left out here. “assay export” shows the whole model.`,
      ),
    firmness && firmnessView(firmness),
    model.summaries.map((summary) => summaryView(task, summary)),
    model.notes.map(aside),
  ];
}
