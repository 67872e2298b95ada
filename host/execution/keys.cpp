#include "execution/keys.hpp"

#include <link.h>

#include <assay/files.hpp>
#include <assay/text.hpp>
#include <unordered_map>

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "config/steps.hpp"

namespace assay::host {
namespace {

/// The program and assay's own libraries. Plugins count only for the trials that use them.
std::vector<std::string> program_files() {
  std::vector<std::string> files{"/proc/self/exe"};
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        const std::string name = std::filesystem::path(library->dlpi_name).filename();
        if (name == "libassay_sdk.so" || name == "libassay_kit.so")
          static_cast<std::vector<std::string>*>(found)->emplace_back(library->dlpi_name);
        return 0;
      },
      &files);
  return files;
}

void add_variable(Hash& hash, const Variable& variable) {
  const Notation& notation = variable.notation;
  hash.add(serialized(variable.name, variable.type, variable.levels, variable.is_date, variable.calendar));
  hash.add(serialized(notation.decimal, notation.dates, notation.missing, notation.percent, notation.currency,
                      notation.bare, notation.first_year));
  for (const auto& [text, level] : notation.spellings) hash.add(text).add(level);
}

class Hasher {
 public:
  Hasher(const Plan& plan, const Context& context) : catalog_(*plan.catalog), context_(context) {
    const char* vectors = std::getenv("ASSAY_VECTORS");
    program_.add(vectors == nullptr ? "" : vectors);
    for (const std::string& path : program_files()) program_.add(file(path));
    program_.add(static_cast<std::uint64_t>(plan.experiment.seed));
  }

  Hash task(const PlannedTask& task) {
    Hash hash = program_;
    std::vector<Column> columns = task.inputs.columns;
    const Sample& frame = task.frame;
    for (const auto& column :
         {std::optional(frame.target), frame.weights, frame.groups, frame.times, frame.duplicates, frame.frequencies}) {
      hash.add(column ? 1 : 0);
      if (column) columns.push_back(*column);
    }
    add_columns(hash, columns);
    hash.add(std::as_bytes(std::span(*task.file_rows)))
        .add(task.frame.positive)
        .add(std::as_bytes(std::span(task.frame.costs)));
    hash.add(task.data->targets.size() > 1 ? 1 : 0).add(task.saved_trial().value_or(task.trials_each()));
    hash.add(frame.has_relative_weights ? 1 : 0).add(task.has_balanced_costs() ? 1 : 0);
    hash.add(serialized(frame.monotone));
    hash.add(task.splits->size() == 1 ? 1 : 0).add(task.pooled_metrics.size());
    for (const Step& metric : task.metrics) add_step(hash, metric);
    return hash;
  }

  std::uint64_t pipeline(const Pipeline& pipeline, const std::string& task) {
    Hash hash;

    for (const Variant& variant : pipeline.variants) {
      for (const Choice& choice : variant.choices) hash.add(choice.position).add(choice.value);
      for (const Step& step : variant.chain) add_step(hash, step.for_task(task));
    }
    return hash.value();
  }

 private:
  std::uint64_t file(const std::string& path) {
    const auto [place, is_new] = files_.emplace(path, 0);
    if (is_new) place->second = Hash().add(read_file(path).bytes).value();
    return place->second;
  }

  void add_step(Hash& hash, const Step& step) {
    hash.add(to_json(step.to_value()));
    for (const Entry* entry : algorithms_for(step, catalog_)) {
      for (const std::string& library : entry->files) hash.add(file(library));
    }
    for (const Step& part : with_inner_steps(step, catalog_)) {
      for (const Parameter& parameter : part.entry->description.parameters) {
        if (parameter.type == Parameter::Type::file && part.parameters.has(parameter.name))
          hash.add(file(part.parameters.text(parameter.name)));
      }
    }
  }

  /// Tasks with many targets share their columns, so each is read once.
  void add_columns(Hash& hash, const std::vector<Column>& columns) {
    std::vector<std::uint64_t> hashes(columns.size());
    context_.parallel_for(columns.size(), [&](std::size_t i) {
      const auto known = cells_.find(columns[i].bytes().data());
      hashes[i] = known != cells_.end() && known->second.first == columns[i].size()
                      ? known->second.second
                      : Hash().add(columns[i].bytes()).value();
    });
    for (std::size_t i = 0; i < columns.size(); ++i) {
      cells_[columns[i].bytes().data()] = {columns[i].size(), hashes[i]};
      add_variable(hash.add(hashes[i]), columns[i].variable());
    }
  }

  const Catalog& catalog_;
  const Context& context_;
  Hash program_;
  std::unordered_map<std::string, std::uint64_t> files_;
  std::unordered_map<const void*, std::pair<std::size_t, std::uint64_t>> cells_;
};

}  // namespace

std::vector<std::uint64_t> trial_keys(const Plan& plan, const Context& context) {
  Hasher hasher(plan, context);
  std::vector<std::uint64_t> keys;
  keys.reserve(plan.trial_count);
  for (const PlannedTask& task : plan.tasks) {
    std::vector<Hash> splits(task.trials_each(), hasher.task(task));
    for (std::size_t i = 0; i < task.splits->size(); ++i) {
      const Split& split = (*task.splits)[i];
      splits[i].add(i).add(i < task.passes[0].end ? 1 : 0).add(std::as_bytes(std::span(split.test)));
      if (split.train) splits[i].add(std::as_bytes(std::span(*split.train)));
    }
    for (const Pipeline& pipeline : plan.experiment.pipelines) {
      const std::uint64_t steps = hasher.pipeline(pipeline, task.name);
      for (Hash split : splits) keys.push_back(split.add(steps).value());
    }
  }
  return keys;
}

}  // namespace assay::host
