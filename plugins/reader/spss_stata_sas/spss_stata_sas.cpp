// The files of SPSS, Stata and SAS, through ReadStat.
#include <fmt/format.h>
#include <readstat.h>

#include <assay/files.hpp>
#include <assay/plugin.hpp>
#include <assay/stored_source.hpp>
#include <cmath>
#include <map>
#include <regex>
#include <set>

#include "sas_pages.hpp"

namespace {

using namespace assay;
using Parse = readstat_error_t (*)(readstat_parser_t*, const char*, void*);

/// Display formats that mark a number as a date or a time.
struct DateFormat {
  const char* formats;
  Counting counting;
  Calendar calendar = Calendar::dates;

  std::string text(double number) const {
    const double days = number / counting.per_day + counting.epoch;
    if (calendar != Calendar::months) return date_text(days, calendar);
    // Months differ in length, so only the middle of one is sure to be inside it.
    constexpr double half_a_month = 15;
    return date_text(std::round(days + half_a_month)).substr(0, std::string_view("2024-03").size());
  }
};

constexpr double seconds = 86400;
constexpr double months = 12 / 365.2425;

struct Field {
  std::string name;
  std::string label_set;
  std::optional<DateFormat> date_format;
  bool is_nominal = false;
  bool is_text = false;
  std::set<std::string> missing;  ///< The values that the file defines as missing.
  std::set<std::string> values;   ///< Those that occur, where it has labels.
};

std::string text_of(readstat_value_t value) {
  if (readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING)
    return readstat_string_value(value) == nullptr ? "" : readstat_string_value(value);
  // A float that was typed as 0.1 is not the double 0.1.
  return readstat_value_type(value) == READSTAT_TYPE_FLOAT ? fmt::format("{}", readstat_float_value(value))
                                                           : exact_text(readstat_double_value(value));
}

/// Single values, and the whole numbers of short ranges.
std::set<std::string> defined_as_missing(const readstat_variable_t* variable) {
  constexpr int widest = 100;
  std::set<std::string> texts;
  for (int i = 0; i < readstat_variable_get_missing_ranges_count(variable); ++i) {
    const readstat_value_t low = readstat_variable_get_missing_range_lo(variable, i);
    const double first = readstat_double_value(low);
    const double width = readstat_double_value(readstat_variable_get_missing_range_hi(variable, i)) - first;
    if (readstat_value_type_class(low) == READSTAT_TYPE_CLASS_STRING || width == 0) texts.insert(text_of(low));
    for (int step = 0; width > 0 && width <= widest && step <= width; ++step) texts.insert(exact_text(first + step));
  }
  return texts;
}

/// Stata stores the labels after the rows, so a first pass finds the labels and the second keeps the cells.
class Reading {
 public:
  Reading(std::vector<DateFormat> date_formats, Value encoding)
      : date_formats_(std::move(date_formats)), encoding_(std::move(encoding)) {}

  void pass(Parse parse, const std::string& path) {
    const std::unique_ptr<readstat_parser_t, void (*)(readstat_parser_t*)> parser(readstat_parser_init(),
                                                                                  readstat_parser_free);
    if (!encoding_.is_null()) readstat_set_file_character_encoding(parser.get(), encoding_.text().c_str());
    readstat_set_variable_handler(parser.get(), [](int, readstat_variable_t* variable, const char* labels, void* self) {
      return guarded(self, [&](Reading& it) { it.on_variable(variable, labels); });
    });
    readstat_set_value_handler(parser.get(),
                               [](int row, readstat_variable_t* variable, readstat_value_t value, void* self) {
                                 return guarded(self, [&](Reading& it) { it.on_value(row, variable, value); });
                               });
    readstat_set_value_label_handler(
        parser.get(), [](const char* set, readstat_value_t value, const char* label, void* self) {
          return guarded(self, [&](Reading& it) { it.label_sets_[set][text_of(value)] = label; });
        });
    const readstat_error_t status = parse(parser.get(), path.c_str(), this);
    if (failure_) std::rethrow_exception(failure_);
    if (status != READSTAT_OK) throw Error(fmt::format("{}: {}", path, readstat_error_message(status)));
  }

