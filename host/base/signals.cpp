#include "base/signals.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <assay/text.hpp>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <tuple>

namespace assay::host {
namespace {

constexpr std::array crashes{SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
constexpr std::array interruptions{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

std::atomic<const char*> draft = nullptr;
std::atomic<const CrashReport*> report = nullptr;

void remove_draft() {
  if (const char* path = draft) unlink(path);
}

void on_interruption(int signal) {
  remove_draft();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_crash(int signal) {
  if (const CrashReport* current = report) current->end_program(signal);
  on_interruption(signal);
}

void on_exit() {
  if (const CrashReport* current = report) current->end_program(0);
}

/// A signal that the caller ignores, as nohup does, stays ignored.
void handle(int signal, void (*handler)(int)) {
  if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
}

}  // namespace

void handle_signals() {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error like a full disk.
  for (const int signal : crashes) handle(signal, on_crash);
  for (const int signal : interruptions) handle(signal, on_interruption);
  std::atexit(on_exit);
}

void reset_signals() {
  draft = nullptr;
  report = nullptr;
}

std::string crash_text(int signal) {
  const char* name = sigabbrev_np(signal);
  return fmt::format("crashed with signal {}, SIG{} ({})", signal, name == nullptr ? "?" : name, strsignal(signal));
}

RemovedOnSignal::RemovedOnSignal(std::string path) : path_(std::move(path)) { draft = path_.c_str(); }

RemovedOnSignal::~RemovedOnSignal() { draft = nullptr; }

CrashReport::CrashReport(const std::string& culprit, const std::string& file) : has_file_(!file.empty()) {
  const std::string start = printable(has_file_ ? "error: " + file + ": " : "error: ");
  for (const int signal : crashes) messages_.at(signal) = fmt::format("{}{} {}\n", start, culprit, crash_text(signal));
  messages_[0] = start + culprit + " ended the program\n";
  if (has_file_) messages_[SIGBUS] = start + "the file changed while it was read\n";
  report = this;
}

CrashReport::~CrashReport() { report = nullptr; }

void CrashReport::end_program(int signal) const {
  static std::atomic_flag is_ending;
  while (is_ending.test_and_set()) pause();  // Another thread has met the same fault.
  remove_draft();
  std::ignore = write(STDERR_FILENO, messages_[signal].data(), messages_[signal].size());
  _exit(signal == SIGBUS && has_file_ ? 2 : 1);
}

}  // namespace assay::host
