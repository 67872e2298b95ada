#pragma once

#include <optional>
#include <string>

namespace assay::host {

/// Messages between the ranks of an MPI job.
class Link {
 public:
  struct Message {
    int from = 0;
    std::string bytes;
  };

  virtual ~Link() = default;
  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// The ranks on this machine, which share its cores and memory.
  virtual int local_size() const = 0;
  virtual void send(int rank, const std::string& bytes) = 0;
  /// Waits no more than a moment.
  virtual std::optional<Message> receive() = 0;
  /// The orderly end. A rank that exits without it makes the launcher end the others.
  virtual void close() = 0;
};

}  // namespace assay::host
