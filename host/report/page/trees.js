// A tree as a diagram that folds and unfolds. It grows downwards as an outline, so that it fits any screen.

const INDENT = 22;
const RULER = document.createElement("canvas").getContext("2d");

/** @param {string} text */
function textWidth(text, weight = "normal") {
  if (RULER) RULER.font = `${weight} 12px Helvetica, Arial, sans-serif`;
  return RULER?.measureText(text).width ?? 7 * text.length;
}

/** @param {Task} task @param {TreeNode} node @param {number} x @param {number} y */
function classBar(task, node, x, y) {
  let left = x;
  return node.classes.map(
    (weight, c) =>
      weight > 0 &&
      svg(
        "rect",
        {
          x: (left += (70 * weight) / node.rows) - (70 * weight) / node.rows,
          y,
          width: (70 * weight) / node.rows,
          height: 12,
          fill: classColour(task, task.classes[c]),
        },
        svg("title", {}, `${task.classes[c]}: ${shown(weight)}`),
      ),
  );
}

/** The heaviest nodes, as far as a reader takes in at a glance. @param {number[][]} children */
function openAtFirst(children) {
  const open = new Set([0]);
  let lines = 1 + children[0].length;
  for (const node of children.keys()) {
    const isVisible = [...open].some((parent) => children[parent].includes(node));
    if (isVisible && children[node].length > 0 && lines + children[node].length <= 23)
      open.add(node), (lines += children[node].length);
  }
  return open;
}

/** @param {Task} task @param {TreeNode[]} nodes */
function treeDiagram(task, nodes) {
  const children = nodes.map(() => /** @type {number[]} */ ([]));
  nodes.forEach((node, i) => node.parent !== null && children[node.parent].push(i));
  let open = openAtFirst(children);
  const holder = html("div", {class: "scroll tree"});
  const rule = html(
    "p",
    {class: "rule", "aria-live": "polite"},
    "Choose a node to fold or unfold it, and to see the rule that leads to it.",
  );

  /** @param {number} index */
  function choose(index) {
    if (!open.delete(index)) open.add(index);
    update();
    /** @type {SVGElement | null} */ (holder.querySelector(`[data-node="${index}"]`))?.focus({preventScroll: true});
  }

  /** @param {number} index @param {number} x @param {number} top @returns {{parts: Child, bottom: number, right: number}} */
  function draw(index, x, top) {
    const node = nodes[index];
    const isOpen = open.has(index) && children[index].length > 0;
    const bar = task.classes.length > 0 ? 78 : 0;
    const room = Math.max(22, Math.floor((chartWidth() - x - bar - 30) / 7.4));
    const test = wrapped(node.test || "all rows", room, 6);
    const answer = wrapped(
      `${node.answer} · ${shown(node.rows)} rows${node.leaves > 1 && !isOpen ? ` · ${shown(node.leaves)} leaves below` : ""}`,
      room,
      6,
    );
    const height = 14 * (test.length + answer.length) + 8;
    const width =
      bar + 24 + Math.max(...test.map((line) => textWidth(line, "bold")), ...answer.map((line) => textWidth(line)));
    const explain = () => void (rule.textContent = `If ${node.rule} then ${task.target} = ${node.answer}`);
    /** @param {Event} event */
    const keydown = (event) =>
      event instanceof KeyboardEvent && ["Enter", " "].includes(event.key) && (event.preventDefault(), choose(index));
    /** @type {Child[]} */
    const parts = [
      svg(
        "g",
        {
          "data-node": index,
          tabindex: 0,
          role: "button",
          ...(children[index].length > 0 && {"aria-expanded": String(isOpen)}),
          click: () => choose(index),
          focus: explain,
          keydown,
        },
        svg("rect", {x, y: top, width, height, rx: 5, fill: node.leaves > 1 ? "#f0f2f5" : "white", stroke: "#cbd2d9"}),
        children[index].length > 0 && label(x + 5, top + 15, isOpen ? "▾" : "▸"),
        classBar(task, node, x + 18, top + 6),
        [...test, ...answer].map((line, i) =>
          label(x + 18 + bar, top + 15 + 14 * i, line, "start", i < test.length ? {"font-weight": "bold"} : {}),
        ),
      ),
    ];
    let [bottom, right] = [top + height + 4, x + width];
    for (const child of isOpen ? children[index] : []) {
      const below = draw(child, x + INDENT, bottom);
      parts.push(
        svg("path", {d: `M${x + 9},${top + height}V${bottom + 12}H${x + INDENT}`, fill: "none", stroke: GREY}),
        below.parts,
      );
      [bottom, right] = [below.bottom, Math.max(right, below.right)];
    }
    return {parts, bottom, right};
  }

  function update() {
    const key = legend(
      task.classes.slice(0, 30).map((name) => ({name, colour: classColour(task, name)})),
      chartWidth() - 20,
      2,
    );
    const {parts, bottom, right} = draw(0, 2, key.bottom + 2);
    const scrolled = holder.scrollTop;
    replace(holder, drawing("Tree", Math.max(right + 4, chartWidth() - 20), bottom, key.parts, parts)).scrollTop =
      scrolled;
  }

  update();
  const buttons =
    nodes.length > 3 &&
    html(
      "p",
      {class: "tools"},
      html("button", {click: () => ((open = new Set(nodes.keys())), update())}, "Unfold all"),
      html("button", {click: () => ((open = new Set([0])), update())}, "Fold all"),
    );
  return [
    figure("Tree", holder, [
      ["if", "then", "rows", ...task.classes],
      ...nodes.map((node) => [node.rule, node.answer, node.rows, ...node.classes]),
    ]),
    rule,
    buttons,
  ];
}
