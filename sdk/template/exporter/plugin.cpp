#include <assay/plugin.hpp>
#include <assay/print.hpp>

using namespace assay;

class MyPlugin final : public Exporter {
 public:
  static Description describe() {
    return {.name = "my-plugin",
            .summary = "Each rule or leaf as `conditions => answer`.",
            .takes = {Form::tree, Form::rules}};
  }

  void write(const Model& model, std::ostream& out) const override {
    for (const auto& [rule, answer] : rules_of(model))
      out << to_text(rule.when, model.columns) << " => " << answer << '\n';
  }
};

ASSAY_PLUGIN(MyPlugin)
