#include "archive.hpp"

#include <expat.h>
#include <fmt/format.h>
#include <zip.h>

#include <array>
#include <assay/error.hpp>
#include <utility>

namespace csv {
namespace {

using assay::Error;

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

struct Walk {
  const std::function<void(const Element&)>& visit;
  XML_Parser parser;
  std::string text;
  std::exception_ptr failure;

  /// No exception may pass through expat's C.
  static void report(void* self, const char* name, const char** attributes) {
    Walk& walk = *static_cast<Walk*>(self);
    try {
      if (!walk.failure) walk.visit({local_name(name), attributes, walk.text});
    } catch (...) {
      walk.failure = std::current_exception();
      XML_StopParser(walk.parser, XML_FALSE);
    }
    walk.text.clear();
  }
};

}  // namespace

std::string Element::operator[](std::string_view attribute) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == attribute) return pair[1];
  }
  return "";
}

Archive::Archive(const std::string& path) : path_(path), file_(assay::read_file(path)) {
  zip_source_t* source = zip_source_buffer_create(file_.bytes.data(), file_.bytes.size(), 0, nullptr);
  zip_t* opened = zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (opened == nullptr) {
    zip_source_free(source);
    throw Error(path + ": not an xlsx file, or cut short, or under a password; save it as a plain .xlsx");
  }
  zip_.reset(opened, zip_discard);
}

void Archive::parse(const std::string& part, const std::function<void(const Element&)>& visit) const {
  zip_stat_t entry{};
  if (zip_stat(zip_.get(), part.c_str(), ZIP_FL_NOCASE, &entry) != 0) return;
  assay::check_unpacked_size(entry.size, file_.bytes.size(), path_);
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(zip_.get(), entry.index, 0), zip_fclose);
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(nullptr), XML_ParserFree);
  Walk walk{visit, parser.get()};
  XML_SetUserData(parser.get(), &walk);
  XML_SetElementHandler(parser.get(), Walk::report,
                        [](void* self, const char* name) { Walk::report(self, name, nullptr); });
  XML_SetCharacterDataHandler(
      parser.get(), [](void* self, const char* text, int size) { static_cast<Walk*>(self)->text.append(text, size); });
  std::array<char, 1U << 16U> chunk{};
  for (zip_int64_t size = 1, total = 0; size > 0; total += size) {
    size = file ? zip_fread(file.get(), chunk.data(), chunk.size()) : -1;
    const bool fine = size >= 0 && std::cmp_less_equal(total, entry.size) &&
                      XML_Parse(parser.get(), chunk.data(), static_cast<int>(size), size == 0 ? 1 : 0) == XML_STATUS_OK;
    if (walk.failure) std::rethrow_exception(walk.failure);
    if (!fine) throw Error(fmt::format("{}: its part {} is damaged", path_, part));
  }
}

}  // namespace csv
