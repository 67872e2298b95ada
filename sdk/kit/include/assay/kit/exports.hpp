// What the formats for other programs share.
#pragma once

#include <assay/data/meaning.hpp>
#include <assay/model/model.hpp>
#include <assay/parameters.hpp>
#include <ostream>

namespace assay::kit {

/// The categories that a condition lists: those that pass or, for `except`, fail.
std::vector<std::string> listed_texts(const Condition& condition, const Variable& variable);
/// Empty when no decimal could find a meaning by losing its last zeros. Otherwise the texts that must keep theirs.
std::optional<std::vector<std::string>> decimals_to_spare(const CellMeaning& meaning);

/// With the heaviest last. That one needs no test, since it also takes the rows that pass none.
std::vector<std::size_t> children_in_order(const Tree& tree, std::size_t node);

/// Points that rise with the odds against the positive class.
struct PointsScale {
  double factor;
  double offset;

  /// An exporter's own parameters, followed by `points`, `odds` and `pdo`.
  static std::vector<Parameter> parameters(std::vector<Parameter> own);
  explicit PointsScale(const Parameters& given);
};

}  // namespace assay::kit
