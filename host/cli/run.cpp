#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <assay/files.hpp>
#include <assay/memory.hpp>
#include <assay/text.hpp>

#include "base/hash.hpp"
#include "base/log.hpp"
#include "cli/data_flags.hpp"
#include "cli/lineup.hpp"
#include "results/results.hpp"
#include "run/cluster.hpp"
#include "run/keys.hpp"
#include "run/relay.hpp"
#include "run/runner.hpp"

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

Plan plan_from_file(const Options& options, const Catalog& catalog, const PoolServices& services) {
  for (const Entry* reader : catalog.of_kind(Kind::reader)) {
    if (std::ranges::count(reader->description.extensions, fs::path(options.experiment).extension().string()) > 0 &&
        !options.experiment.ends_with(".txt"))
      throw Error(fmt::format("{0} is a table, and an experiment is YAML; try `assay compare {0} --target COLUMN`",
                              options.experiment));
  }
  Problems problems(options.experiment);

  Yaml root = parse_yaml(read_text_file(options.experiment).bytes, problems);
  apply_flags(root, options);
  Experiment experiment = read_experiment(root, {catalog, fs::path(options.experiment).parent_path(), problems});
  std::vector<TaskData> tasks = load_tasks(experiment, services, problems);
  return make_plan(std::move(experiment), std::move(tasks), catalog, options.in_process, problems);
}

Plan plan_for_table(const Options& options, const Catalog& catalog, const PoolServices& services) {
  Problems problems("");
  std::vector<TaskData> tasks = load_tasks({.data = {data_spec(options, catalog)}}, services, problems);
  problems.throw_if_any();
  Yaml root = lineup_for(tasks);
  root.set("data", with_data_flags({}, options));
  Yaml evaluate = root["evaluate"];
  evaluate.set("metrics", yaml_of(options.metrics));
  root.set("evaluate", evaluate);
  return make_plan(read_experiment(root, {catalog, "", problems}), std::move(tasks), catalog, options.in_process,
                   problems);
}

void announce(const Plan& plan) {
  for (const PlannedTask& task : plan.tasks) {
    for (const std::string& notice : task.data->notices) log_notice(notice);
    for (const std::string& notice : task.notices) log_notice(notice);
  }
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

using Planner = Plan (*)(const Options&, const Catalog&, const PoolServices&);

int run(const Options& options, const Catalog& catalog, Planner planner, const fs::path& named_after) {
  const std::unique_ptr<Link> link = join_cluster();
  const auto ranks = static_cast<std::size_t>(link ? link->local_size() : 1);
  const Allowance allowance{options.threads > 0 ? options.threads : std::max<std::size_t>(1, available_cores() / ranks),
                            ranks};
  limit_threads(allowance.threads);
  const PoolServices services;
  const Context context(services, 1);
  const Plan plan = planner(options, catalog, services);
  std::vector<std::uint64_t> keys = trial_keys(plan, context);
  const std::uint64_t fingerprint = Hash().add(std::as_bytes(std::span(keys))).value();
  if (link && link->rank() > 0) {
    follow_cluster(*link, plan, fingerprint, allowance);
    return 0;
  }
  announce(plan);
  const fs::path out =
      options.out.empty() ? fs::path("results") / file_names({named_after.stem()})[0] : fs::path(options.out);
  Folder folder(out, planned_files(plan));
  Ledger ledger(plan, std::move(keys), folder.journal(), options.fresh);
  if (link)
    lead_cluster(*link, plan, ledger, fingerprint, allowance);
  else
    run_trials(plan, ledger, ledger.left_to_run(), allowance);
  clear_progress();
  return conclude(write_results(plan, ledger, folder, context), out);
}

}  // namespace

int run_command(const Options& options, const Catalog& catalog) {
  return run(options, catalog, plan_from_file, options.experiment);
}
int compare_command(const Options& options, const Catalog& catalog) {
  return run(options, catalog, plan_for_table, options.data);
}

int validate_command(const Options& options, const Catalog& catalog) {
  const Plan plan = plan_from_file(options, catalog, PoolServices());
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
