#pragma once

#include <optional>
#include <string>

namespace assay::host {

/// Where a machine's workers get their trials and leave the results.
class Queue {
 public:
  virtual ~Queue() = default;
  virtual std::optional<std::size_t> take() = 0;
  virtual void finish(std::size_t trial, const std::string& result) = 0;
  /// Called while trials run, with the sum of the shares of them that are done. Returns the
  /// milliseconds within which it wants the next call.
  virtual int tick(double /*under_way*/) { return 100; }
};

}  // namespace assay::host
