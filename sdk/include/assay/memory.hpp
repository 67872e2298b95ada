#pragma once

#include <cstddef>

namespace assay {

/// The bytes that this process could still take, by the machine's and its control group's account.
std::size_t available_memory();

}  // namespace assay
