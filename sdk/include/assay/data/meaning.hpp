#pragma once

#include <assay/data/column.hpp>
#include <optional>
#include <string_view>
#include <unordered_map>

namespace assay {

/// What a cell of new data means to a trained column. `predict`, SQL and PMML are all made from this one table, and
/// no other cell of the file has a say.
///
/// A cell is trimmed and looked up among `texts()`. A plain decimal that is not there is looked up again
/// `without_last_zeros`. Any other cell is a new category or, in a numeric column, a number.
class CellMeaning {
 public:
  explicit CellMeaning(Variable variable);

  const Variable& variable() const { return variable_; }
  Code missing_code() const { return static_cast<Code>(variable_.levels.size()); }
  /// For each level, and last for a missing cell, the texts that stand for it. No text is there twice.
  const std::vector<std::vector<std::string>>& texts() const { return texts_; }
  /// Empty for a new category.
  std::optional<Code> code_of(std::string_view cell) const;
  /// The numbers or dates that stand for a missing cell in a numeric column.
  std::vector<double> missing_numbers() const;

 private:
  void add(const std::string& text, Code code);
  void add_guesses();

  Variable variable_;
  std::vector<std::vector<std::string>> texts_;
  std::unordered_map<std::string, Code> codes_;
};

}  // namespace assay
