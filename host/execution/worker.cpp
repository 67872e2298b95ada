#include "execution/worker.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <assay/text.hpp>
#include <fstream>
#include <iostream>

#include "execution/trial.hpp"
#include "loader/library.hpp"

namespace assay::host {
namespace {

constexpr double longest_silence = 1800;

class WorkerServices final : public TrialServices {
 public:
  explicit WorkerServices(Pulse& pulse) : pulse_(pulse) {}

  void entering(const std::string& algorithm) const override {
    const std::scoped_lock lock(mutex_);
    pulse_.algorithm.at(algorithm.copy(pulse_.algorithm.data(), pulse_.algorithm.size() - 1)) = '\0';
    check_cancelled();
  }
  void progress(double share_done) const override {
    pulse_.progress = share_done;
    check_cancelled();
  }
  /// The parent cancels by ending the process, so this only tells it that the trial is alive.
  void check_cancelled() const override {
    if (!pulse_.beat.load(std::memory_order_relaxed)) pulse_.beat = true;
  }

 private:
  Pulse& pulse_;
  mutable std::mutex mutex_;
};

void limit_memory(std::size_t extra) {
  std::array<std::size_t, 6> pages{};  // The sixth figure is the data.
  std::ifstream usage("/proc/self/statm");
  for (std::size_t& figure : pages) usage >> figure;
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur, pages.back() * static_cast<std::size_t>(getpagesize()) + extra);
  if (usage) setrlimit(RLIMIT_DATA, &limit);
  std::ofstream("/proc/self/oom_score_adj") << 1000;  // If the kernel must end something, then this.
  // The next trial needs the same memory again, and would otherwise fault every page in anew.
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
}

/// The start of what has gone to standard output, which is a file in memory, since the last call.
std::string take_stray_output() {
  std::cout.flush();
  std::fflush(stdout);
  if (lseek(STDOUT_FILENO, 0, SEEK_CUR) <= 0) return "";
  std::string text(60, '\0');
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(0, pread(STDOUT_FILENO, text.data(), text.size(), 0))));
  if (ftruncate(STDOUT_FILENO, 0) == 0) lseek(STDOUT_FILENO, 0, SEEK_SET);
  return text;
}

void serve(const Plan& plan, const Channel& parent, Pulse& pulse) {
  dup2(memfd_create("stdout", 0), STDOUT_FILENO);
  const WorkerServices services(pulse);
  for (const Entry* entry : plan.algorithms()) open_library(entry->library);
  services.parallel_for(2, [](std::size_t) {});  // Starts any threads, which the first trial would be charged for.
  while (const auto message = parent.receive()) {
    const Trial trial = plan.trial(std::stoull(*message));
    TrialResult result = run_trial(plan, trial, services);
    if (const std::string stray = take_stray_output(); !stray.empty() && result.status == Status::ok) {
      std::vector<std::string> names;
      for (const Step& step : trial.pipeline.variants[0].chain) names.push_back(step.name());
      result = {Status::failed, fmt::format("a step of [{}] printed \"{}\" to standard output, which is for results; "
                                            "use context.debug() or standard error",
                                            join(names, ", "), printable(trimmed(stray)))};
    }
    parent.send(to_bytes(result));
  }
}

std::shared_ptr<Pulse> shared_pulse() {
  void* memory = mmap(nullptr, sizeof(Pulse), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return {new (memory) Pulse, [](Pulse* pulse) { munmap(pulse, sizeof(Pulse)); }};
}

}  // namespace

Worker::Worker(const Plan& plan, std::size_t threads, std::size_t memory)
    : plan_(plan), threads_(threads), memory_(memory), pulse_(shared_pulse()) {}

void Worker::start(std::size_t trial) {
  if (!child_) {
    child_ = std::make_unique<Child>([this](const Channel& parent) {
      limit_threads(threads_);
      limit_memory(memory_);
      serve(plan_, parent, *pulse_);
    });
  }
  trial_ = trial;
  pulse_->progress = 0;
  pulse_->algorithm.fill('\0');
  since_start_ = since_beat_ = {};
  child_->channel().send(std::to_string(trial));
}

std::string Worker::culprit() const {
  const std::string name(pulse_->algorithm.data(), strnlen(pulse_->algorithm.data(), pulse_->algorithm.size()));
  const Entry* entry = plan_.catalog->find(name);
  return entry == nullptr ? "the trial" : entry->with_plugin();
}

std::string Worker::collect() {
  trial_.reset();
  std::optional<std::string> result = child_->channel().receive();
  if (!result) result = to_bytes({Status::failed, culprit() + " " + child_->cause_of_death()});
  if (!succeeded(*result)) child_.reset();  // Whatever failed may have damaged the process.
  return std::move(*result);
}

std::optional<std::string> Worker::stop_if_late() {
  if (pulse_->beat.exchange(false)) since_beat_ = {};
  const std::optional<double> timeout = plan_.experiment.timeout;
  if (timeout ? since_start_.seconds() < *timeout : since_beat_.seconds() < longest_silence) return std::nullopt;
  child_.reset();
  trial_.reset();
  return to_bytes({Status::timeout,
                   timeout
                       ? fmt::format("{} was stopped at the timeout of {} s", culprit(), exact_text(*timeout))
                       : culprit() + " gave no sign of life for half an hour; to allow that, set `evaluate.timeout`"});
}

}  // namespace assay::host
