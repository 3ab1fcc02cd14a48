#include "examples/markers/synthetic_crowd.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <numbers>

namespace recto {

Crowd make_crowd(const CrowdSettings& settings) {
  using Eigen::Array3d;
  const Array3d centre(0, 0, 1), half_sides(1.2, 1.2, 0.9);
  const auto draws = scatter_points(4 * settings.markers, {0.5, 0.5, 0.5}, 1);
  Crowd crowd{make_camera_ring({.cameras = settings.cameras}), MarkerPaths(settings.frames)};
  for (int frame = 0; frame < settings.frames; ++frame) {
    const auto swing = [&](int draw, double most_hz) -> Array3d {
      const Array3d rates_hz = most_hz * (1 + 2 * draws[draw].array()) / 3;
      const Array3d turns = rates_hz * frame / settings.rate_hz + draws[draw + 1].array();
      return (2 * std::numbers::pi * turns).sin();
    };
    for (int marker = 0; marker < settings.markers; ++marker) {
      const Array3d offset = 0.9 * swing(4 * marker, 0.25) + 0.1 * swing(4 * marker + 2, 1.5);
      crowd.truth[frame].emplace_back(centre + half_sides * offset);
    }
  }
  crowd.frames = observe_dots(crowd.cameras, crowd.truth, settings.flaws, settings.false_dots);
  return crowd;
}

std::vector<DotFrame> observe_dots(std::span<const Camera> cameras, const MarkerPaths& paths,
                                   Flaws flaws, int false_dots) {
  const auto glints = scatter_points(false_dots * int(cameras.size() * paths.size()), {0, 0, 1}, 2);
  auto glint = glints.begin();
  std::vector<DotFrame> frames;
  for (const std::vector<Eigen::Vector3d>& points : paths) {
    ++flaws.seed;
    DotFrame frame{std::ssize(frames), observe_points(cameras, points, flaws).views};
    for (int added = 0; added < false_dots * std::ssize(cameras); ++added) {
      const int camera = added / false_dots;
      if (const auto pixel = pixel_in_image(cameras[camera], *glint++)) {
        frame.dots.push_back({camera, pixel->x(), pixel->y()});
      }
    }
    frame.sort();
    frames.push_back(std::move(frame));
  }
  return frames;
}

std::string dots_table(std::span<const Camera> cameras, std::span<const DotFrame> frames,
                       int decimals) {
  std::string text = "frame,camera,x,y\n";
  for (const DotFrame& frame : frames) {
    for (const Sighting& dot : frame.dots) {
      text += fmt::format("{0},{1},{2:.{4}f},{3:.{4}f}\n", frame.number, cameras[dot.camera].name,
                          dot.x_px, dot.y_px, decimals);
    }
  }
  return text;
}

CrowdScore::CrowdScore(const MarkerPaths& truth)
    : truth_(truth), is_found_(truth.size() * truth[0].size()) {}

void CrowdScore::add(std::int64_t frame, std::uint64_t track, const Eigen::Vector3d& position) {
  const std::vector<Eigen::Vector3d>& markers = truth_.at(frame);
  const auto distance = [&](const Eigen::Vector3d& marker) { return (marker - position).norm(); };
  const std::size_t nearest = std::ranges::min_element(markers, {}, distance) - markers.begin();
  auto& counts = markers_of_track_[track];
  auto is_found = is_found_[frame * markers.size() + nearest];
  if (is_found || distance(markers[nearest]) > 0.005) {
    ++ghosts_;
    return;
  }
  is_found = true;
  ++found_, ++counts[nearest];
}

double CrowdScore::purity() const {
  double pure = 0;
  for (const auto& [track, counts] : markers_of_track_) {
    int most = 0;
    for (const auto& [marker, count] : counts) most = std::max(most, count);
    pure += most;
  }
  return pure / (found_ + ghosts_);
}

}  // namespace recto
