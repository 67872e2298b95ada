#pragma once

#include <assay/util/value.hpp>
#include <optional>

namespace assay {

/// One parameter of an algorithm. Validation, help and the reference all come from this declaration.
struct Parameter {
  enum class Type : std::uint8_t {
    integer,
    number,
    flag,
    text,
    file,               ///< A path; in an experiment it is relative to the experiment's file.
    table,              ///< A resampler's file, whose rows the host appends to the task's.
    column,             ///< The name of one of the task's columns.
    time,               ///< A resampler's column that orders the rows, as `data.time` does.
    columns,            ///< Names or globs of the task's inputs.
    texts,              ///< A list.
    numbers_by_column,  ///< A map from column names to lists of numbers or dates.
    formulas,           ///< A map from new columns' names to expressions.
    steps,              ///< A pipeline, for `Context::fit`.
  };

  std::string name;
  Type type = Type::text;
  Value default_value;  ///< The default. Null leaves the choice to the algorithm, as `help` should say.
  std::string help;
  std::optional<double> minimum;
  std::optional<double> maximum;
  bool open_bounds = false;  ///< The bounds themselves are not allowed.
  std::vector<std::string> choices;
  bool is_required = false;
  /// What `assay check` gives a required parameter; for a file, its contents. Its tables have 120 rows, the inputs
  /// x1, x2 (numeric) and x3 (nominal), and a target y that is a number or one of the classes 0, 1 and 2.
  Value example;
  std::vector<std::string> aliases;  ///< What other tools call it, for the message that corrects them.

  Parameter at_least(double bound) const;
  Parameter between(double low, double high) const;
  Parameter strictly_between(double low, double high) const;
  Parameter also_called(std::vector<std::string> names) const;
  Parameter required(Value for_checks = {}) const;
};

Parameter integer(std::string name, Value default_value, std::string help);
Parameter number(std::string name, Value default_value, std::string help);
Parameter flag(std::string name, bool default_value, std::string help);
Parameter text(std::string name, Value default_value, std::string help);
/// The first choice is the default.
Parameter choice(std::string name, std::vector<std::string> choices, std::string help);
/// By default, the algorithms of these names with their own defaults.
Parameter steps(std::string name, const std::vector<std::string>& algorithms, std::string help);
Parameter parameter(std::string name, Parameter::Type type, std::string help);

/// What the parameter takes, in words: "a whole number of at least 1".
std::string expectation(const Parameter& parameter);
bool allows(const Parameter& parameter, const Value& value);

/// The checked values of all of an algorithm's parameters. Reading an undeclared one throws.
class Parameters {
 public:
  Parameters() = default;
  /// Fills in the defaults. Throws an Error for a value that is unknown, lacking or not allowed.
  Parameters(const std::vector<Parameter>& declared, const Value::Map& given);

  const Value& operator[](std::string_view name) const;
  bool has(std::string_view name) const { return !(*this)[name].is_null(); }
  bool flag(std::string_view name) const { return (*this)[name].flag(); }
  double number(std::string_view name) const { return (*this)[name].number(); }
  std::size_t count(std::string_view name) const { return static_cast<std::size_t>((*this)[name].integer()); }
  const std::string& text(std::string_view name) const { return (*this)[name].text(); }
  std::optional<double> optional_number(std::string_view name) const;
  const Value::Map& values() const { return values_; }

 private:
  Value::Map values_;
};

}  // namespace assay
