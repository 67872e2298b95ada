// Charts. Each is a self-contained SVG, with its legend inside, so that it can be saved for a paper.

const INK = "#1f2933";
let widestChart = 520; // eslint-disable-line prefer-const -- three models side by side lower it
const chartWidth = () => Math.min(widestChart, window.innerWidth - 58);

/** @param {number} x @param {number} y @param {string} content @param {Record<string, string | number>} [more] */
const label = (x, y, content, anchor = "start", more = {}) =>
  svg("text", {x, y, "text-anchor": anchor, fill: INK, ...more}, content);
/** @param {number} x1 @param {number} y1 @param {number} x2 @param {number} y2 */
const segment = (x1, y1, x2, y2, stroke = "#e4e7eb", width = 1) =>
  svg("line", {x1, y1, x2, y2, stroke, "stroke-width": width});
/** @param {number} x @param {number} middle @param {string[]} lines */
const paragraph = (x, middle, lines, anchor = "start") =>
  lines.map((line, i) => label(x, middle + 4 + 13 * (i - (lines.length - 1) / 2), line, anchor));

/** @param {string} title @param {number} width @param {number} height @param {Child[]} parts */
const drawing = (title, width, height, ...parts) =>
  svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      width,
      height,
      role: "group",
      "aria-label": title,
      "font-family": "Helvetica, Arial, sans-serif",
      "font-size": 12,
    },
    parts,
  );

/** @param {string} title @param {Element} holder has the drawing @param {(Cell | undefined)[][]} numbers @param {string} [note] */
function figure(title, holder, numbers, note) {
  const click = () =>
    save(`${title}.svg`, "image/svg+xml", new XMLSerializer().serializeToString(holder.querySelector("svg") ?? holder));
  return html(
    "figure",
    {class: "chart"},
    html(
      "figcaption",
      {},
      html("span", {}, title),
      html("button", {click, "aria-label": `Save ${title} as SVG`}, "SVG"),
      csvButton(title, numbers),
    ),
    holder,
    note && aside(note),
  );
}

/** @param {{name: string, colour: string}[]} entries @param {number} width @param {number} top */
function legend(entries, width, top) {
  const distinct = [...new Map(entries.filter((entry) => entry.name).map((entry) => [entry.name, entry.colour]))];
  let [x, y] = [8, top + 10];
  const parts =
    distinct.length < 2
      ? []
      : distinct.map(([name, colour]) => {
          const text = wrapped(name, Math.floor(width / 7.4) - 4, 1)[0];
          const size = 28 + 7 * text.length;
          if (x > 8 && x + size > width) [x, y] = [8, y + 17];
          x += size;
          return [
            svg("rect", {x: x - size, y: y - 9, width: 10, height: 10, rx: 2, fill: colour}),
            label(x - size + 14, y, text),
          ];
        });
  return {parts, bottom: parts.length > 0 ? y + 8 : top};
}

/** @param {(number | undefined)[]} values @param {number[]} range @param {boolean} [log] */
function scaleFor(values, range, log) {
  const usable = /** @type {number[]} */ (
    values.filter((value) => Number.isFinite(value) && (!log || Number(value) > 0))
  );
  const [low = 1, high = 1] = d3.extent(usable);
  if (log)
    return d3
      .scaleLog()
      .domain([low / 1.4, high * 1.4])
      .range(range)
      .clamp(true);
  return d3
    .scaleLinear()
    .domain(low < high ? [low, high] : [low - 1, high + 1])
    .range(range)
    .nice(5);
}

/** @param {ReturnType<typeof scaleFor>} scale @param {boolean} [log] */
function ticksOf(scale, log, count = 5) {
  const ticks = scale.ticks(count);
  const round =
    log && ticks.length > 7
      ? ticks.filter((tick) => (ticks.length > 22 ? /^1e/ : /^[125]e/).test(tick.toExponential()))
      : ticks;
  return round.filter((_, i) => i % Math.ceil(round.length / (count + 2)) === 0);
}

