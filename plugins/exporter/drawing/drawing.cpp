// Trees as diagrams.
#include <fmt/format.h>
#include <gvc.h>

#include <assay/plugin.hpp>
#include <assay/print.hpp>
#include <cmath>
#include <mutex>

namespace {

using namespace assay;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array colours{"#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#777777"};

/// For one of Graphviz's HTML-like labels, in which a backslash starts an escape too. Long lines are broken.
std::string label_text(const std::string& text) {
  std::string label;
  std::size_t line_length = 0;
  for (const char byte : markup_text(printable(text))) {
    line_length = byte == ' ' && line_length > 36 ? 0 : line_length + 1;
    label += line_length == 0 ? "<br/>" : std::string(byte == '\\' ? 2 : 1, byte);
  }
  return label;
}

std::string line_of(const std::string& label) { return "<tr><td colspan=\"3\">" + label + "</td></tr>"; }

std::string histogram(const Node& node, const Model& model) {
  std::string lines;
  for (std::size_t c = 0; c < node.outcome.classes.size(); ++c) {
    const double weight = node.outcome.classes[c];
    if (weight == 0) continue;
    lines += fmt::format(
        R"(<tr><td align="left">{}</td><td align="left" width="62"><table border="0" cellspacing="0" cellpadding="0" align="left"><tr><td fixedsize="true" width="{:.0f}" height="9" bgcolor="{}"></td></tr></table></td><td align="right">{}</td></tr>)",
        label_text(model.target->levels[c]), std::ceil(60 * weight / node.outcome.weight),
        colours.at(c % colours.size()), rounded_text(weight));
  }
  return lines;
}

/// Draws the nodes nearest the root, and says how much is below the others.
std::string dot_of(const Model& model, std::size_t most_nodes) {
  const Tree& tree = std::get<Tree>(model.form);
  std::string dot =
      "digraph tree {\n  ordering=out\n  node [shape=box, style=rounded, fontname=Helvetica, fontsize=10]\n  edge "
      "[fontname=Helvetica, fontsize=10, arrowsize=0.6]\n";
  std::vector<std::size_t> drawn{0};
  for (std::size_t i = 0; i < drawn.size(); ++i) {
    const Node& node = tree.nodes[drawn[i]];
    const bool opens = drawn.size() + node.children.size() <= most_nodes;
    std::string lines = line_of("<b>" + label_text(model.target->name + " = " + answer_text(node, model)) + "</b>");
    lines += node.outcome.classes.empty() ? line_of(counted(node.outcome.rows, "row")) : histogram(node, model);
    if (!opens && !node.is_leaf())
      lines += line_of(fmt::format("<i>{} nodes below are not drawn</i>", preorder(tree, drawn[i]).size() - 1));
    dot += fmt::format("  n{} [label=<<table border=\"0\" cellspacing=\"0\">{}</table>>]\n", drawn[i], lines);
    for (std::size_t k = 0; opens && k < node.children.size(); ++k) {
      const Condition& test = tree.nodes[node.children[k]].test;
      dot += fmt::format("  n{} -> n{} [label=< {} >]\n", drawn[i], node.children[k],
                         label_text(to_text(test, *model.columns[test.column])));
      drawn.push_back(node.children[k]);
    }
  }
  return dot + "}\n";
}

Description about(std::string name, std::string summary) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .takes = {Form::tree},
          .parameters = {integer("max-nodes", 500, "The most nodes to draw.").at_least(1)}};
}

class Dot final : public Exporter {
 public:
  static Description describe() { return about("dot", "A tree's diagram in Graphviz's language."); }
  explicit Dot(const Parameters& parameters) : most_nodes_(parameters.count("max-nodes")) {}
  void write(const Model& model, std::ostream& out) const override { out << dot_of(model, most_nodes_); }

 private:
  std::size_t most_nodes_;
};

class Svg final : public Exporter {
 public:
  static Description describe() {
    return about("svg", "A tree's diagram, with each node's class histogram or formula.");
  }
  explicit Svg(const Parameters& parameters) : most_nodes_(parameters.count("max-nodes")) {}

  void write(const Model& model, std::ostream& out) const override {
    static std::mutex mutex;  // Graphviz is not thread-safe.
    const std::scoped_lock lock(mutex);
    static GVC_t* const graphviz = gvContext();
    const std::unique_ptr<Agraph_t, int (*)(Agraph_t*)> graph(agmemread(dot_of(model, most_nodes_).c_str()), agclose);
    char* svg = nullptr;
    unsigned size = 0;
    if (!graph || gvLayout(graphviz, graph.get(), "dot") != 0 ||
        gvRenderData(graphviz, graph.get(), "svg", &svg, &size) != 0)
      throw Error("Graphviz could not draw the tree");
    out.write(svg, size);
    gvFreeRenderData(svg);
    gvFreeLayout(graphviz, graph.get());
  }

 private:
  std::size_t most_nodes_;
};

}  // namespace

ASSAY_PLUGIN(Dot, Svg)
