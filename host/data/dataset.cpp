#include "data/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/data/cells.hpp>
#include <assay/text.hpp>
#include <unordered_map>

#include "base/log.hpp"
#include "base/signals.hpp"
#include "base/stopwatch.hpp"
#include "data/identifiers.hpp"
#include "data/reading.hpp"
#include "data/settings.hpp"

namespace assay::host {
namespace {

struct ColumnRole {
  bool input = false;
  bool target = false;
  bool group = false;
  bool weight = false;
  bool frequency = false;
  bool time = false;
  bool for_resampler = false;
  bool for_where = false;
  bool is_named_in_use = false;
  bool is_typed = false;

  /// Then it is no identifier.
  bool is_insisted() const { return is_named_in_use || is_typed; }
  bool is_needed() const {
    return input || target || group || weight || frequency || time || for_resampler || for_where;
  }
};

/// Decides from the header what each column is for and how to read it.
class ColumnRoles {
 public:
  ColumnRoles(const DataSpec& spec, const Step* split, const Source& source, Problems& problems)
      : roles(source.header().size(), {.input = spec.use.empty()}),
        requests(roles.size(), {.notation = spec.notation}),
        spec_(spec),
        names_(source.header()),
        problems_(problems) {
    assign_inputs();
    assign_targets(source);
    for (const std::size_t column : single(spec.group)) roles[column] = {.group = true};
    for (const std::size_t column : single(spec.weight)) roles[column] = {.weight = true};
    for (const std::size_t column : single(spec.frequency)) roles[column] = {.frequency = true};
    assign_time(spec.time);
    if (split != nullptr) assign_for_resampler(*split);
    if (spec.where) assign_for_where(*spec.where);
    for (std::size_t column = 0; column < roles.size(); ++column) settle(roles[column], requests[column]);
  }

  std::vector<ColumnRole> roles;
  std::vector<ColumnRequest> requests;
  bool failed = false;

 private:
  void fail(std::size_t line, const std::string& what) {
    problems_.add(line, what);
    failed = true;
  }

  std::vector<std::size_t> matches(const Pattern& pattern) {
    std::vector<std::size_t> found = find_names(pattern.text, names_);
    if (found.empty())
      fail(pattern.line, fmt::format("{} has no column \"{}\"{}", spec_.file.string(), pattern.text,
                                     suggestion(pattern.text, names_)));
    return found;
  }

  std::vector<std::size_t> single(const std::optional<Pattern>& pattern) {
    if (!pattern) return {};
    std::vector<std::size_t> found = matches(*pattern);
    if (found.size() > 1)
      fail(pattern->line,
           fmt::format("\"{}\" could be \"{}\" or \"{}\"", pattern->text, names_[found[0]], names_[found[1]]));
    if (!found.empty() && roles[found[0]].target && !spec_.targets_all())
      fail(pattern->line, fmt::format("\"{}\" is the target", pattern->text));
    return found;
  }

  void assign_inputs() {
    for (const Pattern& pattern : spec_.use) {
      for (const std::size_t column : matches(pattern))
        roles[column] = {.input = true,
                         .is_named_in_use = roles[column].is_named_in_use || names_[column] == pattern.text};
    }
    for (const Pattern& pattern : spec_.ignore) {
      for (const std::size_t column : matches(pattern)) roles[column].input = false;
    }
    for (const auto& [pattern, request] : spec_.types) {
      for (const std::size_t column : matches(pattern)) {
        requests[column] = request;
        requests[column].notation = spec_.notation;
        roles[column].is_typed = true;
      }
    }
    for (const auto& [pattern, spellings] : spec_.missing_by_column) {
      for (const std::size_t column : matches(pattern))
        std::ranges::copy(spellings, std::back_inserter(requests[column].notation.missing));
    }
  }

  void assign_targets(const Source& source) {
    if (spec_.targets_all()) {
      for (ColumnRole& role : roles) role.target = role.input;
      return;
    }
    std::vector<Pattern> targets = spec_.targets;
    if (targets.empty() && source.usual_target()) targets.push_back({*source.usual_target()});
    for (const Pattern& pattern : targets) {
      for (const std::size_t column : pattern.text.find('*') == std::string::npos ? single(pattern) : matches(pattern))
        roles[column] = {.target = true};
    }
  }

  void assign_time(const std::optional<Pattern>& pattern) {
    for (const std::size_t column : single(pattern)) {
      if (!roles[column].time && std::ranges::any_of(roles, &ColumnRole::time))
        fail(pattern->line, "the split's column is not the one that `time` names");
      roles[column] = {
          .input = roles[column].is_named_in_use, .time = true, .is_named_in_use = roles[column].is_named_in_use};
    }
  }

  void assign_for_resampler(const Step& split) {
    for (const Parameter& parameter : split.entry->description.parameters) {
      if (!split.parameters.has(parameter.name)) continue;
      const auto pattern = [&] { return Pattern{split.parameters.text(parameter.name), split.line}; };
      if (parameter.type == Parameter::Type::time) assign_time(pattern());
      if (parameter.type != Parameter::Type::column) continue;
      for (const std::size_t column : single(pattern())) roles[column].for_resampler = true;
    }
  }

