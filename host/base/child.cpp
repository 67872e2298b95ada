#include "base/child.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <iostream>
#include <system_error>

#include "base/threads.hpp"

namespace assay::host {
namespace {

template <class Byte, class Transfer>
bool transfer_all(int descriptor, Byte* bytes, std::size_t size, const Transfer& transfer) {
  while (size > 0) {
    const ssize_t moved = transfer(descriptor, bytes, size, MSG_NOSIGNAL);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes += moved;
    size -= static_cast<std::size_t>(moved);
  }
  return true;
}

}  // namespace

bool Channel::send(std::string_view message) const {
  const std::size_t size = message.size();
  return transfer_all(descriptor_, reinterpret_cast<const char*>(&size), sizeof(size), ::send) &&
         transfer_all(descriptor_, message.data(), size, ::send);
}

std::optional<std::string> Channel::receive() const {
  std::size_t size = 0;
  if (!transfer_all(descriptor_, reinterpret_cast<char*>(&size), sizeof(size), ::recv)) return std::nullopt;
  std::string message(size, '\0');
  if (!transfer_all(descriptor_, message.data(), size, ::recv)) return std::nullopt;
  return message;
}

Child::Child(const std::function<void(const Channel&)>& body) {
  stop_threads();
  std::cout.flush();
  std::array<int, 2> ends{};
  const pid_t parent = getpid();
  pid_ = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? fork() : -1;
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a worker process");
  close(ends[pid_ == 0 ? 0 : 1]);
  channel_ = Channel(ends[pid_ == 0 ? 1 : 0]);
  if (pid_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    if (getppid() == parent) body(channel_);
  } catch (...) {
    _exit(1);  // The parent's stack must never unwind here.
  }
  _exit(0);
}

Child::~Child() {
  if (pid_ > 0) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(channel_.descriptor());
}

std::string Child::cause_of_death() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  if (!WIFSIGNALED(status)) return fmt::format("ended its process with status {}", WEXITSTATUS(status));
  const int signal = WTERMSIG(status);
  if (signal == SIGALRM) return "did not finish in time";
  if (signal == SIGKILL) return "was killed with SIGKILL, as happens when memory runs out";
  const char* name = sigabbrev_np(signal);
  return fmt::format("crashed with signal {}, SIG{} ({})", signal, name == nullptr ? "?" : name, strsignal(signal));
}

std::string current_error() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return "ran out of memory";
  } catch (const std::exception& error) {
    return *error.what() == '\0' ? "threw an exception without a message" : error.what();
  } catch (...) {
    return "threw something that is no std::exception";
  }
}

void rehearse(std::size_t count, const std::function<void(std::size_t)>& attempt, unsigned seconds_each,
              const std::function<void(std::size_t, const Mishap&)>& conclude) {
  for (std::size_t done = 0; done < count;) {
    Child child([&](const Channel& parent) {
      dup2(STDERR_FILENO, STDOUT_FILENO);
      for (std::size_t i = done; i < count; ++i) {
        alarm(seconds_each);
        std::string cause;
        try {
          attempt(i);
        } catch (...) {
          cause = current_error();
        }
        parent.send(cause);
      }
    });
    while (done < count) {
      const auto cause = child.channel().receive();
      conclude(done++, {cause ? *cause : child.cause_of_death(), !cause});
      if (!cause) break;
    }
  }
}

}  // namespace assay::host
