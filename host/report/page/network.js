// Which columns predict which.

const MOST_LINKS = 80;

/** Places the columns once, so that they stay put as links come and go. @param {Link[]} links @param {number} width @param {number} height */
function placeColumns(links, width, height) {
  /** @type {(d3.SimulationNodeDatum & {name: string})[]} */
  const nodes = [...new Set(links.flatMap((link) => [link.from, link.to]))].map((name) => ({name}));
  const names = nodes.map((node) => node.name);
  const springs = d3
    .forceLink(links.map((link) => ({source: names.indexOf(link.from), target: names.indexOf(link.to)})))
    .distance(90)
    .strength((_, i) => 0.02 + (0.6 * links[i].strength) / links[0].strength);
  const simulation = d3
    .forceSimulation(nodes)
    .force("links", springs)
    .force("apart", d3.forceManyBody().strength(-260))
    .force("room", d3.forceCollide(34))
    .force("x", d3.forceX())
    .force("y", d3.forceY())
    .stop();
  for (let i = 0; i < 250; ++i) simulation.tick();
  const x = scaleFor(
    nodes.map((node) => node.x),
    [70, width - 70],
  );
  const y = scaleFor(
    nodes.map((node) => node.y),
    [36, height - 16],
  );
  return new Map(nodes.map((node) => [node.name, [x(node.x ?? 0), y(node.y ?? 0)]]));
}

/** @param {Link[]} links @param {Map<string, number[]>} places @param {number} width @param {number} height */
function networkDrawing(links, places, width, height) {
  const linked = new Set(links.flatMap((link) => [link.from, link.to]));
  const arrows = links.map(({from, to, strength}) => {
    const [[x1, y1], [x2, y2]] = [places.get(from) ?? [], places.get(to) ?? []];
    const [length, angle] = [Math.hypot(x2 - x1, y2 - y1), (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI];
    return svg(
      "g",
      {class: "link", transform: `translate(${x1},${y1}) rotate(${angle}) translate(0,3)`},
      svg("title", {}, `${from} predicts ${to}: ${percent(strength)}`),
      segment(8, 0, length - 15, 0, COLOURS[0], 0.7 + (3.5 * strength) / links[0].strength),
      svg("path", {d: `M${length - 7},0l-10,-4.5v9z`, fill: COLOURS[0]}),
    );
  });
  return drawing(
    "Dependency network",
    width,
    height,
    arrows,
    [...places].map(([name, [x, y]]) =>
      svg(
        "g",
        {opacity: linked.has(name) ? 1 : 0.4},
        svg("circle", {cx: x, cy: y, r: 6, fill: INK}),
        label(x, y - 11, wrapped(name, 20, 1)[0], "middle", {
          stroke: "white",
          "stroke-width": 3,
          "paint-order": "stroke",
        }),
      ),
    ),
  );
}

/** @param {Link[]} all the strongest first */
function network(all) {
  const pipelines = [...new Set(all.map((link) => link.pipeline))];
  return chooser("Links of", pipelines, (index) => {
    const own = all.filter((link) => link.pipeline === pipelines[index]);
    const links = own.slice(0, MOST_LINKS);
    const [width, height] = [Math.min(1060, window.innerWidth - 58), links.length > 20 ? 560 : 380];
    const places = placeColumns(links, width, height);
    const [holder, reading] = [html("div"), html("output")];
    const slider = fill(
      document.createElement("input"),
      {
        type: "range",
        min: 1,
        max: links.length,
        value: links.filter((link) => link.strength >= links[0].strength / 20).length,
        input: update,
      },
      [],
    );
    function update() {
      const kept = links.slice(0, slider.valueAsNumber);
      reading.textContent = `${kept.length} links, down to a strength of ${percent(kept[kept.length - 1].strength)}`;
      replace(holder, networkDrawing(kept, places, width, height));
    }
    update();
    const rows = own.map((link) => [link.from, link.to, link.strength]);
    return [
      html("label", {class: "chooser"}, "Weakest link", slider, reading),
      figure(
        "Dependency network",
        holder,
        [["from", "to", "strength"], ...rows],
        `An arrow points from a column to one that it predicts. Its strength is the share of that one's impurity that it removes. At most ${MOST_LINKS} are drawn.`,
      ),
      table("Links", ["from", "to", "strength"], rows),
    ];
  });
}
