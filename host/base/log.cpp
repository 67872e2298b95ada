#include "base/log.hpp"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <assay/text.hpp>
#include <mutex>
#include <set>
#include <sstream>

namespace assay::host {
namespace {

struct Terminal {
  std::shared_ptr<spdlog::logger> logger = spdlog::stderr_color_mt("assay");
  std::recursive_mutex mutex;
  std::set<std::string> said;
  bool shows_bar = false;

  Terminal() { logger->set_pattern("%^%l%$: %v"); }
};

Terminal& terminal() {
  static Terminal instance;
  return instance;
}

void write(spdlog::level::level_enum level, const std::string& message) {
  const std::scoped_lock lock(terminal().mutex);
  if (!terminal().logger->should_log(level)) return;
  clear_progress();
  std::istringstream lines(message);
  for (std::string line; std::getline(lines, line);) terminal().logger->log(level, "{}", printable(line));
}

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

void set_verbosity(Verbosity verbosity) {
  constexpr std::array levels{spdlog::level::err, spdlog::level::info, spdlog::level::debug};
  terminal().logger->set_level(levels.at(static_cast<std::size_t>(verbosity)));
}

void log_error(const std::string& message) { write(spdlog::level::err, message); }
void log_info(const std::string& message) { write(spdlog::level::info, message); }
void log_debug(const std::string& message) { write(spdlog::level::debug, message); }

void log_notice(const std::string& message) {
  const std::scoped_lock lock(terminal().mutex);
  if (terminal().said.insert(message).second) write(spdlog::level::warn, message);
}

void show_progress(double share_done, double seconds, const std::string& label) {
  static const bool on_terminal = isatty(STDERR_FILENO) != 0;
  if (!on_terminal || seconds < 0.3 || !terminal().logger->should_log(spdlog::level::info)) return;
  const std::scoped_lock lock(terminal().mutex);
  constexpr std::size_t width = 24;
  const auto filled = static_cast<std::size_t>(std::clamp(share_done, 0.0, 1.0) * width);
  const std::string left = share_done > 0 ? ", about " + duration_text(seconds / share_done - seconds) + " left" : "";
  fmt::print(stderr, "\r[{}{}] {}{}\x1b[K", std::string(filled, '#'), std::string(width - filled, '-'), label, left);
  terminal().shows_bar = true;
}

void clear_progress() {
  const std::scoped_lock lock(terminal().mutex);
  if (std::exchange(terminal().shows_bar, false)) fmt::print(stderr, "\r\x1b[K");
}

}  // namespace assay::host