  /// A mistake is reported later, with its place, so then all columns are read.
  void assign_for_where(const Pattern& where) {
    const auto mark_columns = [&] {
      for (const std::string& name : names_in_expression(where.text)) {
        const std::vector<std::size_t> found = find_names(name, names_);
        for (std::size_t column = 0; column < roles.size(); ++column) {
          if (found.empty() || std::ranges::count(found, column) > 0) roles[column].for_where = true;
        }
      }
    };
    if (!problems_.attempt(where.line, mark_columns)) failed = true;
  }

  void settle(const ColumnRole& role, ColumnRequest& request) const {
    request.skip = !role.is_needed();
    if (role.group) request.type = Type::nominal;
    if (role.weight || role.frequency) request.type = Type::numeric;
    if (!role.target || request.type) return;
    request.may_be_classes = spec_.task != Task::regression;
    if (spec_.task && !spec_.targets_all())
      request.type = spec_.task == Task::regression ? Type::numeric : Type::nominal;
  }

  const DataSpec& spec_;
  std::vector<std::string> names_;
  Problems& problems_;
};

/// `later` was read like `earlier`, so its categories begin with the same ones.
Column stacked(const Column& earlier, const Column& later) {
  const std::size_t size = earlier.size() + later.size();
  if (earlier.is_numeric()) {
    const Buffer<double> cells(size);
    std::ranges::copy(later.numbers(), std::ranges::copy(earlier.numbers(), cells.begin()).out);
    return {earlier.shared_variable(), size, cells.memory()};
  }
  std::vector<Code> codes;
  for (const Column* part : {&earlier, &later}) {
    for (std::size_t row = 0; row < part->size(); ++row)
      codes.push_back(part->codes()[row] == part->missing_code() ? later.missing_code() : part->codes()[row]);
  }
  return Column::of_codes(later.variable(), codes);
}

void append_tables(Dataset& data, const Step& split, Context& context) {
  const Step step = split.for_task(data.spec.name);
  for (const Parameter& parameter : step.entry->description.parameters) {
    if (parameter.type != Parameter::Type::table || !step.parameters.has(parameter.name)) continue;
    const std::string& file = step.parameters.text(parameter.name);
    const Table more = read_like(data.table.variables(), *open_source(data.spec.reader, file, context),
                                 data.spec.notation, file, context);
    for (std::size_t i = 0; i < more.width(); ++i) data.table.columns[i] = stacked(data.table[i], more[i]);
    data.table.rows += more.rows;
  }
}

void assign_roles(Dataset& data, const Source& source, const ColumnRoles& columns, const Context& context) {
  std::size_t column = 0;
  for (std::size_t i = 0; i < columns.roles.size(); ++i) {
    if (columns.requests[i].skip) continue;
    const ColumnRole& role = columns.roles[i];
    const Column& cells = data.table[column];
    const std::string why_not = role.input && !role.is_insisted() ? why_an_identifier(cells) : "";
    if (!why_not.empty())
      context.notice(fmt::format("{}: column \"{}\" is left out: {}. To use it, give its type under `types`",
                                 data.spec.file.string(), cells.name(), why_not));
    if (role.input && why_not.empty()) data.inputs.push_back(column);
    if (role.target && why_not.empty()) data.targets.push_back(column);
    if (role.group) data.group = column;
    if (role.weight) data.weight = column;
    if (role.frequency) data.frequency = column;
    if (role.time) data.time = column;
    if (role.for_resampler) data.for_resampler.push_back(column);
    data.holds_whole_numbers.push_back(
        role.target && !columns.requests[i].type && (source.declared(i).type != Type::nominal || data.spec.task) &&
        !cells.is_numeric() && std::ranges::all_of(cells.variable().levels, [](const std::string& level) {
          return !is_code(level) && parse_number(level, DecimalMark::point);
        }));
    ++column;
  }
}

}  // namespace

std::optional<Dataset> load_dataset(const DataSpec& spec, const Step* split, const PoolServices& services,
                                    Problems& problems) {
  const Stopwatch watch;
  Context context(services, 1);
  std::optional<Dataset> loaded;
  const CrashReport report(spec.reader.entry->with_plugin(), spec.file);
  problems.attempt(0, [&] {
    const std::unique_ptr<Source> source = open_source(spec.reader, spec.file, context);
    const ColumnRoles columns(spec, split, *source, problems);
    if (columns.failed) return;
    Dataset data{spec, read_table(*source, columns.requests, spec.file, context)};
    data.file_rows = data.table.rows;
    if (const std::string how = source->how_read(); !how.empty()) data.how_read = ", " + how;
    assign_roles(data, *source, columns, context);
    if (split != nullptr) append_tables(data, *split, context);
    if (!apply_settings(data, context, problems)) return;
    data.load_seconds = watch.seconds();
    loaded = std::move(data);
  });
  std::vector<std::string> notices = services.take_notices();
  if (loaded) {
    loaded->notices = std::move(notices);
  } else {
    std::ranges::for_each(notices, log_notice);  // They may explain the failure, as one about further sheets does.
  }
  return loaded;
}

const char* type_name(const Variable& variable) {
  constexpr std::array types{"numeric", "ordered", "nominal"};
  constexpr std::array calendars{"date", "month", "time"};
  return variable.is_date ? calendars.at(static_cast<std::size_t>(variable.calendar))
                          : types.at(static_cast<std::size_t>(variable.type));
}

}  // namespace assay::host
