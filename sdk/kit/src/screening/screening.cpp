// No model has seen a column before it is kept, so its tests can use all rows, and are exact however that model
// overfits.
#include <fmt/format.h>

#include <algorithm>
#include <assay/kit/boosting.hpp>
#include <assay/kit/objective.hpp>
#include <assay/kit/screening.hpp>
#include <assay/kit/stand_ins.hpp>
#include <assay/predict.hpp>
#include <assay/text.hpp>
#include <numeric>

#include "screening/association.hpp"

namespace assay::kit {
namespace {

using namespace screening;

/// Low, since one false column can take a tenth of a weak model's lines.
constexpr double usual_rate = 0.005;
/// For the first column, since without it there is no model; and for a stand-in.
constexpr double first_level = 0.01;
constexpr std::size_t bins = 32;
constexpr int most_rounds = 4;
/// The trees only have to take up most of what the kept columns tell.
constexpr BoostingOptions quick_trees{.rate = 0.3, .most_rounds = 30, .leaves = Partition::most_cells, .most_folds = 1};
/// Of each kind: the first trees, and the leading columns.
constexpr std::size_t most_partitions = 32;
/// The cells that a round may read for each kind of partition.
constexpr std::size_t most_work = 200'000'000;
/// Stand-ins are sought among so many kept columns.
constexpr std::size_t most_compared = 500;

Sample with_inputs(Sample sample, std::span<const std::size_t> columns) {
  Table inputs{.rows = sample.rows()};
  for (const std::size_t column : columns) inputs.columns.push_back(sample.inputs[column]);
  sample.inputs = std::move(inputs);
  return sample;
}

/// Thirds of an ordered column, or its categories, and the missing cells.
Partition partition_by(const ByteColumn& column) {
  constexpr std::size_t thirds = 3;
  constexpr std::size_t last = Partition::most_cells - 1;
  Partition partition;
  for (const std::uint8_t code : column.codes) {
    const std::size_t cell = column.is_ordered ? code * thirds / column.bins : code % last;
    partition.cells.push_back(code == column.bins ? last : cell);
  }
  return partition;
}

Partition partition_by(const Tree& tree, const Table& table, const Context& context) {
  std::vector<std::uint8_t> places(tree.nodes.size());
  for (std::size_t node = 0, leaves = 0; node < places.size(); ++node)
    places[node] = tree.nodes[node].is_leaf() ? leaves++ : 0;
  Partition partition;
  for (const std::uint32_t leaf : leaves_of(tree, table, context)) partition.cells.push_back(places[leaf]);
  return partition;
}

class Selection {
 public:
  Selection(const Sample& sample, double rate, Context& context)
      : sample_(sample),
        rate_(rate),
        context_(context),
        objective_(sample),
        columns_(byte_columns(sample, bins, context)),
        waiting_(columns_.size()),
        p_(columns_.size()),
        leaders_(columns_.size()) {
    std::iota(waiting_.begin(), waiting_.end(), 0);
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  Screening run(std::span<const std::size_t> proven) && {
    test(objective_.targets, {whole()});
    for (const std::size_t column : proven) p_[column] = 0;
    admit();
    for (int round = 0; round < most_rounds && !waiting_.empty(); ++round) {
      test_against_kept();
      if (!admit()) break;
    }
    Screening result{kept_};
    std::ranges::sort(result.kept);
    for (const std::size_t column : waiting_) {
      if (leaders_[column] != column) result.stand_ins.emplace_back(column, leaders_[column]);
    }
    std::ranges::sort(result.stand_ins);
    return result;
  }

 private:
  Partition whole() const { return {std::vector<std::uint8_t>(sample_.rows())}; }

  /// Sets the p of each waiting column. The errors are by row and then by output, and the first partition is `whole`.
  void test(std::span<const float> errors, const std::vector<Partition>& partitions) {
    const std::size_t outputs = objective_.outputs;
    for (const std::size_t column : waiting_) p_[column] = 1;
    std::vector<double> effects(waiting_.size() * outputs, 1);
    std::vector<float> own(sample_.rows());
    for (const Partition& partition : partitions) {
      std::vector<Evidence> evidence(waiting_.size());
      for (std::size_t output = 0; output < outputs; ++output) {
        context_.check_cancelled();
        for (std::size_t row = 0; row < own.size(); ++row) own[row] = errors[row * outputs + output];
        const std::vector<Score> scores = scores_within(partition, own, sample_);
        context_.sized_for(waiting_.size() * own.size()).parallel_for(waiting_.size(), [&](std::size_t i) {
          const ByteColumn& column = columns_[waiting_[i]];
          double& effect = effects[i * outputs + output];
          if (sample_.groups && &partition == partitions.data())
            effect = design_effect(column, scores, *sample_.groups);
          evidence[i].add(association_p(column, partition, scores, effect));
        });
      }
      for (std::size_t i = 0; i < waiting_.size(); ++i)
        p_[waiting_[i]] = std::min(p_[waiting_[i]], evidence[i].p() / partition.share);
    }
  }

  void test_against_kept() {
    const std::size_t work = sample_.rows() * objective_.outputs * (waiting_.size() + Partition::most_cells);
    const std::size_t count = std::clamp<std::size_t>(most_work / work, 1, most_partitions);
    std::vector<Partition> partitions{whole()};
    std::vector<float> errors = objective_.targets;
    if (!kept_.empty()) {
      const Sample known = with_inputs(sample_, kept_);
      const Model model = boost(known, quick_trees, context_);
      errors = objective_.errors_of(predict(model, known.inputs, context_));
      const std::vector<Tree>& trees = std::get<Forest>(model.form).trees;
      for (const Tree& tree : std::span(trees).first(std::min(count, trees.size())))
        partitions.push_back(partition_by(tree, known.inputs, context_));
    }
    // Two columns may tell much together and nothing alone, so the waiting ones divide the rows too.
    std::vector<std::size_t> leading = kept_;
    leading.resize(std::min(leading.size(), count / 2));
    for (std::size_t i = 0; i < waiting_.size() && leading.size() < count; ++i) leading.push_back(waiting_[i]);
    for (const std::size_t column : leading) partitions.push_back(partition_by(columns_[column]));
    for (Partition& partition : partitions) partition.share = 0.5 / static_cast<double>(partitions.size() - 1);
    partitions[0].share = 0.5;
    test(errors, partitions);
  }

  /// What the next column's p must reach. The more have been found, the likelier it is that further ones are real.
  double level_for(std::size_t column) const {
    const auto all =
        static_cast<double>(std::max(columns_.size(), sample_.unselected ? sample_.unselected->width() : 0));
    if (kept_.empty() || leaders_[column] != column) return std::max(first_level, rate_) / all;
    const auto place = static_cast<double>(kept_.size() + 1);
    return place * rate_ / (all + 1 - place * (1 - rate_));
  }

  /// Returns whether any column was added.
  bool admit() {
    const std::size_t before = kept_.size();
    std::ranges::stable_sort(waiting_, {}, [&](std::size_t column) { return p_[column]; });
    std::vector<std::size_t> others;
    for (const std::size_t column : waiting_) (p_[column] <= level_for(column) ? kept_ : others).push_back(column);
    waiting_ = std::move(others);
    set_aside_stand_ins(before);
    return kept_.size() > before;
  }

  /// Of those that say the same, one is kept. Any other waits, and is then tested by how it differs from that one.
  void set_aside_stand_ins(std::size_t settled) {
    std::vector<std::size_t> places(std::min(kept_.size(), most_compared));
    if (places.size() <= settled) return;
    std::iota(places.begin(), places.end(), 0);
    const std::vector<std::size_t> compared(kept_.begin(), kept_.begin() + std::ssize(places));
    for (std::vector<std::size_t>& set : stand_ins(with_inputs(sample_, compared).inputs, places, context_)) {
      const std::size_t leader = compared[set[0] < settled ? set[0] : finest(set, compared)];
      for (const std::size_t place : set) {
        const std::size_t column = compared[place];
        if (column == leader || leaders_[column] != column || sample_.direction(column) != 0) continue;
        Sample difference = with_inputs(sample_, {});
        difference.inputs.columns = {rank_difference(sample_.inputs[column], sample_.inputs[leader])};
        columns_[column] = byte_columns(difference, bins, context_)[0];
        leaders_[column] = leader;
        std::erase(kept_, column);
        waiting_.push_back(column);
      }
    }
  }

  /// The one with most values, and of equals the earliest in the table. One that must be monotone comes first.
  std::size_t finest(const std::vector<std::size_t>& places, const std::vector<std::size_t>& columns) const {
    return std::ranges::max(places, {}, [&](std::size_t place) {
      const Column& column = sample_.inputs[columns[place]];
      const std::size_t values = column.is_numeric() ? column.few_values(column.size()).size() : column.level_count();
      return std::tuple(sample_.direction(columns[place]) != 0, values, columns_.size() - columns[place]);
    });
  }

  const Sample& sample_;
  double rate_;
  Context& context_;
  Objective objective_;
  std::vector<ByteColumn> columns_;
  std::vector<std::size_t> kept_;  ///< In the order in which they were found.
  std::vector<std::size_t> waiting_;
  std::vector<double> p_;
  std::vector<std::size_t> leaders_;  ///< The kept column that each stands in for, or else itself.
};

}  // namespace

Parameter screening_parameter() {
  return number("false-columns", usual_rate,
                "At most about this share of the columns that it may use are there by chance. 1 lets it use all.")
      .between(0.001, 1);
}

Screening screen(const Sample& sample, double rate, Context& context, std::span<const std::size_t> proven) {
  if (rate < 1) return Selection(sample, rate, context).run(proven);
  Screening all{std::vector<std::size_t>(sample.inputs.width())};
  std::iota(all.kept.begin(), all.kept.end(), 0);
  return all;
}

Model train_on_kept(const Sample& sample, const Screening& screening, const Context& context,
                    const std::function<Model(const Sample&)>& train) {
  Sample narrow = with_inputs(sample, screening.kept);
  if (!narrow.unselected) narrow.unselected = std::make_shared<Table>(sample.inputs);
  Model model = train(narrow);
  frame(model, narrow);
  const std::size_t idle = sample.inputs.width() - screening.kept.size() - screening.stand_ins.size();
  if (screening.kept.empty()) {
    context.notice("it found nothing that chance would not give, so the model is the baseline");
    model.notes.emplace_back("It found nothing that chance would not give, so this is the baseline.");
  } else if (idle > 0) {
    model.notes.push_back(fmt::format("Left out, as no better than chance: {} of the {}.", idle,
                                      counted(sample.inputs.width(), "column")));
  }
  for (const auto& [column, leader] : screening.stand_ins)
    model.notes.push_back(fmt::format("{} could stand in for {}, and is left out.", sample.inputs[column].name(),
                                      sample.inputs[leader].name()));
  return model;
}

}  // namespace assay::kit
