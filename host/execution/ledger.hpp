#pragma once

#include <map>

#include "base/stopwatch.hpp"
#include "execution/journal.hpp"
#include "execution/plan.hpp"
#include "execution/queue.hpp"
#include "execution/trial_result.hpp"

namespace assay::host {

/// Hands out, in order, the trials that the journal lacks, and keeps their results.
class Ledger final : public Queue {
 public:
  Ledger(const Plan& plan, std::vector<std::uint64_t> keys, const std::filesystem::path& journal, bool fresh);

  std::size_t left_to_run() const { return pending_.size() - next_; }
  std::optional<std::size_t> take() override;
  void finish(std::size_t trial, const std::string& result) override;
  int tick(double under_way) override;

  /// A pipeline's trials on one task, or only the first of them that failed. Thread-safe.
  std::vector<TrialResult> results(const PlannedTask& task, std::size_t pipeline) const;

 private:
  std::size_t first_of_its_pipeline(std::size_t trial) const { return trial - plan_.trial(trial).split; }

  const Plan& plan_;
  std::vector<std::uint64_t> keys_;
  Journal journal_;
  std::vector<std::size_t> pending_;
  std::size_t next_ = 0;
  std::size_t done_ = 0;
  /// By a pipeline's first trial. Failures are not journalled, so the next run tries them again.
  std::map<std::size_t, std::pair<std::size_t, std::string>> failures_;
  Stopwatch watch_;
  double drawn_at_ = 0;
};

}  // namespace assay::host
