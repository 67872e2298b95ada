// Elements, numbers, colours and tables. Users' text only ever becomes a text node or an attribute's value.

/** Okabe and Ito's colours, and then Paul Tol's; colour-blind readers can tell the first eight apart. */
const COLOURS = [
  "#0072B2",
  "#E69F00",
  "#009E73",
  "#CC79A7",
  "#D55E00",
  "#332288",
  "#56B4E9",
  "#999933",
  "#882255",
  "#44AA99",
  "#AA4499",
  "#117733",
  "#DDCC77",
  "#6699CC",
  "#661100",
  "#EE8866",
  "#555555",
  "#BBCC33",
  "#FFAABB",
  "#88CCEE",
];
const GREY = "#8a929b";

/** @param {Task} task @param {string} name */
const pipelineColour = (task, name) => COLOURS[task.pipelines.findIndex((p) => p.name === name) % COLOURS.length];
/** @param {Task} task @param {string} name */
const classColour = (task, name) => COLOURS[Math.max(0, task.classes.indexOf(name)) % COLOURS.length];

/**
 * @template {Element} T
 * @param {T} element @param {Record<string, string | number | EventListener>} attributes @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, String(value));
  }
  for (const child of children) {
    if (Array.isArray(child)) fill(element, {}, child);
    else if (child) element.append(child);
  }
  return element;
}

/** @param {string} tag @param {Parameters<typeof fill>[1]} attributes @param {Child[]} children */
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
/** @param {string} tag @param {Parameters<typeof fill>[1]} attributes @param {Child[]} children */
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
/** @param {string} text */
const aside = (text) => html("p", {class: "aside"}, text);
/** @param {string} colour */
const swatch = (colour) => html("span", {class: "swatch", style: `background:${colour}`});
/** @param {Child[]} children */
const grid = (...children) => html("div", {class: "grid"}, children);
/** @param {Element} parent @param {Child[]} children */
const replace = (parent, ...children) => (parent.replaceChildren(), fill(parent, {}, children));

/** @param {Cell | undefined} value */
function shown(value, digits = 4) {
  if (typeof value !== "number") return value ?? "";
  if (Math.abs(value) >= 10 ** (digits - 1) && Math.abs(value) < 1e12) return Math.round(value).toLocaleString("en");
  const rounded = Number(value.toPrecision(digits));
  return rounded !== 0 && Math.abs(rounded) < 1e-4 ? rounded.toExponential(1) : String(rounded);
}

/** A p-value, which is never shown as 0. @param {number} p */
const pText = (p) => (p !== null && p < 1e-300 ? "<1e-300" : shown(p, 2));

/** @param {number} share */
const percent = (share) => `${shown(100 * share, share > 0.995 || share < 0.1 ? 3 : 2)}%`;

/** Breaks at spaces into at most so many lines. @param {string} text @param {number} width @param {number} most */
function wrapped(text, width, most) {
  const lines = text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{${width}}`, "gu")) ?? [""];
  return lines.length <= most ? lines : [...lines.slice(0, most - 1), `${lines[most - 1]}…`];
}

/** @param {string} name @param {string} type @param {string} content */
function save(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], {type}));
  html("a", {href, download: name.replace(/[^\p{L}\p{N}.]+/gu, "-")}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** Text that a spreadsheet would run starts with an apostrophe. @param {string} title @param {(Cell | undefined)[][]} rows */
function csvButton(title, rows) {
  /** @param {Cell | undefined} cell */
  const safe = (cell) =>
    typeof cell === "string" && /^\s*[=+\-@]./su.test(cell) && isNaN(Number(cell)) ? `'${cell}` : String(cell ?? "");
  const click = () => save(`${title}.csv`, "text/csv", `${d3.csvFormatRows(rows.map((row) => row.map(safe)))}\n`);
  return html("button", {click, "aria-label": `Save the numbers of ${title} as CSV`}, "CSV");
}

/** A list to choose from, and what is drawn for the choice. @param {string} label @param {string[]} names @param {(index: number) => Child} draw */
function chooser(label, names, draw, first = 0) {
  const body = html("div", {}, draw(first));
  const select = document.createElement("select");
  fill(
    select,
    {change: () => replace(body, draw(select.selectedIndex))},
    names.map((name) => html("option", {}, name)),
  );
  select.selectedIndex = first;
  return html("div", {}, names.length > 1 && html("label", {class: "chooser"}, label, select), body);
}

/**
 * A table that sorts by any column and, when it is long, filters and shows a part at a time.
 * @param {string} title @param {string[]} header @param {Cell[][]} rows
 * @param {(cell: Cell, column: number, row: Cell[]) => Child} [draw] for cells that need more than their text
 */
function table(title, header, rows, draw) {
  let [by, sign, limit] = [-1, 1, 20];
  const isText = header.map((_, i) => rows.some((row) => typeof row[i] === "string"));
  const filter = fill(
    document.createElement("input"),
    {type: "search", placeholder: "Filter", "aria-label": `Filter ${title}`, input: update},
    [],
  );
  const more = html("button", {class: "more", click: () => ((limit += 200), update())});
  const body = html("tbody");
  const heads = header.map((name, i) =>
    html(
      "th",
      {scope: "col", class: isText[i] ? "text" : ""},
      rows.length < 2
        ? name
        : html("button", {click: () => (([sign, by] = [by === i ? -sign : isText[i] ? 1 : -1, i]), update())}, name),
    ),
  );
  /** @param {Cell[]} a @param {Cell[]} b */
  const compare = (a, b) =>
    Number(a[by] === null) - Number(b[by] === null) || sign * d3.ascending(a[by] ?? 0, b[by] ?? 0);
  function update() {
    const wanted = filter.value.toLowerCase();
    const kept = rows.filter(
      (row) => !wanted || row.some((cell) => typeof cell === "string" && cell.toLowerCase().includes(wanted)),
    );
    if (by >= 0) kept.sort(compare);
    heads.forEach((head, i) =>
      head.setAttribute("aria-sort", i !== by ? "none" : sign > 0 ? "ascending" : "descending"),
    );
    replace(
      body,
      kept.slice(0, limit).map((row) =>
        html(
          "tr",
          {},
          header.map((_, i) => html("td", {class: isText[i] ? "text" : ""}, draw?.(row[i], i, row) || shown(row[i]))),
        ),
      ),
    );
    more.textContent = `Show more (${shown(kept.length - limit)} left)`;
    more.hidden = kept.length <= limit;
  }
  update();
  return html(
    "figure",
    {class: "table"},
    html("figcaption", {}, html("span", {}, title), rows.length > 8 && filter, csvButton(title, [header, ...rows])),
    html("div", {class: "scroll", tabindex: 0}, html("table", {}, html("thead", {}, html("tr", {}, heads)), body)),
    more,
  );
}
