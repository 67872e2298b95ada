#include "parser.hpp"

#include <fmt/format.h>

#include <assay/data/cells.hpp>
#include <assay/error.hpp>
#include <assay/text.hpp>
#include <cmath>

namespace {

using namespace assay;

/// Names and categories may hold spaces and even "and", so they are recognised, longest first, and not cut out.
class Parser {
 public:
  Parser(const std::string& text, const Sample& sample) : text_(text), rest_(trimmed(text)), sample_(sample) {
    for (const Column& column : sample.inputs.columns) names_.push_back(column.name());
  }

  Rule rule() {
    Rule rule;
    if (!take("otherwise")) {
      take("if");
      if (!take("always")) {
        do {
          rule.when.push_back(condition());
        } while (take("and"));
      }
      expect("then");
    }
    if (const std::string_view before = rest_; !take(sample_.target.name()) || !take("=")) rest_ = before;
    if (sample_.target.is_numeric())
      rule.estimate = {value(sample_.target.variable())};
    else
      rule.then = static_cast<Code>(value(sample_.target.variable()));
    if (!rest_.empty() && !rest_.starts_with('(')) fail("the end of the rule");
    return rule;
  }

 private:
  [[noreturn]] void fail(const std::string& wanted) const {
    throw Error(fmt::format("in the rule \"{}\", expected {} at \"{}\"", text_, wanted, rest_));
  }

  static bool is_letter(char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' ||
           static_cast<unsigned char>(byte) >= 0x80;
  }

  bool starts_with(std::string_view word, bool exactly) const {
    const std::string_view start = rest_.substr(0, word.size());
    if (word.empty() || (rest_.size() > word.size() && is_letter(word.back()) && is_letter(rest_[word.size()])))
      return false;
    return exactly || valid_utf8_length(start) < start.size() ? start == word
                                                              : normalized(start, true) == normalized(word, true);
  }

  bool take(std::string_view word) {
    if (!starts_with(word, false)) return false;
    rest_ = trimmed(rest_.substr(word.size()));
    return true;
  }

  void expect(const std::string& word) {
    if (!take(word)) fail("\"" + word + "\"");
  }

  std::optional<std::size_t> take_one_of(const std::vector<std::string>& words) {
    std::optional<std::size_t> best;
    for (const bool exactly : {true, false}) {
      for (std::size_t i = 0; i < words.size(); ++i)
        best = starts_with(words[i], exactly) && (!best || words[i].size() > words[*best].size()) ? i : best;
    }
    if (best) take(words[*best]);
    return best;
  }

  double value(const Variable& variable) {
    if (variable.type != Type::numeric) {
      if (const auto level = take_one_of(variable.levels)) return static_cast<double>(*level);
      std::vector<std::string> quoted = variable.levels;
      for (std::string& level : quoted) level = '"' + level + '"';
      if (const auto level = take_one_of(quoted)) return static_cast<double>(*level);
      fail(fmt::format("a value of {} ({})", variable.name, short_list(variable.levels)));
    }
    std::string_view word = rest_.substr(0, rest_.find_first_not_of("0123456789+-.:eE"));
    if (variable.is_date && variable.calendar == Calendar::dates && rest_.size() >= 19 && rest_[13] == ':')
      word = rest_.substr(0, 19);
    const auto number = variable.is_date ? parse_moment(word) : parse_number(word, DecimalMark::point);
    if (!number) fail(variable.is_date ? "a date such as 2024-03-01" : "a number");
    rest_ = trimmed(rest_.substr(word.size()));
    return *number;
  }

  /// An interval is open below, so "x >= 3" starts just under 3.
  static double just_below(double number) { return std::nextafter(number, -infinity); }

  Condition condition() {
    if (!rest_.starts_with('(') || Parser(*this).take_one_of(names_)) return plain_condition();
    expect("(");
    Condition found = plain_condition();
    for (const char* word : {"or", "missing", ")"}) expect(word);
    found.missing = true;
    return found;
  }

  Condition plain_condition() {
    if (const auto column = take_one_of(names_)) return test_on(*column);
    // In "3 < x <= 5" the column says how to read the value before it.
    Parser ahead = *this;
    ahead.rest_ = rest_.substr(std::min(rest_.find('<'), rest_.size()));
    const bool closed = ahead.take("<=");
    const auto column = closed || ahead.take("<") ? ahead.take_one_of(names_) : std::nullopt;
    if (!column) fail("one of the inputs (" + short_list(names_) + ")");
    const double low = value(sample_.inputs[*column].variable());
    rest_ = ahead.rest_;
    Conjunction both{Condition::above(*column, closed ? just_below(low) : low)};
    narrow(both, test_on(*column));
    return both[0];
  }

  Condition test_on(std::size_t column) {
    const Variable& variable = sample_.inputs[column].variable();
    if (take("is missing")) return Condition::is_missing(column);
    if (take("is not missing")) return Condition::is_present(column);
    if (variable.type != Type::nominal) {
      if (take("<=")) return Condition::at_most(column, value(variable));
      if (take(">=")) return Condition::above(column, just_below(value(variable)));
      if (take("<")) return Condition::at_most(column, just_below(value(variable)));
      if (take(">")) return Condition::above(column, value(variable));
    }
    if (variable.type == Type::numeric) {
      if (!take("=")) fail("<=, <, >, >=, = or \"is missing\"");
      return Condition::equals(column, value(variable));
    }
    if (take("=")) return Condition::among(column, levels(variable, false));
    if (take("!=")) return Condition::except(column, levels(variable, false));
    if (take("in")) return Condition::among(column, levels(variable, true));
    if (take("not in")) return Condition::except(column, levels(variable, true));
    fail("=, !=, in, not in or \"is missing\"");
  }

  std::vector<Code> levels(const Variable& variable, bool several) {
    if (several) expect("{");
    std::vector<Code> codes{static_cast<Code>(value(variable))};
    while (several && take(",")) codes.push_back(static_cast<Code>(value(variable)));
    if (several) expect("}");
    return codes;
  }

  const std::string& text_;
  std::string_view rest_;
  const Sample& sample_;
  std::vector<std::string> names_;
};

}  // namespace

Rule parse_rule(const std::string& text, const Sample& sample) { return Parser(text, sample).rule(); }
