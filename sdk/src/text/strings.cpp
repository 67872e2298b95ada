#include <fmt/core.h>
#include <fnmatch.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <assay/error.hpp>
#include <assay/text.hpp>
#include <cstring>

namespace assay {
namespace {

const utf8proc_uint8_t* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// The bytes that the first character takes; negative when they are not UTF-8.
utf8proc_ssize_t decode(std::string_view text, utf8proc_int32_t& character) {
  return utf8proc_iterate(unsigned_bytes(text), static_cast<utf8proc_ssize_t>(text.size()), &character);
}

bool is_ascii(std::string_view text) {
  unsigned char all = 0;
  for (const char byte : text) all |= static_cast<unsigned char>(byte);
  return all < 0x80;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00A0";
  const auto is_space = [](char byte) { return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'; };
  while (!text.empty()) {
    if (is_space(text.front()))
      text.remove_prefix(1);
    else if (is_space(text.back()))
      text.remove_suffix(1);
    else if (text.starts_with(no_break_space))
      text.remove_prefix(no_break_space.size());
    else if (text.ends_with(no_break_space))
      text.remove_suffix(no_break_space.size());
    else
      break;
  }
  return text;
}

std::string normalized(std::string_view text, bool fold_case) {
  if (is_ascii(text)) {
    std::string result(text);
    for (char& byte : result) {
      if (fold_case && byte >= 'A' && byte <= 'Z') byte = static_cast<char>(byte - 'A' + 'a');
    }
    return result;
  }
  utf8proc_uint8_t* mapped = nullptr;
  const auto options = UTF8PROC_STABLE | UTF8PROC_COMPOSE | (fold_case ? UTF8PROC_CASEFOLD : 0);
  const auto size = utf8proc_map(unsigned_bytes(text), static_cast<utf8proc_ssize_t>(text.size()), &mapped,
                                 static_cast<utf8proc_option_t>(options));
  if (size < 0) throw Error(fmt::format("\"{}\" is not UTF-8 text", printable(text)));
  std::string result(reinterpret_cast<const char*>(mapped), static_cast<std::size_t>(size));
  std::free(mapped);
  return result;
}

std::size_t valid_utf8_length(std::string_view bytes) {
  constexpr std::size_t stride = 256;
  std::size_t at = 0;
  while (at < bytes.size()) {
    const std::size_t end = std::min(bytes.size(), at + stride);
    if (is_ascii(bytes.substr(at, end - at))) at = end;
    while (at < end) {
      utf8proc_int32_t character = 0;
      const auto size = decode(bytes.substr(at), character);
      if (size < 0) return at;
      at += static_cast<std::size_t>(size);
    }
  }
  return at;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const auto size = decode(text, character);
    width += size < 0 ? 1 : static_cast<std::size_t>(utf8proc_charwidth(character));
    text.remove_prefix(size < 0 ? 1 : static_cast<std::size_t>(size));
  }
  return width;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const auto size = decode(text, character);
    const std::string_view bytes = text.substr(0, size < 0 ? 1 : static_cast<std::size_t>(size));
    if (size < 0 || utf8proc_category(character) == UTF8PROC_CATEGORY_CC) {
      for (const char byte : bytes) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    } else {
      result += bytes;
    }
    text.remove_prefix(bytes.size());
  }
  return result;
}

std::string markup_text(std::string_view text) {
  constexpr std::string_view special = "&<>\"";
  constexpr std::array entities{"&amp;", "&lt;", "&gt;", "&quot;"};
  std::string result;
  for (const char byte : text) {
    if (const std::size_t found = special.find(byte); found != std::string_view::npos)
      result += entities.at(found);
    else
      result += byte;
  }
  return result;
}

bool name_matches(const std::string& pattern, const std::string& name) {
  const std::string wanted = normalized(trimmed(pattern), true);
  const std::string found = normalized(trimmed(name), true);
  return wanted == found || fnmatch(wanted.c_str(), found.c_str(), FNM_NOESCAPE) == 0;
}

std::vector<std::size_t> find_names(const std::string& pattern, std::span<const std::string> names) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == pattern) found.push_back(i);
  }
  if (!found.empty()) return found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (name_matches(pattern, names[i])) found.push_back(i);
  }
  return found;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string result;
  for (std::size_t i = 0; i < parts.size(); ++i) result.append(i > 0 ? separator : "").append(parts[i]);
  return result;
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  return many.empty() ? fmt::format("{} {}s", count, one) : fmt::format("{} {}", count, many);
}

std::string short_list(std::span<const std::string> names, std::size_t most) {
  if (names.size() <= most) return join(names, ", ");
  return fmt::format("{} and {} more", join(names.first(most), ", "), names.size() - most);
}

}  // namespace assay
