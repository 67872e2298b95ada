#include <algorithm>
#include <assay/kit/binned.hpp>
#include <assay/kit/folds.hpp>
#include <assay/kit/tabulate.hpp>
#include <assay/plugin.hpp>
#include <cmath>
#include <numeric>

#include "booster.hpp"

namespace additive {
namespace {

using namespace assay;

constexpr std::size_t pair_columns = 24;
constexpr std::size_t pair_bins = 8;

/// A column's cells, and the condition for each.
struct Cells {
  Axis axis;
  std::vector<std::uint16_t> of_row;
  std::vector<Condition> conditions;
};

/// The rarest categories beyond `most` share a cell.
Cells cells_of(const kit::Binned& binned, std::size_t column, std::size_t most) {
  const Column& codes = binned.codes[column];
  Cells cells{{column, 0, binned.is_ordered(column)}};
  std::vector<std::uint16_t> cell_of(codes.level_count() + 1);
  if (cells.axis.is_ordered) {
    const std::size_t step = (codes.level_count() + most - 1) / most;
    for (Code code = 0; code < codes.level_count(); ++code) {
      cell_of[code] = static_cast<std::uint16_t>(code / step);
      if (code % step == 0)
        cells.conditions.push_back(binned.run(column, code, std::min<Code>(code + step, codes.level_count()) - 1));
    }
  } else {
    std::vector<std::size_t> counts(cell_of.size());
    for (std::size_t row = 0; row < codes.size(); ++row) ++counts[codes.codes()[row]];
    std::vector<Code> levels(codes.level_count());
    std::iota(levels.begin(), levels.end(), 0);
    std::ranges::stable_sort(levels, std::greater(), [&](Code level) { return counts[level]; });
    levels.resize(std::min(levels.size(), most));
    std::ranges::sort(levels);
    std::ranges::fill(cell_of, levels.size());
    for (const Code level : levels) {
      cell_of[level] = static_cast<std::uint16_t>(cells.conditions.size());
      cells.conditions.push_back(Condition::is(column, level));
    }
    if (levels.size() < codes.level_count()) cells.conditions.push_back(Condition::except(column, levels));
  }
  cell_of.back() = static_cast<std::uint16_t>(cells.conditions.size());
  cells.conditions.push_back(Condition::is_missing(column));
  cells.axis.cells = cells.conditions.size();
  for (std::size_t row = 0; row < codes.size(); ++row) cells.of_row.push_back(cell_of[codes.codes()[row]]);
  return cells;
}

Shape pair_of(const Cells& a, const Cells& b) {
  Shape shape{a.axis, b.axis, a.of_row};
  for (std::size_t row = 0; row < a.of_row.size(); ++row)
    shape.cell_of[row] = static_cast<std::uint16_t>(a.of_row[row] * b.axis.cells + b.of_row[row]);
  return shape;
}

class AdditiveFit {
 public:
  AdditiveFit(const Sample& sample, std::size_t bins, Context& context)
      : sample_(sample), scaled_(sample), all_(outcome_of(sample)), binned_(sample, bins, context), context_(context) {
    if (sample.task() == Task::regression) {
      unit_ = std::sqrt(all_.squares / all_.weight);
      std::vector<double> standard(sample.rows());
      std::ranges::transform(sample.target.numbers(), standard.begin(),
                             [&](double number) { return (number - all_.mean) / unit_; });
      scaled_.target = Column::of_numbers("", standard);
    }
    for (const double weight : all_.classes) start_.push_back(std::log(weight / all_.weight));
    if (start_.size() <= 2) start_ = {start_.empty() ? 0 : start_[1] - start_[0]};
    for (std::size_t column = 0; column < sample.inputs.width(); ++column) {
      const Cells& cells =
          main_cells_.emplace_back(cells_of(binned_, column, binned_.is_ordered(column) ? bins : 1000));
      shapes_.push_back({cells.axis, {}, cells.of_row});
    }
    // Bags even out chance, of which many rows leave little.
    const std::size_t bags = 2 * std::clamp<std::size_t>(100'000 / sample.rows(), 1, 4);
    std::vector<Split> folds = kit::cross_validation(sample, 8, context.random());
    if (sample.times) std::ranges::reverse(folds);  // The last have the most training rows.
    for (const Split& fold : folds) {
      if (bags_.size() < bags) bags_.emplace_back(scaled_, fold, start_, context.random().next());
    }
  }

  /// All the bags go in step, and stop together once their held-out rows gain no more.
  void boost(double rate, double margin) {
    std::vector<Booster> best = bags_;
    const double start = loss();
    double least = start - margin * std::abs(start);
    const std::size_t most =
        std::clamp<std::size_t>(10'000'000 / (sample_.rows() * start_.size() * shapes_.size() + 1), 12, 150);
    for (std::size_t stretch = 0, best_stretch = 0; stretch < most && stretch < 1.3 * best_stretch + 4; ++stretch) {
      context_.parallel_for(bags_.size(), [&](std::size_t i) {
        context_.check_cancelled();
        for (int round = 0; round < 5; ++round) bags_[i].round(shapes_, rate);
      });
      if (const double now = loss(); now < least - 1e-4 * std::abs(start))
        std::tie(least, best, best_stretch) = std::tuple(now, bags_, stretch);
    }
    bags_ = std::move(best);
  }

  void add_pairs(std::size_t most) {
    std::vector<std::size_t> columns(shapes_.size());
    std::iota(columns.begin(), columns.end(), 0);
    std::vector<double> reaches;
    for (const std::size_t column : columns) reaches.push_back(reach(column));
    std::ranges::stable_sort(columns, std::greater(), [&](std::size_t column) { return reaches[column]; });
    columns.resize(std::min(columns.size(), pair_columns));
    std::ranges::sort(columns);
    std::vector<Cells> coarse;
    for (const std::size_t column : columns) coarse.push_back(cells_of(binned_, column, pair_bins));
    std::vector<std::tuple<double, std::size_t, std::size_t>> pairs;
    for (std::size_t b = 0; b < coarse.size(); ++b) {
      for (std::size_t a = 0; a < b; ++a) pairs.emplace_back(0, a, b);
    }
    context_.parallel_for(pairs.size(), [&](std::size_t i) {
      auto& [score, a, b] = pairs[i];
      const Shape shape = pair_of(coarse[a], coarse[b]);
      for (const Booster& bag : bags_) score -= bag.promise(shape);
    });
    std::ranges::sort(pairs);
    for (const auto& [score, a, b] : std::span(pairs).first(std::min(most, pairs.size()))) {
      shapes_.push_back(pair_of(coarse[a], coarse[b]));
      pair_conditions_.emplace_back(coarse[a].conditions, coarse[b].conditions);
    }
  }

  SumOfTerms sum() const {
    SumOfTerms sum{.intercept = {.coefficients = start_}};
    const std::vector<std::string>& names = sample_.target.variable().levels;
    for (Code c = 0; c < names.size(); ++c) {
      if (names.size() > 2 || c == sample_.positive) sum.outputs.push_back({names[c], c});
    }
    if (names.empty()) sum.outputs = {{sample_.target.name()}};
    for (double& score : sum.intercept.coefficients) score = all_.mean + score * scale();
    for (std::size_t index = 0; index < shapes_.size(); ++index) {
      if (reach(index) > 0) sum.effects.push_back(effect_of(index, sum.intercept.coefficients));
    }
    return sum;
  }

 private:
  double loss() const {
    double total = 0;
    for (const Booster& bag : bags_) total += bag.held_out_loss();
    return total;
  }

  double scale() const { return all_.classes.size() == 2 && sample_.positive == 0 ? -1 : unit_; }

  std::vector<double> mean_table(std::size_t index) const {
    std::vector<double> table(shapes_[index].cells() * start_.size());
    for (const Booster& bag : bags_) {
      for (std::size_t i = 0; index < bag.tables.size() && i < table.size(); ++i)
        table[i] += bag.tables[index][i] * scale() / static_cast<double>(bags_.size());
    }
    return table;
  }

  double reach(std::size_t index) const {
    const std::vector<double> table = mean_table(index);
    double total = 0;
    for (const std::size_t cell : shapes_[index].cell_of) {
      for (std::size_t c = 0; c < start_.size(); ++c) total += std::abs(table[cell * start_.size() + c]);
    }
    return total;
  }

  /// It averages 0 over the training rows, which is then also what an unknown cell adds.
  Effect effect_of(std::size_t index, std::vector<double>& intercepts) const {
    const Shape& shape = shapes_[index];
    const std::size_t outputs = start_.size();
    std::vector<double> table = mean_table(index);
    std::vector<double> weights(shape.cells());
    for (std::size_t row = 0; row < sample_.rows(); ++row) weights[shape.cell_of[row]] += sample_.weight(row);
    std::vector<double> means(outputs);
    for (std::size_t i = 0; i < table.size(); ++i) means[i % outputs] += table[i] * weights[i / outputs] / all_.weight;
    for (std::size_t i = 0; i < table.size(); ++i) table[i] -= means[i % outputs];
    for (std::size_t c = 0; c < outputs; ++c) intercepts[c] += means[c];
    Effect effect;
    for (std::size_t cell = 0; cell < shape.cells(); ++cell) {
      const std::size_t down = cell / shape.second.cells;
      const std::size_t across = cell % shape.second.cells;
      const auto is_bin = [](const Axis& axis, std::size_t place) {
        return axis.cells == 1 || (axis.is_ordered && place + 1 < axis.cells);
      };
      if (weights[cell] == 0 && !(is_bin(shape.first, down) && is_bin(shape.second, across))) continue;
      Term& term =
          effect.terms.emplace_back(Term{.coefficients = {&table[cell * outputs], &table[cell * outputs] + outputs}});
      if (index < main_cells_.size())
        term.when = {main_cells_[index].conditions[cell]};
      else
        term.when = {pair_conditions_[index - main_cells_.size()].first[down],
                     pair_conditions_[index - main_cells_.size()].second[across]};
    }
    return effect;
  }

  const Sample& sample_;
  Sample scaled_;
  Outcome all_;
  kit::Binned binned_;
  const Context& context_;
  double unit_ = 1;
  std::vector<double> start_;
  std::vector<Cells> main_cells_;
  std::vector<std::pair<std::vector<Condition>, std::vector<Condition>>> pair_conditions_;
  std::vector<Shape> shapes_;
  std::vector<Booster> bags_;
};

class Additive final : public Trainer {
 public:
  static Description describe() {
    return {.name = "additive",
            .summary =
                "Adds up a step function of each column and of a few pairs, boosted and bagged, as explainable "
                "boosting machines do.",
            .gives = Form::terms,
            .parameters = {integer("pairs", 10, "The most pairs of columns.").between(0, 100),
                           integer("bins", {}, "The most steps of a function. By default from 32 to 255, by the rows.")
                               .between(2, 255),
                           number("rate", 0.1, "The share of each step that is taken.").between(0.001, 1)},
            .aliases = {{"EBM", "[additive]"}}};
  }
  explicit Additive(Parameters parameters) : parameters_(std::move(parameters)) {}