/** @param {number} tick */
const tickText = (tick) => (Math.abs(tick) >= 1e5 ? d3.format(".6~s")(tick) : shown(tick, 6));

/** @param {ReturnType<typeof scaleFor>} x @param {number} bottom @param {{x: string, logX?: boolean}} plot */
function xAxis(x, bottom, plot) {
  const [left, right] = x.range();
  const ticks = ticksOf(x, plot.logX, right - left < 330 ? 2 : 5).map((tick) => [
    segment(x(tick), 8, x(tick), bottom),
    label(x(tick), bottom + 15, tickText(tick), "middle"),
  ]);
  return [
    ticks,
    label(right, bottom + 32, wrapped(plot.x, Math.floor(right / 7), 1)[0], "end", {
      fill: "#52606d",
    }),
  ];
}

/** Names beside their dots, but for those that would cover another. @param {Series[]} all @param {(point: number[]) => number[]} place @param {number} width */
function dotLabels(all, place, width) {
  /** @type {number[][]} */
  const taken = [];
  return all.flatMap((series) =>
    series.points.map((point, i) => {
      const text = series.labels && series.points.length === 1 && wrapped(series.labels[i], 26, 1)[0];
      const [x, y] = place(point);
      const left = text && x + 9 + 6.5 * text.length > width ? x - 9 - 6.5 * text.length : x + 9;
      const row =
        text &&
        [y, y + 13, y - 13].find(
          (at) =>
            at > 8 &&
            !taken.some(
              ([from, to, other]) => left < to && left + 6.5 * text.length > from && Math.abs(other - at) < 12,
            ),
        );
      if (!text || !row) return null;
      taken.push([left, left + 6.5 * text.length, row]);
      return left < x ? label(x - 9, row + 4, text, "end") : label(left, row + 4, text);
    }),
  );
}

/** @param {Series} series @param {(value: number) => number} x @param {(value: number) => number} y @param {number} lane */
function marksOf({kind, points, colour, labels, hollow}, x, y, lane) {
  if (kind === "bars")
    return points.map(([from, height, to]) =>
      svg("rect", {
        x: x(from),
        y: y(height),
        width: Math.max(1, x(to) - x(from) - 1),
        height: y(0) - y(height),
        fill: colour,
        opacity: 0.55,
      }),
    );
  if (kind === "ticks")
    return points.map(([at]) => [
      segment(x(at), 8 + 16 * lane, x(at), 22 + 16 * lane, colour, 2.5),
      segment(x(at), 22 + 16 * lane, x(at), y(0), colour, 0.6),
    ]);
  if (kind === "dots") {
    const style = {
      r: points.length > 30 ? 2.5 : 5,
      fill: hollow ? "white" : colour,
      stroke: colour,
      "stroke-width": hollow ? 2 : 0,
      opacity: points.length > 30 ? 0.55 : 1,
    };
    return points.map(([across, up], i) =>
      svg("circle", {cx: x(across), cy: y(up), ...style}, labels && svg("title", {}, labels[i])),
    );
  }
  const d = `M${points.map(([across, up]) => `${x(across).toFixed(1)},${y(up).toFixed(1)}`).join("L")}`;
  return (
    points.length > 0 &&
    svg("path", {
      d,
      fill: "none",
      stroke: colour,
      "stroke-width": kind === "guide" ? 1 : 2,
      "stroke-dasharray": kind === "guide" ? "4 4" : "none",
    })
  );
}

