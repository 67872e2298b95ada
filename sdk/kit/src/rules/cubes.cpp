// Rows are counted only on the rarer side of each base. Every conjunction of events is a signed sum of those counts.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "rules/counter.hpp"

namespace assay::kit {
namespace {

/// For each thread.
constexpr double most_cube_bytes = 128e6;

class CubeBuilder {
 public:
  CubeBuilder(const Panels& panels, std::size_t classes, std::size_t length)
      : panels_(panels), classes_(classes), parts_(length + 1) {}

  void count(const SearchRows& frame, const Word* mask, std::size_t mask_stride, std::size_t first_base,
             Cube& cube) const {
    const std::size_t bases = panels_.bases - first_base;
    cube.first_base = first_base;
    cube.counts.resize(classes_ * bases + panel_columns);
    count_bases(frame, mask, mask_stride, first_base, panels_.bases, cube.counts.data(), bases, classes_);
  }

  /// Makes the cubes within the bases of one column of `cube`.
  void divide(const SearchRows& frame, std::size_t column, std::size_t length, Cube& cube) {
    const Panel& panel = panels_.panel(column);
    for (std::size_t i = 0; i < panel.bases_each; ++i) {
      const std::size_t base = panels_.first_base_from(column) + i * panel.columns;
      build(frame, base, column, length, cube.within[base - cube.first_base]);
    }
  }

  void build(const SearchRows& frame, std::size_t base, std::size_t column, std::size_t length, Cube& cube) {
    const std::size_t first_base = panels_.first_base_from(column + 1);
    if (length == 1) return count(frame, frame.at(0, base), frame.stride, first_base, cube);
    const auto own = static_cast<std::uint32_t>(base);
    cube.is_complement = 2 * mask_of(panels_, frame, {own, panels_.none(), panels_.none()}, 0, mask_) > frame.rows();
    if (cube.is_complement) mask_of(panels_, frame, {panels_.all(), own, panels_.none()}, 0, mask_);
    SearchRows& part = parts_[length];
    project(frame, mask_.data(), first_base, panels_.bases, part);
    count(part, &every_row, 0, first_base, cube);
    cube.within.resize(panels_.bases - first_base);
    for (std::size_t next = column + 1; next + 1 < panels_.columns.size(); ++next) divide(part, next, length - 1, cube);
  }

 private:
  const Panels& panels_;
  std::size_t classes_;
  std::vector<SearchRows> parts_;
  std::vector<Word> mask_;
};

class CubeCounter final : public Counter {
 public:
  CubeCounter(const Panels& panels, const SearchRows& frame, std::size_t classes, std::size_t length,
              const Cube& shorter)
      : panels_(panels), frame_(frame), builder_(panels, classes, length), sums_(length + 1) {
    sums_.back() = {{&shorter, 1}};
  }

  void narrow(std::size_t left, std::size_t column, Pattern event, const Counts& whole, Counts& part) override {
    const std::size_t shift = panels_.shift_of(column);
    Sum& sum = sums_[left - 1];
    sum.clear();
    for (const auto& [base, sign] : {std::pair(event.plus, 1.0F), {event.minus, -1.0F}, {event.again, 1.0F}}) {
      if (base < panels_.bases) add_within(left, base + shift, column, sign, sum);
      if (base != panels_.all()) continue;
      for (const Term& term : sums_[left]) add({term.cube, sign * term.times}, sum);
    }
    std::erase_if(sum, [](const Term& term) { return term.times == 0; });
    read(sum, column, part);
    for (std::size_t c = 0; c <= part.classes(); ++c) part.set_all(c, whole.of(c, event, shift));
  }

  void count_within(std::size_t base, std::size_t column, Counts& part) override {
    sums_[1].clear();
    add_within(2, base, column, 1, sums_[1]);
    read(sums_[1], column, part);
  }

 private:
  struct Term {
    const Cube* cube;
    float times;
  };
  using Sum = std::vector<Term>;

  static void add(Term term, Sum& sum) {
    const auto same = std::ranges::find(sum, term.cube, &Term::cube);
    if (same == sum.end())
      sum.push_back(term);
    else
      same->times += term.times;
  }

