// Follows the manual's pages as a reader would. A block whose first line is a comment with a file's name is saved as
// that file, a block of `sh` is run, and each line of a block of `text` must be in what the last one printed.
#include <assay/files.hpp>
#include <regex>
#include <sstream>

#include "support/program.hpp"

namespace assay::test {
namespace {

struct Block {
  std::string language;
  std::string text;
};

std::string page_text(const std::string& page) {
  return std::string(read_file(source_path("docs/" + page + ".md")).bytes);
}

std::vector<Block> blocks_of(const std::string& page) {
  std::vector<Block> blocks;
  std::istringstream lines(page_text(page));
  bool is_inside = false;
  for (std::string line; std::getline(lines, line);) {
    const bool is_fence = line.starts_with("```");
    if (is_fence && !is_inside) blocks.push_back({line.substr(3)});
    if (is_inside && !is_fence) blocks.back().text += line + "\n";
    is_inside = is_inside != is_fence;
  }
  return blocks;
}

class Docs : public testing::TestWithParam<std::string> {};

TEST_P(Docs, ExamplesRunAndPrintWhatThePageShows) {
  const Scratch folder;
  folder.output("ln -s " + source_path("pipelines"));
  std::string printed;
  int commands = 0;
  for (const auto& [language, text] : blocks_of(GetParam())) {
    if (std::smatch name; std::regex_search(text, name, std::regex(R"(^(?:#|//) ([\w/-]+\.\w+)\n)")))
      folder.write(name[1], text);
    if (language == "sh") {
      // Debian's Python has the packages that scripts/test installs.
      printed = folder.output("set -e; exec 2>&1; python3() { /usr/bin/python3 \"$@\"; }\n" + text);
      ++commands;
    }
    std::istringstream shown(language == "text" ? text : "");
    for (std::string line; std::getline(shown, line);)
      EXPECT_THAT(printed, HasSubstr(line.substr(0, line.find("..."))));
  }
  EXPECT_GT(commands, 0);
}

INSTANTIATE_TEST_SUITE_P(Docs, Docs,
                         testing::Values("tutorial", "experiments", "algorithms", "data", "models", "plugins", "sdk",
                                         "moving"),
                         [](const auto& page) { return page.param; });

TEST(Reference, IsWhatThePluginsSayOfThemselves) {
  EXPECT_TRUE(Scratch().output("assay plugins --markdown") == page_text("reference"))
      << "make it again: scripts/assay plugins --markdown > docs/reference.md";
}

}  // namespace
}  // namespace assay::test