/** @param {Plot} plot */
function xyChart(plot, bottom = 250) {
  const width = chartWidth();
  const all = plot.series.map((series) => ({
    ...series,
    points: series.points.filter((point) => point.every(Number.isFinite)),
  }));
  const lanes = all.filter((series) => series.kind === "ticks");
  const x = scaleFor(
    all.flatMap((series) => series.points.flatMap((point) => [point[0], point[2]])),
    [62, width - 20],
    plot.logX,
  );
  const y = scaleFor(
    all.flatMap((series) => [series.kind === "bars" ? 0 : NaN, ...series.points.map((point) => point[1])]),
    [bottom, 12 + 16 * lanes.length],
  );
  const key = legend(all, width, bottom + 42);
  const picture = drawing(
    plot.title,
    width,
    key.bottom,
    xAxis(x, bottom, plot),
    ticksOf(y).map((tick) => [
      segment(62, y(tick), width - 20, y(tick)),
      label(56, y(tick) + 4, tickText(tick), "end"),
    ]),
    label(0, 0, wrapped(plot.y, Math.floor(bottom / 6.5), 1)[0], "middle", {
      transform: `translate(11,${bottom / 2 + 4}) rotate(-90)`,
      fill: "#52606d",
    }),
    all.map((series) => marksOf(series, x, y, lanes.indexOf(series))),
    dotLabels(all, ([across, up]) => [x(across), y(up)], width),
    key.parts,
  );
  const numbers = all
    .filter((series) => series.kind !== "guide")
    .flatMap((series) => series.points.map((point, i) => [series.labels?.[i] ?? series.name, ...point]));
  return figure(
    plot.title,
    picture,
    [["series", plot.x, plot.y, ...(all.some((series) => series.kind === "bars") ? ["to"] : [])], ...numbers],
    plot.note,
  );
}

/** A line of dots, with their intervals, for each label. @param {RowPlot} plot */
function rowChart(plot, most = 30) {
  const width = chartWidth();
  const rows = plot.rows.slice(0, most);
  const left = Math.min(width * 0.48, 16 + 7 * Math.max(4, ...rows.map((row) => row.label.length)));
  const marks = rows.flatMap((row) => row.marks);
  const x = scaleFor(
    [plot.guide, ...marks.flatMap((mark) => [mark.value, mark.low, mark.high])],
    [left + 14, width - 20],
    plot.logX,
  );
  let top = 8;
  const lines = rows.map((row) => {
    const text = wrapped(row.label, Math.floor(left / 7), 3);
    const step = row.marks.length > 3 ? 0 : 7;
    const height = Math.max(13 * text.length, step * row.marks.length + 6) + 8;
    const middle = (top += height) - height / 2;
    return svg(
      "g",
      {},
      svg("title", {}, row.label),
      paragraph(left, middle, text, "end"),
      segment(left + 8, top, width - 20, top, "#f0f2f5"),
      row.marks.map((mark, i) => {
        const cy = middle + step * (i - (row.marks.length - 1) / 2);
        return (
          Number.isFinite(mark.value) && [
            typeof mark.low === "number" &&
              typeof mark.high === "number" &&
              segment(x(mark.low), cy, x(mark.high), cy, mark.colour, 2),
            svg(
              "circle",
              {cx: x(mark.value), cy, r: 4, fill: mark.colour},
              svg("title", {}, `${mark.name} ${shown(mark.value)}`),
            ),
          ]
        );
      }),
    );
  });
  const key = legend(marks, width, top + 42);
  const picture = drawing(
    plot.title,
    width,
    key.bottom,
    xAxis(x, top, plot),
    plot.guide !== undefined && segment(x(plot.guide), 8, x(plot.guide), top, INK),
    lines,
    key.parts,
  );
  const numbers = plot.rows.flatMap((row) =>
    row.marks.map((mark) => [row.label, mark.name, mark.value, mark.low, mark.high]),
  );
  const cut =
    plot.rows.length > most ? ` The first ${most} of ${shown(plot.rows.length)} are drawn; the CSV has all.` : "";
  return figure(plot.title, picture, [["row", "series", plot.x, "low", "high"], ...numbers], (plot.note ?? "") + cut);
}

/** @param {Histogram} histogram */
const barsOf = ({low, high, rows}) =>
  rows.map((count, i) => [low + ((high - low) * i) / rows.length, count, low + ((high - low) * (i + 1)) / rows.length]);

/** A dashed line to read the data against. @param {number[][]} points @returns {Series} */
const guideLine = (...points) => ({name: "", kind: "guide", colour: GREY, points});
