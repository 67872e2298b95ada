#include "spellings.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/text.hpp>
#include <cstdlib>
#include <memory>

namespace assay {
namespace {

bool is_upper(char byte) { return byte >= 'A' && byte <= 'Z'; }
bool is_lower(char byte) { return byte >= 'a' && byte <= 'z'; }

enum class Case : std::uint8_t { lower, upper, title, sentence };

std::string in_case(std::string_view text, Case wanted) {
  std::string result;
  bool follows_letter = false;
  bool has_letter = false;
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &character);
    if (size < 0) return result.append(text);
    text.remove_prefix(static_cast<std::size_t>(size));
    const bool capital = wanted == Case::upper || (wanted == Case::title && !follows_letter) ||
                         (wanted == Case::sentence && !has_letter);
    follows_letter = utf8proc_toupper(character) != utf8proc_tolower(character);
    has_letter = has_letter || follows_letter;
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto count =
        utf8proc_encode_char(capital ? utf8proc_toupper(character) : utf8proc_tolower(character), bytes.data());
    result.append(bytes.begin(), bytes.begin() + count);
  }
  return result;
}

}  // namespace

bool is_word(std::string_view text) {
  std::size_t letters = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool starts_wide_character = static_cast<unsigned char>(text[i]) >= 0xC0;
    letters += is_upper(text[i]) || is_lower(text[i]) || starts_wide_character ? 1 : 0;
    if (i > 0 && is_upper(text[i]) && is_lower(text[i - 1])) return false;
    if (i > 1 && is_lower(text[i]) && is_upper(text[i - 1]) && is_upper(text[i - 2])) return false;
  }
  return letters >= 3 || normalized(text, true) == "no";
}

std::string decomposed(std::string_view text) {
  const std::string terminated(text);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> mapped(
      utf8proc_NFD(reinterpret_cast<const utf8proc_uint8_t*>(terminated.c_str())), std::free);
  return mapped ? reinterpret_cast<const char*>(mapped.get()) : terminated;
}

std::vector<std::string> case_variants(std::string_view text) {
  std::vector<std::string> variants{decomposed(text)};
  for (const Case wanted : {Case::lower, Case::upper, Case::title, Case::sentence})
    variants.push_back(in_case(text, wanted));
  return variants;
}

const std::vector<std::string>& missing_spellings() {
  static const std::vector<std::string> spellings = [] {
    std::vector<std::string> texts{"", "NA", "?", "NaN", "nan", "NAN"};  // "Nan" is a name and a bread.
    for (const char* word :
         {"n/a", "null", "<na>", "\\n", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"})
      std::ranges::move(case_variants(word), std::back_inserter(texts));
    std::ranges::sort(texts);
    texts.erase(std::unique(texts.begin(), texts.end()), texts.end());
    return texts;
  }();
  return spellings;
}

bool spells_missing(std::string_view cell) {
  cell = trimmed(cell);
  constexpr std::size_t longest = std::string_view("#VALUE!").size();
  return cell.empty() || (cell.size() <= longest && std::ranges::binary_search(missing_spellings(), cell, std::less()));
}

}  // namespace assay
