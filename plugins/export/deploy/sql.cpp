#include <fmt/format.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/text.hpp>
#include <cmath>

#include "common.hpp"
#include "dialect.hpp"
#include "sql_cells.hpp"

namespace deploy {
namespace {

using namespace assay;
using Texts = std::vector<std::string>;
using Cases = std::vector<std::pair<std::string, std::string>>;

/// In groups, since databases limit how deep an expression goes.
std::string chain_of(const Texts& parts, const char* link) {
  constexpr std::size_t group = 40;
  if (parts.size() <= group) return join(parts, link);
  Texts groups;
  for (std::size_t first = 0; first < parts.size(); first += group)
    groups.push_back("(" + join(std::span(parts).subspan(first, std::min(group, parts.size() - first)), link) + ")");
  return chain_of(groups, link);
}

std::string sum_of(const Texts& parts) { return chain_of(parts, "\n    + "); }

/// The first whose condition holds; an empty condition always does.
std::string first_of(const Cases& cases) {
  if (cases[0].first.empty()) return cases[0].second;
  std::string text = "CASE";
  for (const auto& [condition, result] : cases) {
    text += condition.empty() ? "\n      ELSE " + result : fmt::format("\n      WHEN {} THEN {}", condition, result);
    if (condition.empty()) break;
  }
  return text + " END";
}

/// A query in stages, each of which reads the one before.
class Query {
 public:
  Query(const Model& model, const Parameters& parameters)
      : model_(model), sql_(parameters.text("dialect")), classes_(model.target->levels.size()) {
    if (parameters.has("points") || parameters.has("odds") || parameters.has("pdo")) scale_.emplace(parameters);
    if (scale_ && (classes_ != 2 || form_of(model) != Form::terms))
      throw Error("a score is for a sum of terms with two classes");
    from_ = sql_.table(parameters.text("table")) + " AS d" + against_compiling();
    kept_ = parameters.has("keep") ? parameters["keep"].texts() : Texts();
    read_inputs();
  }

  std::string operator()(const Tree& tree) {
    std::vector<std::size_t> leaves;
    const std::string leaf = stage("leaf", {leaf_number(tree, leaves)})[0];
    std::vector<std::vector<double>> estimates;
    Texts answers;
    for (const std::size_t node : leaves)
      answers.push_back(answer(estimates.emplace_back(estimate_of(tree.nodes[node]))));
    return pick(leaf, answers, estimates);
  }

  /// A tree with formulas needs its inputs to the end, so it has no stage for the leaf.
  std::string formula_tree(const Tree& tree) {
    std::vector<std::size_t> leaves;
    Cases cases = leaf_cases(tree, leaves);
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const Node& node = tree.nodes[leaves[i]];
      cases[i].second = node.formula ? output(node.formula->sum, 0) : answer(estimate_of(node));
      if (node.formula && std::isfinite(node.formula->least))
        cases[i].second = sql_.greatest({sql_.number(node.formula->least), cases[i].second});
      if (node.formula && std::isfinite(node.formula->most))
        cases[i].second = "-" + sql_.greatest({sql_.number(-node.formula->most), "-(" + cases[i].second + ")"});
    }
    return result(first_of(cases), {});
  }

  std::string operator()(Forest forest) {
    for (Tree& tree : forest.trees) tree = unpacked(std::move(tree), classes_);
    std::vector<std::vector<std::size_t>> leaves(forest.trees.size());
    Texts numbers;
    for (std::size_t i = 0; i < leaves.size(); ++i) numbers.push_back(leaf_number(forest.trees[i], leaves[i]));
    const Texts names = stage("leaf", numbers);
    Texts means;
    for (std::size_t c = 0; c < std::max<std::size_t>(classes_, 1); ++c) {
      Texts parts;
      for (std::size_t i = 0; i < leaves.size(); ++i) {
        Texts values;
        for (const std::size_t node : leaves[i])
          values.push_back(sql_.number(estimate_of(forest.trees[i].nodes[node])[c]));
        parts.push_back(by_number(names[i], values));
      }
      means.push_back(fmt::format("({}) / {}", sum_of(parts), leaves.size()));
    }
    return classes_ == 0 ? result(means[0], {}) : from_shares(means);
  }

