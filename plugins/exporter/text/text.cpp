#include <assay/plugin.hpp>
#include <assay/print.hpp>
#include <ostream>

namespace {

using namespace assay;

class Text final : public Exporter {
 public:
  static Description describe() {
    return {.name = "text", .summary = "The model for reading, with its statistics.", .roles = {Role::usual}};
  }
  void write(const Model& model, std::ostream& out) const override { out << to_text(model); }
};

}  // namespace

ASSAY_PLUGIN(Text)
