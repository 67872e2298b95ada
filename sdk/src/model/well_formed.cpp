#include <algorithm>
#include <assay/error.hpp>
#include <assay/model/model.hpp>
#include <cmath>
#include <map>
#include <numeric>

namespace assay {
namespace {

void require(bool holds, const char* otherwise) {
  if (!holds) throw Malformed(std::string("the model is malformed: ") + otherwise);
}

bool all_amounts(std::span<const double> numbers) {
  return std::ranges::all_of(numbers, [](double number) { return number >= 0 && number < infinity; });
}

bool sums_to(std::span<const double> numbers, double total) {
  return std::abs(std::accumulate(numbers.begin(), numbers.end(), 0.0) - total) <= 1e-6 * total;
}

class Checker {
 public:
  explicit Checker(const Model& model) : model_(model), classes_(model.target->levels.size()) {}

  void check_frame() const {
    require((model_.task() == Task::regression) == (classes_ == 0), "its target has no classes");
    require(classes_ == 0 || model_.positive < classes_, "its positive class is out of range");
    require(model_.costs.empty() || model_.costs.size() == classes_ * classes_, "its costs do not fit its classes");
    require(all_amounts(model_.costs), "a cost is negative or not finite");
    check_supported(model_.outcome);
    check(*model_.target);
    Variables earlier;
    for (const auto& column : model_.columns) {
      check(*column);
      if (column->formula) check_formula(*column, earlier);
      earlier.push_back(column);
    }
  }

  void operator()(const Ensemble& ensemble) const {
    require(!ensemble.members.empty() && ensemble.weights.size() == ensemble.members.size(),
            "an ensemble needs members, and a weight for each");
    require(ensemble.offsets.empty() || ensemble.offsets.size() == std::max<std::size_t>(classes_, 1),
            "an ensemble's offsets do not fit the target");
    const auto is_finite = [](double number) { return std::isfinite(number); };
    require(std::ranges::all_of(ensemble.weights, is_finite) && std::ranges::all_of(ensemble.offsets, is_finite),
            "an ensemble's weight or offset is not finite");
    require(classes_ > 0 || ensemble.way != Ensemble::Way::votes, "models vote on a number");
    if (ensemble.way == Ensemble::Way::average)
      require(all_amounts(ensemble.weights) && std::ranges::max(ensemble.weights) > 0 && ensemble.offsets.empty(),
              "an average needs positive weights and no offsets");
    std::map<std::string, Type> types;
    for (const auto& input : inputs_of(model_)) types[input->name] = input->type;
    for (const Model& member : ensemble.members) {
      check_well_formed(member);
      require(member.target->levels == model_.target->levels, "a member has other classes than its ensemble");
      for (const auto& input : inputs_of(member))
        require(types.contains(input->name) && types[input->name] == input->type,
                "a member reads a column that its ensemble lacks");
    }
  }

  void operator()(const Tree& tree, const Forest* forest = nullptr) const {
    require(!tree.nodes.empty(), "the tree has no root");
    std::vector<bool> has_parent(tree.nodes.size());
    for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
      require(i == 0 || has_parent[i], "a node has no parent");
      for (const std::size_t child : tree.nodes[i].children) {
        require(child < tree.nodes.size(), "a child's index is out of range");
        require(child > i && !has_parent[child], "the tree has a cycle, or a child before its parent");
        has_parent[child] = true;
        check(tree.nodes[child].test);
        require(tree.nodes[child].test.column == tree.nodes[tree.nodes[i].children[0]].test.column,
                "a node's branches test different columns");
      }
      if (forest != nullptr && !forest->starts.empty())
        require(std::isfinite(tree.nodes[i].outcome.mean) && tree.nodes[i].outcome.classes.empty() && !is_packed(tree),
                "a boosted tree's node has no finite score");
      else if (forest != nullptr && is_packed(tree))
        check_packed(tree.nodes[i]);
      else
        check_answer(tree.nodes[i]);
    }
  }

  void operator()(const SumOfTerms& sum) const {
    require(classes_ > 0 ? !sum.outputs.empty() : sum.outputs.size() == 1, "a sum has the wrong number of outputs");
    for (const Output& output : sum.outputs) {
      require(!output.scores || *output.scores < classes_, "an output's class is out of range");
    }
    require(classes_ == 0 || sum.link == Link::identity, "a link is for a numeric target");
    require(sum.intercept.when.empty(), "the intercept has a condition");
    check(sum.intercept, sum.outputs.size());
    for (const Effect& effect : sum.effects) {
      require(!effect.times || is_numeric(*effect.times), "a coefficient multiplies no numeric column");
      if (!effect.otherwise.empty()) check_coefficients(effect.otherwise, sum.outputs.size());
      for (const Term& term : effect.terms) check(term, sum.outputs.size());
    }
  }

  void operator()(const RuleSet& set) const {
    require(classes_ > 0 || set.way != RuleSet::Way::votes, "rules vote on a number");
    check_estimate(set.fallback);
    for (const Rule& rule : set.rules) {
      for (const Condition& condition : rule.when) check(condition);
      check(rule.outcome);
      require(classes_ == 0 || rule.then < classes_, "a rule's class is out of range");
      require(classes_ > 0 || rule.then == 0, "a rule for a number has a class");
      require((rule.weight >= 0 || classes_ == 0) && std::isfinite(rule.weight),
              "a rule's weight is negative or not finite");
      if (set.way == RuleSet::Way::ordered) check_estimate(rule.estimate);
    }
  }

