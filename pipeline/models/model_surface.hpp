// A surface of any kind as the models see it: its geometry, its chart and the photos on it.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pipeline/planes/oriented_photos.hpp"
#include "pipeline/render/paint/view_overlay.hpp"
#include "pipeline/render/render_task.hpp"

namespace recto {

// What all steps of the planning share.
struct ModelJob {
  const Job& job;
  const OrientedPhotos& placed;
  Plan& plan;

  const Survey& survey() const { return placed.survey; }
};

// One photo on one surface.
struct SurfacePhoto {
  const Photo* photo = nullptr;
  Projector projector;
  std::size_t item = 0;  // Its place in the plan.
};

struct ModelSurface {
  SurfaceSettings settings;
  std::string kind;  // As its element says.
  int number = 0;    // A layer has that of its surface.

  std::shared_ptr<const Mesh> mesh;      // What views show of it. Null if nothing defines it.
  std::shared_ptr<const Mesh> occluder;  // What hides other surfaces.
  double roughness = 0;                  // How far the real surface may stand out of it.
  std::optional<int> yields_to;          // Of a plane: see find_competing_planes().
  std::optional<Revolution> revolution;
  std::shared_ptr<const PlannedRelief> relief;  // Its mesh is then the relief's.
  bool owns_relief = false;                     // A layer or an unrolled view only shares it.
  double seconds_to_sweep = 0;                  // For a relief that is still to be found.
  std::optional<std::string> failure;

  std::vector<SurfacePhoto> photos;
  std::vector<RenderSource> sources;
  Blending blending;
  std::optional<std::string> lost_reference;  // The reference photo, if it cannot be read.
  std::set<std::string> left_out;             // Photos that are meant for it, but cannot be read.

  double pixel_size = 0;  // 0 until it has a chart.
  ChartShape chart;
  std::optional<ImageGrid> grid;
  std::optional<Unrolling> unrolling;
  std::optional<TexturedFaces> geometry;
  std::shared_ptr<const ViewOverlay> overlay;
  std::uint16_t epsg = 0;
  GeometryResult described;  // For its item and its element.
  std::vector<std::string> warnings;
  std::vector<std::string> shown_without_relief;  // Of a view: the surfaces that could have one.

  bool could_have_relief() const {
    return (kind == "plane" || kind == "revolution") && settings.takes_photos && !settings.relief;
  }
};

}  // namespace recto