  std::string operator()(const RuleSet& set) {
    if (set.way != RuleSet::Way::ordered) return votes(set);
    Cases cases;
    std::vector<std::vector<double>> estimates;
    Texts answers;
    for (std::size_t i = 0; i <= set.rules.size(); ++i) {
      cases.emplace_back(i < set.rules.size() ? test(set.rules[i].when) : "", std::to_string(i + 1));
      answers.push_back(answer(estimates.emplace_back(i < set.rules.size() ? set.rules[i].estimate : set.fallback)));
    }
    return pick(stage("rule", {first_of(cases)})[0], answers, estimates);
  }

  std::string operator()(const SumOfTerms& sum) {
    if (classes_ == 0) return result(output(sum, 0), {});
    Texts scores(classes_, sql_.number(0));
    for (std::size_t i = 0; i < sum.outputs.size(); ++i) {
      if (sum.outputs[i].scores) scores[*sum.outputs[i].scores] = output(sum, i);
    }
    return from_scores(scores);
  }

  std::string operator()(const Opaque& /*opaque*/) const { throw Error("SQL cannot express an opaque model"); }

 private:
  /// PostgreSQL compiles a query that it expects to be costly, which for a large model takes minutes and gains nothing.
  /// It takes each of these conditions, which always hold, to keep one row in 200.
  std::string against_compiling() const {
    constexpr std::size_t most_to_compile = 500;
    if (sql_.kind() != Dialect::postgresql || size_of(model_) + count_conditions(model_) <= most_to_compile) return "";
    return "\n  WHERE FLOOR(RANDOM()) = 0 AND FLOOR(RANDOM() / 2) = 0 AND FLOOR(RANDOM() / 3) = 0 /* spares compiling "
           "*/";
  }

  /// The first stages give the inputs their meaning, and pick up the columns to keep.
  void read_inputs() {
    std::vector<std::pair<std::string, Texts>> inputs;
    std::size_t stages = 1;
    for (const auto& variable : inputs_of(model_)) {
      const std::string name = sql_.name(variable->name);
      stages = std::max(
          stages, inputs.emplace_back(name, decoding_steps("d." + name, CellMeaning(*variable), sql_)).second.size());
    }
    for (std::size_t stage = 0; stage < stages; ++stage) {
      Texts cells;
      for (const auto& [name, steps] : inputs)
        cells.push_back(stage < steps.size() ? steps[stage] + " AS " + name : name);
      for (std::size_t i = 0; stage == 0 && i < kept_.size(); ++i)
        cells.push_back(fmt::format("d.{} AS assay_kept{}", sql_.name(kept_[i]), i));
      wrap(cells.empty() ? Texts{"1 AS one"} : cells);
      for (std::size_t i = carried_.size(); i < kept_.size(); ++i) carried_.push_back(fmt::format("assay_kept{}", i));
    }
  }

  void wrap(Texts columns) {
    std::ranges::copy(carried_, std::back_inserter(columns));
    from_ = fmt::format("(\n  SELECT\n    {}\n  FROM {}{}\n) AS stage{}", join(columns, ",\n    "), from_, sql_.fence(),
                        ++stages_);
  }

  /// Computes the expressions, and passes `also` on. Returns their names.
  Texts stage(const char* stem, const Texts& expressions, Texts also = {}) {
    Texts names;
    for (const std::string& expression : expressions)
      also.push_back(expression + " AS " + names.emplace_back(fmt::format("assay_{}{}", stem, names.size() + 1)));
    wrap(std::move(also));
    return names;
  }

  std::string cell(std::size_t column) const {
    const Variable& variable = *model_.columns[column];
    Texts factors;
    for (const Factor& factor : variable.factors) {
      const std::string base = std::isnan(factor.fill)
                                   ? cell(factor.column)
                                   : fmt::format("COALESCE({}, {})", cell(factor.column), sql_.number(factor.fill));
      factors.push_back(factor.power == 1 ? base : fmt::format("POWER({}, {})", base, factor.power));
    }
    return factors.empty() ? sql_.name(variable.name) : "(" + join(factors, " * ") + ")";
  }

