// Metrics of how much there is to read.
#include <assay/plugin.hpp>

namespace {

using namespace assay;

struct Size final : Metric {
  static Description describe() {
    return {.name = "size",
            .summary = "The model's leaves, rules or terms.",
            .lower_is_better = true,
            .of_model = true,
            .least = 0};
  }
  std::optional<double> score(const Model& model, const Sample& /*test*/,
                              const Predictions& /*predictions*/) const override {
    if (const auto* opaque = std::get_if<Opaque>(&model.form)) return opaque->size;
    return size_of(model);
  }
};

struct Length final : Metric {
  static Description describe() {
    return {.name = "length",
            .summary = "What there is to read, in any form: each coefficient, answer, cut and named category.",
            .lower_is_better = true,
            .of_model = true,
            .least = 0};
  }
  std::optional<double> score(const Model& model, const Sample& /*test*/,
                              const Predictions& /*predictions*/) const override {
    if (const auto* opaque = std::get_if<Opaque>(&model.form)) return opaque->size;
    return length_of(model);
  }
};

struct Conditions final : Metric {
  static Description describe() {
    return {.name = "conditions",
            .summary = "The tests on all paths, or in all rules or terms.",
            .lower_is_better = true,
            .of_model = true,
            .least = 0};
  }
  std::optional<double> score(const Model& model, const Sample& /*test*/,
                              const Predictions& /*predictions*/) const override {
    if (form_of(model) == Form::opaque) return std::nullopt;
    return count_conditions(model);
  }
};

}  // namespace

ASSAY_PLUGIN(Size, Length, Conditions)
