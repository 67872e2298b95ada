#include "tasks/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/cells.hpp>
#include <assay/text.hpp>
#include <unordered_map>

#include "base/stopwatch.hpp"
#include "base/suggest.hpp"
#include "tasks/identifiers.hpp"

namespace assay::host {
namespace {

struct Role {
  bool input = false;
  bool target = false;
  bool group = false;
  bool weight = false;
  bool for_resampler = false;
  bool insisted = false;  ///< The user typed it or asked for it by name, so it is no identifier.
};

/// Decides from the header what each column is for and how to read it.
class Casting {
 public:
  Casting(const DataSpec& spec, const Step* split, const Source& source, Problems& problems)
      : roles(source.header().size(), {.input = spec.use.empty()}),
        requests(roles.size(), {.notation = spec.notation}),
        spec_(spec),
        names_(source.header()),
        problems_(problems) {
    cast_inputs();
    cast_targets(source);
    for (const std::size_t column : single(spec.group)) roles[column] = {.group = true};
    for (const std::size_t column : single(spec.weight)) roles[column] = {.weight = true};
    if (split != nullptr) cast_for_resampler(*split);
    for (std::size_t column = 0; column < roles.size(); ++column) settle(roles[column], requests[column]);
  }

  std::vector<Role> roles;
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

  void cast_inputs() {
    for (const Pattern& pattern : spec_.use) {
      for (const std::size_t column : matches(pattern))
        roles[column] = {.input = true, .insisted = roles[column].insisted || names_[column] == pattern.text};
    }
    for (const Pattern& pattern : spec_.ignore) {
      for (const std::size_t column : matches(pattern)) roles[column].input = false;
    }
    for (const auto& [pattern, request] : spec_.types) {
      for (const std::size_t column : matches(pattern)) {
        requests[column] = request;
        requests[column].notation = spec_.notation;
        roles[column].insisted = true;
      }
    }
    for (const auto& [pattern, spellings] : spec_.missing_by_column) {
      for (const std::size_t column : matches(pattern))
        std::ranges::copy(spellings, std::back_inserter(requests[column].notation.missing));
    }
  }

  void cast_targets(const Source& source) {
    if (spec_.targets_all()) {
      for (Role& role : roles) role.target = role.input;
      return;
    }
    std::vector<Pattern> targets = spec_.targets;
    if (targets.empty() && source.usual_target()) targets.push_back({*source.usual_target()});
    for (const Pattern& pattern : targets) {
      for (const std::size_t column : pattern.text.find('*') == std::string::npos ? single(pattern) : matches(pattern))
        roles[column] = {.target = true};
    }
  }

  void cast_for_resampler(const Step& split) {
    for (const Parameter& parameter : split.entry->description.parameters) {
      if (parameter.type != Parameter::Type::column || !split.parameters.has(parameter.name)) continue;
      for (const std::size_t column : single(Pattern{split.parameters.text(parameter.name), split.line}))
        roles[column].for_resampler = true;
    }
  }

  void settle(const Role& role, ColumnRequest& request) const {
    request.skip = !role.input && !role.target && !role.group && !role.weight && !role.for_resampler;
    if (role.group) request.type = Type::nominal;
    if (role.weight) request.type = Type::numeric;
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

void assign_roles(Dataset& data, const Source& source, const Casting& casting, const Context& context) {
  std::size_t column = 0;
  for (std::size_t i = 0; i < casting.roles.size(); ++i) {
    if (casting.requests[i].skip) continue;
    const Role& role = casting.roles[i];
    const Column& cells = data.table[column];
    const std::string why_not = role.input && !role.insisted ? why_an_identifier(cells) : "";
    if (!why_not.empty())
      context.notice(fmt::format("{}: column \"{}\" is left out: {}. To use it, give its type under `types`",
                                 data.spec.file.string(), cells.name(), why_not));
    if (role.input && why_not.empty()) data.inputs.push_back(column);
    if (role.target && why_not.empty()) data.targets.push_back(column);
    if (role.group) data.group = column;
    if (role.weight) data.weight = column;
    if (role.for_resampler) data.for_resampler.push_back(column);
    data.holds_whole_numbers.push_back(
        role.target && !casting.requests[i].type && (source.declared(i).type != Type::nominal || data.spec.task) &&
        !cells.is_numeric() && std::ranges::all_of(cells.variable().levels, [](const std::string& level) {
          return !is_code(level) && parse_number(level, DecimalMark::point);
        }));
    ++column;
  }
}

}  // namespace

std::unique_ptr<Source> open_source(const Step& reader, const std::string& file, Context& context) {
  std::unique_ptr<Source> source = reader.create<Reader>()->open(file, context);
  const std::vector<std::string> names = source->header();
  constexpr std::size_t most_columns = 5'000'000;
  if (names.size() > most_columns)
    throw Error(fmt::format("{}: it has {} columns, and the limit is {}", file, names.size(), most_columns));
  std::unordered_map<std::string_view, std::size_t> seen;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto [first, is_new] = seen.emplace(names[i], i);
    if (!is_new)
      throw Error(fmt::format("{}: columns {} and {} are both named \"{}\"; rename one", file, first->second + 1, i + 1,
                              names[i]));
  }
  return source;
}

Table read_like(const Variables& columns, const Source& source, const Notation& notation, const std::string& file,
                const Context& context) {
  const std::vector<std::string> names = source.header();
  std::unordered_map<std::string_view, std::size_t> exact;
  for (std::size_t i = 0; i < names.size(); ++i) exact.emplace(names[i], i);
  std::vector<ColumnRequest> requests(names.size(), {.skip = true});
  std::map<std::size_t, std::size_t> wanted_at;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string& name = columns[i]->name;
    const std::vector<std::size_t> found = exact.contains(name) ? std::vector{exact[name]} : find_names(name, names);
    if (found.size() != 1 || !wanted_at.emplace(found[0], i).second)
      throw Error(fmt::format("{}: it lacks the column \"{}\"{}", file, name, suggestion(name, names)));
    ColumnRequest& request = requests[found[0]] = request_like(*columns[i]);
    request.notation.decimal = notation.decimal;
    request.notation.dates = notation.dates;
    std::ranges::copy(notation.missing, std::back_inserter(request.notation.missing));
  }
  const Table read = read_table(source, requests, file, context);
  Table table = read;
  auto column = read.columns.begin();
  for (const auto& [in_file, wanted] : wanted_at) {
    Variable variable = column->variable();
    variable.name = columns[wanted]->name;
    table.columns[wanted] = column++->renamed(std::move(variable));
  }
  return table;
}

std::optional<Dataset> load_dataset(const DataSpec& spec, const Step* split, const PoolServices& services,
                                    Problems& problems) {
  const Stopwatch watch;
  Context context(services, 1);
  std::optional<Dataset> loaded;
  problems.attempt(0, [&] {
    const std::unique_ptr<Source> source = open_source(spec.reader, spec.file, context);
    const Casting casting(spec, split, *source, problems);
    if (casting.failed) return;
    Dataset data{spec, read_table(*source, casting.requests, spec.file, context)};
    data.file_rows = data.table.rows;
    if (const std::string how = source->how_read(); !how.empty()) data.how_read = ", " + how;
    assign_roles(data, *source, casting, context);
    if (split != nullptr) append_tables(data, *split, context);
    data.load_seconds = watch.seconds();
    loaded = std::move(data);
  });
  std::vector<std::string> notices = services.take_notices();
  if (loaded) loaded->notices = std::move(notices);
  return loaded;
}

}  // namespace assay::host
