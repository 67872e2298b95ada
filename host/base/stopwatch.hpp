#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

namespace assay::host {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Counts only the time in which the program was not suspended. It must be read several times a second.
class RunningTime {
 public:
  double seconds() {
    constexpr double longest_gap = 0.5;
    total_ += std::min(std::exchange(since_reading_, {}).seconds(), longest_gap);
    return total_;
  }

 private:
  Stopwatch since_reading_;
  double total_ = 0;
};

}  // namespace assay::host
