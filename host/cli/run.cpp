#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <assay/files.hpp>
#include <assay/text.hpp>

#include "base/log.hpp"
#include "cli/data_flags.hpp"
#include "cli/lineup.hpp"
#include "execution/session.hpp"

namespace assay::host {
namespace {

namespace fs = std::filesystem;

/// Another table keeps the first one's settings, but not its name or its reader.
void apply_flags(Yaml& root, Options options) {
  if (!root.is_map() || (options.data.empty() && options.data_flags.empty())) return;
  std::vector<Yaml> entries = root["data"].as_list();
  if (!options.data.empty()) {
    entries.resize(1);
    const bool same_format = fs::path(entries[0]["file"].text).extension() == fs::path(options.data).extension();
    std::erase_if(entries[0].items,
                  [&](const Yaml& item) { return item.key == "name" || (item.key == "reader" && !same_format); });
    if (options.data != "-") options.data = fs::absolute(options.data);
  }
  for (Yaml& entry : entries) {
    // What was said of one target does not hold for another.
    if (options.data_flags.contains("target") && options.data_flags["target"] != std::vector{entry["target"].text}) {
      std::erase_if(entry.items, [](const Yaml& item) {
        return item.key == "task" || item.key == "positive" || item.key == "costs";
      });
    }
    entry = with_data_flags(std::move(entry), options);
  }
  root.set("data", {.shape = Yaml::Shape::list, .items = std::move(entries)});
}

Plan plan_from_file(const Options& options, const Catalog& catalog, const Session& session) {
  for (const Entry* reader : catalog.of_kind(Kind::reader)) {
    if (std::ranges::count(reader->description.extensions, fs::path(options.experiment).extension().string()) > 0 &&
        !options.experiment.ends_with(".txt"))
      throw Error(fmt::format("{0} is a table, and an experiment is YAML; try `assay compare {0} --target COLUMN`",
                              options.experiment));
  }
  Problems problems(options.experiment);

  Yaml root = parse_yaml(read_text_file(options.experiment).bytes, problems);
  apply_flags(root, options);
  return session.plan(root, {catalog, fs::path(options.experiment).parent_path(), problems});
}

Plan plan_for_table(const Options& options, const Catalog& catalog) {
  Problems problems("");
  std::vector<TaskData> tasks = load_tasks({.data = {data_spec(options, catalog)}}, PoolServices(), problems);
  problems.throw_if_any();
  Yaml root = lineup_for(tasks, options.lineup);
  root.set("data", with_data_flags({}, options));
  Yaml evaluate = root["evaluate"];
  evaluate.set("metrics", yaml_of(options.metrics));
  root.set("evaluate", evaluate);
  return make_plan(read_experiment(root, {catalog, "", problems}), std::move(tasks), catalog, options.in_process,
                   problems);
}

int conclude(const Results& results, const fs::path& folder) {
  bool all_ok = true;
  for (const Standings& task : results.tasks) {
    for (const std::string& notice : task.notices) log_notice(notice);
    for (const Standing& standing : task.pipelines) {
      if (!standing.is_ok())
        log_error(fmt::format("{} failed on {}: {}", standing.pipeline->name, task.task->name, standing.error));
      all_ok = all_ok && standing.is_ok();
    }
  }
  write_output("", [&](std::ostream& out) {
    out << results_text(results, isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr);
  });
  log_info(
      fmt::format("the results are in {}; open {} in a browser", folder.string(), (folder / "report.html").string()));
  return all_ok ? 0 : 1;
}

int run(const Session& session, const Plan& plan, const Options& options, const fs::path& named_after) {
  const fs::path out =
      options.out.empty() ? fs::path("results") / file_names({named_after.stem()})[0] : fs::path(options.out);
  const std::optional<Results> results = session.run(plan, out);
  return results ? conclude(*results, out) : 0;
}

Session session_for(const Options& options, const Catalog& catalog) {
  return {catalog, {options.threads, options.fresh, options.in_process}};
}

}  // namespace

int run_command(const Options& options, const Catalog& catalog) {
  const Session session = session_for(options, catalog);
  return run(session, plan_from_file(options, catalog, session), options, options.experiment);
}
int compare_command(const Options& options, const Catalog& catalog) {
  const Session session = session_for(options, catalog);
  return run(session, plan_for_table(options, catalog), options, options.data);
}

int validate_command(const Options& options, const Catalog& catalog) {
  const Plan plan = plan_from_file(options, catalog, session_for(options, catalog));
  announce(plan);
  std::size_t refits = 0;
  for (const PlannedTask& task : plan.tasks) refits += task.refit ? plan.experiment.pipelines.size() : 0;
  write_output("", [&](std::ostream& out) {
    out << fmt::format("{} is valid: {}, {}, {}{}\n", printable(options.experiment), counted(plan.tasks.size(), "task"),
                       counted(plan.experiment.pipelines.size(), "pipeline"),
                       counted(plan.trial_count - refits, "trial"),
                       refits > 0 ? " and " + counted(refits, "refit") : "");
  });
  return 0;
}

}  // namespace assay::host
