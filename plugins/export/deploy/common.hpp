// What the formats for other programs share.
#pragma once

#include <assay/meaning.hpp>
#include <assay/model.hpp>
#include <assay/parameters.hpp>
#include <ostream>

namespace deploy {

/// The categories that a condition lists: those that pass or, for `except`, fail.
std::vector<std::string> listed_texts(const assay::Condition& condition, const assay::Variable& variable);
/// Empty when no decimal could find a meaning by losing its last zeros. Otherwise the texts that must keep theirs.
std::optional<std::vector<std::string>> decimals_to_spare(const assay::CellMeaning& meaning);

/// With the heaviest last. That one needs no test, since it also takes the rows that pass none.
std::vector<std::size_t> children_in_order(const assay::Tree& tree, std::size_t node);

/// Points that rise with the odds against the positive class.
struct Scale {
  double factor;
  double offset;

  static std::vector<assay::Parameter> parameters();
  explicit Scale(const assay::Parameters& given);
};

void write_sql(const assay::Model& model, const assay::Parameters& parameters, std::ostream& out);
void write_pmml(const assay::Model& model, std::ostream& out);

}  // namespace deploy
