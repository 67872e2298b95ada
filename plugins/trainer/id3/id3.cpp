#include <fmt/format.h>

#include <assay/kit/grower.hpp>
#include <assay/plugin.hpp>
#include <mutex>
#include <set>

namespace {

using namespace assay;

class GainRule final : public kit::SplitRule {
 public:
  GainRule(double min_leaf, std::optional<std::size_t> first) : min_leaf_(min_leaf), first_(first) {}

  std::optional<kit::Candidate> propose(const kit::NodeView& node, std::size_t column,
                                        double /*to_beat*/) const override {
    return kit::branch_per_value(node, column, {kit::entropy(), min_leaf_});
  }

  std::optional<kit::Candidate> choose(const kit::NodeView& node,
                                       std::vector<kit::Candidate> proposals) const override {
    std::optional<kit::Candidate> best = SplitRule::choose(node, proposals);
    std::vector<std::string> tied;
    for (const kit::Candidate& candidate : proposals) {
      if (candidate.merit >= best->merit - node.tolerance())
        tied.push_back(node.sample.inputs[candidate.column].name());
    }
    if (tied.size() > 1) {
      const std::scoped_lock lock(mutex_);
      ties_.emplace(node.depth, node.rows[0],
                    fmt::format("{}, {} tied.",
                                node.depth == 0 ? "At the root"
                                                : fmt::format("At a node of {} at depth {}",
                                                              counted(node.rows.size(), "row"), node.depth),
                                short_list(tied, 12)));
    }
    const auto forced = std::ranges::find(proposals, first_, &kit::Candidate::column);
    return node.depth == 0 && forced != proposals.end() ? *forced : best;
  }

  /// The ties nearest the root.
  std::vector<std::string> notes() const {
    constexpr std::size_t most = 5;
    std::vector<std::string> notes;
    for (auto tie = ties_.begin(); tie != ties_.end() && notes.size() < most; ++tie)
      notes.push_back(std::get<std::string>(*tie));
    if (!ties_.empty())
      notes.push_back(fmt::format("Columns tied at {}. The earliest is used, unless `first` names the root's.",
                                  counted(ties_.size(), "node")));
    return notes;
  }

 private:
  double min_leaf_;
  std::optional<std::size_t> first_;
  mutable std::mutex mutex_;
  mutable std::set<std::tuple<std::size_t, Row, std::string>> ties_;
};

class Id3 final : public Trainer {
 public:
  static Description describe() {
    return {.name = "id3",
            .summary =
                "Grows a tree with a branch for each value, by information gain, until its nodes are pure (Quinlan).",
            .tasks = {Task::classification},
            .inputs = nominal_by("mdl"),
            .gives = Form::tree,
            .parameters = kit::limit_parameters(
                1, {parameter("first", Parameter::Type::column, "The column to split the root on.")})};
  }
  explicit Id3(const Parameters& parameters) : limits_(kit::limits_from(parameters)), first_(parameters["first"]) {}

  Model train(const Sample& sample, Context& context) const override {
    const std::vector<std::size_t> named =
        first_.is_null() ? std::vector<std::size_t>() : chosen_inputs(sample, Value::List{first_});
    if (!first_.is_null() && (named.empty() || sample.inputs[named[0]].is_constant()))
      context.notice(fmt::format("\"{}\" has one value or bin in these rows, so it cannot be first", first_.text()));
    const GainRule rule(limits_.min_leaf, named.empty() ? std::nullopt : std::optional(named[0]));
    Model model{kit::grow(sample, rule, limits_, context)};
    model.notes = rule.notes();
    return model;
  }

 private:
  kit::Limits limits_;
  Value first_;
};

}  // namespace

ASSAY_PLUGIN(Id3)
