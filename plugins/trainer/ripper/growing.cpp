#include "growing.hpp"

#include <algorithm>
#include <assay/model/rules.hpp>
#include <cmath>

namespace ripper {

using namespace assay;

namespace {

struct Refinement {
  double gain = 0;
  Condition condition;
  Tally tally;
};

struct Member {
  Row row;
  float positive;
  double weight;
};

Refinement best_refinement(std::size_t column, const std::vector<Member>& members, double log_precision,
                           const Contest& contest) {
  const Column& codes = contest.binned.codes[column];
  std::vector<Tally> bins(codes.level_count() + 1);
  codes.codes().visit([&](auto cells) {
    for (const auto& [row, positive, weight] : members) {
      bins[cells[row]].positives += positive * weight;
      bins[cells[row]].all += weight;
    }
  });
  bins.pop_back();
  Refinement best;
  const auto consider = [&](Tally tally, const auto& condition) {
    const double precision = (tally.positives + 1) / (tally.all + 1);
    if (tally.positives * -log_precision <= best.gain) return;
    if (const double gain = tally.positives * (std::log2(precision) - log_precision); gain > best.gain + 1e-9)
      best = {gain, condition(), tally};
  };
  Tally whole;
  for (const Tally& bin : bins) whole = {whole.positives + bin.positives, whole.all + bin.all};
  Tally below;
  for (Code code = 0, previous = 0; code < bins.size(); ++code) {
    if (bins[code].all == 0) continue;
    const Code middle = (previous + code - 1) / 2;
    if (!contest.binned.is_ordered(column)) {
      consider(bins[code], [&] { return Condition::is(column, code); });
    } else if (below.all > 0) {
      consider(below, [&] { return contest.binned.run(column, 0, middle); });
      consider({whole.positives - below.positives, whole.all - below.all},
               [&] { return contest.binned.run(column, middle + 1, codes.level_count() - 1); });
    }
    below = {below.positives + bins[code].positives, below.all + bins[code].all};
    previous = code;
  }
  return best;
}

}  // namespace

Tally tally_of(const std::vector<Row>& rows, const Contest& contest) {
  Tally tally;
  for (const Row row : rows) {
    tally.positives += contest.weights[row] * static_cast<double>(contest.is_positive(row));
    tally.all += contest.weights[row];
  }
  return tally;
}

std::vector<Row> rows_passing(std::vector<Row> rows, const Condition& condition, const Contest& contest) {
  keep_passing(rows, condition, contest.sample.inputs[condition.column]);
  return rows;
}

Conjunction grow(Conjunction rule, std::vector<Row> rows, const Contest& contest, const Context& context) {
  for (const Condition& condition : rule) rows = rows_passing(std::move(rows), condition, contest);
  for (Tally tally = tally_of(rows, contest); tally.positives < tally.all * (1 - 1e-9);) {
    context.check_cancelled();
    std::vector<Member> members;
    members.reserve(rows.size());
    for (const Row row : rows)
      members.push_back({row, static_cast<float>(contest.is_positive(row)), contest.weights[row]});
    std::vector<Refinement> found(contest.binned.codes.width());
    const double log_precision = std::log2((tally.positives + 1) / (tally.all + 1));
    context.sized_for(rows.size() * found.size()).parallel_for(found.size(), [&](std::size_t column) {
      found[column] = best_refinement(column, members, log_precision, contest);
    });
    const auto best = std::ranges::max_element(found, {}, &Refinement::gain);
    if (best == found.end() || best->gain <= 0 || best->tally.positives < contest.min_rows) break;
    rule.push_back(best->condition);
    rows = rows_passing(std::move(rows), rule.back(), contest);
    tally = best->tally;
  }
  return rule;
}

Conjunction prune(Conjunction rule, std::vector<Row> rows, bool for_the_set, const Contest& contest) {
  const Tally whole = tally_of(rows, contest);
  double best = whole.positives / whole.all;
  std::size_t length = rule.size();
  for (std::size_t i = 0; i < rule.size(); ++i) {
    rows = rows_passing(std::move(rows), rule[i], contest);
    const Tally tally = tally_of(rows, contest);
    const double right = tally.positives + (whole.all - whole.positives) - (tally.all - tally.positives);
    if (const double worth = for_the_set ? right / whole.all : (tally.positives + 1) / (tally.all + 2);
        worth > best + 1e-12)
      std::tie(best, length) = std::pair(worth, i + 1);
  }
  rule.resize(length);
  return rule;
}

}  // namespace ripper
