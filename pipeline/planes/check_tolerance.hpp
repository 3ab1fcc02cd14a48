// A surface's `tolerance`: the largest check error with which a photo's item still succeeds.
#pragma once

#include <optional>
#include <string>

#include "pipeline/photos/survey.hpp"

namespace recto {

// A photo without check points has an RMS that is not a number. It fails too, as nothing shows that
// it keeps the tolerance.
[[nodiscard]] std::optional<std::string> tolerance_failure(const SurfaceSettings& surface,
                                                           const std::string& photo,
                                                           double check_rms_units,
                                                           const Survey& survey);

}  // namespace recto
