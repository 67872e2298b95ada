// The scores of one task, and the ranks across tasks.

/** @param {Pipeline} pipeline */
const firstScore = (pipeline) => Object.values(pipeline.metrics)[0];
/** Lower is better. @param {Pipeline} pipeline */
const lossOf = (pipeline) =>
  (firstScore(pipeline)?.mean ?? null) === null
    ? Infinity
    : firstScore(pipeline).mean * (firstScore(pipeline).lower_is_better ? 1 : -1);
/** @param {Task} task */
const ranking = (task) =>
  [...task.pipelines].sort(
    (a, b) => Number(b.name === task.best) - Number(a.name === task.best) || d3.ascending(lossOf(a), lossOf(b)),
  );

/** @param {Task} task @param {string[]} metrics */
function scoreTable(task, metrics) {
  const header = [
    "pipeline",
    ...metrics.slice(0, 1),
    "95% low",
    "95% high",
    ...metrics.slice(1),
    "fit seconds",
    "predict seconds",
    "steps",
  ];
  const rows = ranking(task).map((pipeline) => {
    const means = metrics.map((name) => pipeline.metrics[name]?.mean ?? null);
    const steps = pipeline.error ? `Failed: ${pipeline.error}` : pipeline.steps.flatMap(Object.keys).join(" → ");
    const seconds = [pipeline.fit_seconds, pipeline.predict_seconds].map((time) =>
      pipeline.error ? null : Number(time.toPrecision(2)),
    );
    return [
      pipeline.name,
      ...means.slice(0, 1),
      ...(firstScore(pipeline)?.interval ?? [null, null]),
      ...means.slice(1),
      ...seconds,
      steps,
    ];
  });
  return table(
    "Pipelines, best first",
    header,
    rows,
    (cell, column) =>
      (column === 0 && [swatch(pipelineColour(task, String(cell))), String(cell)]) ||
      (String(cell).startsWith("Failed: ") && html("span", {class: "failed"}, String(cell))),
  );
}

/** @param {Task} task @param {Pipeline} pipeline @returns {Mark} */
function scoreMark(task, pipeline) {
  const {
    mean,
    interval: [low, high],
  } = firstScore(pipeline);
  return {name: "", colour: pipelineColour(task, pipeline.name), value: mean, low, high};
}

/** @param {Task} task @param {Pipeline[]} scored @param {string} metric */
function tradeOffs(task, scored, metric) {
  /** @param {Pipeline} pipeline */
  const point = (pipeline) => [Math.max(1, pipeline.length ?? NaN), firstScore(pipeline).mean];
  const best = scored.filter(
    (pipeline, i) => !scored.slice(0, i).some((better) => point(better)[0] <= point(pipeline)[0]),
  );
  /** @type {Series[]} */
  const dots = [...best, ...scored.filter((pipeline) => !best.includes(pipeline))].map((pipeline) => ({
    name: "",
    kind: "dots",
    colour: pipelineColour(task, pipeline.name),
    points: [point(pipeline)],
    labels: [pipeline.name],
    hollow: !best.includes(pipeline),
  }));
  return xyChart({
    title: "Quality against size",
    x: "length",
    y: metric,
    logX: true,
    series: [guideLine(...best.map(point)), ...dots],
    note: "Filled dots are the best trade-offs: no other pipeline is both smaller and better.",
  });
}

/** @param {Task} task @param {string} metric */
function differences(task, metric) {
  const names = ranking(task).map((pipeline) => pipeline.name);
  return (
    task.comparisons.length > 0 &&
    chooser("Differences from", names, (i) => {
      const rows = task.comparisons
        .filter((pair) => [pair.a, pair.b].includes(names[i]))
        .map((pair) => {
          const [name, sign] = pair.a === names[i] ? [pair.b, -1] : [pair.a, 1];
          const [low, high] = pair.interval.includes(/** @type {never} */ (null))
            ? []
            : pair.interval.map((end) => sign * end).sort(d3.ascending);
          const isClear = pair.p_adjusted !== null && pair.p_adjusted < 0.05;
          return {
            name,
            label: name + (isClear ? " *" : ""),
            marks: [{name: "", colour: pipelineColour(task, name), value: sign * pair.difference, low, high}],
          };
        })
        .sort((a, b) => names.indexOf(a.name) - names.indexOf(b.name));
      return rowChart({
        title: `Difference from ${names[i]}`,
        x: `difference in ${metric}`,
        guide: 0,
        rows,
        note: "Lines are 95% intervals. A star marks a difference that stays significant when all pairs are allowed for.",
      });
    })
  );
}

/** The mean score of each value of each `each`. @param {Task} task @param {Pipeline[]} scored @param {string} metric */
function gridCharts(task, scored, metric) {
  const positions = new Map(
    scored.flatMap((pipeline) =>
      Object.keys(pipeline.each ?? {}).map((position) => [
        `${position} of ${pipeline.family}`,
        {position, family: pipeline.family},
      ]),
    ),
  );
  return [...positions].map(([title, {position, family}]) => {
    const members = task.pipelines.filter(
      (pipeline) => scored.includes(pipeline) && pipeline.family === family && pipeline.each?.[position] !== undefined,
    );
    const values = [...new Set(members.map((pipeline) => String(pipeline.each?.[position])))];
    const means = values.map(
      (value) =>
        d3.mean(
          members.filter((pipeline) => pipeline.each?.[position] === value),
          (pipeline) => firstScore(pipeline).mean,
        ) ?? NaN,
    );
    const plot = {
      title: `${metric} by ${title}`,
      note: members.length > values.length ? "Averaged over the grid's other choices." : "",
    };
    if (values.some((value) => isNaN(Number(value))))
      return rowChart({
        ...plot,
        x: metric,
        rows: values.map((value, i) => ({label: value, marks: [{name: "", colour: INK, value: means[i]}]})),
      });
    const points = values.map((value, i) => [Number(value), means[i]]).sort((a, b) => a[0] - b[0]);
    const logX = points[0][0] > 0 && points[points.length - 1][0] > 30 * points[0][0];
    return xyChart({
      ...plot,
      x: position,
      y: metric,
      logX,
      series: [
        {name: "", kind: "guide", colour: INK, points},
        {name: "", kind: "dots", colour: INK, points},
      ],
    });
  });
}

