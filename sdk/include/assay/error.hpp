#pragma once

#include <stdexcept>

namespace assay {

/// A failure that the user can act on. Its message says where, what was found and what to try.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A model or a recipe that breaks the SDK's rules: a fault of the plugin or the file that it came from.
class Malformed : public Error {
 public:
  using Error::Error;
};

}  // namespace assay
