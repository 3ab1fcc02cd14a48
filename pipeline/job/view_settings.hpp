// The job's [[view]] tables.
#pragma once

#include <span>

#include "host/surface/unrolling.hpp"
#include "pipeline/job/surface_settings.hpp"

namespace recto {

struct OverlaySettings {
  std::vector<std::filesystem::path> lines;
  std::array<float, 3> colour{1, 0, 0};
  double width_px = 1.5;
  std::optional<double> behind;
  bool has_scale_bar = true;
};

struct ViewSettings {
  SurfaceSettings image;  // Its name, pixel size and texture.
  Listed surfaces;        // Empty for all.
  std::optional<OverlaySettings> overlay;
  std::optional<UnrolledLayout> unrolled;

  // Of an orthophoto.
  std::array<double, 3> direction{}, up{};
  std::optional<std::array<double, 2>> depth;
  std::optional<std::vector<double>> bounds;  // Two opposite corners.
  std::optional<int> epsg;
};

[[nodiscard]] ViewSettings read_view(const JobTable& table, const JobTable& root,
                                     const JobHeader& job,
                                     std::span<const SurfaceSettings> surfaces,
                                     std::span<const LayerSettings> layers);

}  // namespace recto
