// What the formats for other programs share.
#pragma once

#include <assay/model.hpp>
#include <assay/parameters.hpp>
#include <ostream>

namespace deploy {

/// The texts, with their merged spellings, that a condition on categories lists: those that pass or, for `except`,
/// fail.
std::vector<std::string> listed_texts(const assay::Condition& condition, const assay::Variable& variable);
/// The texts that stand for a missing cell.
std::vector<std::string> missing_texts(const assay::Variable& variable);
/// The numbers that do, in a numeric column.
std::vector<double> missing_codes(const assay::Variable& variable);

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
