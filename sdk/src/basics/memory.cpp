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
  // A batch system limits a group somewhere above this process's own.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_unified = line.starts_with("0::");
    if (!is_unified && line.find(":memory:") == std::string::npos) continue;
    const std::string root = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::string path = line.substr(line.find(":/") + 1) + "/"; !path.empty();
         path.resize(path.substr(0, path.size() - 1).rfind('/') + 1)) {
      std::ifstream file(root + path + (is_unified ? "memory.max" : "memory.limit_in_bytes"));
      if (std::size_t limit = 0; file >> limit) available = std::min(available, limit);
    }
  }
  return available;
}

}  // namespace assay
