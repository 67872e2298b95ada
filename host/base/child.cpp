#include "base/child.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <system_error>
#include <thread>

#include "base/signals.hpp"
#include "base/stopwatch.hpp"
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

Attempt attempt(const std::function<std::string(std::size_t)>& work, std::size_t index) {
  try {
    return {.output = work(index)};
  } catch (...) {
    return {.failure = current_error()};
  }
}

Attempt await_attempt(Child& child, double seconds) {
  for (RunningTime time; !child.channel().wait(std::chrono::milliseconds(100));) {
    if (time.seconds() > seconds) return {.failure = "did not finish in time", .is_fatal = true};
  }
  const std::optional<std::string> failure = child.channel().receive();
  std::optional<std::string> output = child.channel().receive();
  if (!failure || !output) return {.failure = child.cause_of_death(), .is_fatal = true};
  return {std::move(*output), *failure};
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

bool Channel::wait(std::chrono::microseconds longest) const {
  pollfd request{descriptor_, POLLIN, 0};
  const timespec timeout{longest / std::chrono::seconds(1),
                         std::chrono::nanoseconds(longest % std::chrono::seconds(1)).count()};
  return ppoll(&request, 1, &timeout, nullptr) > 0;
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
  reset_signals();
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

  if (signal == SIGKILL) return "was killed with SIGKILL, as happens when memory runs out";
  return crash_text(signal);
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

void run_in_subprocess(std::size_t count, const std::function<std::string(std::size_t)>& work,
                       const Isolation& isolation, const std::function<void(std::size_t, const Attempt&)>& conclude) {
  if (isolation.in_process) {
    for (std::size_t i = 0; i < count; ++i) conclude(i, attempt(work, i));
    return;
  }
  for (std::size_t done = 0; done < count;) {
    Child child([&](const Channel& parent) {
      dup2(STDERR_FILENO, STDOUT_FILENO);
      for (std::size_t i = done; i < count; ++i) {
        const Attempt result = attempt(work, i);
        parent.send(result.failure);
        parent.send(result.output);
      }
    });
    for (bool is_alive = true; is_alive && done < count; ++done) {
      const Attempt result = await_attempt(child, isolation.seconds_each);
      is_alive = !result.is_fatal;
      conclude(done, result);
    }
  }
}

bool has_foreign_threads() {
  stop_threads();
  // A thread that has ended stays listed for a moment.
  constexpr int looks = 20;
  for (int look = 0; look < looks; ++look) {
    std::error_code absent;
    if (std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task", absent)) <= 1) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

}  // namespace assay::host
