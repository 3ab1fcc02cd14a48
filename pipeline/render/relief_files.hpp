// What is written of a relief beside its surface's image: heights, sigmas, bases and sections.
#pragma once

#include "host/relief/relief.hpp"
#include "pipeline/plan/work.hpp"
#include "pipeline/render/render_task.hpp"

namespace recto {

// basis.tif holds a HeightBasis times this, so that it can be looked at as it is.
inline constexpr int basis_map_step = 85;

// In the folder "<name>.maps".
[[nodiscard]] ReliefFilesResult relief_file_names(const std::string& name);

// None unless the task writes its relief.
[[nodiscard]] std::vector<std::string> relief_outputs(const RenderTask& task);

void write_relief_files(const RenderTask& task, const Relief& relief, WorkContext& context);

// Beyond the relief itself.
[[nodiscard]] std::uint64_t relief_writing_bytes(const RenderTask& task);

}  // namespace recto
