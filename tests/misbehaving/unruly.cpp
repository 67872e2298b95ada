// A trainer that fails in each way that a run must survive.
#include <unistd.h>

#include <assay/plugin.hpp>
#include <csignal>
#include <cstdlib>
#include <iostream>

namespace {

using namespace assay;

class Unruly final : public Trainer {
 public:
  static Description describe() {
    return {
        .name = "unruly",
        .summary = "Misbehaves.",
        .parameters = {choice(
            "way", {"throw", "abort", "segfault", "exit", "loop", "memory", "print", "malformed", "dawdle"}, "How.")}};
  }
  explicit Unruly(const Parameters& parameters) : way_(parameters.text("way")) {}

  Model train(const Sample& sample, Context& context) const override {
    if (way_ == "throw") throw std::logic_error("out of ideas");
    if (way_ == "abort") std::abort();
    if (way_ == "segfault") std::raise(SIGSEGV);
    if (way_ == "exit") _exit(0);
    while (way_ == "loop") pause();
    for (std::vector<Buffer<char>> hoard; way_ == "memory";) hoard.emplace_back(std::size_t{1} << 32U);
    if (way_ == "print") std::cout << "chatter\n";
    if (way_ == "dawdle") usleep(5000 + context.random().below(5000));
    Tree tree{{Node{.outcome = outcome_of(sample)}}};
    if (way_ == "malformed") tree.nodes[0].children = {7};
    return {tree};
  }

 private:
  std::string way_;
};

}  // namespace

ASSAY_PLUGIN(Unruly)
