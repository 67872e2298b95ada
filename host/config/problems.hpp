#pragma once

#include <assay/error.hpp>
#include <set>
#include <string>

namespace assay::host {

/// Collects what is wrong with an experiment, so that the user hears of it all at once.
class Problems {
 public:
  /// Messages name no place when `file` is empty or their line is 0.
  explicit Problems(std::string file) : file_(std::move(file)) {}

  void add(std::size_t line, const std::string& what) { found_.emplace(line, what); }
  bool any() const { return !found_.empty(); }

  /// Runs `check`, and records the Error that it throws. Returns whether there was none.
  template <class Check>
  bool attempt(std::size_t line, const Check& check) {
    try {
      check();
      return true;
    } catch (const Error& error) {
      add(line, error.what());
      return false;
    }
  }

  void throw_if_any() const {
    constexpr std::size_t most = 50;
    std::string text;
    std::size_t count = 0;
    for (const auto& [line, what] : found_) {
      if (count++ == most) break;
      if (!file_.empty() && line > 0) text += file_ + ":" + std::to_string(line) + ": ";
      text += what + "\n";
    }
    if (count > most) text += "and " + std::to_string(found_.size() - most) + " more";
    if (any()) throw Error(text);
  }

 private:
  std::string file_;
  std::set<std::pair<std::size_t, std::string>> found_;
};

}  // namespace assay::host
