#pragma once

#include <assay/plugin/stages.hpp>

namespace csv {

class Baskets final : public assay::Reader {
 public:
  static assay::Description describe();
  explicit Baskets(assay::Parameters parameters) : parameters_(std::move(parameters)) {}
  std::unique_ptr<assay::Source> open(const std::string& path, assay::Context& context) const override;

 private:
  assay::Parameters parameters_;
};

}  // namespace csv
