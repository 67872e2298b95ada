#include "execution/relay.hpp"

#include <algorithm>
#include <assay/error.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
// Boost 1.74 lacks some of the includes above.
#include <boost/dll/shared_library.hpp>

#include "base/bytes.hpp"
#include "base/child.hpp"
#include "loader/library.hpp"

namespace assay::host {
namespace {

/// MPI's own waiting spins, which would take a core from the workers.
constexpr std::chrono::microseconds pause(100);

std::size_t number_in_environment(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : std::strtoul(text, nullptr, 10);
}

bool is_one_of_several() {
  if (const std::size_t ranks = number_in_environment("OMPI_COMM_WORLD_SIZE"); ranks > 0) return ranks > 1;
  if (std::max(number_in_environment("SLURM_STEP_NUM_TASKS"), number_in_environment("PMI_SIZE")) < 2) return false;
  if (std::getenv("PMIX_RANK") != nullptr) return true;
  throw Error(
      "several copies of assay were started that cannot reach each other; use Open MPI's `mpirun`, or `srun "
      "--mpi=pmix`");
}

/// Passes messages both ways until the parent sends an empty one.
void relay(const std::filesystem::path& file, const Channel& parent) {
  // Global, because Open MPI's own plugins look for its symbols there.
  static const boost::dll::shared_library library(file,
                                                  boost::dll::load_mode::rtld_now | boost::dll::load_mode::rtld_global);
  const std::unique_ptr<Link> link(library.get<Link*()>("assay_open_link")());
  parent.send(serialized(link->rank(), link->size(), link->local_size()));
  while (true) {
    while (const auto message = link->receive()) parent.send(serialized(message->from, message->bytes));
    if (!parent.wait(pause)) continue;
    const std::optional<std::string> order = parent.receive();
    if (!order) return;
    if (order->empty()) return link->close();
    int rank = 0;
    std::string bytes;
    deserialize(*order, rank, bytes);
    link->send(rank, bytes);
  }
}

class RelayedLink final : public Link {
 public:
  explicit RelayedLink(const std::filesystem::path& file)
      : child_([&](const Channel& parent) { relay(file, parent); }) {
    deserialize(next(), rank_, size_, local_size_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int local_size() const override { return local_size_; }
  void send(int rank, const std::string& bytes) override { child_.channel().send(serialized(rank, bytes)); }

  std::optional<Message> receive() override {
    if (!child_.channel().wait(pause)) return std::nullopt;
    Message message;
    deserialize(next(), message.from, message.bytes);
    return message;
  }

  void close() override {
    child_.channel().send("");
    child_.channel().receive();  // Waits for its end.
  }

 private:
  std::string next() {
    std::optional<std::string> bytes = child_.channel().receive();
    if (!bytes) throw Error("the process that runs MPI " + child_.cause_of_death());
    return std::move(*bytes);
  }

  Child child_;
  int rank_ = 0;
  int size_ = 1;
  int local_size_ = 1;
};

}  // namespace

std::unique_ptr<Link> join_cluster() {
  if (!is_one_of_several()) return nullptr;
  const std::filesystem::path file = installation() / "lib/libassay_mpi.so";
  if (!std::filesystem::exists(file))
    throw Error("this assay was built without MPI; install libopenmpi-dev and build it again");
  return std::make_unique<RelayedLink>(file);
}

}  // namespace assay::host
