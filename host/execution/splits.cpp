#include "execution/splits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/kit/folds.hpp>
#include <assay/text.hpp>
#include <numeric>

#include "base/bytes.hpp"
#include "base/child.hpp"
#include "base/hash.hpp"
#include "execution/checks.hpp"

namespace assay {

template <class Archive>
void serialize(Archive& archive, Split& split) {
  archive(split.test, split.train);
}

}  // namespace assay

namespace assay::host {
namespace {

struct Resampling {
  std::vector<Split> splits;
  bool follows_file_order = false;
  std::vector<std::string> notices;
};

Resampling resample(const PlannedTask& task, const Plan& plan) {
  const Step step = plan.experiment.split.for_task(task.name);
  const auto work = [&](std::size_t /*only*/) {
    Sample sample = task.frame;
    sample.inputs = task.for_resampler;
    sample.groups = task.frame.units();
    const PoolServices services;
    Context context(services, Hash().add(static_cast<std::uint64_t>(step.seed.value_or(plan.experiment.seed))).value());
    const auto resampler = step.create<Resampler>();
    const std::vector<Split> splits = resampler->split(sample, *task.file_rows, context);
    return serialized(splits, resampler->follows_file_order(), services.take_notices());
  };
  Resampling result;
  run_in_subprocess(1, work, {.in_process = plan.in_process}, [&](std::size_t /*only*/, const Attempt& attempt) {
    if (!attempt.failure.empty()) throw Error((attempt.is_fatal ? "it " : "") + attempt.failure);
    deserialize(attempt.output, result.splits, result.follows_file_order, result.notices);
  });
  if (result.splits.empty()) throw Error("it made no split");
  return result;
}

/// Starts a new pass wherever a split would test a row for the second time.
std::vector<Pass> passes_of(const std::vector<Split>& splits, std::size_t rows) {
  std::vector<Pass> passes(1);
  std::vector<std::size_t> tested_in(rows);  // Passes count from 1 here.
  for (std::size_t split = 0; split < splits.size(); ++split) {
    if (std::ranges::any_of(splits[split].test, [&](Row row) { return tested_in[row] == passes.size(); }))
      passes.push_back({split});
    for (const Row row : splits[split].test) tested_in[row] = passes.size();
    passes.back().end = split + 1;
  }
  return passes;
}

bool parts_copies(const Split& split, const Column& duplicates) {
  std::vector<bool> tested(duplicates.level_count() + 1);
  for (const Row row : split.test) tested[duplicates.codes()[row]] = true;
  return std::ranges::any_of(kit::training_rows(split, duplicates.size()).rows(),
                             [&](Row row) { return tested[duplicates.codes()[row]]; });
}

void tell_of_copies(PlannedTask& task) {
  const std::vector<Split>& splits = *task.splits;
  if (!task.frame.duplicates || splits[0].train == splits[0].test) return;
  const std::size_t copies = task.frame.rows() - kit::count_units(task.frame);
  if (copies == 0) return;
  // Random splits keep copies whole in all their folds, so a few tell.
  constexpr std::size_t examined = 10;
  const bool are_parted =
      std::ranges::any_of(std::span(splits).first(std::min(splits.size(), examined)),
                          [&](const Split& split) { return parts_copies(split, *task.frame.duplicates); });
  task.notices.push_back(
      fmt::format("{}: {} of others, beyond what chance explains; {}", task.name,
                  counted(copies, "row is a copy", "rows are copies"),
                  are_parted ? "the given split trains on copies of its test rows, which flatters the scores"
                             : "copies stay on one side of each split"));
}

Column row_positions(std::size_t rows) {
  std::vector<double> positions(rows);
  std::iota(positions.begin(), positions.end(), 0);
  return Column::of_numbers("the file's order", positions);
}

}  // namespace

void split_task(PlannedTask& task, const Plan& plan) try {
  Resampling result = resample(task, plan);
  for (const Split& split : result.splits) check_split(split, task.frame, task.data->table.rows > task.data->file_rows);
  if (result.follows_file_order && !task.frame.times) task.frame.times = row_positions(task.frame.rows());
  task.passes = passes_of(result.splits, task.frame.rows());
  task.refit = plan.experiment.refit.value_or(result.splits.size() > 1);
  task.splits = std::make_shared<std::vector<Split>>(std::move(result.splits));
  std::ranges::move(result.notices, std::back_inserter(task.notices));
  tell_of_copies(task);
} catch (const Error& error) {
  throw Error(fmt::format("\"{}\" on {}: {}", plan.experiment.split.name(), task.name, error.what()));
}

}  // namespace assay::host
