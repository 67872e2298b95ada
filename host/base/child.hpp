#pragma once

// Child processes, in which plugin code can fail without harm.

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace assay::host {

/// One end of a connection that carries whole messages.
class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}
  int descriptor() const { return descriptor_; }
  /// False when the other end is gone.
  bool send(std::string_view message) const;
  /// Waits for a message. Empty when the other end is gone.
  std::optional<std::string> receive() const;
  /// Whether `receive` has something to return, at the latest after so long.
  bool wait(std::chrono::microseconds longest) const;

 private:
  int descriptor_;
};

/// A fork that runs `body`. It dies with its parent, and when this object does.
class Child {
 public:
  explicit Child(const std::function<void(const Channel&)>& body);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  const Channel& channel() const { return channel_; }
  /// After its channel has closed: why, as in "crashed with signal 11 (Segmentation fault)".
  std::string cause_of_death();

 private:
  pid_t pid_ = 0;
  Channel channel_{-1};
};

/// What the exception that is being handled says.
std::string current_error();

struct Attempt {
  std::string output;
  std::string failure;    ///< Empty when all went well.
  bool is_fatal = false;  ///< It ended or stalled the process, and did not just throw.
};

struct Isolation {
  double seconds_each = std::numeric_limits<double>::infinity();
  bool in_process = false;  ///< No isolation after all, as for a debugger.
};

/// Runs `work(0)` to `work(count - 1)` in a child, and in a new one after each fatal failure. `conclude` hears of each
/// in turn, while the child goes on.
void run_in_subprocess(std::size_t count, const std::function<std::string(std::size_t)>& work,
                       const Isolation& isolation, const std::function<void(std::size_t, const Attempt&)>& conclude);

/// Whether a thread runs that is neither the caller nor one of the pool, and that a fork would therefore lack.
bool has_foreign_threads();

}  // namespace assay::host
