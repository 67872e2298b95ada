#pragma once

#include "dialect.hpp"

namespace deploy {

/// A query in stages. Each computes some named values, and passes on all that the one before has.
class Stages {
 public:
  Stages(const Dialect& sql, std::string from) : sql_(sql), from_(std::move(from)) {}

  /// Comes before all others, and passes on only these columns.
  void select(const std::vector<std::string>& columns);
  /// Names a value that is computed in a stage, counted from 0, and can be used in the later ones.
  std::string define(std::size_t stage, const char* stem, const std::string& expression);
  std::string query(const std::vector<std::string>& columns) const;

 private:
  const Dialect& sql_;
  std::string from_;
  std::vector<std::vector<std::string>> selections_;
  std::vector<std::vector<std::string>> definitions_;
  std::size_t names_ = 0;
};

/// In groups, since databases limit how deep an expression goes.
std::string chain_of(const std::vector<std::string>& parts, const char* link);

}  // namespace deploy
