#include <algorithm>
#include <assay/error.hpp>
#include <assay/kit/folds.hpp>
#include <bit>
#include <cmath>
#include <numeric>

namespace assay::kit {
namespace {

using Parts = std::vector<std::vector<Row>>;

/// The rows by class or by number, and at random among equals.
std::vector<Row> shuffled_by_target(const Sample& sample, Random& random) {
  std::vector<Row> rows(sample.rows());
  std::iota(rows.begin(), rows.end(), 0);
  random.shuffle(rows);
  if (sample.task() == Task::regression) {
    std::vector<double> numbers(rows.size());
    std::ranges::transform(rows, numbers.begin(), [all = sample.target.numbers()](Row row) { return all[row]; });
    const Column shuffled = Column::of_numbers("", numbers);
    std::vector<Row> sorted(rows.size());
    std::ranges::transform(shuffled.order(), sorted.begin(), [&](Row position) { return rows[position]; });
    return sorted;
  }
  Parts by_class(sample.class_count());
  for (const Row row : rows) by_class[sample.target.codes()[row]].push_back(row);
  rows.clear();
  for (const auto& members : by_class) rows.insert(rows.end(), members.begin(), members.end());
  return rows;
}

/// Each row's class or, for numbers, its fifth of the order.
std::vector<Code> strata_of(const Sample& sample, Random& random) {
  constexpr std::size_t number_strata = 5;
  const std::vector<Row> order = shuffled_by_target(sample, random);
  std::vector<Code> strata(sample.rows());
  for (std::size_t i = 0; i < order.size(); ++i) {
    strata[order[i]] = sample.class_count() > 0 ? sample.target.codes()[order[i]]
                                                : static_cast<Code>(i * number_strata / order.size());
  }
  return strata;
}

/// Gives the units to parts of these sizes, in the order in which they end. Units that end at one time stay together,
/// unless all do.
std::vector<std::size_t> deal_in_time(const Sample& sample, const std::vector<double>& shares) {
  const Column& times = sample.times.value();
  std::vector<std::pair<double, std::vector<Row>>> units;
  for (std::vector<Row>& rows : units_of(sample)) {
    const double end = times[std::ranges::max(rows, {}, [&](Row row) { return times[row]; })];
    units.emplace_back(end, std::move(rows));
  }
  std::ranges::sort(units);
  const double total = std::reduce(shares.begin(), shares.end());
  std::vector<std::size_t> part_of(sample.rows());
  std::size_t part = 0;
  double room = shares[0];
  for (std::size_t i = 0; i < units.size(); ++i) {
    const bool is_later = i > 0 && (units[i].first > units[i - 1].first || units[0].first == units.back().first);
    const bool is_last_chance =
        part == 0 && units[i].first == units.back().first && (units[0].first < units[i].first || i + 1 == units.size());
    if (is_later && part + 1 < shares.size() && (room < 1e-9 || is_last_chance)) room += shares[++part];
    for (const Row row : units[i].second) part_of[row] = part;
    room -= total * static_cast<double>(units[i].second.size()) / static_cast<double>(sample.rows());
  }
  return part_of;
}

/// Gives each group, the largest first, to the part that is furthest short of its share in the group's strata.
std::vector<std::size_t> deal_groups(const Sample& sample, const std::vector<double>& shares, Random& random) {
  const std::vector<Code> strata = strata_of(sample, random);
  std::vector<double> stratum_sizes(std::ranges::max(strata) + 1);
  for (const Code stratum : strata) ++stratum_sizes[stratum];
  Parts groups = units_of(sample);
  random.shuffle(groups);
  // Only roughly by size, or groups of distinct sizes would fall alike in every repeat.
  std::ranges::stable_sort(groups, std::greater(), [](const auto& rows) { return std::bit_width(rows.size()); });

  std::vector<std::vector<double>> filled(shares.size(), std::vector<double>(stratum_sizes.size()));
  std::vector<std::size_t> part_of(sample.rows());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    std::vector<double> fullness(shares.size());
    for (std::size_t part = 0; part < shares.size(); ++part) {
      for (const Row row : groups[i]) fullness[part] += filled[part][strata[row]];
    }
    const std::size_t part = i < shares.size() ? i : std::ranges::min_element(fullness) - fullness.begin();
    for (const Row row : groups[i]) {
      part_of[row] = part;
      filled[part][strata[row]] += 1 / (stratum_sizes[strata[row]] * shares[part]);
    }
  }
  return part_of;
}

Parts rows_by_part(const std::vector<std::size_t>& part_of, std::size_t count) {
  Parts parts(count);
  for (Row row = 0; row < part_of.size(); ++row) parts[part_of[row]].push_back(row);
  return parts;
}

}  // namespace

