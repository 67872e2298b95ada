#include "answers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/error.hpp>
#include <assay/kit/exports.hpp>
#include <assay/text.hpp>
#include <cmath>
#include <numeric>

#include "formulas.hpp"

namespace deploy {
namespace {

using namespace assay;
using Texts = std::vector<std::string>;
using Cases = std::vector<std::pair<std::string, std::string>>;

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

class Translator {
 public:
  Translator(const Model& model, const Texts& labels, const Dialect& sql, Stages& stages)
      : model_(model),
        labels_(labels),
        sql_(sql),
        stages_(stages),
        classes_(labels.size()),
        columns_(define_columns(model, sql, stages)) {
    for (const Staged& column : columns_) stage_ = std::max(stage_, column.stage);
  }

  Answer operator()(const Tree& tree) {
    if (std::ranges::any_of(tree.nodes, [](const Node& node) { return node.formula.has_value(); }))
      return formula_tree(tree);
    std::vector<std::size_t> leaves;
    const std::string leaf = stage("leaf", {leaf_number(tree, leaves)})[0];
    std::vector<std::vector<double>> estimates;
    Texts answers;
    for (const std::size_t node : leaves)
      answers.push_back(answer(estimates.emplace_back(estimate_of(tree.nodes[node]))));
    return pick(leaf, answers, estimates);
  }

  Answer formula_tree(const Tree& tree) {
    std::vector<std::size_t> leaves;
    Cases cases = leaf_cases(tree, leaves);
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const Node& node = tree.nodes[leaves[i]];
      cases[i].second = node.formula ? linked(node.formula->sum) : answer(estimate_of(node));
      if (node.formula && std::isfinite(node.formula->least))
        cases[i].second = sql_.greatest({sql_.number(node.formula->least), cases[i].second});
      if (node.formula && std::isfinite(node.formula->most))
        cases[i].second = "-" + sql_.greatest({sql_.number(-node.formula->most), "-(" + cases[i].second + ")"});
    }
    return result(first_of(cases), {});
  }

  Answer operator()(const Ensemble& ensemble) {
    using Way = Ensemble::Way;
    Texts codes;
    std::vector<Texts> parts(std::max<std::size_t>(classes_, 1));
    for (std::size_t c = 0; c < parts.size(); ++c)
      parts[c] = {sql_.as_double(sql_.number(ensemble.offsets.empty() ? 0 : ensemble.offsets[c]))};
    for (std::size_t c = 0; c < classes_; ++c) codes.push_back(std::to_string(c));
    const double total =
        ensemble.way == Way::average ? std::reduce(ensemble.weights.begin(), ensemble.weights.end()) : 1;
    for (std::size_t i = 0; i < ensemble.members.size(); ++i) {
      const Answer member = answer_of(ensemble.members[i], codes, sql_, stages_);
      const std::string vote = ensemble.way == Way::votes ? stages_.define(member.stage, "vote", member.value) : "";
      stage_ = std::max(stage_, member.stage + (vote.empty() ? 0 : 1));
      for (std::size_t c = 0; c < parts.size(); ++c) {
        std::string amount = classes_ == 0 ? member.value : member.probabilities[c];
        if (ensemble.way == Way::votes) amount = fmt::format("CASE WHEN {} = {} THEN 1 ELSE 0 END", vote, c);
        if (ensemble.way == Way::sum && classes_ > 0)
          amount = sql_.pick({"LN({})", "LN({})", "LOG({})", "LN({})"},
                             sql_.greatest({sql_.as_double(amount), sql_.number(least_probability)}));
        parts[c].push_back(fmt::format("{} * ({})", sql_.number(ensemble.weights[i] / total), amount));
      }
    }
    return from_sums(parts, ensemble.way != Way::average);
  }

  Answer boosted(const Forest& forest) {
    std::vector<Texts> parts(std::max<std::size_t>(classes_, 1) - forest.starts.size(), {sql_.number(0)});
    const std::size_t first_output = parts.size();
    for (const double start : forest.starts) parts.push_back({sql_.as_double(sql_.number(start))});
    for (std::size_t i = 0; i < forest.trees.size(); ++i) {
      std::vector<std::size_t> leaves;
      Cases cases = leaf_cases(forest.trees[i], leaves);
      for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf)
        cases[leaf].second = sql_.number(forest.trees[i].nodes[leaves[leaf]].outcome.mean);
      parts[first_output + i % forest.starts.size()].push_back(first_of(cases));
    }
    return from_sums(parts, true);
  }

