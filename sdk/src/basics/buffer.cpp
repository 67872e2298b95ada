#include <sys/mman.h>

#include <algorithm>
#include <assay/util/buffer.hpp>
#include <atomic>
#include <cstdlib>
#include <new>

namespace assay {

std::shared_ptr<void> allocate(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const bool large = bytes >= huge_page;
  // Columns that all began at the start of a huge page would have each row's cells in one set of the cache.
  static std::atomic<std::size_t> turn = 0;
  const std::size_t stagger = large ? turn++ % 61 * 4160 : 0;
  bytes += stagger;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? huge_page : alignof(std::max_align_t), std::max<std::size_t>(bytes, 1)) != 0) {
    throw std::bad_alloc();
  }
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);  // Only advice, so a refusal does no harm.
  return {std::shared_ptr<void>(memory, std::free), static_cast<char*>(memory) + stagger};
}

}  // namespace assay
