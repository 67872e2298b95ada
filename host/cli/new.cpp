#include <fmt/format.h>

#include <algorithm>
#include <assay/files.hpp>
#include <assay/text.hpp>
#include <regex>

#include "base/whole_file.hpp"
#include "cli/commands.hpp"
#include "loader/catalog.hpp"
#include "loader/library.hpp"

namespace assay::host {
namespace {

namespace fs = std::filesystem;

/// `one-rule` gives `OneRule`, and a suffix keeps that apart from the SDK's own names.
std::string class_name(const std::string& name, const std::string& kind) {
  std::string result;
  char before = '-';
  for (const char letter : name + "-" + kind) {
    if (letter != '-') result += before == '-' ? static_cast<char>(std::toupper(letter)) : letter;
    before = letter;
  }
  return result;
}

void check_request(const Options& options, const Catalog& catalog) {
  std::vector<std::string> kinds;
  for (const Kind kind : all_kinds()) kinds.emplace_back(name_of(kind));
  if (std::ranges::count(kinds, options.kind) == 0)
    throw Error(fmt::format("there is no kind \"{}\"{}", options.kind, suggestion(options.kind, kinds)));
  if (!is_plain_name(options.name) || std::isalpha(options.name[0]) == 0)
    throw Error("a plugin's name is lower-case words joined by hyphens, such as one-rule");
  const std::array reserved{"test",  "all",  "clean",   "install", "help", "package",
                            "assay", "each", "best-of", "skip",    "seed"};
  if (catalog.find(options.name) != nullptr || std::ranges::count(reserved, options.name) > 0)
    throw Error(fmt::format("the name \"{}\" is taken; choose another", options.name));
  if (fs::exists(options.name)) throw Error(fmt::format("{} is already there; choose another name", options.name));
}

}  // namespace

int new_command(const Options& options, const Catalog& catalog) {
  check_request(options, catalog);
  const fs::path from = installation() / "share/assay/template";
  const fs::path own = from / options.kind;
  const std::string& name = options.name;
  fs::create_directory(name);
  for (const auto& [source, file] : std::map<fs::path, std::string>{{from / "CMakeLists.txt", "CMakeLists.txt"},
                                                                    {from / "iris.csv", "iris.csv"},
                                                                    {own / "plugin.cpp", name + ".cpp"},
                                                                    {own / "test.cpp", "test.cpp"},
                                                                    {own / "experiment.yaml", "experiment.yaml"}}) {
    const std::string text = std::regex_replace(std::string(read_file(source).bytes), std::regex("my-plugin"), name);
    write_output(fs::path(name) / file, [&](std::ostream& out) {
      out << std::regex_replace(text, std::regex("MyPlugin"), class_name(name, options.kind));
    });
  }
  write_output("", [&](std::ostream& out) {
    out << fmt::format(
        "Wrote the {1} {0}/{0}.cpp. Build and try it:\n\n  cmake -S {0} -B {0}/build -DCMAKE_PREFIX_PATH='{2}'\n  "
        "cmake --build {0}/build --parallel\n  assay run {0}/experiment.yaml --plugins {0}/build\n",
        name, options.kind, installation().string());
    if (options.kind == "exporter")
      out << fmt::format("  assay export results/experiment/iris/cart.model.json --as {0} --plugins {0}/build\n", name);
    out << fmt::format("\nThen test it:\n\n  ctest --test-dir {0}/build\n  assay check {0}/build/{0}.so\n", name);
  });
  return 0;
}

}  // namespace assay::host
