// [block]: all photos are oriented together, by tie points.
#pragma once

#include <optional>

#include "pipeline/job/placing_settings.hpp"

namespace recto {

struct BlockSettings {
  TablePlace place;
  bool finds_ties = true;
  bool adjusts_cameras = true;  // Those of `[photos] cameras`.
  bool writes_colmap = false;
  std::optional<double> point_sigma, mark_sigma_px;
  std::optional<ShapeSettings> tape;  // Lines and distances, in place of a survey.
};

// Nothing for a job without the table.
[[nodiscard]] std::optional<BlockSettings> read_block(const JobTable& root);

}  // namespace recto
