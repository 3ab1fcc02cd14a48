#include "host/calibration/quality.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "host/calibration/background.hpp"
#include "host/calibration/dot_matching.hpp"
#include "host/calibration/settling.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "host/markers/triangulation.hpp"

namespace recto::calibration {
namespace {

constexpr std::size_t most_sampled_lengths = 400;
constexpr int regions_per_axis = 3;
constexpr std::size_t least_lengths_in_region = 5;

void count_used(const Camera& camera, const Eigen::Vector2d& px, CameraQuality& quality) {
  const auto cell = [](double position, int size_px, double centre_px) {
    const double share = (position + 0.5) / (size_px > 0 ? size_px : 2 * centre_px + 1);
    return int(std::clamp(share * coverage_cells, 0.0, coverage_cells - 1.0));
  };
  ++quality.used;
  ++quality.used_in_cell[cell(px.y(), camera.height_px, camera.lens.cy)]
                        [cell(px.x(), camera.width_px, camera.lens.cx)];
}

void count_offered(const Recording& recording, std::vector<CameraQuality>& cameras) {
  for (const Frame& frame : recording.frames) {
    if (recording.target.shape == Target::Shape::wand && frame.views.size() < 2) continue;
    for (const View& view : frame.views) {
      cameras[view.camera].dots += int(std::min(view.dots.size(), recording.target.markers.size()));
    }
  }
}

bool is_relabelled(const View& view, const Dot& used) {
  return view.is_labelled() && std::ranges::none_of(view.dots, [&](const Dot& dot) {
           return dot.marker == used.marker && dot.px == used.px;
         });
}

void measure_cameras(const Calibration& calibration, CalibrationQuality& quality) {
  const RigFit& fit = calibration.fit;
  quality.cameras.resize(fit.cameras.size());
  count_offered(calibration.recording, quality.cameras);
  std::vector<double> squares(fit.cameras.size());
  for (const Placement& placement : fit.placements) {
    int last_camera = -1;
    for (const Dot& dot : placement.dots) {
      squares[dot.camera] +=
          std::pow(residual_px(fit.cameras[dot.camera], calibration.recording.target,
                               placement.world_from_target, dot),
                   2);
      count_used(fit.cameras[dot.camera], dot.px, quality.cameras[dot.camera]);
      if (std::exchange(last_camera, dot.camera) == dot.camera) continue;
      const View& view = *calibration.recording.frames[placement.frame].view_of(dot.camera);
      quality.cameras[dot.camera].reversed += is_relabelled(view, dot);
    }
  }
  double all_squares = 0, all_used = 0;
  for (std::size_t index = 0; index < squares.size(); ++index) {
    CameraQuality& camera = quality.cameras[index];
    camera.rms_px = std::sqrt(squares[index] / camera.used);
    for (const auto& row : camera.used_in_cell) {
      camera.coverage +=
          double(coverage_cells - std::ranges::count(row, 0)) / (coverage_cells * coverage_cells);
    }
    all_squares += squares[index], all_used += camera.used;
  }
  quality.rms_px = std::sqrt(all_squares / all_used);
}

// Adds a point for each of the target's markers, seen or not.
void add_markers(const Target& target, std::span<const Dot> dots, Sightings& sightings) {
  for (int marker = 0; marker < std::ssize(target.markers); ++marker) {
    for (const Dot& dot : dots) {
      if (dot.marker == marker) sightings.views.push_back({dot.camera, dot.px.x(), dot.px.y()});
    }
    sightings.end_point();
  }
}

// Those dots that were used are moved as if left out. The others had no part anyway.
Sightings labelled_sightings(const Calibration& calibration) {
  const std::vector<Placement>& placements = calibration.fit.placements;
  Sightings sightings;
  std::size_t next = 0;
  for (int index = 0; const Frame& frame : calibration.recording.frames) {
    std::vector<Dot> dots;
    for (const View& view : frame.views) std::ranges::copy(view.dots, std::back_inserter(dots));
    if (next < placements.size() && placements[next].frame == index) {
      const std::vector<Dot>&used = placements[next].dots,
            &moved = calibration.left_out_placements[next].dots;
      for (Dot& dot : dots) {
        const auto same = std::ranges::find_if(
            used, [&](const Dot& one) { return one.camera == dot.camera && one.px == dot.px; });
        if (same != used.end()) dot.px = moved[same - used.begin()].px;
      }
      ++next;
    }
    add_markers(calibration.recording.target, dots, sightings);
    ++index;
  }
  return sightings;
}

double left_out_rms_px(const Calibration& calibration) {
  constexpr std::size_t most_placements = 1000;
  const Target& target = calibration.recording.target;
  const RigFit& fit = calibration.fit;
  const PlacementSearch search = search_widely(target, fit, 1);
  double squares = 0, count = 0;
  for (std::size_t i = 0; i < fit.placements.size();
       i += 1 + fit.placements.size() / most_placements) {
    const std::vector<Dot>& dots = calibration.left_out_placements[i].dots;
    Pose pose = fit.placements[i].world_from_target;
    if (target.shape != Target::Shape::scene) pose = refine_pose(search, dots, pose);
    for (const Dot& dot : dots)
      squares += std::pow(residual_px(fit.cameras[dot.camera], target, pose, dot), 2), ++count;
  }
  return std::sqrt(squares / count);
}

double rms_px_of(std::span<const Camera> cameras, std::span<const PlacedPoint> points) {
  double squares = 0, count = 0;
  for (const PlacedPoint& point : points) {
    const std::optional<PlacedPoint> placed = place_point(cameras, point.dots);
    if (!placed) continue;
    for (const Dot& dot : point.dots) {
      squares += recto::residual_px(cameras[dot.camera], placed->position, dot.px).squaredNorm();
      ++count;
    }
  }
  return std::sqrt(squares / std::max(count, 1.0));
}

std::optional<double> scene_error(const Calibration& calibration) {
  const RigFit& fit = calibration.fit;
  double squares = 0, count = 0;
  for (std::size_t index = 0; index < fit.placements.size(); ++index) {
    std::vector<Dot> dots = calibration.left_out_placements[index].dots;
    const Eigen::Vector3d known = transformed(fit.placements[index].world_from_target,
                                              calibration.recording.target.markers[dots[0].marker]);
    for (Dot& dot : dots) dot.marker = 0;
    if (const auto point = place_point(fit.cameras, dots))
      squares += (point->position - known).squaredNorm(), ++count;
  }
  return count > 0 ? std::optional(std::sqrt(squares / count)) : std::nullopt;
}

std::vector<Length> lengths_of(const Target& target, std::span<const TriangulatedPoint> points) {
  std::vector<Length> lengths;
  for (std::size_t first = 0; first < points.size(); first += target.markers.size()) {
    for (const auto [one, other] : target.gauges) {
      if (!points[first + one].is_solved() || !points[first + other].is_solved()) continue;
      const Eigen::Vector3d a(points[first + one].position.data());
      const Eigen::Vector3d b(points[first + other].position.data());
      lengths.push_back({(a + b) / 2, (a - b).norm()});
    }
  }
  return lengths;
}

LengthStatistics statistics_of(std::span<const Length> lengths, double true_length) {
  LengthStatistics statistics{.count = int(lengths.size())};
  for (const Length& length : lengths) statistics.mean += length.value / statistics.count;
  double squares = 0;
  for (const Length& length : lengths) {
    squares += std::pow(length.value - statistics.mean, 2);
    statistics.worst_error = std::max(statistics.worst_error, std::abs(length.value - true_length));
  }
  statistics.sd = std::sqrt(squares / std::max(1, statistics.count - 1));
  return statistics;
}

std::vector<RegionLengths> regions_of(std::span<const Length> lengths, double true_length) {
  Eigen::Array3d low = Eigen::Array3d::Constant(INFINITY), high = -low;
  for (const Length& length : lengths) {
    low = low.min(length.middle.array()), high = high.max(length.middle.array());
  }
  const Eigen::Array3d side = (high - low + 1e-6 * true_length) / regions_per_axis;
  std::map<std::array<int, 3>, std::vector<Length>> by_region;
  for (const Length& length : lengths) {
    const Eigen::Array3i cell = ((length.middle.array() - low) / side).cast<int>();
    by_region[{cell.x(), cell.y(), cell.z()}].push_back(length);
  }
  std::vector<RegionLengths> regions;
  for (const auto& [cell, inside] : by_region) {
    if (inside.size() < least_lengths_in_region) continue;
    regions.push_back({low + side * (Eigen::Array3d(cell[0], cell[1], cell[2]) + 0.5),
                       statistics_of(inside, true_length)});
  }
  return regions;
}

double rms_px_of(std::span<const TriangulatedPoint> points) {
  double squares = 0, views = 0;
  for (const TriangulatedPoint& point : points) {
    if (!point.is_solved()) continue;
    squares += point.views * point.rms_px * point.rms_px;
    views += point.views;
  }
  return std::sqrt(squares / std::max(1.0, views));
}

}  // namespace

CalibrationQuality measure_quality(Backend& backend, const Calibration& calibration) {
  CalibrationQuality quality;
  measure_cameras(calibration, quality);

  const Target& target = calibration.recording.target;
  const RigFit& fit = calibration.fit;
  quality.left_out_rms_px = left_out_rms_px(calibration);
  quality.background = {int(calibration.recording.background.size()), int(fit.points.size()),
                        rms_px_of(fit.cameras, fit.points),
                        rms_px_of(fit.cameras, calibration.left_out_points)};
  if (target.shape == Target::Shape::scene) {
    quality.scene_error = scene_error(calibration);
    return quality;
  }
  const Rig rig = make_rig(fit.cameras);
  const auto free_points = [&](const Sightings& sightings) {
    return triangulate(backend, rig, sightings, {.method = TriangulationMethod::refined}).points;
  };
  const auto points_of = [&](std::span<const Placement> placements) {
    Sightings used;
    for (const Placement& placement : placements) add_markers(target, placement.dots, used);
    return free_points(used);
  };
  const std::vector<Length> lengths =
      lengths_of(target, points_of(calibration.left_out_placements));
  quality.free_rms_px = rms_px_of(points_of(fit.placements));
  quality.lengths = statistics_of(lengths, target.gauge_length());
  const std::size_t sampled = std::min(lengths.size(), most_sampled_lengths);
  for (std::size_t index = 0; index < sampled; ++index) {
    quality.sampled_lengths.push_back(lengths[index * lengths.size() / sampled]);
  }
  quality.regions = regions_of(lengths, target.gauge_length());

  const std::vector<Length> unscreened =
      lengths_of(target, free_points(labelled_sightings(calibration)));
  if (!unscreened.empty()) {
    quality.unscreened_lengths = statistics_of(unscreened, target.gauge_length());
  }
  return quality;
}

double point_error(const Calibration& calibration, const CalibrationQuality& quality,
                   double tilt_sigma) {
  // A length shows the errors of two points along one of three axes.
  constexpr double point_in_length_variances = 1.5;
  const Target& target = calibration.recording.target;
  const std::vector<Eigen::Vector3d> points = visited_points(target, calibration.fit);
  const double from_middle = scatter_of(points).trace();  // The mean squared distance.
  const double from_origin = from_middle + centroid(points).squaredNorm();
  const double stretch = quality.lengths.mean / target.gauge_length() - 1;
  return std::sqrt(point_in_length_variances * std::pow(quality.lengths.sd, 2) +
                   from_middle * (std::pow(calibration.distance_sigma, 2) + stretch * stretch) +
                   from_origin * tilt_sigma * tilt_sigma);
}

}  // namespace recto::calibration
