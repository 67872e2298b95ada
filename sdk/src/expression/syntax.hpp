#pragma once

#include <assay/model/expression.hpp>

namespace assay::operations {

/// An expression as it was written, before its names have a meaning.
struct Phrase {
  Operation operation = Operation::number;  ///< `opaque` stands for any function's name.
  std::size_t place = 0;                    ///< In bytes.
  std::string text;                         ///< A name, a text without its quotes, or a number.
  std::vector<Phrase> parts;
};

Phrase parse_phrase(std::string_view text);
/// Throws an Error that names the place in the text.
[[noreturn]] void fail_at(std::string_view text, std::size_t place, const std::string& what);

}  // namespace assay::operations
