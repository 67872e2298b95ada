// An operation at a time, over blocks of rows that fit in the first cache. A text is its number in a dictionary.
#include <algorithm>
#include <assay/error.hpp>
#include <chrono>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>
#include <unordered_map>

#include "expression/operations.hpp"

namespace assay {
namespace {

constexpr std::size_t block_rows = 512;
constexpr std::size_t task_rows = 32 * block_rows;

double defined(double number) { return std::abs(number) < infinity ? number : missing_number; }

double part_of_date(Operation part, double days) {
  constexpr double calendar_reach = 1e7;  // The days that std::chrono's years cover.
  constexpr double rounding = 1e-7;
  if (!(std::abs(days) < calendar_reach)) return missing_number;
  if (part == Operation::hour) return std::floor((days - std::floor(days)) * 24 + rounding);
  const std::chrono::sys_days day{std::chrono::days(static_cast<int>(std::floor(days)))};
  if (part == Operation::weekday) return std::chrono::weekday(day).iso_encoding();
  const std::chrono::year_month_day date(day);
  if (part == Operation::year) return static_cast<int>(date.year());
  return part == Operation::month ? static_cast<unsigned>(date.month()) : static_cast<unsigned>(date.day());
}

/// The texts of an expression and of its columns. Those that it can give come first.
class Dictionary {
 public:
  Dictionary(const Expression& expression, const Table& table) : table_(table) {
    add_results(expression);
    results = texts_;
    visit_nodes(expression, [this](const Expression& node) { add(node); });
  }

  double number_of(const std::string& text) const { return numbers_.at(text); }
  const std::vector<double>& numbers_by_code(std::size_t column) const { return by_code_.at(column); }

  std::vector<std::string> results;

 private:
  double intern(const std::string& text) {
    const auto [place, is_new] = numbers_.emplace(text, texts_.size());
    if (is_new) texts_.push_back(text);
    return place->second;
  }

  void add(const Expression& node) {
    if (node.operation == Operation::text) intern(node.text);
    if (node.operation != Operation::column || table_[node.column].is_numeric() || by_code_.contains(node.column))
      return;
    std::vector<double>& numbers = by_code_[node.column];
    for (const std::string& level : table_[node.column].variable().levels) numbers.push_back(intern(level));
    numbers.push_back(missing_number);
  }

  void add_results(const Expression& node) {
    add(node);
    for (std::size_t i = 0; i < node.arguments.size(); ++i) {
      if (node.operation == Operation::coalesce ||
          (node.operation == Operation::choice && !operations::is_test_of_choice(node, i)))
        add_results(node.arguments[i]);
    }
  }

  const Table& table_;
  std::vector<std::string> texts_;
  std::unordered_map<std::string, double> numbers_;
  std::map<std::size_t, std::vector<double>> by_code_;
};

class Evaluator {
 public:
  Evaluator(const Table& table, const Dictionary& dictionary) : table_(table), dictionary_(dictionary) {}

  void write(const Expression& expression, std::size_t first, std::span<double> out) {
    first_ = first;
    size_ = out.size();

    const double* cells = value(expression, out.data());
    each(cells, out.data(), [](double cell) { return defined(cell); });
  }

 private:
  /// Room for one block's values, until it goes out of scope.
  struct Scratch {
    explicit Scratch(Evaluator& evaluator) : owner(evaluator) {
      if (owner.in_use_ == owner.blocks_.size()) owner.blocks_.emplace_back();
      cells = owner.blocks_[owner.in_use_++].data();
    }
    ~Scratch() { --owner.in_use_; }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    Evaluator& owner;
    double* cells;
  };

  double constant_of(const Expression& node) const {
    return node.operation == Operation::text ? dictionary_.number_of(node.text) : node.number;
  }

  const double* cells_of(std::size_t column, double* out) const {
    if (table_[column].is_numeric()) return table_[column].numbers().data() + first_;
    const std::vector<double>& numbers = dictionary_.numbers_by_code(column);
    table_[column].codes().visit([&](auto codes) {
      for (std::size_t i = 0; i < size_; ++i) out[i] = numbers[codes[first_ + i]];
    });
    return out;
  }

  template <class Function>
  const double* each(const double* in, double* out, const Function& function) const {
    for (std::size_t i = 0, size = size_; i < size; ++i) out[i] = function(in[i]);
    return out;
  }