  void operator()(const Forest& forest) const {
    require(!forest.trees.empty(), "the forest has no tree");
    require(forest.starts.empty() || forest.starts.size() == (classes_ > 2 ? classes_ : 1),
            "a boosted forest's starts do not fit the target");
    require(std::ranges::all_of(forest.starts, [](double start) { return std::isfinite(start); }),
            "a start is not finite");
    for (const Tree& tree : forest.trees) {
      (*this)(tree, &forest);
      require(std::ranges::none_of(tree.nodes, [](const Node& node) { return node.formula.has_value(); }),
              "a forest holds a formula");
    }
  }

  void operator()(const Opaque& opaque) const {
    require(opaque.predictor || !opaque.state.is_null(), "it has no predictor");
  }

 private:
  bool is_numeric(std::size_t column) const {
    return column < model_.columns.size() && model_.columns[column]->type == Type::numeric;
  }

  static void check_formula(const Variable& variable, const Variables& earlier) {
    ValueType type = ValueType::number;
    try {
      type = type_of(*variable.formula, earlier);
    } catch (const Error& error) {
      throw Malformed("the model is malformed: in \"" + variable.name + "\", " + error.what());
    }
    require(variable.type == (type == ValueType::text ? Type::nominal : Type::numeric),
            "a derived column has another type than its formula");
  }

  static void check(const Variable& variable) {
    require(variable.type != Type::numeric || variable.levels.empty(), "a numeric column has categories");
    for (const auto& [text, level] : variable.notation.spellings)
      require(level < variable.levels.size(), "a spelling's category is out of range");
  }

  void check(const Condition& condition) const {
    require(condition.column < model_.columns.size(), "a condition's column is out of range");
    const Variable& variable = *model_.columns[condition.column];
    if (condition.test == Condition::Test::interval) {
      require(variable.type != Type::nominal || condition.takes_every_value(), "a nominal column is cut at a number");
      require(condition.low < condition.high, "an interval is empty");
    }
    require(std::ranges::is_sorted(condition.levels), "a condition's categories are not in order");
    require(condition.levels.empty() || condition.levels.back() < variable.levels.size(),
            "a condition's category is out of range");
  }

  void check(const Outcome& outcome) const {
    require(outcome.classes.size() == classes_, "some class weights do not fit the classes");
    require(all_amounts(outcome.classes) && (classes_ == 0 || sums_to(outcome.classes, outcome.weight)),
            "some class weights do not add up to their total");
    require(std::isfinite(outcome.mean) && std::isfinite(outcome.weight), "a mean or a weight is not finite");
  }

  void check_supported(const Outcome& outcome) const {
    require(outcome.weight > 0, "a node has no training rows");
    check(outcome);
  }

  void check_packed(const Node& node) const {
    std::vector<double> weights;
    for (const auto& [c, weight] : node.packed) {
      require(c < classes_, "a leaf's class is out of range");
      weights.push_back(weight);
    }
    require(node.outcome.weight > 0 && node.outcome.classes.empty() && node.estimate.empty(),
            "a node is not packed as its tree is");
    require(!node.is_leaf() || (all_amounts(weights) && sums_to(weights, node.outcome.weight)),
            "some class weights do not add up to their total");
  }

  void check_answer(const Node& node) const {
    check_supported(node.outcome);
    if (node.formula) {
      require(classes_ == 0 && node.formula->least <= node.formula->most, "a node's formula does not fit the target");
      (*this)(node.formula->sum);
    }
    if (!node.estimate.empty()) check_estimate(node.estimate);
  }

  void check_estimate(const std::vector<double>& estimate) const {
    require(classes_ == 0 ? estimate.size() == 1 && std::isfinite(estimate[0])
                          : estimate.size() == classes_ && all_amounts(estimate) && sums_to(estimate, 1),
            "an estimate is neither one number nor probabilities that sum to one");
  }

  void check_coefficients(std::span<const double> coefficients, std::size_t outputs) const {
    require(coefficients.size() == outputs, "a term lacks a coefficient for each output");
    // A score of minus infinity rules a class out.
    const auto usable = [&](double number) { return std::isfinite(number) || (classes_ > 0 && number == -infinity); };
    require(std::ranges::all_of(coefficients, usable), "a coefficient is not finite");
  }

  void check(const Term& term, std::size_t outputs) const {
    for (const Condition& condition : term.when) check(condition);
    check_coefficients(term.coefficients, outputs);
    require(term.errors.empty() || term.errors.size() == outputs, "a term lacks a standard error for each output");
    if (term.outcome.weight != 0) check(term.outcome);
  }

  const Model& model_;
  std::size_t classes_;
};

}  // namespace

void check_well_formed(const Model& model) {
  require(model.target != nullptr, "it has no target");
  const Checker checker(model);
  checker.check_frame();
  std::visit(checker, model.form);
}

}  // namespace assay
