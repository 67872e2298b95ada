#include <fmt/core.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/error.hpp>
#include <assay/text.hpp>
#include <unordered_map>
#include <unordered_set>

#include "interpret.hpp"
#include "spellings.hpp"

namespace assay {
namespace {

bool is_upper(char byte) { return byte >= 'A' && byte <= 'Z'; }

/// Among two-letter codes, NA is Namibia or North America. Among genotypes it is a missing one.
bool na_is_a_category(const std::vector<Spelling>& spellings) {
  std::string letters;
  for (const Spelling& spelling : spellings) {
    const std::string_view text = trimmed(spelling.text);
    if (spells_missing(text)) continue;
    if (text.size() != 2 || !is_upper(text[0]) || !is_upper(text[1])) return false;
    letters += text;
  }
  const auto made_of = [&](const char* alleles) { return letters.find_first_not_of(alleles) == std::string::npos; };
  return !made_of("ACGT") && !made_of("AB") && !made_of("DI");
}

/// For each text, a key that is the same for all spellings of one category.
std::vector<std::string> category_keys(const std::vector<std::string>& texts) {
  std::vector<std::string> keys;
  std::unordered_set<std::string> case_matters;
  for (const std::string& text : texts) {
    keys.push_back(normalized(text, true));
    if (keys.back() != text && !is_word(text)) case_matters.insert(keys.back());
  }
  const bool all_one = std::ranges::adjacent_find(keys, std::not_equal_to()) == keys.end();
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (all_one || case_matters.contains(keys[i])) keys[i] = normalized(texts[i], false);
  }
  return keys;
}

class CategoryReader {
 public:
  explicit CategoryReader(const TextColumn& column) : column_(column), request_(column.request) {
    reading_.variable = {.name = column.name, .type = request_.type.value_or(Type::nominal), .levels = request_.levels};
    for (Code code = 0; code < request_.levels.size(); ++code) listed_.emplace(request_.levels[code], code);
    if (!request_.levels.empty()) meaning_.emplace(reading_.variable);
    labels_.insert(request_.labels.begin(), request_.labels.end());
    keeps_na_ = request_.levels.empty() && na_is_a_category(column.spellings);
  }

  Reading read() && {
    std::vector<std::string> texts = request_.levels;
    for (const Spelling& spelling : column_.spellings) {
      if (const auto text = category_of(spelling)) texts.emplace_back(*text);
    }
    std::vector<std::string> keys = category_keys(texts);
    auto key = keys.begin();
    for (Code code = 0; code < request_.levels.size(); ++code) by_key_.emplace(std::move(*key++), code);
    for (const Spelling& spelling : column_.spellings) {
      const auto text = category_of(spelling);
      reading_.cells.push_back(text ? code_for(*text, spelling, std::move(*key++)) : missing_number);
    }
    remember_labelled_values();
    if (!merged_.empty()) say("read " + short_list(merged_, 4));
    return std::move(reading_);
  }

 private:
  /// A table of the values that stand behind the labels then means the same.
  void remember_labelled_values() {
    for (Code code = 0; code < reading_.variable.levels.size(); ++code)
      listed_.emplace(reading_.variable.levels[code], code);
    for (const auto& [value, label] : request_.labels) {
      const auto level = listed_.find(trimmed(label));
      if (level != listed_.end() && !listed_.contains(value))
        reading_.variable.notation.spellings.emplace_back(value, level->second);
    }
  }

  /// The text or its label; empty for a missing cell.
  std::optional<std::string_view> category_of(const Spelling& spelling) const {
    const std::string_view text = trimmed(spelling.text);
    const auto is_users_code = [&](std::string_view cell) {
      return std::ranges::count(request_.notation.missing, cell) > 0;
    };
    if (is_users_code(text)) return std::nullopt;
    if (const auto label = labels_.find(text);
        label != labels_.end() && (listed_.contains(label->second) || !listed_.contains(text)))
      return is_users_code(label->second) ? std::nullopt : std::optional(label->second);
    return !listed_.contains(text) && !(keeps_na_ && text == "NA") && spells_missing(text) ? std::nullopt
                                                                                           : std::optional(text);
  }

  Code code_for(std::string_view text, const Spelling& spelling, std::string key) {
    if (const auto found = listed_.find(text); found != listed_.end()) return found->second;
    if (const auto code = meaning_ ? meaning_->code_of(text) : std::nullopt; code && code != meaning_->missing_code())
      return *code;
    std::vector<std::string>& levels = reading_.variable.levels;
    const auto [entry, is_new] = by_key_.emplace(std::move(key), static_cast<Code>(levels.size()));
    if (is_new ? normalized(text, false) != text : levels[entry->second] != text)
      reading_.variable.notation.spellings.emplace_back(text, entry->second);
    if (!is_new) {
      if (levels[entry->second] != text)
        merged_.push_back(fmt::format("\"{}\" as \"{}\"", text, levels[entry->second]));
      return entry->second;
    }
    if (!request_.levels.empty()) {
      throw Error(fmt::format("{}:{}: \"{}\" is not among the values that `types` lists for column \"{}\"",
                              column_.file, spelling.line, text, column_.name));
    }
    if (text == "NA" || text == "None") {
      say(fmt::format("\"{}\" is read as a category; list it under `missing` if it is none", text));
    }
    levels.push_back(normalized(text, false));
    return entry->second;
  }

  void say(const std::string& what) {
    reading_.notices.push_back(fmt::format("column \"{}\": {}", column_.name, what));
  }

  const TextColumn& column_;
  const ColumnRequest& request_;
  std::unordered_map<std::string_view, Code> listed_;
  std::optional<CellMeaning> meaning_;  ///< Of the listed levels.
  std::unordered_map<std::string_view, std::string_view> labels_;
  std::unordered_map<std::string, Code> by_key_;
  std::vector<std::string> merged_;
  bool keeps_na_ = false;
  Reading reading_;
};

/// New categories follow those of training.
Reading read_as_trained(const TextColumn& column, const CellMeaning& meaning) {
  Reading reading{meaning.variable()};
  std::vector<std::string>& levels = reading.variable.levels;
  const std::unordered_map<std::string_view, std::string_view> labels(column.request.labels.begin(),
                                                                      column.request.labels.end());
  std::unordered_map<std::string_view, Code> new_codes;
  for (const Spelling& spelling : column.spellings) {
    std::string_view text = trimmed(spelling.text);
    std::optional<Code> code = meaning.code_of(text);
    // The file's own label says more than its value does, unless training knew that value by no label.
    if (const auto label = labels.find(text); label != labels.end() && code != meaning.missing_code()) {
      const std::optional<Code> by_label = meaning.code_of(label->second);
      if (by_label || !code || levels[*code] != text) std::tie(text, code) = std::pair(label->second, by_label);
    }
    if (code) {
      reading.cells.push_back(code == meaning.missing_code() ? missing_number : *code);
      continue;
    }
    const auto [entry, is_new] = new_codes.emplace(text, levels.size());
    if (is_new) levels.emplace_back(text);
    reading.cells.push_back(entry->second);
  }
  return reading;
}

}  // namespace

Reading read_as_categories(const TextColumn& column) {
  return column.request.trained ? read_as_trained(column, *column.request.trained) : CategoryReader(column).read();
}

}  // namespace assay
