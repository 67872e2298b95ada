#include "base/hash.hpp"

#include <xxhash.h>

namespace assay::host {

Hash& Hash::add(std::span<const std::byte> bytes) {
  value_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), value_);
  return *this;
}

}  // namespace assay::host
