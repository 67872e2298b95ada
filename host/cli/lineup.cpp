#include "cli/lineup.hpp"

namespace assay::host {

Yaml lineup_for(const std::vector<TaskData>& /*tasks*/) {
  Problems problems("");
  return parse_yaml("pipelines: {baseline: [baseline], cart: [cart, cost-complexity]}", problems);
}

}  // namespace assay::host
