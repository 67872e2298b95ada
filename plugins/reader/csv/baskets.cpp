#include "baskets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/files.hpp>
#include <assay/text.hpp>
#include <unordered_map>

#include "records.hpp"

namespace csv {
namespace {

using namespace assay;

/// A file's lines, with each distinct text as a number.
struct Lines {
  std::vector<std::string> words{""};
  std::vector<std::vector<Code>> lines;
};

Lines split_lines(std::string_view text, const std::string& path) {
  const std::size_t mark = text.find_first_of(",;\t");
  const Dialect dialect{mark == std::string_view::npos ? ' ' : text[mark],
                        text.find('\n') == std::string_view::npos ? '\r' : '\n'};
  Records records(text, dialect, 1);
  CellSplitter splitter(dialect);
  Lines file;
  std::unordered_map<std::string, Code> numbers{{"", 0}};
  while (const auto record = records.next()) {
    if (record->is_broken) throw Error(fmt::format("{}:{}: a quote is not closed", path, record->line));
    if (is_blank(*record, dialect)) continue;
    file.lines.emplace_back();
    for (const std::string_view cell : splitter.split(*record)) {
      const auto [entry, is_new] =
          numbers.emplace(normalized(trimmed(cell), true), static_cast<Code>(file.words.size()));
      if (is_new) file.words.emplace_back(trimmed(cell));
      file.lines.back().push_back(entry->second);
    }
  }
  if (file.lines.empty()) throw Error(path + ": the file is empty");
  return file;
}

/// Every line has as many cells, and no transaction's name is also an item.
bool looks_like_pairs(const Lines& file) {
  std::vector<bool> is_first(file.words.size());
  for (const auto& line : file.lines) is_first[line[0]] = true;
  return std::ranges::all_of(file.lines,
                             [&](const auto& line) {
                               return line.size() == file.lines[0].size() && line.size() >= 2 && line[1] != 0;
                             }) &&
         !std::ranges::any_of(file.lines, [&](const auto& line) { return is_first[line[1]]; });
}

/// Names of columns never come again below.
bool has_header(const Lines& file) {
  const std::vector<Code>& top = file.lines[0];
  return std::none_of(file.lines.begin() + 1, file.lines.end(),
                      [&](const auto& line) { return line[0] == top[0] || line[1] == top[1]; });
}

std::vector<std::vector<Code>> group_pairs(const Lines& file, const std::string& path, const Context& context) {
  if (std::ranges::any_of(file.lines, [](const auto& line) { return line.size() < 2 || line[0] == 0; }))
    throw Error(path + ": every line must start with a transaction and an item");
  const bool header = has_header(file);
  if (header)
    context.notice(fmt::format("{}: read \"{}\" and \"{}\" as the header", path, file.words[file.lines[0][0]],
                               file.words[file.lines[0][1]]));
  std::unordered_map<Code, std::size_t> places;
  std::vector<std::vector<Code>> baskets;
  for (const auto& line : std::span(file.lines).subspan(header ? 1 : 0)) {
    const auto [place, is_new] = places.emplace(line[0], baskets.size());
    (is_new ? baskets.emplace_back() : baskets[place->second]).push_back(line[1]);
  }
  return baskets;
}

class BasketSource final : public Source {
 public:
  BasketSource(std::vector<std::vector<Code>> baskets, const std::vector<std::string>& words, bool pairs)
      : baskets_(std::move(baskets)), pairs_(pairs) {
    std::unordered_map<Code, Code> columns;
    for (std::vector<Code>& basket : baskets_) {
      std::erase(basket, 0);
      for (Code& item : basket) {
        const auto [column, is_new] = columns.emplace(item, static_cast<Code>(items_.size()));
        if (is_new) items_.push_back(words[item]);
        item = column->second;
      }
    }
  }

  std::vector<std::string> header() const override { return items_; }
  std::string how_read() const override { return pairs_ ? "a transaction and an item a line" : "a basket a line"; }
  ColumnRequest declared(std::size_t /*column*/) const override { return {.type = Type::nominal}; }

  std::vector<std::size_t> block_sizes() const override {
    std::vector<std::size_t> sizes(baskets_.size() / block_rows, block_rows);
    sizes.push_back(baskets_.size() % block_rows);
    return sizes;
  }

  void read(std::size_t block, const RowSink& sink) const override {
    std::vector<std::string_view> cells(items_.size(), "no");
    for (std::size_t row = block * block_rows; row < std::min(baskets_.size(), (block + 1) * block_rows); ++row) {
      for (const Code item : baskets_[row]) cells[item] = "yes";
      sink(cells, row + 1);
      for (const Code item : baskets_[row]) cells[item] = "no";
    }
  }

 private:
  static constexpr std::size_t block_rows = 4096;
  std::vector<std::vector<Code>> baskets_;
  std::vector<std::string> items_;
  bool pairs_;
};

}  // namespace

Description Baskets::describe() {
  return {.name = "baskets",
          .summary = "Reads shopping baskets as a row for each basket and a yes/no column for each item.",
          .extensions = {".basket", ".baskets"},
          .parameters = {choice("layout", {"auto", "pairs", "lines"},
                                "Lines that start `transaction,item`, or one basket a line."),
                         text("encoding", "utf-8", "The text's encoding.")}};
}

std::unique_ptr<Source> Baskets::open(const std::string& path, Context& context) const {
  const Lines file = split_lines(read_text_file(path, parameters_.text("encoding")).bytes, path);
  const bool pairs =
      parameters_.text("layout") == "auto" ? looks_like_pairs(file) : parameters_.text("layout") == "pairs";
  return std::make_unique<BasketSource>(pairs ? group_pairs(file, path, context) : file.lines, file.words, pairs);
}

}  // namespace csv
