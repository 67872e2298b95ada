#pragma once

#include <assay/model/model.hpp>

namespace assay {

std::string model_to_json(const Model& model);
/// Throws an Error for anything but a well-formed model in a format that this version knows.
Model model_from_json(std::string_view json);
Model load_model(const std::string& path);

}  // namespace assay
