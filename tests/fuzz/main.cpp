#include <assay/error.hpp>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "parsers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace assay::test;
  static const std::string parser = std::getenv("PARSER");
  try {
    (parser == "table" ? parse_table : (parser == "model" ? parse_model : parse_experiment))(
        {reinterpret_cast<const char*>(data), size});
  } catch (const assay::Error&) {
    return 0;
  }
  return 0;
}
