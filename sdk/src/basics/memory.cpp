#include <sched.h>

#include <algorithm>
#include <assay/util/memory.hpp>
#include <filesystem>
#include <fstream>
#include <limits>
#include <vector>

namespace assay {
namespace {

namespace fs = std::filesystem;

/// The folders of the process's control groups and of all above them, since a batch system limits one of those.
std::vector<fs::path> group_folders(const std::string& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::size_t start = line.find(':') + 1;
    const std::size_t end = line.find(':', start);
    const std::string controllers = line.substr(start, end - start);
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    fs::path folder = fs::path(root + "/sys/fs/cgroup") / (controllers.empty() ? "" : controller);
    folders.push_back(folder);
    for (const fs::path& part : fs::path(line.substr(end + 1)).relative_path()) folders.push_back(folder /= part);
  }
  return folders;
}

}  // namespace

std::size_t available_memory(const std::string& root) {
  std::size_t available = std::numeric_limits<std::size_t>::max() / 2;
  std::ifstream machine(root + "/proc/meminfo");
  for (std::string word; machine >> word;) {
    if (std::size_t kilobytes = 0; word == "MemAvailable:" && machine >> kilobytes) available = kilobytes * 1024;
  }
  for (const fs::path& folder : group_folders(root, "memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      if (std::size_t limit = 0; std::ifstream(folder / name) >> limit) available = std::min(available, limit);
    }
  }
  return available;
}

std::size_t available_cores(const std::string& root) {
  cpu_set_t allowed;
  long cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  for (const fs::path& folder : group_folders(root, "cpu")) {
    long quota = 0;
    long period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
      std::ifstream(folder / "cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
  }
  return static_cast<std::size_t>(cores);
}

}  // namespace assay
