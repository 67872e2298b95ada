#pragma once

#include <array>
#include <string>
#include <vector>

namespace deploy {

/// How one database spells things.
class Dialect {
 public:
  enum Kind : std::uint8_t { sqlite, postgresql, sqlserver, mysql };

  explicit Dialect(const std::string& name);

  Kind kind() const { return kind_; }
  /// The pattern of this database, in the order of `Kind`, with the argument in place of each {0}.
  std::string pick(const std::array<const char*, 4>& patterns, const std::string& argument) const;

  std::string name(const std::string& identifier) const;
  /// Its parts are separated by points, and each may be quoted as in any of the databases.
  std::string table(const std::string& path) const;
  std::string text(const std::string& value) const;
  /// Separated by commas.
  std::string texts(const std::vector<std::string>& values) const;
  /// A double. Minus infinity becomes `ruled_out`.
  std::string number(double value) const;
  /// So that the text is compared byte by byte.
  std::string exactly(const std::string& text) const;
  std::string as_double(const std::string& expression) const;
  std::string greatest(const std::vector<std::string>& expressions) const;
  /// Ends a subquery so that it is computed once, and not copied into each of its uses.
  const char* fence() const;
  /// Throws an Error for an expression that is past the database's limit.
  void check_size(const std::string& expression) const;

  static constexpr double ruled_out = -1e30;

 private:
  Kind kind_;
};

}  // namespace deploy
