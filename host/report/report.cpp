#include "report/report.hpp"

#include <algorithm>

// The build joins the page's files, and the assembler copies them in.
#define ASSAY_EMBED(name, file)                                                           \
  __asm__(".pushsection .rodata\n" #name ": .incbin \"" file "\"\n.byte 0\n.popsection"); \
  extern "C" const char name[]  // NOLINT(bugprone-macro-parentheses)

ASSAY_EMBED(assay_page_style, ASSAY_PAGE_STYLE);
ASSAY_EMBED(assay_page_script, ASSAY_PAGE_SCRIPT);

namespace assay::host {
namespace {

/// Without the scores of single splits or the lines, which the details have, and with long lists cut. `omitted` gathers
/// the names of those.
Value abridged(const Value& value, std::size_t most, Value::List& omitted) {
  if (value.type() != Value::Type::map) return value;
  Value::Map kept;
  for (const auto& [key, entry] : value.map()) {
    if (key == "splits" || key == "chosen" || key == "lines") continue;
    if (entry.type() != Value::Type::list || key == "classes") {
      kept.emplace_back(key, abridged(entry, most, omitted));
      continue;
    }
    const std::size_t count = std::min(entry.list().size(), most);
    if (count < entry.list().size() && std::ranges::count(omitted, key, &Value::text) == 0) omitted.emplace_back(key);
    Value::List items;
    for (std::size_t i = 0; i < count; ++i)
      items.push_back(abridged(
          entry.list()[i], key == "tasks" ? std::max<std::size_t>(5, std::min(most, 6000 / count)) : most, omitted));
    kept.emplace_back(key, std::move(items));
  }
  return kept;
}

}  // namespace

void write_report(const Value& results, const Value::List& details, const std::string& experiment, std::ostream& out) {
  Value::List omitted;
  Value::Map data{{"experiment", experiment}};
  data.emplace_back("results", abridged(results, 1500, omitted));
  data.emplace_back("details", details);
  data.emplace_back("omitted", omitted);
  // No text of the user's can then end the script or open a comment.
  std::string json;
  for (const char byte : to_json(std::move(data))) byte == '<' ? json += "\\u003c" : json += byte;
  out << R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,"><title>assay report</title><style>)"
      << assay_page_style
      << R"(</style></head><body><noscript>This report needs JavaScript. The scores are also in summary.csv.</noscript>
<script type="application/json" id="data">)"
      << json << "</script><script>" << assay_page_script << "</script></body></html>\n";
}

}  // namespace assay::host
