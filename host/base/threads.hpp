#pragma once

#include <assay/plugin/context.hpp>
#include <mutex>
#include <string>
#include <vector>

namespace assay::host {

/// The pool's size: by default, all the cores that the process may use.
std::size_t thread_limit();
/// For the whole process, from now on.
void limit_threads(std::size_t count);
/// Ends the pool's threads, which a fork would not copy. The next parallel loop starts them again.
void stop_threads();

/// Runs loops on the process's thread pool, and keeps what algorithms say.
class PoolServices : public Services {
 public:
  void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) const override;
  void notice(const std::string& message) const override;
  void debug(const std::string& message) const override;

  /// The distinct notices since the last call, in an order that no schedule changes.
  std::vector<std::string> take_notices() const;

 private:
  mutable std::mutex mutex_;
  mutable std::vector<std::string> notices_;
};

}  // namespace assay::host
