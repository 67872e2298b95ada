#include <hwy/targets.h>

#include <cstdlib>
#include <string_view>

namespace {

/// ASSAY_VECTORS=avx2 or =none holds the vector code to narrower instructions, for tests and benchmarks.
[[gnu::constructor]] void limit_vector_targets() {
  const char* setting = std::getenv("ASSAY_VECTORS");
  const std::string_view widest = setting == nullptr ? "" : setting;
  // Highway gives the better targets the lower bits.
  if (widest == "avx2") hwy::DisableTargets(HWY_AVX2 - 1);
  if (widest == "none") hwy::DisableTargets(HWY_EMU128 - 1);
}

}  // namespace
