// The page's frame.

/** @param {string} id @param {string} title @param {Child[]} children */
const section = (id, title, ...children) => html("section", {id}, html("h2", {}, title), children);

/** @param {Task} task @param {Details | null} details */
function dataView(task, details) {
  return [
    html(
      "p",
      {},
      `${shown(task.rows)} rows${details ? ` and ${shown(details.inputs)} input${details.inputs > 1 ? "s" : ""}, read as ${details.read}` : ""}. The target is ${task.target}${task.positive === null ? "" : `, and its positive class ${task.positive}`}.`,
    ),
    task.notices.length > 0
      ? html(
          "ul",
          {class: "cautions"},
          task.notices.map((notice) => html("li", {}, notice)),
        )
      : aside("Reading and fitting gave no notices."),
    details &&
      folded(
        details.columns.length < details.inputs ? `The first ${details.columns.length} inputs` : "The inputs",
        () => table("Inputs", ["column", "type", "categories", "missing cells"], details.columns),
      ),
  ];
}

/** @param {PageData} data @param {number} index */
function taskView({results, details}, index) {
  const [task, more] = [results.tasks[index], details[index]];
  return [
    section("overview", `Predicting ${task.target} in ${task.name}`, overview(task)),
    section(
      "sides",
      "Side by side",
      more
        ? sideBySide(task, more)
        : aside(
            "The report has models and curves only for the first tasks, and for pipelines that did not fail. “assay export” shows any saved model.",
          ),
    ),
    section("reading", "How the data was read", dataView(task, more)),
  ];
}

function showPage() {
  /** @type {PageData} */
  const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
  const {tasks, across_tasks: across, links = []} = data.results;
  document.title = `${tasks.length > 1 ? `${tasks.length} tasks` : tasks[0].name}: assay report`;
  const main = html(
    "main",
    {},
    links.length > 0 && section("links", "Which columns predict which", network(links)),
    across && section("across", "Across the tasks", acrossTasks(across, tasks)),
    chooser(
      "Task",
      tasks.map((task) => task.name),
      (i) => taskView(data, i),
    ),
    section(
      "experiment",
      "The experiment",
      html("p", {}, "Saved as a file, “assay run” repeats this run."),
      html("pre", {tabindex: 0}, data.experiment),
    ),
    data.omitted.length > 0 &&
      aside(`The longest lists of ${data.omitted.join(", ")} are cut short here; results.json has them whole.`),
  );
  const places = Object.entries({
    links: "Links",
    across: "All tasks",
    overview: "Overview",
    sides: "Side by side",
    reading: "Data",
    experiment: "Experiment",
  });
  document.body.append(
    html(
      "nav",
      {},
      html("b", {}, "assay"),
      places.filter(([id]) => main.querySelector(`#${id}`)).map(([id, name]) => html("a", {href: `#${id}`}, name)),
    ),
    main,
  );
}

showPage();
