#include <algorithm>
#include <assay/memory.hpp>
#include <fstream>
#include <limits>
#include <string>

namespace assay {

std::size_t available_memory() {
  std::size_t available = std::numeric_limits<std::size_t>::max() / 2;
  std::ifstream machine("/proc/meminfo");
  for (std::string word; machine >> word;) {
    if (std::size_t kilobytes = 0; word == "MemAvailable:" && machine >> kilobytes) available = kilobytes * 1024;
  }
  std::ifstream group("/sys/fs/cgroup/memory.max");
  if (std::size_t limit = 0; group >> limit) available = std::min(available, limit);
  return available;
}

}  // namespace assay
