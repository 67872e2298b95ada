#include <sys/mman.h>

#include <algorithm>
#include <assay/buffer.hpp>
#include <cstdlib>
#include <new>

namespace assay {

std::shared_ptr<void> allocate(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const bool large = bytes >= huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? huge_page : alignof(std::max_align_t), std::max<std::size_t>(bytes, 1)) != 0) {
    throw std::bad_alloc();
  }
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);  // Only advice, so a refusal does no harm.
  return {memory, std::free};
}

}  // namespace assay
