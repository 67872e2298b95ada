#pragma once

// Everything that goes to standard error.

#include <cstdint>
#include <string>

namespace assay::host {

enum class Verbosity : std::uint8_t { quiet, normal, verbose };

void set_verbosity(Verbosity verbosity);

/// The message may have several lines.
void log_error(const std::string& message);
/// Shown once, however often it is said.
void log_notice(const std::string& message);
void log_info(const std::string& message);
void log_debug(const std::string& message);

/// Draws a bar with the time left, on a terminal and for work that has already taken a moment.
void show_progress(double share_done, double seconds, const std::string& label);
void clear_progress();

}  // namespace assay::host