  template <class Function>
  const double* combine(const double* left, const Expression& argument, double* out, const Function& function) {
    if (argument.operation == Operation::number || argument.operation == Operation::text)
      return each(left, out, [&, right = constant_of(argument)](double cell) { return function(cell, right); });
    const Scratch scratch(*this);
    const double* right = value(argument, scratch.cells);
    for (std::size_t i = 0, size = size_; i < size; ++i) out[i] = function(left[i], right[i]);
    return out;
  }

  template <class Function>
  const double* fold(const Expression& node, double* out, const Function& function) {
    const double* left = value(node.arguments[0], out);
    for (const Expression& argument : std::span(node.arguments).subspan(1))
      left = combine(left, argument, out, function);
    return left;
  }

  template <class Comparison>
  const double* compare(const Expression& node, double* out, const Comparison& holds) {
    return fold(node, out,
                [&](double a, double b) { return (holds(a, b) ? 1.0 : 0.0) + (a * 0 + b * 0); });  // NaN stays.
  }

  const double* power(const Expression& node, double* out) {
    if (node.arguments[1].operation == Operation::number && node.arguments[1].number == 2)
      return each(value(node.arguments[0], out), out, [](double x) { return x * x; });
    return fold(node, out,
                [](double a, double b) { return std::isunordered(a, b) ? missing_number : defined(std::pow(a, b)); });
  }

  const double* among(const Expression& node, double* out) {
    std::vector<double> listed;
    for (const Expression& item : std::span(node.arguments).subspan(1)) listed.push_back(constant_of(item));
    std::ranges::sort(listed);
    return each(value(node.arguments[0], out), out,
                [&](double x) { return std::isnan(x) ? x : std::ranges::binary_search(listed, x); });
  }

  /// Backwards, so that the first test that is true has the last word.
  const double* choice(const Expression& node, double* out) {
    const Scratch tests(*this);
    const Scratch values(*this);
    const double* rest = value(node.arguments.size() % 2 == 1 ? node.arguments.back() : constant(missing_number), out);
    for (std::size_t branch = node.arguments.size() / 2; branch-- > 0; rest = out) {
      const double* test = value(node.arguments[2 * branch], tests.cells);
      const double* then = value(node.arguments[2 * branch + 1], values.cells);
      for (std::size_t i = 0, size = size_; i < size; ++i) {
        const double chosen = then[i];
        const double other = rest[i];
        out[i] = test[i] == 1 ? chosen : other;
      }
    }
    return out;
  }

  const double* ramp(const Expression& node, double* out) {
    const double sign = node.operation == Operation::above ? 1 : -1;
    const double* cells = value(node.arguments[0], out);
    if (node.arguments.size() == 3)
      cells = combine(cells, node.arguments[2], out,
                      [sign](double x, double stop) { return (sign * x > sign * stop ? stop : x) + stop * 0; });
    return combine(cells, node.arguments[1], out,
                   [sign](double x, double start) { return std::max(sign * (x - start), 0.0) + 0.0; });
  }

  const double* opaque(const Expression& node, double* out) {
    if (!node.call->function) throw Error("an opaque transform predicts only with its plugin");
    std::deque<Scratch> scratches;
    std::vector<std::span<const double>> arguments;
    for (const Expression& argument : node.arguments)
      arguments.emplace_back(value(argument, scratches.emplace_back(*this).cells), size_);
    node.call->function->evaluate(arguments, {out, size_});
    return each(out, out, defined);
  }

  const double* test(const Expression& node, double* out) {
    switch (node.operation) {
      case Operation::less: return compare(node, out, std::less());
      case Operation::at_most: return compare(node, out, std::less_equal());
      case Operation::greater: return compare(node, out, std::greater());
      case Operation::at_least: return compare(node, out, std::greater_equal());
      case Operation::equal: return compare(node, out, std::equal_to());
      case Operation::unequal: return compare(node, out, std::not_equal_to());
      case Operation::among: return among(node, out);
      case Operation::all: return fold(node, out, [](double a, double b) { return a == 0 || b == 0 ? 0 : a * b; });
      case Operation::any: return fold(node, out, [](double a, double b) { return a == 1 || b == 1 ? 1 : a + b; });
      case Operation::negation: return each(value(node.arguments[0], out), out, [](double x) { return 1 - x; });
      default: return each(value(node.arguments[0], out), out, [](double x) { return std::isnan(x) ? 1.0 : 0.0; });
    }
  }

  const double* function(Operation operation, const double* in, double* out) const {
    switch (operation) {
      case Operation::negate: return each(in, out, std::negate());
      case Operation::sqrt: return each(in, out, [](double x) { return std::sqrt(x); });
      case Operation::abs: return each(in, out, [](double x) { return std::abs(x); });
      case Operation::ln: operations::natural_logs({in, size_}, out); return out;
      case Operation::exp: operations::exponentials({in, size_}, out); return out;
      default: return each(in, out, [operation](double days) { return part_of_date(operation, days); });
    }
  }

