#include <assay/kit/discretizer.hpp>
#include <assay/kit/grower.hpp>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

double classes_in(const Outcome& outcome) {
  return static_cast<double>(std::ranges::count_if(outcome.classes, [](double weight) { return weight > 0; }));
}

/// Fayyad and Irani (1993): the bits that a cut saves, less those that it takes to state it.
double bits_saved_on_classes(const Outcome& whole, const Outcome& left, const Outcome& right, double gain) {
  const auto stated = [](const Outcome& part) {
    return classes_in(part) * kit::entropy().cost(part.classes) / part.weight;
  };
  const double classes = classes_in(whole);
  const double partitions = classes * std::log2(3) + std::log2(1 - 2 * std::pow(3, -classes));  // log2(3^k - 2)
  return gain - std::log2(whole.weight - 1) - (partitions - stated(whole) + stated(left) + stated(right));
}

/// The same for normal errors, where stating one more mean takes half of log2 n bits.
double bits_saved_on_numbers(const Outcome& whole, double gain) {
  const double share_left = std::max(1 - gain / whole.squares, 1e-300);
  return -(whole.weight - 2) / 2 * std::log2(share_left) - std::log2(whole.weight - 1) - std::log2(whole.weight) / 2;
}

/// The bins are the leaves of a tree on the one column.
class MdlRule final : public kit::SplitRule {
 public:
  std::optional<kit::Candidate> propose(const kit::NodeView& node, std::size_t column,
                                        double /*to_beat*/) const override {
    auto cut = kit::best_cut(node, column, {node.has_classes() ? kit::entropy() : kit::squared_error()});
    if (!cut) return cut;
    if (!node.has_classes()) return bits_saved_on_numbers(node.outcome, cut->gain) > 0 ? cut : std::nullopt;
    std::vector<Row> left;
    std::vector<Row> right;
    for (const Row row : node.rows)
      (node.sample.inputs[column].numbers()[row] <= cut->below ? left : right).push_back(row);
    const double saved =
        bits_saved_on_classes(node.outcome, outcome_of(node.sample, left), outcome_of(node.sample, right), cut->gain);
    return saved > 0 ? cut : std::nullopt;
  }
};

class Mdl final : public kit::Discretizer {
 public:
  static Description describe() {
    return {.name = "mdl",
            .summary = "Cuts each numeric column where that shortens the description of the target (Fayyad and Irani).",
            .parameters = supervised_parameters()};
  }
  explicit Mdl(const Parameters& values) : Discretizer(values, true) {}

 private:
  std::vector<double> cuts(const Column& column, const Sample& sample) const override {
    const Tree tree = kit::grow(kit::rows_with_value(column, sample), MdlRule(), {}, Context());
    std::vector<double> found;
    for (const Node& node : tree.nodes) {
      if (!node.is_leaf()) found.push_back(tree.nodes[node.children[0]].test.high);
    }
    std::ranges::sort(found);
    return found;
  }
};

}  // namespace

ASSAY_PLUGIN(Mdl)
