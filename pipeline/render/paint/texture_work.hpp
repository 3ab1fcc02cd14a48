// Loading the photos of one chart, deciding between them and writing its files, within a memory
// limit.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pipeline/render/paint/texture_task.hpp"

namespace recto {

// The first page, its element, and then the rest.
[[nodiscard]] std::vector<std::string> outputs_of(const TextureTask& task);

[[nodiscard]] Cost cost_of(const TextureTask& task);

[[nodiscard]] std::unique_ptr<Work> start_texturing(std::shared_ptr<const TextureTask> task);

}  // namespace recto
