#include "execution/trial_result.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

namespace assay::host {
namespace {

/// The status comes first, so that `succeeded` can read it alone.
template <class Archive, class Result>
void transfer(Archive& archive, Result& result) {
  auto& predictions = result.predictions;
  std::size_t rows = predictions.values.size();
  std::size_t classes = predictions.class_count;
  archive(result.status, result.error, result.scores, result.replicates, result.size, result.prior, result.fit_seconds,
          result.predict_seconds, result.training_error, result.explained, result.importance, result.notices,
          result.steps, result.chosen, result.model, result.outline, result.unreadable, rows, classes);
  if constexpr (!std::is_const_v<Result>) predictions = Predictions(rows, classes);
  for (const Buffer<double>& numbers : {predictions.values, predictions.probabilities})
    archive(cereal::binary_data(numbers.data(), numbers.size() * sizeof(double)));
}

}  // namespace

std::string to_bytes(const TrialResult& result) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive archive(stream);
  transfer(archive, result);
  return std::move(stream).str();
}

TrialResult from_bytes(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  cereal::BinaryInputArchive archive(stream);
  TrialResult result;
  transfer(archive, result);
  return result;
}

}  // namespace assay::host