  std::unique_ptr<Source> read(Parse parse, const std::string& path, const Context& context) && {
    pass(parse, path);
    std::vector<std::string> names;
    for (const Field& field : fields_) names.push_back(field.name);
    source_ = std::make_unique<StoredSource>(names);
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      source_->declarations[i] = declaration_of(fields_[i], path, context);
    }
    pass(parse, path);
    source_->finish();
    return std::move(source_);
  }

 private:
  /// No exception may pass through ReadStat's C.
  template <class Work>
  static int guarded(void* self, const Work& work) {
    auto& reading = *static_cast<Reading*>(self);
    try {
      work(reading);
      return READSTAT_HANDLER_OK;
    } catch (...) {
      reading.failure_ = std::current_exception();
      return READSTAT_HANDLER_ABORT;
    }
  }

  void on_variable(const readstat_variable_t* variable, const char* labels) {
    if (source_) return;
    const auto text = [](const char* chars) { return std::string(chars == nullptr ? "" : chars); };
    Field& field = fields_.emplace_back(text(readstat_variable_get_name(variable)), text(labels));
    field.is_nominal = readstat_variable_get_measure(variable) == READSTAT_MEASURE_NOMINAL;
    field.is_text = readstat_variable_get_type_class(variable) == READSTAT_TYPE_CLASS_STRING;
    field.missing = defined_as_missing(variable);
    const auto [known, is_new] = formats_.try_emplace(text(readstat_variable_get_format(variable)));
    for (const DateFormat& format : date_formats_) {
      if (is_new && std::regex_match(known->first, std::regex(format.formats))) known->second = format;
    }
    field.date_format = known->second;
  }

  void on_value(int row, readstat_variable_t* variable, readstat_value_t value) {
    const std::size_t column = readstat_variable_get_index(variable);
    Field& field = fields_.at(column);
    const bool missing = readstat_value_is_missing(value, variable) != 0;
    if (!source_) {
      constexpr std::size_t most_codes = 1000;
      if (readstat_value_is_defined_missing(value, variable) != 0 && field.missing.size() < most_codes)
        field.missing.insert(text_of(value));
      if (!missing && !field.label_set.empty() && field.values.size() < 100'000) field.values.insert(text_of(value));
      return;
    }
    const bool is_number = readstat_value_type_class(value) == READSTAT_TYPE_CLASS_NUMERIC;
    const std::string cell = missing ? "" : text_of(value);
    if (missing || !is_number)
      source_->add_text(cell);
    else if (field.date_format)
      source_->add_text(field.date_format->text(readstat_double_value(value)));
    else
      source_->add_number(std::strtod(cell.c_str(), nullptr));
    if (column + 1 == fields_.size()) source_->end_row(row + 1);
  }

  /// Labels on only some values of an amount, such as 99 for "refused", do not make it categories.
  ColumnRequest declaration_of(const Field& field, const std::string& path, const Context& context) {
    const std::map<std::string, std::string>& labels = label_sets_[field.label_set];
    std::map<std::string, std::size_t> uses;
    for (const auto& [value, label] : labels) ++uses[label];
    ColumnRequest declared;
    if (field.is_text) declared.type = Type::nominal;
    if (field.date_format)
      declared.counting = field.date_format->counting;
    else
      declared.notation.missing.assign(field.missing.begin(), field.missing.end());
    std::vector<std::string> used;
    for (const auto& [value, label] : labels) {
      declared.labels.emplace_back(value, uses[label] > 1 ? fmt::format("{} ({})", label, value) : label);
      if (field.values.contains(value)) used.push_back(fmt::format("{} is \"{}\"", value, label));
    }
    if (used.empty() || field.is_text) return declared;
    if (used.size() == field.values.size() || (field.is_nominal && field.values.size() <= 2 * used.size())) {
      declared.type = Type::nominal;
    } else {
      context.notice(
          fmt::format("{}: only some values of column \"{}\" have a label ({}), so it is taken for an amount unless "
                      "`types` or a model says otherwise; list any that mean no answer under `missing`",
                      path, field.name, short_list(used, 4)));
    }
    return declared;
  }

  std::vector<DateFormat> date_formats_;
  Value encoding_;
  std::vector<Field> fields_;
  std::map<std::string, std::optional<DateFormat>> formats_;
  std::map<std::string, std::map<std::string, std::string>> label_sets_;
  std::unique_ptr<StoredSource> source_;
  std::exception_ptr failure_;
};

constexpr double year_1582 = -141428;  // 14 October, the eve of Gregory's calendar.
constexpr double year_1960 = -3653;

struct SurveyReader : Reader {
  explicit SurveyReader(Parameters given) : parameters(std::move(given)) {}
  static Parameter encoding() {
    return text("encoding", {}, "The text's encoding, where the file names a wrong one or none.");
  }

