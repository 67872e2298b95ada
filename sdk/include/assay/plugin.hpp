#pragma once

// The one header that a plugin needs. Derive a class from one of the kinds in stages.hpp, give it
// `static Description describe()` and, if it has parameters, a constructor from `const Parameters&`.
// Then list the library's classes once: ASSAY_PLUGIN(First, Second)

#include <assay/abi.hpp>
#include <assay/error.hpp>
#include <assay/plugin/stages.hpp>
#include <assay/text.hpp>
#include <type_traits>

namespace assay {

/// An algorithm that a library provides.
struct Offer {
  Kind kind;
  Description description;
  std::unique_ptr<Algorithm> (*create)(const Parameters&);
  bool is_pooled = false;  ///< It is a PooledMetric.
};

template <class T>
Offer offer_of() {
  const auto create = []([[maybe_unused]] const Parameters& parameters) -> std::unique_ptr<Algorithm> {
    if constexpr (std::is_constructible_v<T, const Parameters&>) {
      return std::make_unique<T>(parameters);
    } else {
      return std::make_unique<T>();
    }
  };
  return {T::kind, T::describe(), create, std::is_base_of_v<PooledMetric, T>};
}

template <class... Algorithms>
void add_offers(std::vector<Offer>& offers) {
  (offers.push_back(offer_of<Algorithms>()), ...);
}

}  // namespace assay

#define ASSAY_PLUGIN(...)                                                                                              \
  extern "C"                                                                                                           \
      [[gnu::visibility("default"), gnu::section(ASSAY_TAG)]] void (*const assay_plugin)(std::vector<assay::Offer>&) = \
          assay::add_offers<__VA_ARGS__>;