  /// The block's values, either in `out` or where the table has them.
  const double* value(const Expression& node, double* out) {
    if (is_test(node.operation)) return test(node, out);
    switch (node.operation) {
      case Operation::column: return cells_of(node.column, out);
      case Operation::number:
      case Operation::text: std::fill_n(out, size_, constant_of(node)); return out;
      case Operation::add: return fold(node, out, std::plus());
      case Operation::subtract: return fold(node, out, std::minus());
      case Operation::multiply: return fold(node, out, std::multiplies());
      case Operation::divide: return fold(node, out, [](double a, double b) { return defined(a / b); });
      case Operation::power: return power(node, out);
      case Operation::choice: return choice(node, out);
      case Operation::coalesce: return fold(node, out, [](double a, double b) { return std::isnan(a) ? b : a; });
      case Operation::min: return fold(node, out, [](double a, double b) { return std::min(a, b) + b * 0; });
      case Operation::max: return fold(node, out, [](double a, double b) { return std::max(a, b) + b * 0; });
      case Operation::above:
      case Operation::below: return ramp(node, out);
      case Operation::opaque: return opaque(node, out);
      default: return function(node.operation, value(node.arguments[0], out), out);
    }
  }

  const Table& table_;
  const Dictionary& dictionary_;
  std::deque<std::array<double, block_rows>> blocks_;
  std::size_t in_use_ = 0;
  std::size_t first_ = 0;
  std::size_t size_ = 0;
};

Buffer<double> values_of(const Expression& expression, const Table& table, const Dictionary& dictionary,
                         const Context& context) {
  const Buffer<double> values(table.rows);
  context.sized_for(table.rows).parallel_blocks(table.rows, task_rows, [&](std::size_t begin, std::size_t end) {
    Evaluator evaluator(table, dictionary);
    for (std::size_t first = begin; first < end; first += block_rows)
      evaluator.write(expression, first, values.span().subspan(first, std::min(block_rows, end - first)));
  });
  return values;
}

/// An expression of one column of categories, such as a look-up, needs to be worked out only once for each of them.
Buffer<double> values_by_category(const Expression& expression, const Table& table, std::size_t column,
                                  const Dictionary& dictionary, const Context& context) {
  std::vector<Code> codes(table[column].level_count() + 1);
  std::iota(codes.begin(), codes.end(), 0);
  Table each_once{table.columns, codes.size()};
  each_once.columns[column] = Column::of_codes(table[column].variable(), codes);
  const Buffer<double> by_code = values_of(expression, each_once, dictionary, context);
  const Buffer<double> values(table.rows);
  table[column].codes().visit(
      [&](auto cells) { std::ranges::transform(cells, values.begin(), [&](Code code) { return by_code[code]; }); });
  return values;
}

/// Of the first date that it reads.
Calendar calendar_of(const Expression& expression, const Table& table) {
  for (const std::size_t column : columns_of(expression)) {
    if (table[column].variable().is_date)
      return table[column].variable().calendar == Calendar::times ? Calendar::times : Calendar::dates;
  }
  return Calendar::dates;
}

}  // namespace

Column evaluate(const Expression& expression, const Table& table, std::string name, const Context& context) {
  const ValueType type = type_of(expression, table.variables());
  const Dictionary dictionary(expression, table);
  const std::vector<std::size_t> columns = columns_of(expression);
  const bool is_lookup =
      columns.size() == 1 && !table[columns[0]].is_numeric() && table[columns[0]].level_count() < table.rows;
  const Buffer<double> values = is_lookup ? values_by_category(expression, table, columns[0], dictionary, context)
                                          : values_of(expression, table, dictionary, context);
  const auto variable =
      std::make_shared<Variable>(Variable{.name = std::move(name), .is_date = type == ValueType::date});
  if (variable->is_date) variable->calendar = calendar_of(expression, table);
  if (type != ValueType::text) return {variable, table.rows, values.memory()};
  variable->type = Type::nominal;
  variable->levels = dictionary.results;
  const auto missing_code = static_cast<double>(variable->levels.size());
  return Column::coded(variable, table.rows, true, [&](auto codes) {
    std::ranges::transform(values, codes.begin(),
                           [&](double value) { return static_cast<Code>(std::isnan(value) ? missing_code : value); });
  });
}

}  // namespace assay