  Parameters parameters;
};

struct Spss final : SurveyReader {
  using SurveyReader::SurveyReader;
  static Description describe() {
    return {.name = "spss",
            .summary = "Reads SPSS files with their value labels, dates and user-defined missing values.",
            .extensions = {".sav", ".zsav", ".por"},
            .parameters = {encoding()}};
  }
  std::unique_ptr<Source> open(const std::string& path, Context& context) const override {
    return Reading({{"([AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)[0-9.]*", {seconds, year_1582}},
                    {"[DM]?TIME[0-9.]*", {seconds}, Calendar::times}},
                   parameters["encoding"])
        .read(has_extension(path, ".por") ? readstat_parse_por : readstat_parse_sav, path, context);
  }
};

struct Stata final : SurveyReader {
  using SurveyReader::SurveyReader;
  static Description describe() {
    return {.name = "stata",
            .summary = "Reads Stata files with their value labels, dates and extended missing values.",
            .extensions = {".dta"},
            .parameters = {encoding()}};
  }
  std::unique_ptr<Source> open(const std::string& path, Context& context) const override {
    return Reading({{"%-?t?d.*", {1, year_1960}},
                    {"%-?t[cC].*", {1000 * seconds, year_1960}},
                    {"%-?tm.*", {months, year_1960}, Calendar::months},
                    {"%-?tq.*", {months / 3, year_1960}, Calendar::months}},
                   parameters["encoding"])
        .read(readstat_parse_dta, path, context);
  }
};

struct Sas final : SurveyReader {
  using SurveyReader::SurveyReader;
  static Description describe() {
    return {.name = "sas",
            .summary = "Reads SAS data sets and transport files with their dates and special missing values.",
            .extensions = {".sas7bdat", ".xpt"},
            .parameters = {encoding(),
                           parameter("catalog", Parameter::Type::file, "A .sas7bcat file with the value labels.")}};
  }
  std::unique_ptr<Source> open(const std::string& path, Context& context) const override {
    Reading reading(
        {{"(DATE|(MMDDYY|DDMMYY|YYMMDD)[BCDNPS]?|([EB]|IS)8601DA|MONYY|YYMON|WEEKDAT[EX]|WORDDAT[EX]|(YYQR?|MMYY|"
          "YYMM)[CDNPS]?|JULIAN|NLDATE[LMSW]?|EURDF(DD|DE|MY|WDX|WKX))[0-9.]*",
          {1, year_1960}},
         {"(DATETIME|DATEAMPM|MDYAMPM|([EB]|IS)8601(D[NTXZ]|LX)|DT(DATE|MONYY|WKDATX|YYQC)|NLDATM[LMSW]?|EURDFDT)[0-9.]"
          "*",
          {seconds, year_1960}},
         {"(TIME|TIMEAMPM|HHMM|MMSS|([EB]|IS)8601TM)[0-9.]*", {seconds}, Calendar::times}},
        parameters["encoding"]);
    const bool is_transport = has_extension(path, ".xpt");
    if (!is_transport) refuse_deleted_rows(path);
    if (parameters.has("catalog")) reading.pass(readstat_parse_sas7bcat, parameters.text("catalog"));
    return std::move(reading).read(is_transport ? readstat_parse_xport : readstat_parse_sas7bdat, path, context);
  }
};

}  // namespace

ASSAY_PLUGIN(Spss, Stata, Sas)
