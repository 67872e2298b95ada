#include <algorithm>
#include <assay/kit/rule_sets.hpp>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

/// Whether it is more precise than every part of itself.
bool needs_all_events(const kit::Find& find, const kit::Events& events, const kit::Covers& covers) {
  std::vector<kit::Bits> parts{covers.all()};
  for (const std::uint32_t event : find.events) {
    const kit::Bits& rows = covers.of(events.conditions[event]);
    for (std::size_t i = 0, count = parts.size(); i < count && parts.size() + 1 < std::size_t{1} << find.events.size();
         ++i) {
      kit::keep_common(parts.emplace_back(kit::Bits(parts[i])), rows);
      const Outcome part = covers.outcome(parts.back());
      if (part.classes[find.then] * find.outcome.weight >= find.own() * part.weight * (1 - 1e-12)) return false;
    }
  }
  return true;
}

std::vector<kit::Find> most_precise_first(std::vector<kit::Find> finds) {
  std::vector<std::tuple<Code, double, double, std::size_t>> keys;
  for (const kit::Find& find : finds)
    keys.emplace_back(find.then, -find.own() / find.outcome.weight, -find.own(), keys.size());
  std::ranges::sort(keys);
  std::vector<kit::Find> sorted;
  sorted.reserve(finds.size());
  for (const auto& key : keys) sorted.push_back(std::move(finds[std::get<3>(key)]));
  return sorted;
}

class AllRules final : public Trainer {
 public:
  static Description describe() {
    return {.name = "all-rules",
            .summary = "Finds every conjunction that is precise and complete enough. The rules vote.",
            .tasks = {Task::classification},
            .inputs = nominal_by("equal-frequency"),
            .gives = Form::rules,
            .parameters =
                {integer("max-length", 2, "The most conditions in a rule.").between(1, 12),
                 number("min-completeness", 0.1, "The least share of its class that a rule covers.").between(0, 1),
                 number("min-precision", 0.8, "The least share of its rows that are of its class.").between(0, 1),
                 choice("events", {"all", "equal"}, "With `equal`, the only conditions are `x = a` and single bins."),
                 flag("keep-redundant", false, "Keep a rule that is no more precise than a part of itself."),
                 kit::permutations_parameter()},
            .aliases = {{"Apriori", "[all-rules]"}}};
  }
  explicit AllRules(Parameters parameters) : parameters_(std::move(parameters)) {}

  Model train(const Sample& sample, Context& context) const override {
    const kit::Events events(sample, {.only_equal = parameters_.text("events") == "equal"});
    const double precision = parameters_.number("min-precision");
    const bool keeps_all = parameters_.flag("keep-redundant");
    std::vector<kit::Demand> demands;
    for (const double weight : outcome_of(sample).classes) {
      demands.push_back({parameters_.number("min-completeness") * weight, precision == 1 ? 0 : infinity,
                         precision == 1 ? 0 : precision / (1 - precision), 0, keeps_all});
    }
    const kit::Covers covers(sample.inputs, sample);
    const std::size_t length = parameters_.count("max-length");
    std::vector<kit::Find> finds = kit::all_conjunctions(
        sample, events, length, demands, context,
        [&](const kit::Find& find) { return keeps_all || needs_all_events(find, events, covers); });
    return kit::voting_model(most_precise_first(std::move(finds)), sample, events, length,
                             parameters_.count("permutations"), context);
  }

 private:
  Parameters parameters_;
};

}  // namespace

ASSAY_PLUGIN(AllRules)
