#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/data/meaning.hpp>
#include <assay/text.hpp>
#include <map>

#include "spellings.hpp"

namespace assay {
namespace {

using Texts = std::vector<std::string>;

const Texts truths{"1", "1.0", "true", "True", "TRUE"};
const Texts falsehoods{"0", "0.0", "false", "False", "FALSE"};

/// PostgreSQL's `t` and `f` are booleans only where nothing else is beside them, as `m` may be.
bool is_boolean(const Variable& variable) {
  return std::ranges::all_of(variable.levels, [](const std::string& level) {
    const std::string folded = normalized(without_last_zeros(level), true);
    return folded == "t" || folded == "f" ||
           std::ranges::count(truths, folded) + std::ranges::count(falsehoods, folded) > 0;
  });
}

/// The other ways in which programs and people write the category.
Texts likely_spellings(const std::string& level, bool boolean) {
  Texts texts = is_word(level) ? case_variants(level) : Texts{decomposed(level)};
  const std::string plain(without_last_zeros(level));
  texts.push_back(plain);
  if (!plain.empty() && plain.find_first_not_of("-0123456789") == std::string::npos) texts.push_back(plain + ".0");
  const std::string folded = normalized(plain, true);
  for (const auto& [words, letter] : {std::pair(&truths, "t"), std::pair(&falsehoods, "f")}) {
    if (std::ranges::count(*words, folded) == 0 && !(boolean && folded == letter)) continue;
    texts.insert(texts.end(), words->begin(), words->end());
    if (boolean) texts.emplace_back(letter);
  }
  return texts;
}

}  // namespace

CellMeaning::CellMeaning(Variable variable) : variable_(std::move(variable)), texts_(variable_.levels.size() + 1) {
  for (const std::string& text : variable_.notation.missing) add(text, missing_code());
  for (Code code = 0; code < missing_code(); ++code) add(variable_.levels[code], code);
  for (const auto& [text, code] : variable_.notation.spellings) add(text, code);
  for (const std::string& text : missing_spellings()) add(text, missing_code());
  if (variable_.type == Type::numeric) {
    for (const char* text : missing_among_numbers) add(text, missing_code());
  } else {
    add_guesses();
  }
}

void CellMeaning::add(const std::string& text, Code code) {
  if (codes_.emplace(text, code).second) texts_[code].push_back(text);
}

/// A spelling that two levels could claim goes to neither.
void CellMeaning::add_guesses() {
  const bool boolean = is_boolean(variable_);
  std::map<std::string, std::optional<Code>> claims;
  const auto claim = [&](const std::string& known, Code code) {
    for (std::string& text : likely_spellings(known, boolean)) {
      std::optional<Code>& owner = claims.try_emplace(std::move(text), code).first->second;
      if (owner != code) owner.reset();
    }
  };
  for (Code code = 0; code < missing_code(); ++code) claim(variable_.levels[code], code);
  for (const auto& [text, code] : variable_.notation.spellings) claim(text, code);
  for (const auto& [text, owner] : claims) {
    if (owner) add(text, *owner);
  }
}

std::optional<Code> CellMeaning::code_of(std::string_view cell) const {
  cell = trimmed(cell);
  for (const std::string_view text : {cell, without_last_zeros(cell)}) {
    if (const auto found = codes_.find(std::string(text)); found != codes_.end()) return found->second;
  }
  return std::nullopt;
}

std::vector<double> CellMeaning::missing_numbers() const {
  std::vector<double> numbers;
  if (variable_.type != Type::numeric) return numbers;
  for (const std::string& text : variable_.notation.missing) {
    const auto number = variable_.is_date ? parse_in_calendar(text, variable_.notation.dates, variable_)
                                          : parse_number(text, DecimalMark::point);
    if (number) numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace assay
