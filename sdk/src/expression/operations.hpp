// How each operation is written, and what it takes.
#pragma once

#include <array>
#include <assay/model/expression.hpp>

namespace assay::operations {

/// From the loosest to the tightest.
enum class Binding : std::uint8_t { any, all, negation, comparison, sum, product, sign, power, atom };

struct Syntax {
  std::string_view name;
  Binding binding = Binding::atom;
  std::size_t fewest = 1;  ///< Arguments.
  std::size_t most = 1;
};

inline constexpr std::size_t many = std::numeric_limits<std::size_t>::max();

/// In the order of `Operation`. The names are those of the model file too.
inline constexpr std::array<Syntax, static_cast<std::size_t>(Operation::opaque) + 1> table{
    {{"column", Binding::atom, 0, 0},
     {"number", Binding::atom, 0, 0},
     {"text", Binding::atom, 0, 0},
     {"+", Binding::sum, 1, many},
     {"-", Binding::sum, 2, 2},
     {"*", Binding::product, 1, many},
     {"/", Binding::product, 2, 2},
     {"^", Binding::power, 2, 2},
     {"negate", Binding::sign},
     {"<", Binding::comparison, 2, 2},
     {"<=", Binding::comparison, 2, 2},
     {">", Binding::comparison, 2, 2},
     {">=", Binding::comparison, 2, 2},
     {"=", Binding::comparison, 2, 2},
     {"!=", Binding::comparison, 2, 2},
     {"in", Binding::comparison, 2, many},
     {"and", Binding::all, 1, many},
     {"or", Binding::any, 1, many},
     {"not", Binding::negation},
     {"is missing", Binding::comparison},
     {"if", Binding::atom, 2, many},
     {"coalesce", Binding::atom, 2, many},
     {"ln"},
     {"exp"},
     {"sqrt"},
     {"abs"},
     {"min", Binding::atom, 2, many},
     {"max", Binding::atom, 2, many},
     {"above", Binding::atom, 2, 3},
     {"below", Binding::atom, 2, 3},
     {"year"},
     {"month"},
     {"day"},
     {"weekday"},
     {"hour"},
     {"opaque", Binding::atom, 0, many}}};

inline const Syntax& syntax_of(Operation operation) { return table.at(static_cast<std::size_t>(operation)); }

inline std::optional<Operation> named(std::string_view name) {
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (table.at(i).name == name) return static_cast<Operation>(i);
  }
  return std::nullopt;
}

/// Whether this argument of `if` is a test, and not a value.
inline bool is_test_of_choice(const Expression& choice, std::size_t argument) {
  return argument % 2 == 0 && argument + 1 < choice.arguments.size();
}

/// out = ln(in) or exp(in), which may be the same memory.
void natural_logs(std::span<const double> in, double* out);
void exponentials(std::span<const double> in, double* out);

}  // namespace assay::operations