  void add_within(std::size_t left, std::size_t base, std::size_t column, float sign, Sum& sum) {
    for (const auto& [cube, times] : sums_[left]) {
      const Cube& part = left + 1 == sums_.size() ? first_cube(base, column) : cube->within[base - cube->first_base];
      if (part.is_complement) add({cube, sign * times}, sum);
      sum.push_back({&part, part.is_complement ? -sign * times : sign * times});
    }
  }

  /// The longest cubes are kept only for the column that the conjunctions now begin with.
  const Cube& first_cube(std::size_t base, std::size_t column) {
    const std::size_t slot = (base - panels_.first_base_from(column)) / panels_.panel(column).columns;
    if (firsts_.size() < panels_.panel(column).bases_each) firsts_.resize(panels_.panel(column).bases_each);
    auto& [known, cube] = firsts_[slot];
    if (std::exchange(known, base) != base) builder_.build(frame_, base, column, sums_.size() - 2, cube);
    return cube;
  }

  void read(const Sum& sum, std::size_t column, Counts& part) {
    const std::size_t first_base = panels_.first_base_from(column + 1);
    summands_.clear();
    for (const auto& [cube, times] : sum)
      summands_.push_back({&cube->counts[first_base - cube->first_base], panels_.bases - cube->first_base, times});
    add_up(summands_, panels_.bases - first_base, part.of(0) + first_base, panels_.size(), part.classes());
  }

  const Panels& panels_;
  const SearchRows& frame_;
  CubeBuilder builder_;
  std::vector<Sum> sums_;  ///< The rows of each level.
  std::vector<std::pair<std::optional<std::size_t>, Cube>> firsts_;
  std::vector<Summand> summands_;
};

}  // namespace

bool cubes_pay(const Panels& panels, const Counts& counts, std::size_t length, double least_share) {
  if (length < 3) return false;
  const float* rows = counts.of(counts.classes());
  const double all = rows[panels.all()];
  double in_events = 0;
  double events = 0;
  std::size_t most_bases = 0;
  for (std::size_t column = 0; column < panels.columns.size(); ++column) {
    const Panel& panel = panels.panel(column);
    for (const Pattern& event : panel.patterns)
      in_events += counts.of(counts.classes(), event, panels.shift_of(column));
    events += static_cast<double>(panel.patterns.size());
    most_bases = std::max(most_bases, panel.bases_each);
  }
  const double in_rarer_sides = std::accumulate(
      rows, rows + panels.bases, 0.0, [&](double sum, double count) { return sum + std::min(count, all - count); });
  const auto longest = static_cast<double>(length - 1);
  const auto bases = static_cast<double>(panels.bases);
  const double small_cubes = std::pow(bases, longest - 1) / std::tgamma(longest);
  const double bytes_each = sizeof(Cube) + sizeof(float) * (panel_columns + counts.classes() * bases / longest);
  // Each event multiplies the sum of the summands' sizes by up to 2.5, and that sum must be exact in single precision.
  const bool is_exact = all * std::pow(2.5, longest) < 1U << 24U;
  return is_exact && small_cubes * bytes_each * static_cast<double>(most_bases + 1) < most_cube_bytes &&
         in_rarer_sides < 0.7 * in_events && std::pow(in_events / events / all, longest - 1) >= least_share;
}

Cube cube_of(const Panels& panels, const SearchRows& frame, std::size_t classes, std::size_t length,
             const Context& context) {
  Cube cube{.within = std::vector<Cube>(panels.bases)};
  CubeBuilder(panels, classes, length).count(frame, &every_row, 0, 0, cube);
  context.parallel_for(panels.columns.size() - 1, [&](std::size_t column) {
    context.check_cancelled();
    CubeBuilder(panels, classes, length).divide(frame, column, length - 1, cube);
  });
  return cube;
}

std::unique_ptr<Counter> cube_counter(const Panels& panels, const SearchRows& frame, std::size_t classes,
                                      std::size_t length, const Cube& shorter) {
  return std::make_unique<CubeCounter>(panels, frame, classes, length, shorter);
}

}  // namespace assay::kit