  std::string test(const Condition& condition) const {
    const std::string x = cell(condition.column);
    const Variable& variable = *model_.columns[condition.column];
    if (condition.takes_no_value()) return condition.missing ? x + " IS NULL" : "1 = 0";
    Texts parts;
    if (condition.takes_every_value()) {
      parts = {x + " IS NOT NULL"};
    } else if (variable.type != Type::numeric) {
      for (const std::string& text : listed_texts(condition, variable)) parts.push_back(sql_.text(text));
      parts = {parts.empty() ? "1 = 0"
                             : fmt::format("{} {} ({})", x, condition.test == Condition::Test::except ? "NOT IN" : "IN",
                                           join(parts, ", "))};
    } else if (condition.is_equality()) {
      parts = {x + " = " + sql_.number(condition.high)};
    } else {
      if (condition.low > -infinity) parts.push_back(x + " > " + sql_.number(condition.low));
      if (condition.high < infinity) parts.push_back(x + " <= " + sql_.number(condition.high));
    }
    return condition.missing ? fmt::format("({} OR {} IS NULL)", join(parts, " AND "), x) : join(parts, " AND ");
  }

  std::string test(const Conjunction& conjunction) const {
    Texts parts;
    for (const Condition& condition : conjunction) parts.push_back(test(condition));
    return chain_of(parts, " AND ");
  }

  Cases leaf_cases(const Tree& tree, std::vector<std::size_t>& leaves) const {
    Cases cases;
    for (std::vector<std::pair<std::size_t, Conjunction>> pending{{0, {}}}; !pending.empty();) {
      const auto [node, path] = std::move(pending.back());
      pending.pop_back();
      const std::vector<std::size_t> children = children_in_order(tree, node);
      for (std::size_t i = children.size(); i-- > 0;) {
        Conjunction& longer = pending.emplace_back(children[i], path).second;
        if (i + 1 < children.size()) narrow(longer, tree.nodes[children[i]].test);
      }
      if (!children.empty()) continue;
      leaves.push_back(node);
      cases.emplace_back(test(path), std::to_string(leaves.size()));
    }
    return cases;
  }

  std::string leaf_number(const Tree& tree, std::vector<std::size_t>& leaves) const {
    return first_of(leaf_cases(tree, leaves));
  }

  static std::string by_number(const std::string& name, const Texts& values) {
    std::string text = "CASE " + name;
    for (std::size_t i = 0; i < values.size(); ++i)
      text += fmt::format("{}WHEN {} THEN {}", i % 4 == 3 ? "\n    " : " ", i + 1, values[i]);
    return text + " END";
  }

  std::string answer(const std::vector<double>& estimate) const {
    return classes_ == 0 ? sql_.number(estimate[0])
                         : sql_.text(model_.target->levels[cheapest_class(estimate, model_.costs)]);
  }

  std::string pick(const std::string& name, const Texts& answers,
                   const std::vector<std::vector<double>>& estimates) const {
    Texts probabilities;
    for (std::size_t c = 0; c < classes_; ++c) {
      Texts values;
      for (const std::vector<double>& estimate : estimates) values.push_back(sql_.number(estimate[c]));
      probabilities.push_back(by_number(name, values));
    }
    return result(by_number(name, answers), probabilities);
  }

  std::string output(const SumOfTerms& sum, std::size_t index) const {
    Texts parts{sql_.as_double(sql_.number(sum.intercept.coefficients[index]))};
    for (const Effect& effect : sum.effects) {
      const std::string otherwise = sql_.number(effect.otherwise.empty() ? 0 : effect.otherwise[index]);
      Cases cases;
      for (const Term& term : effect.terms)
        cases.emplace_back(test(term.when),
                           sql_.number(term.coefficients[index]) + (effect.times ? " * " + cell(*effect.times) : ""));
      cases.emplace_back("", otherwise);
      parts.push_back(effect.times ? fmt::format("COALESCE({}, {})", first_of(cases), otherwise) : first_of(cases));
    }
    return sum_of(parts);
  }

  std::string votes(const RuleSet& set) {
    std::vector<Texts> parts(classes_, Texts{sql_.number(0)});
    for (const Rule& rule : set.rules)
      parts[rule.then].push_back(first_of({{test(rule.when), sql_.number(rule.weight)}, {"", sql_.number(0)}}));
    const bool scores = set.way == RuleSet::Way::scores;
    Texts totals;
    for (std::size_t c = 0; c < classes_; ++c)
      totals.push_back(sql_.as_double(sum_of(parts[c])) + " + " +
                       sql_.number(scores ? std::log(set.fallback[c]) : set.fallback[c]));
    return scores ? from_scores(totals) : from_shares(totals);
  }

