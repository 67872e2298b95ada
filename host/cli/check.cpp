#include <fmt/format.h>

#include <assay/text.hpp>
#include <cstdlib>
#include <iostream>

#include "base/child.hpp"
#include "base/log.hpp"
#include "check/checks.hpp"
#include "cli/commands.hpp"
#include "loader/library.hpp"

namespace assay::host {
namespace {

namespace fs = std::filesystem;

constexpr double seconds_for_a_check = 120;

std::shared_ptr<const fs::path> scratch_folder() {
  std::string name = fs::temp_directory_path() / "assay-check-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Error(name + ": cannot be made");
  return {new fs::path(name), [](const fs::path* path) {
            std::error_code ignored;
            fs::remove_all(*path, ignored);
            delete path;
          }};
}

/// Each check has a process of its own, so that one failure cannot cause the next. Returns why it failed.
std::string failure_of(const Check& check, bool in_process) {
  std::string failure;
  const auto run = [&](std::size_t /*index*/) {
    check.run();
    return std::string();
  };
  run_in_subprocess(1, run, {seconds_for_a_check, in_process},
                    [&](std::size_t, const Attempt& attempt) { failure = attempt.failure; });
  return failure;
}

}  // namespace

int check_command(const Options& options, const Catalog& catalog) {
  if (!fs::is_regular_file(options.name))
    throw Error(options.name + ": not a file; name the plugin's library, such as build/one-rule.so");
  const Catalog own({options.name});
  if (own.names(all_kinds()).empty()) throw Error(options.name + " provides no algorithm");
  Catalog all = catalog;
  const auto scratch = scratch_folder();
  std::size_t count = 0;
  std::size_t failures = 0;
  for (const std::string& name : own.names(all_kinds())) {
    const Subject subject{all, all.prefer(*own.find(name)), *scratch, options.data};
    if (subject.entry.kind == Kind::reader && options.data.empty())
      log_notice(name + " is only tried on bad files; name a good one with --data");
    for (const Check& check : checks_for(subject)) {
      const std::string title = name + "/" + check.name;
      if (!options.only.empty() && options.only != name && options.only != title) continue;
      const std::string cause = failure_of(check, options.in_process);
      ++count;
      failures += cause.empty() ? 0 : 1;
      if (cause.empty())
        std::cout << "ok      " << title << '\n';
      else
        std::cout << fmt::format("FAILED  {0}: {1}\n        repeat it: assay check {2} --only {0} --in-process{3}\n",
                                 title, printable(cause), options.name,
                                 options.data.empty() ? "" : " --data " + options.data);
    }
  }
  if (count == 0) throw Error(fmt::format("there is no check \"{}\"", options.only));
  std::cout << fmt::format("{} of {} passed.\n", count - failures, counted(count, "check"));
  return failures == 0 ? 0 : 1;
}

}  // namespace assay::host
