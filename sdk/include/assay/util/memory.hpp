// What the machine, and the control group of a container or a batch job, allow this process.
#pragma once

#include <cstddef>
#include <string>

namespace assay {

/// The bytes that it could still take. `root` is where /proc and /sys are.
std::size_t available_memory(const std::string& root = "");
/// The cores that it may run on, or fewer where its processor time is limited.
std::size_t available_cores(const std::string& root = "");

}  // namespace assay
