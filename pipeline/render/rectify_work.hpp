// Decoding, resampling and encoding one placed photo within a memory limit.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pipeline/render/rectification.hpp"

namespace recto {

// The image first, then its element and the other files that the job asks for.
[[nodiscard]] std::vector<std::string> outputs_of(const Rectification& rectification);

[[nodiscard]] Cost cost_of(const Rectification& rectification);

[[nodiscard]] std::unique_ptr<Work> start_rectifying(Rectification rectification);

}  // namespace recto
