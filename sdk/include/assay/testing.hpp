// For the tests of a plugin, which assay_add_plugin_test() links with the plugin's own code.
#pragma once

#include <assay/plugin.hpp>
#include <assay/predict.hpp>
#include <assay/print.hpp>

extern "C" void (*const assay_plugin)(std::vector<assay::Offer>&);

namespace assay::testing {

/// Lines of cells between commas, with a header and the target last. A target of text holds classes.
Sample sample_of(const std::string& csv);

/// The plugin's algorithm of this name, with its defaults but for the given parameters.
template <class Stage>
std::shared_ptr<const Stage> create(const std::string& name, const Value::Map& parameters = {}) {
  std::vector<Offer> offers;
  assay_plugin(offers);
  for (const Offer& offer : offers) {
    if (offer.kind != Stage::kind || offer.description.name != name) continue;
    return std::static_pointer_cast<const Stage>(
        std::shared_ptr<const Algorithm>(offer.create(Parameters(offer.description.parameters, parameters))));
  }
  throw Error("the plugin has no such algorithm: " + name);
}

/// A model that is ready to predict and to print. Throws an Error if it is malformed. No steps are added before the
/// trainer, so the sample must be one that it can take.
Model train(const Trainer& trainer, const Sample& sample);

}  // namespace assay::testing
