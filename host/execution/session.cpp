#include "execution/session.hpp"

#include <algorithm>
#include <assay/util/memory.hpp>

#include "base/hash.hpp"
#include "base/log.hpp"
#include "execution/cluster.hpp"
#include "execution/keys.hpp"
#include "execution/relay.hpp"

namespace assay::host {

Session::Session(const Catalog& catalog, const RunOptions& options)
    : catalog_(catalog), options_(options), link_(join_cluster()) {
  allowance_.ranks = link_ ? link_->local_size() : 1;
  allowance_.threads =
      options.threads > 0 ? options.threads : std::max<std::size_t>(1, available_cores() / allowance_.ranks);
  limit_threads(allowance_.threads);
}

Plan Session::plan(const Yaml& experiment, const Reading& reading) const {
  Experiment checked = read_experiment(experiment, reading);
  std::vector<TaskData> tasks = load_tasks(checked, PoolServices(), reading.problems);
  return make_plan(std::move(checked), std::move(tasks), catalog_, options_.in_process, reading.problems);
}

std::optional<Results> Session::run(const Plan& plan, const std::filesystem::path& folder) const {
  const PoolServices services;
  const Context context(services, 1);
  std::vector<std::uint64_t> keys = trial_keys(plan, context);
  const std::uint64_t fingerprint = Hash().add(std::as_bytes(std::span(keys))).value();
  if (link_ && link_->rank() > 0) {
    follow_cluster(*link_, plan, fingerprint, allowance_);
    return std::nullopt;
  }
  announce(plan);
  Folder files(folder, planned_files(plan));
  Ledger ledger(plan, std::move(keys), files.journal(), options_.fresh);
  if (link_)
    lead_cluster(*link_, plan, ledger, fingerprint, allowance_);
  else
    run_trials(plan, ledger, ledger.left_to_run(), allowance_);
  clear_progress();
  return write_results(plan, ledger, files, context);
}

void announce(const Plan& plan) {
  for (const PlannedTask& task : plan.tasks) {
    for (const std::string& notice : task.data->notices) log_notice(notice);
    for (const std::string& notice : task.notices) log_notice(notice);
  }
}

}  // namespace assay::host
