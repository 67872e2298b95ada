#include "stages.hpp"

#include <fmt/format.h>

#include <assay/text.hpp>

namespace deploy {

using assay::join;

void Stages::select(const std::vector<std::string>& columns) { selections_.push_back(columns); }

std::string Stages::define(std::size_t stage, const char* stem, const std::string& expression) {
  if (definitions_.size() <= stage) definitions_.resize(stage + 1, {"*"});
  std::string name = fmt::format("assay_{}{}", stem, ++names_);
  definitions_[stage].push_back(expression + " AS " + name);
  return name;
}

std::string Stages::query(const std::vector<std::string>& columns) const {
  std::vector<std::string> parts;
  std::string from = from_;
  for (const auto* stages : {&selections_, &definitions_}) {
    for (const std::vector<std::string>& stage : *stages) {
      const std::string name = fmt::format("assay_stage{}", parts.size() + 1);
      parts.push_back(
          fmt::format("{} AS (\n  SELECT\n    {}\n  FROM {}{}\n)", name, join(stage, ",\n    "), from, sql_.fence()));
      from = name;
    }
  }
  return fmt::format("WITH {}\nSELECT\n  {}\nFROM {};\n", join(parts, ", "), join(columns, ",\n  "), from);
}

std::string chain_of(const std::vector<std::string>& parts, const char* link) {
  constexpr std::size_t group = 40;
  if (parts.size() <= group) return join(parts, link);
  std::vector<std::string> groups;
  for (std::size_t first = 0; first < parts.size(); first += group)
    groups.push_back("(" + join(std::span(parts).subspan(first, std::min(group, parts.size() - first)), link) + ")");
  return chain_of(groups, link);
}

}  // namespace deploy
