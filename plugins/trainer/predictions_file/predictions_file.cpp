#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/files.hpp>
#include <assay/plugin.hpp>
#include <cmath>
#include <filesystem>
#include <map>
#include <mutex>
#include <numeric>

namespace {

using namespace assay;
using Cells = std::vector<std::string>;

/// The header, and the other lines by split.
struct File {
  Cells header;
  std::map<double, std::vector<Cells>> splits;
};

std::vector<Cells> read_lines(const std::string& path) {
  const FileBytes file = read_text_file(path);
  std::vector<Cells> lines(1);
  const auto on_cell = [](void* bytes, std::size_t size, void* all) {
    static_cast<std::vector<Cells>*>(all)->back().emplace_back(std::string_view(static_cast<const char*>(bytes), size));
  };
  const auto on_line = [](int /*end*/, void* all) { static_cast<std::vector<Cells>*>(all)->emplace_back(); };
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_parse(&parser, file.bytes.data(), file.bytes.size(), on_cell, on_line, &lines);
  csv_fini(&parser, on_cell, on_line, &lines);
  csv_free(&parser);
  lines.pop_back();
  return lines;
}

double number_in(const std::string& cell, const std::string& path) {
  if (const auto number = parse_number(cell, DecimalMark::point)) return *number;
  throw Error(fmt::format("{}: \"{}\" is not a number", path, cell));
}

/// Every trial needs the file, so a process reads it once.
std::shared_ptr<const File> file_at(const std::string& path) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, std::filesystem::file_time_type>, std::shared_ptr<const File>> known;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const File>& found = known[{path, std::filesystem::last_write_time(path)}];
  if (found) return found;
  std::vector<Cells> lines = read_lines(path);
  if (lines.empty() || !join(lines[0], ",").starts_with("row,split,prediction"))
    throw Error(path + ": the header must start with row,split,prediction");
  File file{lines[0]};
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (lines[i].size() != file.header.size())
      throw Error(fmt::format("{}:{}: this row has {} and the header has {}", path, i + 1,
                              counted(lines[i].size(), "cell"), file.header.size()));
    file.splits[number_in(lines[i][1], path)].push_back(std::move(lines[i]));
  }
  return found = std::make_shared<File>(std::move(file));
}

class Lookup final : public Predictor {
 public:
  Lookup(std::string path, Variable target)
      : path_(std::move(path)), file_(file_at(path_)), target_(std::move(target)) {
    for (std::size_t i = 3; i < file_->header.size() && target_.type != Type::numeric; ++i) {
      const std::string& name = file_->header[i];
      if (name.starts_with("p(") && name.ends_with(')'))
        probability_columns_[class_named(name.substr(2, name.size() - 3))] = i;
    }
  }

  bool has_probabilities() const { return !probability_columns_.empty(); }
  Value save() const override { return {}; }

  void predict(const Table& table, const Predictions& out) const override {
    const double split = table.columns.back()[0];
    const auto lines = file_->splits.find(split);
    if (lines == file_->splits.end())
      throw Error(fmt::format("{} has no rows for split {}; splits count from 1", path_, split));
    std::map<double, std::size_t> open;
    for (std::size_t row = 0; row < table.rows; ++row) open[table[table.width() - 2][row]] = row;
    for (const Cells& line : lines->second) {
      const auto place = open.extract(number_in(line[0], path_));
      if (!place)
        throw Error(
            fmt::format("{}: row {} is not a test row of split {}, or is listed twice; take the rows from the run's "
                        "predictions.csv",
                        path_, line[0], split));
      answer(line, out, place.mapped());
    }
    if (!open.empty()) throw Error(fmt::format("{} lacks row {} of split {}", path_, open.begin()->first, split));
  }

 private:
  /// Other tools write the class 1 as 1.0.
  Code class_named(const std::string& name) const {
    const std::vector<std::string>& levels = target_.levels;
    auto found = std::ranges::find(levels, name);
    const auto number = parse_number(name, DecimalMark::point);
    if (found == levels.end())
      found = std::ranges::find_if(levels, [&](const std::string& level) {
        return normalized(level, true) == normalized(name, true) ||
               (number && number == parse_number(level, DecimalMark::point));
      });
    if (found == levels.end())
      throw Error(fmt::format("{}: \"{}\" is not one of the classes {}", path_, name, short_list(levels)));
    return static_cast<Code>(found - levels.begin());
  }

  void answer(const Cells& line, const Predictions& out, std::size_t row) const {
    out.values[row] = target_.type == Type::numeric ? number_in(line[2], path_) : class_named(line[2]);
    if (target_.type == Type::numeric) return;
    const std::span<double> shares = out.probabilities_of(row);
    std::ranges::fill(shares, 0);
    if (!has_probabilities()) shares[static_cast<std::size_t>(out.values[row])] = 1;
    for (const auto& [code, column] : probability_columns_) shares[code] = number_in(line[column], path_);
    if (shares.size() == 2 && probability_columns_.size() == 1)
      shares[1 - probability_columns_.begin()->first] = 1 - shares[probability_columns_.begin()->first];
    const double total = std::reduce(shares.begin(), shares.end());
    if (std::abs(total - 1) > 0.02 || std::ranges::min(shares) < 0)
      throw Error(fmt::format("{}: the probabilities of row {} do not add up to 1", path_, line[0]));
    for (double& share : shares) share /= total;
  }

  std::string path_;
  std::shared_ptr<const File> file_;
  Variable target_;
  std::map<Code, std::size_t> probability_columns_;
};

class PredictionsFile final : public Trainer {
 public:
  static Description describe() {
    std::string example = "row,split,prediction\n";
    for (int row = 1; row <= 120; ++row) example += fmt::format("{},1,0\n", row);
    return {.name = "predictions-file",
            .summary = "Another tool's predictions for this experiment's splits, scored and ranked like the rest.",
            .inputs = {.positions = true},
            .gives = Form::opaque,
            .learns = false,
            .parameters = {parameter("file", Parameter::Type::file,
                                     "CSV with `row,split,prediction`, and then `p(CLASS)` for the classes.")
                               .required(example)}};
  }
  explicit PredictionsFile(const Parameters& parameters) : path_(parameters.text("file")) {}

  Model train(const Sample& sample, Context& context) const override {
    const auto lookup = std::make_shared<Lookup>(path_, sample.target.variable());
    if (sample.task() == Task::classification && !lookup->has_probabilities())
      context.notice(path_ + " has no probabilities, so each prediction counts as certain");
    return {Opaque{lookup}};
  }

 private:
  std::string path_;
};

}  // namespace

ASSAY_PLUGIN(PredictionsFile)
