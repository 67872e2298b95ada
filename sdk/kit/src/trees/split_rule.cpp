#include <assay/kit/grower.hpp>

namespace assay::kit {

std::vector<Parameter> limit_parameters(const Value& min_leaf, const std::vector<Parameter>& more) {
  std::vector<Parameter> parameters{
      integer("max-depth", {}, "The most tests on a path. By default there is no limit.").at_least(0),
      integer("min-leaf", min_leaf,
              std::string("The fewest rows in a leaf, by weight.") +
                  (min_leaf.is_null() ? " By default it suits the table." : ""))
          .also_called({"min_samples_leaf", "minbucket", "minNumObj", "minCases", "MINIMUM_SUPPORT"})
          .at_least(1),
      number("min-gain", 0, "The least that a split must lower the whole tree's impurity per training row.")
          .also_called({"min_impurity_decrease"})
          .at_least(0)};
  parameters.insert(parameters.end(), more.begin(), more.end());
  return parameters;
}

Limits limits_from(const Parameters& parameters) {
  Limits limits{.min_leaf = parameters.optional_number("min-leaf").value_or(1),
                .min_gain = parameters.number("min-gain")};
  if (parameters.has("max-depth")) limits.max_depth = parameters.count("max-depth");
  return limits;
}

std::optional<Candidate> SplitRule::choose(const NodeView& node, std::vector<Candidate> proposals) const {
  Candidate* best = nullptr;
  for (Candidate& candidate : proposals) {
    if (best == nullptr || candidate.merit > best->merit + node.tolerance()) best = &candidate;
  }
  return best == nullptr ? std::nullopt : std::optional(std::move(*best));
}

}  // namespace assay::kit
