#include <fmt/format.h>

#include <algorithm>
#include <assay/text.hpp>
#include <numeric>

namespace assay {
namespace {

std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

std::string bare_name(const std::string& name) {
  std::string letters = normalized(printable(name.substr(0, 100)), true);
  std::erase_if(letters, [](char byte) { return byte == '-' || byte == '_' || byte == '.' || byte == ' '; });
  return letters;
}

std::string suggestion(const std::string& unknown, const std::vector<std::string>& names) {
  if (names.empty()) return "";
  const std::string wanted = bare_name(unknown);
  const auto distance = [&](const std::string& name) { return edit_distance(wanted, bare_name(name)); };
  const std::string& nearest = *std::ranges::min_element(names, {}, distance);
  if (distance(nearest) <= (wanted.size() + 3) / 3) return fmt::format("; did you mean \"{}\"?", nearest);
  return "; choose from " + short_list(names, 24);
}

}  // namespace assay
