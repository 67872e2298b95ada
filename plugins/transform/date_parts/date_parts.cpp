#include <algorithm>
#include <assay/plugin.hpp>

namespace {

using namespace assay;

constexpr std::array all_parts{Operation::year, Operation::month, Operation::day, Operation::weekday, Operation::hour};

bool has_part(Calendar calendar, Operation part) {
  if (calendar == Calendar::times) return part == Operation::hour;
  return calendar == Calendar::dates || part == Operation::year || part == Operation::month;
}

class DateParts final : public Transform {
 public:
  static Description describe() {
    return {
        .name = "date-parts",
        .summary = "Adds each date's year, month, day, weekday (1 is Monday) and hour, where they vary.",
        .parameters = {parameter("parts", Parameter::Type::texts, "Only these of the five."),
                       parameter("columns", Parameter::Type::columns, "The columns to use. By default, every date.")},
        .adds_columns = true};
  }
  explicit DateParts(const Parameters& parameters) : columns_(parameters["columns"]) {
    if (!parameters.has("parts")) return;
    parts_.clear();
    for (const std::string& name : parameters["parts"].texts()) {
      const auto* const part =
          std::ranges::find(all_parts, name, [](Operation operation) { return name_of(operation); });
      if (part == all_parts.end())
        throw Error("\"parts\" are year, month, day, weekday and hour, not \"" + name + "\"");
      parts_.push_back(*part);
    }
  }

  Recipe fit(const Sample& sample, Context& context) const override {
    Recipe recipe = keep_all(sample);
    bool has_dates = false;
    for (const std::size_t input : chosen_inputs(sample, columns_, Type::numeric)) {
      const Variable& variable = sample.inputs[input].variable();
      has_dates = has_dates || variable.is_date;
      for (const Operation part : parts_) {
        if (!variable.is_date || !has_part(variable.calendar, part)) continue;
        put(recipe, sample, {std::string(name_of(part)) + "(" + variable.name + ")", call(part, {column_at(input)})});
      }
    }
    if (!has_dates)
      context.notice("date-parts found no date among the inputs; a `time` column is one only if `use` names it");
    return recipe;
  }

 private:
  Value columns_;
  std::vector<Operation> parts_{all_parts.begin(), all_parts.end()};
};

}  // namespace

ASSAY_PLUGIN(DateParts)