  Answer operator()(Forest forest) {
    if (!forest.starts.empty()) return boosted(forest);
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

  Answer operator()(const RuleSet& set) {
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

  Answer operator()(const SumOfTerms& sum) {
    if (classes_ == 0) return result(linked(sum), {});
    Texts scores(classes_, sql_.number(0));
    for (std::size_t i = 0; i < sum.outputs.size(); ++i) {
      if (sum.outputs[i].scores) scores[*sum.outputs[i].scores] = output(sum, i);
    }
    return from_scores(scores);
  }

  Answer operator()(const Opaque& /*opaque*/) const { throw Error("SQL cannot express an opaque model"); }

 private:
  /// Computes the expressions in a stage of their own, and returns their names.
  Texts stage(const char* stem, const Texts& expressions) {
    Texts names;
    for (const std::string& expression : expressions) names.push_back(stages_.define(stage_, stem, expression));
    ++stage_;
    return names;
  }

  const std::string& cell(std::size_t column) const { return columns_[column].sql; }

  std::string linked(const SumOfTerms& sum) const {
    if (sum.link == Link::identity) return output(sum, 0);
    const std::string bound = sql_.number(-widest_score);
    const std::string negated = sql_.greatest({bound, "- " + sql_.greatest({bound, output(sum, 0)})});
    return sum.link == Link::log ? "EXP(- " + negated + ")" : "1 / (1 + EXP(" + negated + "))";
  }

  /// For the number, or for each class.
  Answer from_sums(const std::vector<Texts>& parts, bool are_scores) {
    Texts sums(parts.size());
    std::ranges::transform(parts, sums.begin(), sum_of);
    if (classes_ == 0) return result(sums[0], {});
    return are_scores ? from_scores(sums) : from_shares(sums);
  }

  std::string test(const Condition& condition) const {
    const std::string x = cell(condition.column);
    const Variable& variable = *model_.columns[condition.column];
    if (condition.takes_no_value()) return condition.missing ? x + " IS NULL" : "1 = 0";
    Texts parts;
    if (condition.takes_every_value()) {
      parts = {x + " IS NOT NULL"};
    } else if (variable.type != Type::numeric) {
      for (const std::string& text : kit::listed_texts(condition, variable)) parts.push_back(sql_.text(text));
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
      const std::vector<std::size_t> children = kit::children_in_order(tree, node);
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
    return classes_ == 0 ? sql_.number(estimate[0]) : labels_[cheapest_class(estimate, model_.costs)];
  }

  Answer pick(const std::string& name, const Texts& answers, const std::vector<std::vector<double>>& estimates) const {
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

  Answer votes(const RuleSet& set) {
    std::vector<Texts> parts(set.fallback.size(), Texts{sql_.number(0)});
    for (const Rule& rule : set.rules)
      parts[rule.then].push_back(first_of({{test(rule.when), sql_.number(rule.weight)}, {"", sql_.number(0)}}));
    if (classes_ == 0) return result(sql_.as_double(sum_of(parts[0])) + " + " + sql_.number(set.fallback[0]), {});
    const bool scores = set.way == RuleSet::Way::scores;
    Texts totals;
    for (std::size_t c = 0; c < classes_; ++c)
      totals.push_back(sql_.as_double(sum_of(parts[c])) + " + " +
                       sql_.number(scores ? std::log(set.fallback[c]) : set.fallback[c]));
    return scores ? from_scores(totals) : from_shares(totals);
  }

  /// Taking off the highest score keeps EXP from overflowing, and the floor keeps it from underflowing.
  Answer from_scores(const Texts& expressions) {
    const Texts scores = stage("score", expressions);
    const Texts names = stage("top", {sql_.greatest(scores)});
    Texts shares;
    for (std::size_t c = 0; c < classes_; ++c) {
      shares.push_back(fmt::format("CASE WHEN {0} < {2} THEN {3} WHEN {1} - {0} < -600 THEN 0 ELSE EXP({1} - {0}) END",
                                   names[0], scores[c], sql_.number(Dialect::ruled_out / 2),
                                   sql_.number(model_.outcome.classes[c])));
    }
    Answer answer = from_shares(shares);
    answer.scores = scores;
    return answer;
  }

  /// The shares need not add up to one. The first class of least expected cost wins.
  Answer from_shares(const Texts& expressions) {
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
    const Texts names = stage("all", {chain_of(shares, " + "), sql_.greatest(merits)});
    Cases cases;
    Texts probabilities;
    for (std::size_t c = 0; c < classes_; ++c) {
      cases.emplace_back(c + 1 < classes_ ? fmt::format("{0} >= {1} - 1e-12 * ABS({1})", merits[c], names[1]) : "",
                         labels_[c]);
      probabilities.push_back(shares[c] + " / " + names[0]);
    }
    return result(first_of(cases), probabilities);
  }

  Answer result(const std::string& value, const Texts& probabilities) const {
    return {value, probabilities, {}, stage_};
  }

  const Model& model_;
  const Texts& labels_;
  const Dialect& sql_;
  Stages& stages_;
  std::size_t classes_;
  std::vector<Staged> columns_;
  std::size_t stage_ = 0;
};

}  // namespace

Answer answer_of(const Model& model, const std::vector<std::string>& labels, const Dialect& sql, Stages& stages) {
  return std::visit(Translator(model, labels, sql, stages), model.form);
}

}  // namespace deploy
