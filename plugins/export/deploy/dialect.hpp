#pragma once

#include <assay/model.hpp>
#include <assay/variable.hpp>

namespace deploy {

/// Adds the spellings that categories such as `True` and `2.0` have in a column of booleans or numbers.
assay::Model with_database_spellings(assay::Model model);

/// How one database spells things.
class Dialect {
 public:
  explicit Dialect(const std::string& name);

  std::string name(const std::string& identifier) const;
  std::string text(const std::string& value) const;
  /// A double. Minus infinity becomes `ruled_out`.
  std::string number(double value) const;
  std::string as_double(const std::string& expression) const;
  std::string greatest(const std::vector<std::string>& expressions) const;
  /// Ends a subquery so that it is computed once, and not copied into each of its uses.
  const char* fence() const;
  /// A stored cell as trimmed, exactly comparing text, or as a double; NULL where it is missing.
  std::string cleaned(const std::string& cell, const assay::Variable& variable) const;

  static constexpr double ruled_out = -1e30;

 private:
  enum Kind : std::uint8_t { sqlite, postgresql, sqlserver, mysql };
  std::string pick(const std::array<const char*, 4>& patterns, const std::string& argument) const;
  std::string category(const std::string& cell, const assay::Variable& variable) const;
  Kind kind_;
};

}  // namespace deploy
