#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "base/child.hpp"
#include "base/stopwatch.hpp"
#include "execution/plan.hpp"

namespace assay::host {

/// What a worker is doing, in memory that its parent can read even after it has died.
struct Pulse {
  std::array<char, 128> algorithm{};
  std::atomic<double> progress = 0;
  std::atomic<bool> beat = false;
};

/// A process that runs one trial at a time. It is forked from the host, and so shares its tables.
class Worker {
 public:
  /// `memory` is what it may take beyond what it starts with.
  Worker(const Plan& plan, std::size_t threads, std::size_t memory);

  std::optional<std::size_t> trial() const { return trial_; }
  int descriptor() const { return child_ ? child_->channel().descriptor() : -1; }
  double progress() const { return trial_ ? pulse_->progress.load() : 0; }

  void start(std::size_t trial);
  /// The trial's result, once `descriptor` can be read.
  std::string collect();
  /// Ends a trial that is out of time, and returns its result.
  std::optional<std::string> stop_if_late();

 private:
  std::string culprit() const;

  const Plan& plan_;
  std::size_t threads_;
  std::size_t memory_;
  std::shared_ptr<Pulse> pulse_;
  std::unique_ptr<Child> child_;
  std::optional<std::size_t> trial_;
  RunningTime since_start_;
  RunningTime since_beat_;
};

}  // namespace assay::host
