#pragma once

#include <assay/data/sample.hpp>

// Averages that metrics share. An empty result means that the metric is undefined.
namespace assay::kit {

inline std::optional<double> ratio(double part, double whole) {
  return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

template <class OfRow>
double mean_over_rows(const Sample& test, const OfRow& of_row) {
  double sum = 0;
  double weight = 0;
  for (std::size_t row = 0; row < test.rows(); ++row) {
    sum += test.weight(row) * of_row(row);
    weight += test.weight(row);
  }
  return sum / weight;
}

/// The plain mean over the classes for which the figure is defined.
template <class OfClass>
std::optional<double> mean_over_classes(const Sample& test, const OfClass& of_class) {
  double sum = 0;
  double count = 0;
  for (Code c = 0; c < test.class_count(); ++c) {
    const std::optional<double> figure = of_class(c);
    sum += figure.value_or(0);
    count += figure ? 1 : 0;
  }
  return ratio(sum, count);
}

/// A two-class figure: that of the positive class or, with more classes, the mean of each against the rest.
template <class OfClass>
std::optional<double> against_the_rest(const Sample& test, const OfClass& of_class) {
  return test.class_count() == 2 ? of_class(test.positive) : mean_over_classes(test, of_class);
}

}  // namespace assay::kit
