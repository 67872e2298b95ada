#include "execution/ledger.hpp"

#include <fmt/format.h>

#include "base/log.hpp"

namespace assay::host {

Ledger::Ledger(const Plan& plan, std::vector<std::uint64_t> keys, const std::filesystem::path& journal, bool fresh)
    : plan_(plan), keys_(std::move(keys)), journal_(journal, keys_, fresh) {
  for (std::size_t trial = 0; trial < keys_.size(); ++trial) {
    if (!journal_.contains(keys_[trial])) pending_.push_back(trial);
  }
  if (pending_.size() < keys_.size())
    log_info(
        fmt::format("{} of {} trials are saved from an earlier run", keys_.size() - pending_.size(), keys_.size()));
}

std::optional<std::size_t> Ledger::take() {
  for (; next_ < pending_.size(); ++next_, ++done_) {
    if (!failures_.contains(first_of_its_pipeline(pending_[next_]))) return pending_[next_++];
  }
  return std::nullopt;
}

void Ledger::finish(std::size_t trial, const std::string& result) {
  ++done_;
  const Trial what = plan_.trial(trial);
  log_debug(fmt::format("finished {} on {}, {}", what.pipeline.name, what.task.name,
                        what.is_refit() ? "all rows" : fmt::format("split {}", what.split + 1)));
  if (succeeded(result)) return journal_.add(keys_[trial], result);
  // Trials start in order, so the earliest failure is the same under any schedule.
  const auto [place, is_new] = failures_.emplace(first_of_its_pipeline(trial), std::pair(trial, result));
  if (trial < place->second.first) place->second = {trial, result};
}

int Ledger::tick(double under_way) {
  constexpr int milliseconds = 100;
  if (const double now = watch_.seconds(); now > drawn_at_ + milliseconds / 1000.0) {
    drawn_at_ = now;
    show_progress((static_cast<double>(done_) + under_way) / static_cast<double>(pending_.size()), now,
                  fmt::format("{} of {} trials", done_, pending_.size()));
  }
  return milliseconds;
}

std::vector<TrialResult> Ledger::results(const PlannedTask& task, std::size_t pipeline) const {
  const std::size_t first = task.first_trial + pipeline * task.trials_each();
  if (const auto failure = failures_.find(first); failure != failures_.end())
    return {from_bytes(failure->second.second)};
  std::vector<TrialResult> all;
  all.reserve(task.trials_each());
  for (std::size_t i = 0; i < task.trials_each(); ++i) all.push_back(from_bytes(journal_.read(keys_[first + i])));
  return all;
}

}  // namespace assay::host