/** @param {Task} task */
function overview(task) {
  const scored = ranking(task).filter((pipeline) => lossOf(pipeline) < Infinity);
  const metrics = Object.keys(task.pipelines.find((pipeline) => !pipeline.error)?.metrics ?? {});
  const rows = scored.map((pipeline) => ({label: pipeline.name, marks: [scoreMark(task, pipeline)]}));
  return [
    html("p", {class: "verdict"}, task.verdict.at(-1)),
    html(
      "ul",
      {class: "cautions"},
      task.verdict.slice(0, -1).map((sentence) => html("li", {}, sentence)),
    ),
    scoreTable(task, metrics),
    scored.length > 1 &&
      grid(
        rowChart({
          title: `${metrics[0]} on the test rows`,
          x: `${metrics[0]} (${firstScore(scored[0]).lower_is_better ? "lower" : "higher"} is better)`,
          rows,
          note: "Lines are 95% intervals.",
        }),
        tradeOffs(
          task,
          scored.filter((pipeline) => pipeline.length !== null),
          metrics[0],
        ),
        differences(task, metrics[0]),
        gridCharts(task, scored, metrics[0]),
      ),
  ];
}

/**
 * For each contender, itself and those below it that do not differ significantly, unless an earlier group has all.
 * @param {Contest} contest @param {string[]} names
 */
function closeGroups(contest, names) {
  const close = contest.comparisons.filter((duel) => duel.p_adjusted >= 0.05);
  const groups = names.map((name, first) =>
    d3
      .range(first, names.length)
      .filter((i) => i === first || close.some(({a, b}) => [a, b].includes(name) && [a, b].includes(names[i]))),
  );
  return groups.filter(
    (group, i) =>
      group.length > 1 && !groups.slice(0, i).some((other) => group.every((member) => other.includes(member))),
  );
}

/** After Demšar's diagram, but by the verdict's own test. @param {Contest} contest @param {Task} task */
function meanRanks(contest, task) {
  const ranks = [...contest.ranks].sort((a, b) => a.mean_rank - b.mean_rank).slice(0, 30);
  const width = chartWidth();
  const x = d3
    .scaleLinear()
    .domain([1, contest.ranks.length])
    .range([width * 0.45, width - 16]);
  const groups = closeGroups(
    contest,
    ranks.map(({name}) => name),
  );
  const top = 58 + 8 * groups.length;
  const picture = drawing(
    "Mean ranks",
    width,
    top + 28 * ranks.length,
    segment(x.range()[0], 36, x.range()[1], 36, INK),
    label(x.range()[0], 11, "mean rank (1 is best)"),
    x
      .ticks(Math.min(6, contest.ranks.length))
      .filter(Number.isInteger)
      .map((tick) => [segment(x(tick), 31, x(tick), 36, INK), label(x(tick), 27, String(tick), "middle")]),
    ranks.map(({name, mean_rank: rank}, i) => [
      svg("path", {
        d: `M${x(rank)},36V${top + 28 * i}H${x(1) - 8}`,
        fill: "none",
        stroke: contest.position ? GREY : pipelineColour(task, name),
        "stroke-width": 2,
      }),
      paragraph(x(1) - 12, top + 28 * i, wrapped(name, Math.floor(x(1) / 7.4), 2), "end"),
    ]),
    groups.map((group, i) => {
      const places = group.map((member) => x(ranks[member].mean_rank));
      return [
        segment(places[0], 46 + 8 * i, places[places.length - 1], 46 + 8 * i, INK),
        places.map((place) => svg("circle", {cx: place, cy: 46 + 8 * i, r: 3.5, fill: INK})),
      ];
    }),
  );
  return figure(
    "Mean ranks",
    picture,
    [["name", "mean rank"], ...contest.ranks.map((entry) => [entry.name, entry.mean_rank])],
    `Each row of dots joins a contender with those that are not significantly different from it, by Wilcoxon's test. Friedman's p is ${pText(contest.friedman.p)}.`,
  );
}

/** @param {Contest} whole @param {Task[]} tasks */
function acrossTasks(whole, tasks) {
  const contests = [whole, ...(whole.each ?? [])];
  const names = tasks[0].pipelines.slice(0, 12).map((pipeline) => pipeline.name);
  const scores = tasks.map((task) => [
    task.name,
    ...names.map((_, i) => (task.pipelines[i] && firstScore(task.pipelines[i])?.mean) ?? null),
  ]);
  return [
    whole.ranks.length > 1 &&
      chooser(
        "Compare",
        contests.map((contest) => (contest.position ? `${contest.position} of ${contest.family}` : "the pipelines")),
        (i) => [
          html("p", {class: "verdict"}, contests[i].verdict),
          grid(
            contests[i].ranks.length > 1 && meanRanks(contests[i], tasks[0]),
            table(
              "Wins of the first against the second",
              ["first", "second", "wins", "ties", "losses", "adjusted p"],
              contests[i].comparisons.map((duel) => [
                duel.a,
                duel.b,
                duel.wins,
                duel.ties,
                duel.losses,
                pText(duel.p_adjusted),
              ]),
            ),
          ),
        ],
      ),
    table("Each task's first metric", ["task", ...names], scores),
  ];
}
