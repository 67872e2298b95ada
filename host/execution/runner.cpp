#include "execution/runner.hpp"

#include <poll.h>

#include <algorithm>
#include <assay/text.hpp>
#include <assay/util/memory.hpp>

#include "execution/trial.hpp"
#include "execution/worker.hpp"

namespace assay::host {
namespace {

std::size_t worker_count(const Plan& plan, std::size_t trials, std::size_t threads, std::size_t memory) {
  constexpr std::size_t large_table = 4'000'000;
  constexpr std::size_t threads_for_large = 8;
  std::size_t cells = 0;
  for (const PlannedTask& task : plan.tasks) cells = std::max(cells, task.inputs.rows * task.inputs.width());
  // A trial needs about three copies of its table, at eight bytes a cell.
  const std::size_t fitting = memory / (24 * cells + 1);
  const bool few_and_large = cells >= large_table && trials < 4 * threads;
  return std::max<std::size_t>(1, std::min({trials, fitting, few_and_large ? threads / threads_for_large : threads}));
}

class Deadline final : public TrialServices {
 public:
  explicit Deadline(std::optional<double> seconds) : seconds_(seconds.value_or(infinity)) {}
  bool has_passed() const { return watch_.seconds() > seconds_; }
  void check_cancelled() const override {
    if (has_passed()) throw Error("stopped at the timeout of " + exact_text(seconds_) + " s");
  }

 private:
  double seconds_;
  Stopwatch watch_;
};

void run_in_workers(const Plan& plan, Queue& queue, std::size_t trials, std::size_t threads, std::size_t memory) {
  const std::size_t count = worker_count(plan, trials, threads, memory);
  std::vector<Worker> workers;
  workers.reserve(count);
  for (std::size_t i = 0; i < count; ++i) workers.emplace_back(plan, (threads + i) / count, memory / count);
  std::vector<pollfd> waits(count);
  while (true) {
    double under_way = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (const auto trial = workers[i].trial() ? std::nullopt : queue.take()) workers[i].start(*trial);
      waits[i] = {workers[i].trial() ? workers[i].descriptor() : -1, POLLIN, 0};
      under_way += workers[i].progress();
    }
    if (std::ranges::none_of(workers, [](const Worker& worker) { return worker.trial().has_value(); })) return;
    poll(waits.data(), count, queue.tick(under_way));
    for (std::size_t i = 0; i < count; ++i) {
      const std::optional<std::size_t> trial = workers[i].trial();
      if (!trial) continue;
      if (const auto result = waits[i].revents != 0 ? workers[i].collect() : workers[i].stop_if_late())
        queue.finish(*trial, *result);
    }
  }
}

void run_in_process(const Plan& plan, Queue& queue) {
  while (const auto trial = queue.take()) {
    const Deadline services(plan.experiment.timeout);
    TrialResult result = run_trial(plan, plan.trial(*trial), services);
    if (result.status == Status::failed && services.has_passed()) result.status = Status::timeout;
    queue.finish(*trial, to_bytes(result));
    queue.tick(0);
  }
}

}  // namespace

void run_trials(const Plan& plan, Queue& queue, std::size_t trials, const Allowance& allowance) {
  if (plan.in_process) return run_in_process(plan, queue);
  run_in_workers(plan, queue, trials, allowance.threads, available_memory() / allowance.ranks);
}

}  // namespace assay::host
