#pragma once

#include <assay/kit/rule_search.hpp>

#pragma GCC visibility push(hidden)
namespace assay::kit {

/// Takes what a search finds, on several threads at once.
class Collector {
 public:
  virtual ~Collector() = default;
  /// Asked again and again, so it may grow stricter.
  virtual std::vector<Demand> demands() const = 0;
  virtual void take(Find find) = 0;
};

void search(const Sample& sample, const Events& events, std::size_t length, Collector& collector,
            const Context& context);

}  // namespace assay::kit
#pragma GCC visibility pop
