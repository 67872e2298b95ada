// Each takes any bytes. It may throw an assay::Error, and must do nothing worse.
#pragma once

#include <string_view>

namespace assay::test {

/// As ARFF if it starts with @, as baskets if it starts with a space, and else as CSV.
void parse_table(std::string_view bytes);
void parse_experiment(std::string_view bytes);
/// Also prints and applies the model.
void parse_model(std::string_view bytes);

/// Also evaluates it, and demands the same from its printed text.
void parse_formula(std::string_view bytes);

}  // namespace assay::test
