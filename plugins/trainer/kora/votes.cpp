#include <algorithm>
#include <cmath>
#include <numeric>

#include "kora.hpp"

namespace kora {
namespace {

using namespace assay;

/// One vote counts as this much in the logarithm of the odds.
constexpr double vote_worth = 1.6;
/// In log-likelihood.
constexpr double condition_price = 2;
constexpr std::size_t most_drawn = 2048;
/// The work that may go into searching again as the votes change.
constexpr double repeat_budget = 3e9;
constexpr std::size_t most_searches = 10;
/// Of each class, at each search.
constexpr std::size_t usual_nominees = 50;
/// With fewer searches, the nominees must be many, and too pure to be mere variants of one strong rule.
constexpr std::size_t enough_searches = 4;
constexpr std::size_t many_nominees = 1000;
constexpr std::size_t most_nominees = 8000;
constexpr double high_strictness = 3;

double price_of(const Covering& rule) { return condition_price * static_cast<double>(rule.find.events.size()); }

class Election {
 public:
  explicit Election(const Problem& problem)
      : problem_(problem),
        sample_(problem.sample),
        classes_(sample_.class_count()),
        odds_(sample_.rows() * classes_),
        gains_(classes_, std::vector<double>(sample_.rows())) {
    for (Row row = 0; row < sample_.rows(); ++row) {
      for (Code c = 0; c < classes_; ++c)
        odds_[row * classes_ + c] =
            problem.all.classes[c] > 0 ? std::exp(vote_worth * problem.all.classes[c] / problem.all.weight) : 0;
      update(row);
    }
  }

  /// Searches rows that are drawn in proportion to what one more vote for the class would gain or lose on them.
  std::vector<Covering> nominate(Code then, std::size_t count, double strictness, double start,
                                 const Context& context) const {
    std::array<std::vector<Row>, 2> sides;
    for (Row row = 0; row < sample_.rows(); ++row) sides[sample_.target.codes()[row] == then ? 0 : 1].push_back(row);
    if (sides[0].empty() || sides[1].empty()) return {};
    std::vector<Row> rows;
    const double own_worth = draw(sides[0], then, start, rows);
    std::vector<Code> labels(rows.size(), 0);
    const double slope = strictness * draw(sides[1], then, start, rows) / own_worth;
    // The user's limit is about all the foreign rows.
    if (problem_.max_foreign) rows.erase(rows.begin() + std::ssize(labels), rows.end());
    if (problem_.max_foreign) std::ranges::copy(sides[1], std::back_inserter(rows));
    const kit::Demand demand{0.8 * problem_.min_completeness.value_or(0) * static_cast<double>(labels.size()),
                             problem_.max_foreign.value_or(1) * static_cast<double>(rows.size() - labels.size()), 0, 0,
                             false};
    labels.resize(rows.size(), 1);
    const Sample drawn{repeated(rows), Column::of_codes({"", Type::nominal, {"own", "foreign"}}, labels)};
    std::vector<Covering> nominees;
    for (kit::Find& find : kit::best_conjunctions(
             drawn, problem_.events, problem_.length, {demand, {}},
             [slope](Code, double own, double foreign) { return own - slope * foreign; }, count, context)) {
      kit::Bits bits = problem_.covers.of(problem_.events.conjunction(find.events));
      find.then = then;
      find.outcome = problem_.covers.outcome(bits);
      if (problem_.demand(then).is_met(find.own(), find.foreign()))
        nominees.push_back({std::move(find), std::move(bits)});
    }
    return nominees;
  }

  /// What its votes would take off the log-loss, less a price for each condition.
  double merit(const Covering& rule) const {
    double gain = 0;
    kit::for_each_row(rule.rows, [&, gains = gains_[rule.find.then].data()](Row row) { gain += gains[row]; });
    return gain - price_of(rule);
  }

  void vote(const Covering& rule) {
    kit::for_each_row(rule.rows, [&](Row row) {
      odds_[row * classes_ + rule.find.then] *= std::exp(vote_worth);
      update(row);
    });
  }

 private:
  void update(Row row) {
    const std::span<double> odds = std::span(odds_).subspan(row * classes_, classes_);
    const double total = std::reduce(odds.begin(), odds.end());
    for (Code c = 0; c < classes_; ++c) {
      odds[c] /= total;
      gains_[c][row] = sample_.weight(row) * ((sample_.target.codes()[row] == c ? vote_worth : 0) -
                                              std::log1p(odds[c] * std::expm1(vote_worth)));
    }
  }

