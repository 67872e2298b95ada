#include "loader/library.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <assay/files.hpp>
#include <bit>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>
// Boost 1.74 lacks the three includes above.
#include <boost/dll/library_info.hpp>
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>

namespace assay::host {
namespace {

/// The table of sections ends the file. Loading a file that lacks its end would raise SIGBUS.
void check_whole(const std::filesystem::path& path) {
  const FileBytes file = read_file(path);
  if (!file.bytes.starts_with(ELFMAG)) throw Error("it is not a shared library");
  Elf64_Ehdr header{};
  std::memcpy(&header, file.bytes.data(), std::min(sizeof(header), file.bytes.size()));
  if (file.bytes.size() < std::max(sizeof(header), header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize))
    throw Error("the file is cut short");
}

std::string tag_difference(const std::string& tag) {
  if (!tag.starts_with(ASSAY_TAG_PREFIX ASSAY_ABI ".")) return "for another version of assay's ABI";
  if (!tag.ends_with("." ASSAY_CONTAINERS)) return "with another setting of _GLIBCXX_DEBUG";
  return "with another standard library or string ABI (_GLIBCXX_USE_CXX11_ABI)";
}

std::vector<std::string> needed_by(const link_map& library) {
  const char* strings = nullptr;
  std::vector<std::size_t> offsets;
  for (const ElfW(Dyn)* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) strings = std::bit_cast<const char*>(entry->d_un.d_ptr);
    if (entry->d_tag == DT_NEEDED) offsets.push_back(entry->d_un.d_val);
  }
  std::vector<std::string> names;
  for (const std::size_t offset : offsets) names.emplace_back(strings + offset);
  return names;
}

void check_description(const Description& description) {
  const auto is_reserved = [](const std::string& name) {
    return name == "each" || name == "best-of" || name == "skip" || name == "seed";
  };
  if (!is_plain_name(description.name) || is_reserved(description.name)) {
    throw Error(
        fmt::format("\"{}\" cannot name an algorithm; use lower-case words joined by hyphens", description.name));
  }
  for (const Parameter& parameter : description.parameters) {
    if (!is_plain_name(parameter.name) || is_reserved(parameter.name) ||
        std::ranges::count(description.parameters, parameter.name, &Parameter::name) > 1) {
      throw Error(fmt::format("\"{}\" cannot name a parameter of \"{}\"", parameter.name, description.name));
    }
    if (!parameter.is_required && !allows(parameter, parameter.default_value)) {
      throw Error(fmt::format("the default of \"{}\" in \"{}\" is not {}", parameter.name, description.name,
                              expectation(parameter)));
    }
  }
}

}  // namespace

bool is_plain_name(const std::string& name) {
  return !name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
}

void check_library(const std::filesystem::path& file) {
  check_whole(file);
  const std::vector<std::string> sections = boost::dll::library_info(file).sections();
  const auto tag =
      std::ranges::find_if(sections, [](const std::string& name) { return name.starts_with(ASSAY_TAG_PREFIX); });
  if (tag == sections.end()) throw Error("it is no assay plugin: its source lacks ASSAY_PLUGIN(...)");
  if (*tag != ASSAY_TAG) {
    throw Error(
        fmt::format("it was built {} (it has {}, and this assay {}). Rebuild it against this assay, with "
                    "find_package(assay), assay_add_plugin() and the compiler's default settings",
                    tag_difference(*tag), *tag, ASSAY_TAG));
  }
}

const std::vector<Offer>& open_library(const std::filesystem::path& file) {
  // Objects and exceptions from a plugin can outlive any owner, so its code must stay to the end.
  static auto& libraries = *new std::vector<boost::dll::shared_library>();
  static auto& offered = *new std::map<std::filesystem::path, std::vector<Offer>>();
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (const auto found = offered.find(file); found != offered.end()) return found->second;

  const auto& library = libraries.emplace_back(std::filesystem::absolute(file), boost::dll::load_mode::rtld_now);
  if (!library.has("assay_plugin")) throw Error("it lacks the symbol assay_plugin");
  std::vector<Offer> offers;
  library.get<void (*const)(std::vector<Offer>&)>("assay_plugin")(offers);
  for (const Offer& offer : offers) check_description(offer.description);
  return offered[file] = std::move(offers);
}

std::set<std::string> loaded_files() {
  std::set<std::string> files;
  const auto add = [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
    static_cast<std::set<std::string>*>(found)->emplace(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &files);
  return files;
}

std::vector<std::string> linked_files(const std::filesystem::path& file, std::set<std::string> known) {
  std::vector<std::string> files;
  std::vector<std::string> names{std::filesystem::absolute(file)};
  for (std::size_t i = 0; i < names.size(); ++i) {
    void* handle = dlopen(names[i].c_str(), RTLD_LAZY | RTLD_NOLOAD);
    link_map* library = nullptr;
    if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&library)) != 0) continue;
    if (!known.emplace(library->l_name).second) continue;
    files.emplace_back(library->l_name);
    std::ranges::move(needed_by(*library), std::back_inserter(names));
  }
  return files;
}

std::filesystem::path installation() { return boost::dll::program_location().parent_path().parent_path(); }

}  // namespace assay::host
