#include <assay/kit/grower.hpp>
#include <assay/plugin.hpp>
#include <cmath>
#include <numbers>

namespace {

using namespace assay;

/// ln Gamma(prior + x) - ln Gamma(prior), looked up for small whole x.
class LogRising {
 public:
  LogRising(double prior, std::size_t remembered) : prior_(prior), base_(log_gamma(prior)), table_(remembered + 1) {
    for (std::size_t i = 1; i < table_.size(); ++i)
      table_[i] = table_[i - 1] + std::log(prior + static_cast<double>(i - 1));
  }
  double operator()(double x) const {
    if (x <= 0) return 0;
    const auto whole = static_cast<std::size_t>(std::min(x, static_cast<double>(table_.size() - 1)));
    return static_cast<double>(whole) == x ? table_[whole] : log_gamma(prior_ + x) - base_;
  }

 private:
  static double log_gamma(double x) {
    int sign = 0;
    return lgamma_r(x, &sign);  // std::lgamma writes to a global.
  }
  double prior_;
  double base_;
  std::vector<double> table_;
};

/// Minus the logarithm of the classes' marginal likelihood, under a Dirichlet prior of `each` rows for each class.
struct Dirichlet {
  LogRising of_class;
  LogRising of_all;

  Dirichlet(double each, std::size_t classes, std::size_t remembered)
      : of_class(each, remembered), of_all(each * static_cast<double>(classes), remembered) {}
  double term(double class_weight) const { return of_class(class_weight); }
  double cost(double weight, double terms) const { return of_all(weight) - terms; }
};

struct Settings {
  std::string score;
  std::string splits;
  double prior;
  double leaf_price;
  kit::Limits limits;
};

/// A candidate's merit is the logarithm of the odds that it improves the tree.
class BayesRule final : public kit::SplitRule {
 public:
  BayesRule(const Settings& settings, const Sample& sample)
      : settings_(settings),
        classes_(std::max<std::size_t>(sample.class_count(), 1)),
        is_bayesian_(sample.class_count() > 0 && settings.score != "entropy"),
        whole_(prior_for(1, 0)),
        halves_(prior_for(2, std::min<std::size_t>(sample.rows(), 1U << 14U))) {}

  std::optional<kit::Candidate> propose(const kit::NodeView& node, std::size_t column,
                                        double /*to_beat*/) const override {
    const Column& input = node.sample.inputs[column];
    const bool has_values = !input.is_numeric() && input.level_count() > 2;
    std::optional<kit::Candidate> best;
    if (!has_values || settings_.splits != "complete") best = binary(node, column);
    if (has_values && settings_.splits != "binary") {
      if (auto other = complete(node, column); other && (!best || other->merit > best->merit + node.tolerance()))
        best = std::move(other);
    }
    return best && best->merit > 0 ? best : std::nullopt;
  }

  std::optional<kit::Candidate> choose(const kit::NodeView& /*node*/,
                                       std::vector<kit::Candidate> proposals) const override {
    kit::Candidate* best = nullptr;
    for (kit::Candidate& split : proposals)
      best = best == nullptr || split.merit > best->merit * (1 + 1e-10) ? &split : best;
    return best == nullptr ? std::nullopt : std::optional(std::move(*best));
  }

 private:
  using Bayes = kit::ClassCriterion<Dirichlet>;

  /// BDe shares a node's prior rows among its branches; K2 gives each class one in every node.
  Bayes prior_for(std::size_t branches, std::size_t remembered) const {
    return Bayes(Dirichlet(settings_.score == "k2" ? 1 : settings_.prior / static_cast<double>(branches * classes_),
                           classes_, remembered));
  }

  kit::Search search(const kit::NodeView& node, const Bayes& bayes) const {
    return {is_bayesian_ ? bayes : (node.has_classes() ? kit::entropy() : kit::squared_error()),
            settings_.limits.min_leaf};
  }

  /// Without a prior, the likelihood is charged for its parameters as in Schwarz's criterion.
  double merit_of(const kit::NodeView& node, const kit::Candidate& split, const Bayes& used) const {
    const auto leaves = static_cast<double>(split.branch_count - 1);
    const double price = leaves * settings_.leaf_price;
    if (is_bayesian_) return split.gain - used.cost(node.totals) + whole_.cost(node.totals) - price;
    const double parameters =
        node.has_classes()
            ? static_cast<double>(std::ranges::count_if(node.totals, [](double weight) { return weight > 0; }) - 1)
            : 1;
    const double likelihood =
        node.has_classes()
            ? split.gain * std::numbers::ln2
            : -node.outcome.weight / 2 * std::log(std::max(1 - split.gain / node.outcome.squares, 1e-300));
    return likelihood - leaves * parameters * std::log(node.outcome.weight) / 2 - price;
  }

  /// All of a column's cuts, or subsets, share the prior chance of splitting on it.
  std::optional<kit::Candidate> binary(const kit::NodeView& node, std::size_t column) const {
    std::optional<kit::Candidate> split = kit::best_binary_split(node, column, search(node, halves_));
    if (!split) return split;
    const double choices = split->branch_of.empty()
                               ? std::log(kit::count_cuts(node, column, settings_.limits.min_leaf))
                               : std::numbers::ln2 * std::max(0.0, static_cast<double>(split->branch_of.size()) - 2);
    split->merit = merit_of(node, *split, halves_) - choices;
    return split;
  }

  std::optional<kit::Candidate> complete(const kit::NodeView& node, std::size_t column) const {
    std::optional<kit::Candidate> split = kit::branch_per_value(node, column, search(node, halves_));
    if (!split) return split;
    const Bayes shared = prior_for(split->branch_count, 0);
    if (is_bayesian_ && split->branch_count > 2)
      split->gain = kit::branch_per_value(node, column, search(node, shared))->gain;
    split->merit = merit_of(node, *split, shared);
    return split;
  }

  const Settings& settings_;
  std::size_t classes_;
  bool is_bayesian_;
  Bayes whole_;
  Bayes halves_;
};

class BayesianTree final : public Trainer {
 public:
  static Description describe() {
    return {.name = "bayesian-tree",
            .summary =
                "Splits only where that makes the tree more probable, so it needs no pruner. Like SQL Server's "
                "Decision Trees.",
            .gives = Form::tree,
            .parameters = kit::limit_parameters(
                10, {choice("score", {"bde", "k2", "entropy"}, "How a split of classes is scored."),
                     choice("splits", {"both", "binary", "complete"},
                            "Two branches, one for each category, or the better of these."),
                     number("complexity-penalty", 0.5,
                            "Each further leaf multiplies the tree's prior chance by 1 less this.")
                         .between(0, 0.999999),
                     number("prior", 2, "For `bde`: the rows that the prior is worth.").between(0.001, 1000)}),
            .aliases = {{"Microsoft_Decision_Trees", "[bayesian-tree]"}}};
  }
  explicit BayesianTree(const Parameters& parameters)
      : settings_{parameters.text("score"), parameters.text("splits"), parameters.number("prior"),
                  -std::log1p(-parameters.number("complexity-penalty")), kit::limits_from(parameters)} {}

  Model train(const Sample& sample, Context& context) const override {
    return {kit::grow(sample, BayesRule(settings_, sample), settings_.limits, context)};
  }

 private:
  Settings settings_;
};

}  // namespace

ASSAY_PLUGIN(BayesianTree)