  /// Taking off the highest score keeps EXP from overflowing, and the floor keeps it from underflowing.
  std::string from_scores(const Texts& expressions) {
    const Texts scores = stage("score", expressions);
    Texts computed{sql_.greatest(scores)};
    if (scale_)
      computed.push_back(fmt::format("{} + {} * ({} - {})", sql_.number(scale_->offset), sql_.number(scale_->factor),
                                     scores[1 - model_.positive], scores[model_.positive]));
    const Texts names = stage("top", computed, scores);
    if (scale_) carried_.push_back(names[1]);
    Texts shares;
    for (std::size_t c = 0; c < classes_; ++c) {
      shares.push_back(fmt::format("CASE WHEN {0} < {2} THEN {3} WHEN {1} - {0} < -600 THEN 0 ELSE EXP({1} - {0}) END",
                                   names[0], scores[c], sql_.number(Dialect::ruled_out / 2),
                                   sql_.number(model_.outcome.classes[c])));
    }
    return from_shares(shares);
  }

  /// The shares need not add up to one. The first class of least expected cost wins.
  std::string from_shares(const Texts& expressions) {
    Texts doubles;
    for (const std::string& expression : expressions) doubles.push_back(sql_.as_double(expression));
    const Texts shares = stage("share", doubles);
    Texts merits = shares;
    for (std::size_t c = 0; c < classes_ && !model_.costs.empty(); ++c) {
      Texts parts;
      for (std::size_t actual = 0; actual < classes_; ++actual)
        parts.push_back(shares[actual] + " * " + sql_.number(price(model_.costs, classes_, actual, c)));
      merits[c] = "-(" + chain_of(parts, " + ") + ")";
    }
    const Texts names = stage("all", {chain_of(shares, " + "), sql_.greatest(merits)}, shares);
    Cases cases;
    Texts probabilities;
    for (std::size_t c = 0; c < classes_; ++c) {
      cases.emplace_back(c + 1 < classes_ ? fmt::format("{0} >= {1} - 1e-12 * ABS({1})", merits[c], names[1]) : "",
                         sql_.text(model_.target->levels[c]));
      probabilities.push_back(shares[c] + " / " + names[0]);
    }
    return result(first_of(cases), probabilities);
  }

  std::string result(const std::string& prediction, const Texts& probabilities) const {
    Texts columns{prediction + " AS prediction"};
    for (std::size_t c = 0; c < probabilities.size(); ++c)
      columns.push_back(probabilities[c] + " AS " + sql_.name("p(" + model_.target->levels[c] + ")"));
    if (scale_) columns.push_back(carried_.back() + " AS score");
    for (std::size_t i = 0; i < kept_.size(); ++i) columns.push_back(carried_[i] + " AS " + sql_.name(kept_[i]));
    const std::string query = fmt::format("SELECT\n  {}\nFROM {};\n", join(columns, ",\n  "), from_);
    // SQL Server joins the stages into one expression again, so its limit is on all of them together.
    sql_.check_size(query);
    return remarks() + query;
  }

  std::string remarks() const {
    const Variables inputs = inputs_of(model_);
    const bool has_percent =
        std::ranges::any_of(inputs, [](const auto& variable) { return variable->notation.percent; });
    return has_percent ? "-- The columns that had percent signs in training must hold 12 for 12%.\n" : "";
  }

  const Model& model_;
  Dialect sql_;
  std::size_t classes_;
  std::optional<Scale> scale_;
  std::string from_;
  std::size_t stages_ = 0;
  Texts kept_;
  Texts carried_;  ///< What every stage passes on.
};

}  // namespace

void write_sql(const Model& trained, const Parameters& parameters, std::ostream& out) {
  Model model = trained;
  drop_unused_categories(model, 0);
  Query query(model, parameters);
  const auto* tree = std::get_if<Tree>(&model.form);
  const bool has_formulas =
      tree != nullptr && std::ranges::any_of(tree->nodes, [](const Node& node) { return node.formula.has_value(); });
  out << (has_formulas ? query.formula_tree(*tree) : std::visit(query, model.form));
}

}  // namespace deploy
