#include <algorithm>
#include <assay/error.hpp>
#include <assay/lineage.hpp>
#include <cmath>

namespace assay {
namespace {

using Test = Condition::Test;

Condition on_numbers(const Condition& on_bins, const std::vector<double>& cuts) {
  std::vector<Code> bins;
  if (on_bins.test == Test::among) {
    std::ranges::copy_if(on_bins.levels, std::back_inserter(bins), [&](Code bin) { return bin <= cuts.size(); });
  } else if (on_bins.test == Test::interval) {
    const double first = std::max(0.0, std::floor(on_bins.low) + 1);
    const double last = std::min(static_cast<double>(cuts.size()), std::floor(on_bins.high));
    if (first <= last) return bin_range(0, cuts, static_cast<std::size_t>(first), static_cast<std::size_t>(last));
  } else {
    for (Code bin = 0; bin <= cuts.size(); ++bin) {
      if (on_bins.holds(bin)) bins.push_back(bin);
    }
  }
  if (bins.empty()) return Condition::among(0, {});
  if (bins.back() - bins.front() + 1 != bins.size()) {
    throw Error("the model is malformed: a condition joins bins that are not neighbours");
  }
  return bin_range(0, cuts, bins.front(), bins.back());
}

Condition on_categories(const Condition& on_merged, const std::vector<Code>& level_of) {
  const bool takes_new = on_merged.holds(level_of.back());
  std::vector<Code> listed;
  for (Code level = 0; level + 1 < level_of.size(); ++level) {
    if (on_merged.holds(level_of[level]) != takes_new) listed.push_back(level);
  }
  return takes_new ? Condition::except(0, std::move(listed)) : Condition::among(0, std::move(listed));
}

/// On a column with two values, a test that tells them apart reads `x = 1`.
void name_single_value(Condition& condition, const std::vector<double>& values) {
  if (values.size() != 2 || condition.holds(values[0]) == condition.holds(values[1])) return;
  const bool missing = condition.missing;
  condition = Condition::equals(condition.column, values[condition.holds(values[0]) ? 0 : 1]);
  condition.missing = missing;
}

}  // namespace

Lineage::Lineage(Table source) : source_(std::move(source)), origins_(source_.width()) {
  for (std::size_t column = 0; column < origins_.size(); ++column) origins_[column].base = column;
}

void Lineage::follow(const Recipe& recipe) {
  std::vector<Origin> next;
  next.reserve(recipe.columns.size());
  for (const Derivation& derivation : recipe.columns) {
    next.push_back(std::visit([this](const auto& way) { return derive(way); }, derivation));
  }
  origins_ = std::move(next);
  recipes_.push_back(recipe);
}

Lineage::Origin Lineage::derive(const Keep& keep) const { return origins_[keep.column]; }

Lineage::Origin Lineage::derive(const Bins& bins) {
  Origin origin = origins_[bins.column];
  origin.cuts = bins.cuts;
  if (!std::isnan(origin.fill)) {
    origin.fill = static_cast<double>(std::ranges::lower_bound(bins.cuts, origin.fill) - bins.cuts.begin());
  } else if (bins.missing_bin) {
    origin.fill = static_cast<double>(bins.cuts.size() + 1);
  }
  const Variable& base = source_[origin.base].variable();
  bins_.push_back({base.name, base.is_date, bins.cuts});
  return origin;
}

Lineage::Origin Lineage::derive(const Fill& fill) const {
  Origin origin = origins_[fill.column];
  if (std::isnan(origin.fill)) origin.fill = fill.value;
  return origin;
}

Lineage::Origin Lineage::derive(const Merge& merge) const {
  Origin origin = origins_[merge.column];
  const bool merged_before = !origin.level_of.empty();
  const std::vector<Code> codes =
      merged_codes(merge, merged_before ? origin.level_of.back() + 1 : source_[origin.base].level_count());
  for (Code& level : origin.level_of) level = codes[level];
  if (!merged_before) origin.level_of = codes;
  origin.level_of.back() = codes.back();
  if (!std::isnan(origin.fill)) origin.fill = codes[static_cast<Code>(origin.fill)];
  return origin;
}

Lineage::Origin Lineage::derive(const Product& product) {
  std::vector<Factor> factors;
  for (const Factor& factor : product.factors) {
    const Origin& origin = origins_[factor.column];
    factors.push_back({origin.base, factor.power, std::isnan(origin.fill) ? factor.fill : origin.fill});
  }
  source_.columns.push_back(multiply(factors, source_));
  return {.base = source_.width() - 1};
}

Condition Lineage::restated(const Condition& condition) const {
  const Origin& origin = origins_[condition.column];
  Condition result = condition;
  if (origin.cuts) result = on_numbers(condition, *origin.cuts);
  if (!origin.level_of.empty()) result = on_categories(condition, origin.level_of);
  result.column = origin.base;
  result.missing = condition.holds(origin.fill);
  return result;
}

void Lineage::restate(Model& model) const {
  std::vector<std::optional<std::vector<double>>> two_values(source_.width());
  const auto restate_condition = [&](Condition& condition) {
    condition = restated(condition);
    const Column& column = source_[condition.column];
    if (!column.is_numeric()) return;
    auto& values = two_values[condition.column];
    if (!values) values = column.few_values(2);
    name_single_value(condition, *values);
  };
  const auto restate_effect = [&](Effect& effect) {
    if (!effect.times) return;
    const Origin& origin = origins_[*effect.times];
    effect.times = origin.base;
    if (std::isnan(origin.fill)) return;
    if (effect.terms.size() != 1 || !effect.terms[0].when.empty()) {
      throw Error("a slope on an imputed column cannot depend on a condition; leave out impute");
    }
    effect.otherwise = effect.terms[0].coefficients;
    for (double& added : effect.otherwise) added *= origin.fill;
  };
  visit_parts(model, restate_condition, restate_effect);
  model.columns = source_.variables();
  model.bins = bins_;
  if (auto* opaque = std::get_if<Opaque>(&model.form)) {
    opaque->recipes = recipes_;
    model.columns = inputs_of(model);
  }
}

}  // namespace assay
