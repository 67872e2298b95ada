// What the program does when a signal ends it.
#pragma once

#include <array>
#include <csignal>
#include <string>

namespace assay::host {

/// From now on, the two classes below have their effect.
void handle_signals();
/// Undoes that, in a child.
void reset_signals();

/// "crashed with signal 11, SIGSEGV (Segmentation fault)"
std::string crash_text(int signal);

/// While this lives, whatever ends the program removes the file.
class RemovedOnSignal {
 public:
  explicit RemovedOnSignal(std::string path);
  ~RemovedOnSignal();
  RemovedOnSignal(const RemovedOnSignal&) = delete;
  RemovedOnSignal& operator=(const RemovedOnSignal&) = delete;

 private:
  std::string path_;
};

/// While this lives, a crash ends the program with status 1 and a message that names the culprit. If a file is being
/// read, SIGBUS means that it was cut short under its mapping, and gives status 2.
class CrashReport {
 public:
  explicit CrashReport(const std::string& culprit, const std::string& file = "");
  ~CrashReport();
  CrashReport(const CrashReport&) = delete;
  CrashReport& operator=(const CrashReport&) = delete;

  /// Safe in a signal handler. Signal 0 stands for a call of exit().
  [[noreturn]] void end_program(int signal) const;

 private:
  std::array<std::string, NSIG> messages_;
  bool has_file_;
};

}  // namespace assay::host
