#include <assay/error.hpp>
#include <assay/kit/discretizer.hpp>
#include <assay/kit/tabulate.hpp>
#include <cmath>

namespace assay::kit {
namespace {

struct Pooling {
  std::vector<double> cuts;
  double fit = 0;  ///< Larger for a smaller squared error.
};

/// Joins neighbouring bins until the target's mean strictly rises, or with `direction` -1 falls.
Pooling pool_violators(const std::vector<Outcome>& bins, const std::vector<double>& cuts, double direction) {
  Pooling pooling;
  std::vector<Outcome> pools;
  for (std::size_t bin = 0; bin <= cuts.size(); ++bin) {
    Outcome pool = bins[bin];
    if (bin > 0) pooling.cuts.push_back(cuts[bin - 1]);
    for (; !pools.empty() && direction * pools.back().mean >= direction * pool.mean; pools.pop_back()) {
      add(pool, pools.back());
      pooling.cuts.pop_back();
    }
    pools.push_back(pool);
  }
  Outcome all;
  for (const Outcome& pool : pools) add(all, {.weight = pool.weight, .mean = pool.mean});
  pooling.fit = all.squares;
  return pooling;
}

std::vector<double> monotone_cuts(const Column& column, const Sample& sample, const std::vector<double>& cuts) {
  std::vector<Outcome> bins = tabulate(bin_codes(column, cuts), sample);
  for (Outcome& bin : bins) {
    if (!bin.classes.empty() && bin.weight > 0) bin.mean = bin.classes[sample.positive] / bin.weight;
  }
  const Pooling rising = pool_violators(bins, cuts, 1);
  const Pooling falling = pool_violators(bins, cuts, -1);
  return rising.fit >= falling.fit ? rising.cuts : falling.cuts;
}

}  // namespace

std::vector<Parameter> Discretizer::supervised_parameters(std::vector<Parameter> own) {
  own.push_back(
      flag("monotone", false, "Join bins until the positive class's rate, or the mean, only rises or only falls."));
  return parameters(std::move(own));
}

std::vector<Parameter> Discretizer::parameters(std::vector<Parameter> own) {
  own.push_back(parameter("columns", Parameter::Type::columns, "The columns to cut. By default, every numeric one."));
  own.push_back(
      integer("keep-values", 2, "A column with at most this many values gets a bin for each.").between(2, 255));
  own.push_back(flag("missing-bin", false, "Give missing cells a bin of their own. Otherwise they stay missing."));
  return own;
}

Discretizer::Discretizer(const Parameters& parameters, bool uses_target)
    : columns_(parameters["columns"]),
      keep_values_(parameters.count("keep-values")),
      missing_bin_(parameters.flag("missing-bin")),
      uses_target_(uses_target),
      monotone_(uses_target && parameters.flag("monotone")) {}

Recipe Discretizer::fit(const Sample& sample, Context& context) const {
  if (monotone_ && sample.class_count() > 2) throw Error("\"monotone\" needs two classes or a numeric target");
  Recipe recipe = keep_all(sample);
  recipe.used_target = uses_target_;
  const std::vector<std::size_t> chosen = chosen_inputs(sample, columns_, Type::numeric);
  context.sized_for(sample.rows() * chosen.size()).parallel_for(chosen.size(), [&](std::size_t i) {
    const Column& column = sample.inputs[chosen[i]];

    context.check_cancelled();
    Bins bins{.column = chosen[i], .missing_bin = missing_bin_ && column.has_missing()};
    const std::vector<double> values = column.few_values(keep_values_);
    std::vector<Run> runs;
    runs.reserve(values.size());
    for (const double value : values) runs.push_back({value, value});
    bins.cuts = values.empty() && !column.is_constant() ? cuts(column, sample) : cuts_between(runs, column.variable());
    if (monotone_ && bins.cuts.size() > 1) bins.cuts = monotone_cuts(column, sample, bins.cuts);
    recipe.columns[chosen[i]] = std::move(bins);
  });
  return recipe;
}

std::vector<Run> distinct_values(const Column& column, std::span<const double> weights) {
  std::vector<Run> runs;
  for (const Row row : column.order()) {
    const double value = column.numbers()[row];
    if (runs.empty() || runs.back().high < value) runs.push_back({value, value, 0});
    runs.back().weight += weights.empty() ? 1 : weights[row];
  }
  return runs;
}

Sample rows_with_value(const Column& column, const Sample& sample) {
  Sample single{{{column}, column.size()}, sample.target, sample.weights, std::nullopt, sample.positive};
  if (!column.has_missing()) return single;
  std::vector<Row> rows;
  for (Row row = 0; row < column.size(); ++row) {
    if (!std::isnan(column[row])) rows.push_back(row);
  }
  return single.take(RowSet(std::move(rows)), Context());
}

std::vector<double> cuts_between(std::span<const Run> runs, const Variable& variable) {
  std::vector<double> cuts;
  for (std::size_t i = 1; i < runs.size(); ++i) cuts.push_back(readable_cut(runs[i - 1].high, runs[i].low, variable));
  return cuts;
}

std::vector<double> cuts_before(std::span<const std::size_t> positions, std::span<const Run> runs,
                                const Variable& variable) {
  std::vector<double> cuts;
  for (const std::size_t position : positions)
    cuts.push_back(readable_cut(runs[position - 1].high, runs[position].low, variable));
  return cuts;
}

}  // namespace assay::kit