Parts units_of(const Sample& sample) {
  const std::optional<Column>& units = sample.units();
  Parts members(units ? units->level_count() + 1 : sample.rows());
  for (Row row = 0; row < sample.rows(); ++row) members[units ? units->codes()[row] : row].push_back(row);
  std::erase_if(members, [](const auto& rows) { return rows.empty(); });
  return members;
}

std::size_t count_units(const Sample& sample) { return sample.units() ? units_of(sample).size() : sample.rows(); }

Split split_in_time(const Sample& sample, double start, double end) {
  const Column& times = sample.times.value();
  const std::optional<Column>& units = sample.units();
  std::vector<bool> tested(units ? units->level_count() + 1 : 0);
  Split split;
  for (Row row = 0; row < sample.rows(); ++row) {
    if (times[row] < start || times[row] >= end) continue;
    split.test.push_back(row);
    if (units) tested[units->codes()[row]] = true;
  }
  std::vector<Row>& train = split.train.emplace();
  for (Row row = 0; row < sample.rows(); ++row) {
    if (times[row] < start && !(units && tested[units->codes()[row]])) train.push_back(row);
  }
  return split;
}

std::vector<Split> cross_validation(const Sample& sample, std::size_t folds, Random& random) {
  std::vector<Split> splits;
  if (!sample.times) {
    for (auto& fold : count_units(sample) < 2 ? Parts() : make_folds(sample, folds, random))
      splits.push_back({std::move(fold)});
    return splits;
  }
  // Rows of one moment stay on one side.
  const auto start_of = [&](std::size_t stretch) {
    return stretch > folds ? infinity : (*sample.times)[sample.times->order()[stretch * sample.rows() / (folds + 1)]];
  };
  for (std::size_t stretch = 1; stretch <= folds; ++stretch) {
    if (start_of(stretch) == start_of(stretch + 1)) continue;
    Split split = split_in_time(sample, start_of(stretch), start_of(stretch + 1));
    if (!split.train->empty()) splits.push_back(std::move(split));
  }
  return splits;
}

RowSet training_rows(const Split& split, std::size_t rows) {
  if (!split.train) return RowSet::all_but(split.test, rows);
  std::vector<Row> distinct;
  std::ranges::unique_copy(*split.train, std::back_inserter(distinct));
  return RowSet(std::move(distinct));
}

void require_two_units(const Sample& sample) {
  if (count_units(sample) < 2) throw Error("all rows are in one group, so none can be held out");
}

Parts make_folds(const Sample& sample, std::size_t folds, Random& random) {
  folds = std::min(folds, count_units(sample));
  if (sample.times) {
    Parts stretches = rows_by_part(deal_in_time(sample, std::vector<double>(folds, 1)), folds);
    std::erase_if(stretches, [](const auto& rows) { return rows.empty(); });
    return stretches;
  }
  if (sample.units()) return rows_by_part(deal_groups(sample, std::vector<double>(folds, 1), random), folds);
  const std::vector<Row> order = shuffled_by_target(sample, random);
  std::vector<std::size_t> turns(folds);
  std::iota(turns.begin(), turns.end(), 0);
  std::vector<std::size_t> fold_of(sample.rows());
  for (std::size_t i = 0; i < order.size(); ++i) {
    // Numbers are dealt in a new order each round, or every repeat would give the same folds.
    if (i % folds == 0 && (i == 0 || sample.task() == Task::regression)) random.shuffle(turns);
    fold_of[order[i]] = turns[i % folds];
  }
  return rows_by_part(fold_of, folds);
}

std::vector<Row> hold_out(const Sample& sample, double share, Random& random) {
  if (sample.times) return rows_by_part(deal_in_time(sample, {1 - share, share}), 2)[1];
  if (sample.units()) return rows_by_part(deal_groups(sample, {1 - share, share}, random), 2)[1];
  const std::vector<Row> order = shuffled_by_target(sample, random);
  const auto count =
      std::clamp<std::size_t>(std::llround(share * static_cast<double>(order.size())), 1, order.size() - 1);
  std::vector<std::size_t> held(sample.rows());
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = i * order.size() / count;
    held[order[first + random.below((i + 1) * order.size() / count - first)]] = 1;
  }
  return rows_by_part(held, 2)[1];
}

}  // namespace assay::kit
