#pragma once

#include <Eigen/Core>
#include <vector>

#pragma GCC visibility push(hidden)
namespace assay::kit::terms {

struct Option {
  std::size_t term = 0;  ///< Options of one term share its place and its price.
  double term_price = 0;
  int sign = 0;  ///< That its coefficient must have; 0 for any.
  bool is_fixed = false;
};

/// The choice of a few coefficients x that make b·x - x·A·x / 2 highest, less their prices. Goodnight's (1979) sweep
/// operator keeps what any single addition, removal or exchange would gain.
class Subset {
 public:
  /// Starts with the fixed options. `system` has A, with b as a last row and column.
  Subset(Eigen::MatrixXd system, std::vector<Option> options, double coefficient_price);

  bool has(std::size_t option) const { return chosen_[option]; }
  double coefficient(std::size_t option) const { return system_(option, options_.size()); }
  /// What adding it would gain, or removing it lose, apart from prices.
  double stake(std::size_t option) const;
  double merit() const;

  std::size_t terms() const { return terms_; }

  void toggle(std::size_t option);
  /// Makes the best single change until none gains, with at most so many terms and at this share of the prices.
  void improve(std::size_t most_terms, double price_share);
  /// Returns false when only fixed options are left.
  bool remove_weakest();

 private:
  struct Move {
    double gain = 0;
    std::size_t out = none;
    std::size_t in = none;
  };
  static constexpr std::size_t none = ~std::size_t{0};

  double price_of(std::size_t option, std::size_t sharers) const {
    return coefficient_price_ + (sharers == 0 ? options_[option].term_price : 0);
  }
  void consider(std::size_t out, std::size_t most_terms, double price_share, Move& best) const;
  bool remove_wrong_sign();

  Eigen::MatrixXd system_;
  std::vector<Option> options_;
  double coefficient_price_;
  std::vector<bool> chosen_;
  std::vector<std::size_t> uses_;  ///< By term.
  std::size_t terms_ = 0;
};

}  // namespace assay::kit::terms
#pragma GCC visibility pop
