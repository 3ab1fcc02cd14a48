#include "pipeline/relief/from_photos.hpp"

#include <fmt/core.h>

#include "host/base/memory_limit.hpp"
#include "host/base/parallel.hpp"
#include "host/geometry/statistics.hpp"
#include "host/relief/sweep/photo_relief.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "pipeline/plan/trace.hpp"
#include "pipeline/relief/sweep_loading.hpp"

namespace recto {
namespace {

// How the photos see the surface at height 0.
struct Overview {
  double footprint = 0;  // Of a pixel, in the second sharpest photo of a typical place.
  double distance = 0;   // To a typical camera.
  std::vector<double> finest_footprints;  // Of each photo.
};

Overview overview_of(std::span<const SweepPhoto> photos, const ReliefGrid& grid) {
  constexpr int steps = 24;
  Overview overview{.finest_footprints = std::vector<double>(photos.size(), INFINITY)};
  std::vector<double> footprints, distances;
  for (int i = 0; i < steps * steps; ++i) {
    const int column = i % steps, row = i / steps;
    const SurfacePoint point =
        grid.base_at((column + 0.5) / steps * grid.width(), (row + 0.5) / steps * grid.height());
    std::vector<double> own;
    for (std::size_t photo = 0; photo < photos.size(); ++photo) {
      const std::optional<PointView> view = photos[photo].view_of(point);
      if (!view) continue;
      own.push_back(1 / view->px_per_unit);
      distances.push_back(point.normal.dot(photos[photo].eye - point.position));
      overview.finest_footprints[photo] = std::min(overview.finest_footprints[photo], own.back());
    }
    std::ranges::sort(own);
    if (own.size() > 1) footprints.push_back(own[1]);
  }
  overview.footprint = quantile_of(footprints, 0.5);
  overview.distance = quantile_of(distances, 0.5);
  return overview;
}

double longer_side_of(const ReliefGrid& grid) {
  return std::max(grid.width(), grid.height()) * grid.cell_size();
}

// What stands out further is the ground or a passer-by, and what lies further back another wall.
HeightRange widest_range(const ReliefGrid& grid, const Overview& overview) {
  const double most = grid.revolution() ? grid.revolution()->widest_radius() / 2 : INFINITY;
  return {-std::min({0.6 * overview.distance, 0.5 * longer_side_of(grid), most}),
          std::min({0.4 * overview.distance, 0.5 * longer_side_of(grid), most})};
}

// Each part of the surface has one vote for each end, however many ties it has.
std::optional<HeightRange> range_of_ties(const ReliefRequest& request, const HeightRange& widest) {
  constexpr int parts = 16;
  constexpr std::size_t least_parts = 24, least_ties = 3;
  const ReliefGrid& grid = request.grid;
  std::map<std::pair<int, int>, std::vector<double>> by_part;
  using Part = decltype(by_part)::value_type;
  for (const Eigen::Vector3d& tie : request.ties) {
    const Eigen::Vector3d at = grid.locate(tie);
    const Eigen::Array2d share((at.x() + 0.5) / grid.width(), (at.y() + 0.5) / grid.height());
    if (share.minCoeff() >= 0 && share.maxCoeff() < 1 && widest.contains(at.z()))
      by_part[{int(parts * share.x()), int(parts * share.y())}].push_back(at.z());
  }
  std::erase_if(by_part, [](const Part& part) { return part.second.size() < least_ties; });
  if (by_part.size() < least_parts) return std::nullopt;
  HeightRange range;
  for (auto& [part, heights] : by_part) {
    std::ranges::sort(heights);
    const std::size_t strays = 1 + heights.size() / 20;
    range = {std::min(range.lowest, heights[strays]),
             std::max(range.highest, heights[heights.size() - 1 - strays])};
  }
  return range;
}

HeightRange range_to_sweep(const ReliefRequest& request, const Overview& overview, PhotoSweep sweep,
                           Backend& backend) {
  if (const auto& given = request.settings.relief.value().range)
    return {given->front(), given->back()};
  const HeightRange widest = sweep.range = widest_range(request.grid, overview);
  sweep.show = [](double) {};
  std::optional<HeightRange> found = range_of_ties(request, widest);
  if (!found) found = occupied_range(sweep, backend);
  if (!found) return widest;
  // A door or a moulding may have neither ties nor size enough for a coarse sweep.
  const double spare = 0.2 * found->depth() + 0.04 * longer_side_of(request.grid);
  return {std::max(std::min(found->lowest, 0.0) - spare, widest.lowest),
          std::min(std::max(found->highest, 0.0) + spare, widest.highest)};
}

void refuse_senseless_range(const ReliefRequest& request, const Overview& overview) {
  constexpr double most_distances = 5;
  const auto& given = request.settings.relief.value().range;
  if (!given || std::max(-given->front(), given->back()) <= most_distances * overview.distance)
    return;
  throw Error(request.settings.place.location("relief_range"),
              fmt::format("\"relief_range\" reaches far past the cameras, which stand about {} "
                          "from the surface",
                          request.survey.length(overview.distance)),
              fmt::format("Lengths are in \"{}\". Without the key, the range is found by itself.",
                          request.survey.units));
}

// Marks are less sure than the cameras that they give, and ties far surer.
double camera_error_px(std::span<const RenderSource> sources) {
  constexpr double least_px = 0.15, share_of_marks = 0.4;
  std::vector<double> errors;
  for (const RenderSource& source : sources) {
    const double error = source.projectors[0].fit->check_rms_px;
    if (!std::isnan(error)) errors.push_back(error);
  }
  return std::max(least_px, share_of_marks * quantile_of(errors, 0.5));
}

}  // namespace

double seconds_to_sweep(const ReliefGrid& grid, std::span<const RenderSource> sources) {
  double pixels = 0;
  for (const RenderSource& source : sources)
    pixels += double(source.frame.width_px) * source.frame.height_px;
  // From typical runs. No more cells are swept than two photos have pixels for.
  return 2 + 25e-9 * pixels + 1.5e-6 * std::min(double(grid.size()), pixels / 2);
}

FoundRelief relief_from_photos(const ReliefRequest& request, const ReliefPhotos& given) {
  const TraceSpan span("relief", request.settings.name);
  std::vector<SweepPhoto> photos = sweep_photos_of(given.sources);
  const Overview overview = overview_of(photos, request.grid);
  if (overview.footprint == 0) return {Relief(request.grid)};
  refuse_senseless_range(request, overview);
  // Finer cells than the photos resolve would add only noise.
  const ReliefGrid grid = request.grid.reduced(
      int(std::clamp(overview.footprint / request.grid.cell_size() + 0.5, 1.0, 1024.0)));
  for (std::size_t i = 0; i < photos.size(); ++i) {
    const double most_px = grid.cell_size() / overview.finest_footprints[i];
    photos[i].first_level = int(std::max(std::log2(most_px) - 1, 0.0));
  }

  const std::string doing = fmt::format("finding the relief of \"{}\"", request.settings.name);
  const auto [shared, per_worker] = bytes_to_sweep(photos, grid);
  require_memory(shared + per_worker, doing, request.settings.place.location("relief"));
  int workers = available_threads();
  while (workers > 1 && !has_memory_for(shared + workers * per_worker)) --workers;
  PageFile pages(given.scratch_folder);
  load_sweep_photos(request, given, shared + workers * per_worker, pages, photos);

  const auto sweep_on = [&](Backend& backend) -> FoundRelief {
    PhotoSweep sweep{photos, grid, {}, request.ties, camera_error_px(given.sources), workers};
    sweep.show = [&, shown = -1](double share) mutable {
      if (const int percent = int(100 * share); std::exchange(shown, percent) != percent)
        request.planning.show(fmt::format("{}: {}%", doing, percent));
    };
    sweep.range = range_to_sweep(request, overview, sweep, backend);
    return {sweep_relief(sweep, backend), {.range = {sweep.range.lowest, sweep.range.highest}}};
  };
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  try {
    const auto& backend = request.planning.backend;
    return sweep_on(backend ? backend(seconds_to_sweep(grid, {})) : *cpu);
  } catch (const DeviceError& error) {
    FoundRelief found = sweep_on(*cpu);
    found.warnings.push_back(
        fmt::format("the GPU failed, so the CPU found its relief: {}.", error.what()));
    return found;
  }
}

}  // namespace recto
