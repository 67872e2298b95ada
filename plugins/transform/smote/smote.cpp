#include <algorithm>
#include <assay/kit/scaling.hpp>
#include <assay/plugin.hpp>
#include <cmath>
#include <numeric>

namespace {

using namespace assay;

/// Neighbours are sought among at most so many rows of a class, which keeps the work in proportion to the table.
constexpr std::size_t most_candidates = 1000;

/// For each of the shuffled rows, its nearest others. A category that differs counts as one standard deviation.
std::vector<std::vector<Row>> neighbours_of(std::span<const Row> rows, std::size_t count, const Sample& sample,
                                            const Context& context) {
  const std::span<const Row> candidates = rows.first(std::min(rows.size(), most_candidates));
  std::vector<std::vector<double>> cells;
  for (const Column& column : sample.inputs.columns) {
    const std::optional<kit::Scaling> scaling =
        column.is_numeric() ? std::optional(kit::Scaling(column, sample)) : std::nullopt;
    cells.emplace_back();
    for (const Row row : rows) cells.back().push_back(scaling ? (*scaling)(column[row]) : column.codes()[row]);
  }
  std::vector<std::vector<Row>> neighbours(rows.size());
  context.parallel_for(rows.size(), [&](std::size_t i) {
    std::vector<std::pair<double, Row>> near;
    for (const Row row : candidates) near.emplace_back(row == rows[i] ? infinity : 0, row);
    for (std::size_t input = 0; input < cells.size(); ++input) {
      const double most = sample.inputs[input].is_numeric() ? infinity : 1;
      for (std::size_t j = 0; j < near.size(); ++j)
        near[j].first += std::min(most, std::pow(cells[input][j] - cells[input][i], 2));
    }
    const auto end = near.begin() + std::clamp<std::ptrdiff_t>(std::ssize(near) - 1, 1, count);
    std::ranges::partial_sort(near, end);
    std::transform(near.begin(), end, std::back_inserter(neighbours[i]), [](const auto& pair) { return pair.second; });
  });
  return neighbours;
}

class Smote final : public Transform {
 public:
  static Description describe() {
    return {.name = "smote",
            .summary =
                "Adds made-up rows between near neighbours in the smaller classes. Each class keeps its weight, so "
                "probabilities stay true.",
            .tasks = {Task::classification},
            .parameters = {integer("neighbours", 5, "How many nearest rows to choose among.")
                               .between(1, 100)
                               .also_called({"k_neighbors"})}};
  }
  explicit Smote(const Parameters& parameters) : neighbours_(parameters.count("neighbours")) {}

  Recipe fit(const Sample& sample, Context& context) const override {
    std::vector<std::vector<Row>> classes(sample.class_count());
    for (Row row = 0; row < sample.rows(); ++row) classes[sample.target.codes()[row]].push_back(row);
    const std::size_t largest = std::ranges::max(classes, {}, &std::vector<Row>::size).size();
    // Each new row lies `steps` of the way from its origin to its partner. The real rows come first.
    std::vector<Row> origins(sample.rows());
    std::iota(origins.begin(), origins.end(), 0);
    std::vector<Row> partners = origins;
    std::vector<double> steps(sample.rows());
    Sample framed = sample;
    if (!sample.units())
      framed.duplicates = Column::of_codes({"origin", Type::nominal, std::vector<std::string>(sample.rows())}, origins);
    for (std::vector<Row>& rows : classes) {
      if (rows.empty() || rows.size() == largest) continue;
      context.random().shuffle(rows);
      const std::vector<std::vector<Row>> near = neighbours_of(rows, neighbours_, sample, context);
      for (std::size_t made = rows.size(); made < largest; ++made) {
        const std::size_t i = made % rows.size();
        origins.push_back(rows[i]);
        partners.push_back(near[i][context.random().below(near[i].size())]);
        steps.push_back(context.random().uniform());
      }
    }
    std::vector<double> copies(sample.rows());
    for (const Row origin : origins) ++copies[origin];
    std::vector<double> shares(origins.size());
    std::ranges::transform(origins, shares.begin(), [&](Row origin) { return 1 / copies[origin]; });
    Recipe recipe = keep_all(sample);
    recipe.rows = framed.gather(origins).reweighted(shares);
    for (Column& column : recipe.rows->inputs.columns) {
      if (!column.is_numeric()) continue;
      std::vector<double> cells(column.numbers().begin(), column.numbers().end());
      for (std::size_t row = sample.rows(); row < cells.size(); ++row) {
        if (!std::isnan(column[partners[row]])) cells[row] = std::lerp(cells[row], column[partners[row]], steps[row]);
      }
      column = Column::of_numbers("", cells).renamed(column.variable());
    }
    return recipe;
  }

 private:
  std::size_t neighbours_;
};

}  // namespace

ASSAY_PLUGIN(Smote)
