// Models as tables in CSV.
#include <assay/csv_writer.hpp>
#include <assay/plugin.hpp>
#include <assay/print.hpp>
#include <assay/util/statistics.hpp>
#include <cmath>

namespace {

using namespace assay;

class CsvExporter : public Exporter {
 public:
  explicit CsvExporter(const Parameters& parameters) : raw_(parameters.flag("raw")) {}
  void write(const Model& model, std::ostream& out) const final {
    CsvWriter csv(out, raw_);
    write(model, csv);
  }

 private:
  virtual void write(const Model& model, CsvWriter& csv) const = 0;
  bool raw_;
};

struct BinsTable final : CsvExporter {
  using CsvExporter::CsvExporter;
  static Description describe() {
    return {.name = "bins", .summary = "The discretizers' cut points, as CSV.", .parameters = {raw_parameter()}};
  }

  void write(const Model& model, CsvWriter& csv) const override {
    csv.row({"column", "cut"});
    for (const Binning& bins : model.bins) {
      for (const double cut : bins.cuts) csv.row({bins.column, bins.is_date ? Value(date_text(cut)) : Value(cut)});
    }
  }
};

struct TermsTable final : CsvExporter {
  using CsvExporter::CsvExporter;
  static Description describe() {
    return {.name = "terms",
            .summary = "The coefficients with their tests and 95% intervals, as CSV.",
            .takes = {Form::terms},
            .parameters = {raw_parameter()}};
  }

  void write(const Model& model, CsvWriter& csv) const override {
    const auto& sum = std::get<SumOfTerms>(model.form);
    const bool odds = sum.meaning == SumOfTerms::Meaning::log_odds;
    Value::List header{"output", "term", "coefficient", "std_error", "t", "p", "low", "high"};
    if (odds) header.insert(header.end(), {"odds_ratio", "odds_low", "odds_high"});
    csv.row(header);
    const auto terms = named_terms(sum, model.columns);
    for (std::size_t output = 0; output < sum.outputs.size(); ++output) {
      // Where sums are there to be read, as discriminant functions are, they stand for the model.
      if (sum.outputs[output].scores && !sum.outputs[0].scores) continue;
      for (const auto& [name, term] : terms) {
        if (term->is_baseline) continue;
        const Inference found = infer(sum, *term, output);
        Value::List row{
            sum.outputs[output].name, name, found.coefficient, found.error, found.t, found.p, found.low, found.high};
        if (odds) row.insert(row.end(), {std::exp(found.coefficient), std::exp(found.low), std::exp(found.high)});
        csv.row(row);
      }
    }
  }
};

struct RulesTable final : CsvExporter {
  using CsvExporter::CsvExporter;
  static Description describe() {
    return {.name = "rules",
            .summary = "Each rule or leaf with its figures, as CSV.",
            .takes = {Form::tree, Form::rules},
            .parameters = {raw_parameter()}};
  }

  void write(const Model& model, CsvWriter& csv) const override {
    csv.row({"if", "then", "covered", "correct", "precision", "completeness", "lift", "p", "p_adjusted"});
    for (const auto& [rule, answer] : rules_of(model)) {
      const RuleFigures figures = figures_of(rule, model);
      csv.row({to_text(rule.when, model.columns), answer, figures.covered, figures.correct, figures.precision,
               figures.completeness, figures.lift, rule.p, rule.p_adjusted});
    }
  }
};

/// Writes the lines of a hierarchy, and numbers them.
struct Hierarchy {
  const Model& model;
  CsvWriter& csv;
  std::size_t count = 0;

  std::size_t add(const Value& parent, const char* kind, const std::string& caption, const Outcome& outcome) {
    Value::List row{count, parent, kind, caption};
    if (outcome.weight > 0) {
      row.emplace_back(outcome.weight);
      row.insert(row.end(), outcome.classes.begin(), outcome.classes.end());
      if (outcome.classes.empty()) row.insert(row.end(), {outcome.mean, std::sqrt(outcome.squares / outcome.weight)});
    }
    row.resize(5 + (model.task() == Task::regression ? 2 : model.target->levels.size()));
    csv.row(row);
    return count++;
  }

  void add(const Tree& tree) {
    const std::vector<std::size_t> parents = parents_of(tree);
    std::vector<std::size_t> ids(tree.nodes.size());
    for (const std::size_t i : preorder(tree)) {
      const Node& node = tree.nodes[i];
      ids[i] = i == 0 ? 1
                      : add(ids[parents[i]], node.is_leaf() ? "leaf" : "branch",
                            to_text(node.test, *model.columns[node.test.column]), node.outcome);
    }
  }

  void add(const SumOfTerms& sum) {
    for (const Effect& effect : sum.effects) {
      Outcome all;
      for (const Term& term : effect.terms) assay::add(all, term.outcome);
      const std::size_t input = add(1, "input", effect_name(effect, model.columns), all);
      for (const Term& term : effect.terms) add(input, "value", term_name(effect, term, model.columns), term.outcome);
    }
  }
};

struct NodesTable final : CsvExporter {
  using CsvExporter::CsvExporter;
  static Description describe() {
    return {.name = "nodes",
            .summary = "The model as a hierarchy, with the target's distribution in each node, as CSV.",
            .takes = {Form::tree, Form::terms, Form::rules},
            .parameters = {raw_parameter()}};
  }

  void write(const Model& model, CsvWriter& csv) const override {
    Value::List header{"id", "parent", "kind", "caption", "support"};
    header.insert(header.end(), model.target->levels.begin(), model.target->levels.end());
    if (model.task() == Task::regression) header.insert(header.end(), {"mean", "sd"});
    csv.row(header);
    Hierarchy hierarchy{model, csv};
    hierarchy.add({}, "model", std::string(name_of(form_of(model))), model.outcome);
    hierarchy.add(0, "target", model.target->name, model.outcome);
    if (const auto* tree = std::get_if<Tree>(&model.form)) hierarchy.add(*tree);
    if (const auto* sum = std::get_if<SumOfTerms>(&model.form)) hierarchy.add(*sum);
    if (const auto* set = std::get_if<RuleSet>(&model.form)) {
      for (const Rule& rule : set->rules) hierarchy.add(1, "rule", to_text(rule.when, model.columns), rule.outcome);
    }
  }
};

struct IfThen final : Exporter {
  static Description describe() {
    return {.name = "if-then",
            .summary = "Each rule or leaf as a sentence, with its precision and completeness.",
            .takes = {Form::tree, Form::rules}};
  }

  void write(const Model& model, std::ostream& out) const override {
    if (const auto* set = std::get_if<RuleSet>(&model.form)) {
      out << form_text(*set, model);
      return;
    }
    for (const auto& [rule, answer] : rules_of(model)) out << rule_text(rule, model, answer) << '\n';
  }
};

}  // namespace

ASSAY_PLUGIN(BinsTable, TermsTable, RulesTable, NodesTable, IfThen)
