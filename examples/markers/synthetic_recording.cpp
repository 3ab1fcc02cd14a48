#include "examples/markers/synthetic_recording.hpp"

#include <algorithm>
#include <cmath>

#include "host/geometry/camera.hpp"

namespace recto::calibration {

std::vector<Camera> with_varied_lenses(std::vector<Camera> cameras) {
  const auto draws = scatter_points(2 * int(cameras.size()), Eigen::Vector3d::Zero(), 2);
  for (std::size_t index = 0; index < cameras.size(); ++index) {
    const Eigen::Vector3d &pinhole = draws[2 * index], &radial = draws[2 * index + 1];
    Lens<double>& lens = cameras[index].lens;
    lens.fx = lens.fy = lens.fx * (1 + 0.15 * pinhole.z());
    lens.cx += 25 * pinhole.x(), lens.cy += 25 * pinhole.y();
    lens.k1 *= 1 + 0.5 * radial.x(), lens.k2 *= 1 + 0.5 * radial.y();
    lens = with_fold_limit(lens);
  }
  return cameras;
}

std::vector<Pose> wave_through(const Eigen::Vector3d& centre, const Eigen::Vector3d& sides,
                               int frames) {
  std::vector<Pose> path;
  for (int frame = 0; frame < frames; ++frame) {
    // In radians a frame, and in no simple ratio, so that the path does not repeat.
    const auto swing = [&](double x, double y, double z) {
      return Eigen::Vector3d(std::sin(x * frame), std::cos(y * frame), std::sin(z * frame + 1));
    };
    path.push_back(make_pose(axes_from(swing(0.071, 0.113, 0.047), swing(0.031, 0.019, 0.083)),
                             centre + sides.cwiseProduct(swing(0.0593, 0.0811, 0.1307)) / 2));
  }
  return path;
}

Recording record_target(const Target& target, std::span<const Camera> cameras,
                        std::span<const Pose> path, const Flaws& flaws) {
  std::vector<Eigen::Vector3d> points;
  for (const Pose& pose : path) {
    for (const Eigen::Vector3d& marker : target.markers)
      points.push_back(transformed(pose, marker));
  }
  const Sightings sightings = observe_points(cameras, points, flaws);
  Recording recording{target};
  for (std::size_t index = 0, point = 0; index < path.size(); ++index) {
    Frame& frame = recording.frames.emplace_back(Frame{std::int64_t(index)});
    for (int marker = 0; marker < std::ssize(target.markers); ++marker) {
      for (const Sighting& seen : sightings.of(point++)) {
        const Eigen::Vector3d towards =
            transformed(inverted(path[index]), centre_of(cameras[seen.camera])).normalized();
        if (target.shape == Target::Shape::board && towards.z() > -0.3) continue;
        frame.add({seen.camera, marker, {seen.x_px, seen.y_px}});
      }
    }
  }
  return recording;
}

Recording without_labels(Recording recording, std::span<const Camera> cameras, int still_dots,
                         int flickering_dots) {
  const int still_count = still_dots * int(cameras.size());
  const int flicker_count = flickering_dots * int(cameras.size() * recording.frames.size());
  const auto places = scatter_points(still_count + flicker_count, {0.5, 0.5, 0.5}, 1);
  int next_flicker = still_count;
  for (Frame& frame : recording.frames) {
    for (View& view : frame.views) {
      const Eigen::Vector2d size(cameras[view.camera].width_px, cameras[view.camera].height_px);
      for (int added = 0; added < still_dots + flickering_dots; ++added) {
        const int place = added < still_dots ? view.camera * still_dots + added : next_flicker++;
        view.dots.push_back({view.camera, unlabelled, places[place].head<2>().cwiseProduct(size)});
      }
      for (Dot& dot : view.dots) dot.marker = unlabelled;
      std::ranges::sort(view.dots, {}, [](const Dot& dot) { return dot.px.y(); });
    }
  }
  return recording;
}

std::vector<Camera> sizes_of(std::vector<Camera> cameras) {
  for (Camera& camera : cameras) {
    camera = {camera.name, camera.width_px, camera.height_px, {.fisheye = camera.lens.fisheye}};
    camera.has_lens = false;
  }
  return cameras;
}

double worst_distance_error(std::span<const Camera> solved, std::span<const Camera> truth) {
  double worst = 0;
  for (std::size_t one = 0; one < truth.size(); ++one) {
    for (std::size_t other = 0; other < one; ++other) {
      const auto distance = [&](std::span<const Camera> cameras) {
        return (centre_of(cameras[one]) - centre_of(cameras[other])).norm();
      };
      worst = std::max(worst, std::abs(distance(solved) / distance(truth) - 1));
    }
  }
  return worst;
}

}  // namespace recto::calibration