  Model train(const Sample& sample, Context& context) const override {
    if (const Outcome all = outcome_of(sample); is_pure(all)) return {constant(sample, all)};
    AdditiveFit fitting(
        sample,
        parameters_.has("bins") ? parameters_.count("bins") : std::clamp<std::size_t>(sample.rows() / 4, 32, 255),
        context);
    fitting.boost(parameters_.number("rate"), 0);
    if (parameters_.count("pairs") > 0 && sample.inputs.width() > 1) {
      fitting.add_pairs(parameters_.count("pairs"));
      fitting.boost(parameters_.number("rate"), 0.02);
    }
    SumOfTerms sum = fitting.sum();
    if (sample.class_count() == 2) kit::count_rows(sum, sample, context);  // For a scorecard.
    return {std::move(sum)};
  }

 private:
  static SumOfTerms constant(const Sample& sample, const Outcome& all) {
    if (all.classes.empty()) return {{{sample.target.name()}}, {.coefficients = {all.mean}}};
    SumOfTerms sum;
    for (Code c = 0; c < all.classes.size(); ++c) {
      sum.outputs.push_back({sample.target.variable().levels[c], c});
      sum.intercept.coefficients.push_back(std::log(all.classes[c] / all.weight));
    }
    return sum;
  }

  Parameters parameters_;
};

}  // namespace
}  // namespace additive

ASSAY_PLUGIN(additive::Additive)
