#include "base/threads.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/util/memory.hpp>
#include <optional>

#include "base/log.hpp"

#ifdef ASSAY_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>

#endif

namespace assay::host {
namespace {

#ifdef ASSAY_THREAD_SANITIZER
void happens_before(void* event) { __tsan_release(event); }
void happens_after(void* event) { __tsan_acquire(event); }
#else
void happens_before(void* /*event*/) {}
void happens_after(void* /*event*/) {}
#endif

template <class Action>
struct AtExit {
  Action action;
  ~AtExit() { action(); }
};

/// oneTBB's state exists only between the first parallel loop and `stop_threads`.
struct Pool {
  std::size_t threads = available_cores();
  std::optional<tbb::global_control> limit;
  std::mutex mutex;

  void start() {
    const std::scoped_lock lock(mutex);
    if (!limit) limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
};

Pool& pool() {
  static Pool instance;
  return instance;
}

}  // namespace

std::size_t thread_limit() { return pool().threads; }

void limit_threads(std::size_t count) {
  stop_threads();
  pool().threads = count;
}

void stop_threads() {
  if (!pool().limit) return;
  tbb::task_scheduler_handle scheduler{tbb::attach{}};
  pool().limit.reset();
  if (!tbb::finalize(scheduler, std::nothrow)) throw Error("the threads could not be stopped");
}

void PoolServices::parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) const {
  if (count < 2 || pool().threads == 1) return Services::parallel_for(count, body);
  pool().start();
  char start = 0;
  char end = 0;
  const auto turn = [&](std::size_t i) {
    happens_after(&start);
    const AtExit finish{[&] { happens_before(&end); }};
    body(i);
  };
  happens_before(&start);
  const AtExit join{[&] { happens_after(&end); }};
  // Isolated, so that a waiting thread takes up no outer task while its thread-local memory is in use.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, turn); });
}

void PoolServices::notice(const std::string& message) const {
  const std::scoped_lock lock(mutex_);
  const auto place = std::ranges::lower_bound(notices_, message);
  if (place == notices_.end() || *place != message) notices_.insert(place, message);
}

void PoolServices::debug(const std::string& message) const { log_debug(message); }

std::vector<std::string> PoolServices::take_notices() const {
  const std::scoped_lock lock(mutex_);
  return std::exchange(notices_, {});
}

}  // namespace assay::host
