// The files of SPSS, Stata and SAS, through ReadStat.
#include <fmt/format.h>
#include <readstat.h>

#include <assay/plugin.hpp>
#include <assay/stored_source.hpp>
#include <filesystem>
#include <map>
#include <regex>
#include <set>

namespace {

using namespace assay;
using Parse = readstat_error_t (*)(readstat_parser_t*, const char*, void*);

/// A display format that marks a date: the number counts `per_day` from the day `epoch` of 1970's calendar.
struct Calendar {
  const char* formats;
  double per_day;
  double epoch;
};

struct Field {
  std::string name;
  std::string label_set;
  std::optional<Calendar> calendar;
  bool is_nominal = false;
  std::set<std::string> values;  ///< Those that occur, where it has labels.
};

std::string text_of(readstat_value_t value) {
  if (readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING)
    return readstat_string_value(value) == nullptr ? "" : readstat_string_value(value);
  // A float that was typed as 0.1 is not the double 0.1.
  return readstat_value_type(value) == READSTAT_TYPE_FLOAT ? fmt::format("{}", readstat_float_value(value))
                                                           : exact_text(readstat_double_value(value));
}

/// Stata stores the labels after the rows, so a first pass finds the labels and the second keeps the cells.
class Reading {
 public:
  Reading(std::vector<Calendar> calendars, Value encoding)
      : calendars_(std::move(calendars)), encoding_(std::move(encoding)) {}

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
    const auto [known, is_new] = formats_.try_emplace(text(readstat_variable_get_format(variable)));
    for (const Calendar& calendar : calendars_) {
      if (is_new && std::regex_match(known->first, std::regex(calendar.formats))) known->second = calendar;
    }
    field.calendar = known->second;
  }

  void on_value(int row, readstat_variable_t* variable, readstat_value_t value) {
    const std::size_t column = readstat_variable_get_index(variable);
    Field& field = fields_.at(column);
    const bool missing = readstat_value_is_missing(value, variable) != 0;
    if (!source_) {
      if (!missing && !field.label_set.empty() && field.values.size() < 100'000) field.values.insert(text_of(value));
      return;
    }
    const bool is_number = readstat_value_type_class(value) == READSTAT_TYPE_CLASS_NUMERIC;
    const std::string cell = missing ? "" : text_of(value);
    if (missing || !is_number)
      source_->add_text(cell);
    else if (field.calendar)
      source_->add_text(date_text(readstat_double_value(value) / field.calendar->per_day + field.calendar->epoch));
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
    std::vector<std::string> used;
    for (const auto& [value, label] : labels) {
      declared.labels.emplace_back(value, uses[label] > 1 ? fmt::format("{} ({})", label, value) : label);
      if (field.values.contains(value)) used.push_back(fmt::format("{} is \"{}\"", value, label));
    }
    if (used.empty()) return declared;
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

  std::vector<Calendar> calendars_;
  Value encoding_;
  std::vector<Field> fields_;
  std::map<std::string, std::optional<Calendar>> formats_;
  std::map<std::string, std::map<std::string, std::string>> label_sets_;
  std::unique_ptr<StoredSource> source_;
  std::exception_ptr failure_;
};

constexpr double year_1960 = -3653;

struct SurveyReader : Reader {
  explicit SurveyReader(Parameters given) : parameters(std::move(given)) {}
  static Parameter encoding() {
    return text("encoding", {}, "The text's encoding, where the file names a wrong one or none.");
  }
  static bool has_extension(const std::string& path, const char* extension) {
    return normalized(printable(path), true).ends_with(extension);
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
    return Reading({{"([AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)[0-9.]*", 86400, -141428}}, parameters["encoding"])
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
    return Reading({{"%-?t?d.*", 1, year_1960}, {"%-?t[cC].*", 86'400'000, year_1960}}, parameters["encoding"])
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
    Reading reading({{"(DATE|(MMDDYY|DDMMYY|YYMMDD)[BCDNPS]?|([EB]|IS)8601DA|MONYY|WEEKDAT[EX]|WORDDAT[EX]|(YYQR?|MMYY|"
                      "YYMM)[CDNPS]?|JULIAN)[0-9.]*",
                      1, year_1960},
                     {"(DATETIME|DATEAMPM|MDYAMPM|([EB]|IS)8601D[TZ])[0-9.]*", 86400, year_1960}},
                    parameters["encoding"]);
    if (parameters.has("catalog")) reading.pass(readstat_parse_sas7bcat, parameters.text("catalog"));
    return std::move(reading).read(has_extension(path, ".xpt") ? readstat_parse_xport : readstat_parse_sas7bdat, path,
                                   context);
  }
};

}  // namespace

ASSAY_PLUGIN(Spss, Stata, Sas)
