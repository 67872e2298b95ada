#include "base/suggest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <assay/text.hpp>
#include <map>
#include <numeric>

namespace assay::host {
namespace {

/// Without case and separators, so that `minLeaf` and `min_leaf` are `min-leaf`.
std::string bare(const std::string& name) {
  std::string letters = normalized(printable(name.substr(0, 100)), true);
  std::erase_if(letters, [](char byte) { return byte == '-' || byte == '_' || byte == '.' || byte == ' '; });
  return letters;
}

std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(const std::string& unknown, const std::vector<std::string>& names) {
  if (names.empty()) return "";
  const std::string wanted = bare(unknown);
  const auto distance = [&](const std::string& name) { return edit_distance(wanted, bare(name)); };
  const std::string& nearest = *std::ranges::min_element(names, {}, distance);
  if (distance(nearest) <= (wanted.size() + 3) / 3) return fmt::format("; did you mean \"{}\"?", nearest);
  return "; choose from " + short_list(names, 24);
}

std::string algorithm_suggestion(const std::string& unknown, const std::vector<std::string>& names) {
  static const std::map<std::string, std::string> ours{{"j48", "[c45, error-based]"},
                                                       {"c50", "[c45, error-based]"},
                                                       {"jrip", "[ripper]"},
                                                       {"part", "[c45, to-rules]"},
                                                       {"m5p", "[model-tree, m5]"},
                                                       {"cubist", "[model-tree, m5]"},
                                                       {"reptree", "[cart, reduced-error]"},
                                                       {"rpart", "[cart, cost-complexity]"},
                                                       {"simplecart", "[cart, cost-complexity]"},
                                                       {"decisiontree", "[cart, cost-complexity]"},
                                                       {"decisiontreeclassifier", "[cart]"},
                                                       {"decisiontreeregressor", "[cart]"},
                                                       {"microsoftdecisiontrees", "[bayesian-tree]"},
                                                       {"zeror", "[baseline]"},
                                                       {"dummyclassifier", "[baseline]"},
                                                       {"lm", "[linear-regression]"},
                                                       {"ols", "[linear-regression]"},
                                                       {"glm", "[logistic]"},
                                                       {"logisticregression", "[logistic]"},
                                                       {"lineardiscriminantanalysis", "[lda]"},
                                                       {"categoricalnb", "[naive-bayes]"},
                                                       {"gaussiannb", "[mdl, naive-bayes]"},
                                                       {"apriori", "[all-rules]"},
                                                       {"randomforestclassifier", "[random-forest]"},
                                                       {"randomforestregressor", "[random-forest]"},
                                                       {"ebm", "[additive]"}};
  const auto found = ours.find(bare(unknown));
  if (found != ours.end()) return "; in assay that is " + found->second;
  std::string near = suggestion(unknown, names);
  return near.ends_with('?') ? near : near + ". For a plugin of your own, name its folder with --plugins";
}

std::string parameter_suggestion(const std::string& unknown, const std::vector<std::string>& names) {
  static const std::map<std::string, std::string> ours{{"minsamplesleaf", "min-leaf"},
                                                       {"minbucket", "min-leaf"},
                                                       {"minnumobj", "min-leaf"},
                                                       {"mincases", "min-leaf"},
                                                       {"minimumsupport", "min-leaf"},
                                                       {"minimpuritydecrease", "min-gain"},
                                                       {"confidencefactor", "confidence"},
                                                       {"cf", "confidence"},
                                                       {"ccpalpha", "alpha"},
                                                       {"laplace", "smoothing"},
                                                       {"alpha", "smoothing"},
                                                       {"nbins", "bins"},
                                                       {"nsplits", "folds"},
                                                       {"testsize", "test"},
                                                       {"nestimators", "trees"},
                                                       {"ntree", "trees"},
                                                       {"randomstate", "seed"},
                                                       {"fitintercept", "intercept"}};
  const auto found = ours.find(bare(unknown));
  if (found == ours.end() || std::ranges::count(names, found->second) == 0) return suggestion(unknown, names);
  return fmt::format("; in assay that is \"{}\"", found->second);
}

}  // namespace assay::host