  /// Systematic sampling. Returns the gain that each drawn row stands for.
  double draw(const std::vector<Row>& from, Code then, double start, std::vector<Row>& rows) const {
    double total = 1e-300;
    for (const Row row : from) total += std::abs(gains_[then][row]);
    const double step = total / static_cast<double>(std::min(from.size(), most_drawn));
    double ahead = start * step;
    for (const Row row : from) {
      for (ahead += std::abs(gains_[then][row]); ahead >= step; ahead -= step) rows.push_back(row);
    }
    return step;
  }

  Table repeated(const std::vector<Row>& rows) const {
    Table table{.rows = rows.size()};
    for (const Column& column : sample_.inputs.columns) {
      table.columns.push_back(Column::coded(column.shared_variable(), rows.size(), true, [&](auto cells) {
        std::ranges::transform(rows, cells.begin(), [codes = column.codes()](Row row) { return codes[row]; });
      }));
    }
    return table;
  }

  const Problem& problem_;
  const Sample& sample_;
  std::size_t classes_;
  std::vector<double> odds_;
  std::vector<std::vector<double>> gains_;  ///< By class and row: of one more vote.
};

std::vector<Covering> nominees_of(const Election& election, std::size_t classes, bool are_many, double start,
                                  const Context& context) {
  const std::size_t count =
      are_many ? std::clamp(most_nominees / classes, usual_nominees, many_nominees) : usual_nominees;
  std::vector<Covering> nominees;
  for (Code c = 0; c < classes; ++c)
    std::ranges::move(election.nominate(c, count, are_many ? high_strictness : 1, start, context),
                      std::back_inserter(nominees));
  return nominees;
}

/// Moves the best nominee to `kept`, a class without a rule first. Returns whether there was one worth having.
bool elect(std::vector<Covering>& nominees, std::vector<Covering>& kept, Election& election, const Problem& problem,
           const Context& context) {
  std::vector<double> merits(nominees.size());
  context.sized_for(nominees.size() * problem.sample.rows() / 16).parallel_for(nominees.size(), [&](std::size_t i) {
    merits[i] = election.merit(nominees[i]);
  });
  std::vector<bool> is_covered(problem.all.classes.size());
  for (const Covering& rule : kept) is_covered[rule.find.then] = true;
  std::optional<std::size_t> best;
  const auto rank = [&](std::size_t i) {
    const bool helps = merits[i] + price_of(nominees[i]) > 0;
    return std::pair(helps && !is_covered[nominees[i].find.then], merits[i]);
  };
  for (std::size_t i = 0; i < nominees.size(); ++i)
    best = rank(i) > (best ? rank(*best) : std::pair(false, 0.0)) ? i : best;
  if (!best) return false;
  election.vote(kept.emplace_back(std::move(nominees[*best])));
  nominees.erase(nominees.begin() + static_cast<std::ptrdiff_t>(*best));
  const std::vector<Covering> latest{kept.back()};
  std::erase_if(nominees, [&](const Covering& rule) {
    return echoes(rule, latest, problem.max_correlation.value_or(0.99), problem);
  });
  return true;
}

}  // namespace

double cost_of_search(const kit::Events& events, std::size_t length, std::size_t rows) {
  return events.count_conjunctions(length) * (1 + static_cast<double>(std::min(rows, 2 * most_drawn)) / 1000);
}

std::vector<Covering> first_nominees(const Problem& problem, const Context& context) {
  return nominees_of(Election(problem), problem.all.classes.size(), true, 0.5, context);
}

std::vector<Covering> rules_for_votes(const Problem& problem, Context& context) {
  const std::size_t classes = problem.all.classes.size();
  const double cost =
      static_cast<double>(classes) * cost_of_search(problem.events, problem.length, problem.sample.rows());
  const auto searches = static_cast<std::size_t>(std::clamp<double>(repeat_budget / cost, 1, most_searches));
  Election election(problem);
  std::vector<Covering> kept;
  for (std::size_t search = 1; search <= searches && kept.size() < problem.max_rules; ++search) {
    const double start = search == 1 ? 0.5 : context.random().uniform();
    std::vector<Covering> nominees = nominees_of(election, classes, searches < enough_searches, start, context);
    std::erase_if(nominees, [&](const Covering& rule) {
      return echoes(rule, kept, problem.max_correlation.value_or(0.99), problem);
    });
    const std::size_t quota = std::min(problem.max_rules, std::max(classes, problem.max_rules * search / searches));
    while (kept.size() < quota && elect(nominees, kept, election, problem, context)) context.check_cancelled();
  }
  return kept;
}

}  // namespace kora
