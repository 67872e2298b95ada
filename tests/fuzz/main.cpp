#include <assay/error.hpp>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>

#include "parsers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace assay::test;
  static const auto parse = std::map<std::string, void (*)(std::string_view)>{
      {"table", parse_table},
      {"model", parse_model},
      {"experiment", parse_experiment},
      {"expression",
       parse_formula}}.at(std::getenv("PARSER"));
  try {
    parse({reinterpret_cast<const char*>(data), size});
  } catch (const assay::Error&) {
    return 0;
  }
  return 0;
}
