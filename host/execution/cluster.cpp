#include "execution/cluster.hpp"

#include <fmt/format.h>

#include <cstring>
#include <vector>

namespace assay::host {
namespace {

// A follower's message is one of these letters, a number and a line break, and then any result.
constexpr char asks = 'a';
constexpr char reports = 'r';
constexpr char leaves = 'l';

class Follower final : public Queue {
 public:
  Follower(Link& link, std::uint64_t fingerprint) : link_(link), fingerprint_(fingerprint) {}

  std::optional<std::size_t> take() override {
    if (drained_) return std::nullopt;
    link_.send(0, fmt::format("{}{}\n", asks, fingerprint_));
    while (true) {
      const auto answer = link_.receive();
      if (!answer) continue;
      drained_ = answer->bytes.empty();
      return drained_ ? std::nullopt : std::optional(std::stoull(answer->bytes));
    }
  }

  void finish(std::size_t trial, const std::string& result) override {
    link_.send(0, fmt::format("{}{}\n", reports, trial) + result);
  }

 private:
  Link& link_;
  std::uint64_t fingerprint_;
  bool drained_ = false;
};

class Leader final : public Queue {
 public:
  Leader(Link& link, Ledger& ledger, std::uint64_t fingerprint)
      : link_(link), ledger_(ledger), fingerprint_(fingerprint), followers_(link.size() - 1) {}

  bool has_followers() const { return followers_ > 0; }
  std::optional<std::size_t> take() override { return ledger_.take(); }
  void finish(std::size_t trial, const std::string& result) override { ledger_.finish(trial, result); }

  int tick(double under_way) override {
    while (const auto message = link_.receive()) answer(*message);
    ledger_.tick(under_way);
    return 1;
  }

 private:
  void answer(const Link::Message& message) {
    const std::size_t line_end = message.bytes.find('\n');
    const std::uint64_t number = std::stoull(message.bytes.substr(1, line_end));
    if (message.bytes[0] == leaves) --followers_;
    if (message.bytes[0] == reports) ledger_.finish(number, message.bytes.substr(line_end + 1));
    if (message.bytes[0] != asks) return;
    if (number != fingerprint_)
      throw Error(fmt::format("rank {} has another experiment, table, program or plugin than rank 0", message.from));
    const std::optional<std::size_t> trial = ledger_.take();
    link_.send(message.from, trial ? std::to_string(*trial) : "");
  }

  Link& link_;
  Ledger& ledger_;
  std::uint64_t fingerprint_;
  int followers_;
};

std::size_t share_of(std::size_t trials, const Link& link) {
  return trials / static_cast<std::size_t>(link.size()) + 1;
}

}  // namespace

void lead_cluster(Link& link, const Plan& plan, Ledger& ledger, std::uint64_t fingerprint, const Allowance& allowance) {
  Leader leader(link, ledger, fingerprint);
  run_trials(plan, leader, share_of(ledger.left_to_run(), link), allowance);
  while (leader.has_followers()) leader.tick(0);
  link.close();
}

void follow_cluster(Link& link, const Plan& plan, std::uint64_t fingerprint, const Allowance& allowance) {
  Follower follower(link, fingerprint);
  run_trials(plan, follower, share_of(plan.trial_count, link), allowance);
  link.send(0, fmt::format("{}0\n", leaves));
  link.close();
}

}  // namespace assay::host
