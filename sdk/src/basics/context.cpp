#include <algorithm>
#include <assay/error.hpp>
#include <assay/model/model.hpp>
#include <assay/plugin/context.hpp>

namespace assay {
namespace {

const Services& plain_services() {
  static const Services services;
  return services;
}

}  // namespace

Context::Context(std::uint64_t seed) : Context(plain_services(), seed) {}

void Context::parallel_blocks(std::size_t count, std::size_t size,
                              const std::function<void(std::size_t, std::size_t)>& body) const {
  parallel_for((count + size - 1) / size,
               [&](std::size_t block) { body(block * size, std::min(count, (block + 1) * size)); });
}

const Context& Context::sized_for(std::size_t steps) const {
  constexpr std::size_t worth_threads = 50'000;
  static const Context serial;
  return steps < worth_threads ? serial : *this;
}

Model Services::fit(const Value& /*steps*/, const Sample& /*sample*/, std::uint64_t /*seed*/) const {
  throw Error("only the host can fit other steps; try this algorithm with `assay check` or in an experiment");
}

Model Context::fit(const Value& steps, const Sample& sample, std::uint64_t seed) const {
  return services_->fit(steps, sample, seed);
}

}  // namespace assay
