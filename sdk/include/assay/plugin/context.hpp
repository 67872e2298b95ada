#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace assay {

class Value;
struct Model;
struct Sample;

/// SplitMix64. Unlike the distributions of <random>, it draws alike with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15ULL;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBULL;
    return bits ^ (bits >> 31U);
  }
  /// From 0 up to, but not including, 1.
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }
  std::size_t below(std::size_t bound) { return next() % bound; }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t state_;
};

/// What a program offers to algorithms. This base runs on one thread and says nothing.
/// Every member may be called from several threads at once.
class Services {
 public:
  virtual ~Services() = default;
  virtual void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) const {
    for (std::size_t i = 0; i < count; ++i) body(i);
  }
  virtual void notice(const std::string& /*message*/) const {}
  virtual void debug(const std::string& /*message*/) const {}
  virtual void progress(double /*share_done*/) const {}
  virtual void check_cancelled() const {}
  /// Only the host can; this base throws an Error.
  virtual Model fit(const Value& steps, const Sample& sample, std::uint64_t seed) const;
};

/// One step's access to threads, random numbers and the user.
class Context {
 public:
  /// Single-threaded and silent: for tests, and for programs that only predict.
  explicit Context(std::uint64_t seed = 1);
  Context(const Services& services, std::uint64_t seed) : services_(&services), random_(seed) {}

  /// Not thread-safe: draw a seed for each task before a parallel loop.
  Random& random() { return random_; }

  /// Calls `body(0)` to `body(count - 1)` in any order, and rethrows what one of them throws. Loops may
  /// nest. To get the same result on any number of threads, fix the work's division beforehand.
  void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) const {
    services_->parallel_for(count, body);
  }
  /// Calls `body(begin, end)` for consecutive blocks of `size` items.
  void parallel_blocks(std::size_t count, std::size_t size,
                       const std::function<void(std::size_t, std::size_t)>& body) const;
  /// This context where `steps` of simple work repay the cost of threads, and a serial one otherwise.
  const Context& sized_for(std::size_t steps) const;

  /// Something that the user should know. It is shown once, however many trials say it.
  void notice(const std::string& message) const { services_->notice(message); }
  void debug(const std::string& message) const { services_->debug(message); }
  void progress(double share_done) const { services_->progress(share_done); }
  /// Throws once the run is interrupted or the trial is out of time. Call it often in long loops.
  void check_cancelled() const { services_->check_cancelled(); }

  /// Fits the pipeline that a `steps` parameter holds, on any sample. The model reads that sample's inputs.
  /// Thread-safe.
  Model fit(const Value& steps, const Sample& sample, std::uint64_t seed) const;

  const Services& services() const { return *services_; }

 private:
  const Services* services_;
  Random random_;
};

}  // namespace assay
