#include "host/calibration/scene.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "host/base/error.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "host/geometry/resection.hpp"

namespace recto::calibration {
namespace {

Resection resect_camera(const std::vector<SpaceMatch>& matches, const Camera& camera,
                        bool has_lens) {
  const auto cannot = [&](const std::string& problem, const std::string& remedy) {
    return Error(fmt::format("camera \"{}\" cannot be oriented: {}", camera.name, problem), remedy);
  };
  if (!has_lens && camera.lens.fisheye) {
    throw cannot("a scene's points cannot give a fisheye lens",
                 "Give the lenses in `intrinsics`, or a board's photos in [calibration.lenses].");
  }
  // Only the noise that is expected depends on the size, which a lens's file may lack.
  const int width_px = camera.width_px > 0 ? camera.width_px : int(2 * camera.lens.cx);
  const int height_px = camera.width_px > 0 ? camera.height_px : int(2 * camera.lens.cy);
  Resection found = has_lens ? resect_with_known_lens(matches, camera.lens, width_px, height_px)
                             : resect_with_unknown_lens({&matches, 1}, width_px, height_px,
                                                        LensPolicy::automatic)[0];
  if (!found.camera) {
    throw cannot(found.problem,
                 "Check the points' order and coordinates. Each camera needs four that are not in "
                 "line, or six that are spread in depth unless its lens is in `intrinsics` or "
                 "[calibration.lenses].");
  }
  if (found.mirrored) {
    throw cannot("it sees a mirror image of the scene",
                 "If y counts from the bottom of the images, set y_from = \"bottom\". Otherwise "
                 "make the points' X, Y and Z right-handed.");
  }
  return found;
}

}  // namespace

Recording frame_for_each_point(const Recording& clicked) {
  std::map<std::pair<int, int>, std::vector<Eigen::Vector2d>> clicks;  // By marker and camera.
  for (const Frame& frame : clicked.frames) {
    for (const View& view : frame.views) {
      for (const Dot& dot : view.dots) {
        if (dot.marker != unlabelled) clicks[{dot.marker, dot.camera}].push_back(dot.px);
      }
    }
  }
  Recording points{clicked.target};
  for (const auto& [key, pixels] : clicks) {
    Dot mean{key.second, key.first, Eigen::Vector2d::Zero()};
    for (const Eigen::Vector2d& px : pixels) mean.px += px / double(pixels.size());
    if (points.frames.empty() || points.frames.back().number != mean.marker)
      points.frames.push_back({mean.marker});
    points.frames.back().add(mean);
  }
  return points;
}

void resect_cameras(const Recording& points, RigFit& rig, LensTerms allowed_terms) {
  const Target& scene = points.target;
  const Pose world_from_scene = make_pose(Eigen::Matrix3d::Identity(), -centroid(scene.markers));
  for (int frame = 0; frame < std::ssize(points.frames); ++frame)
    rig.placements.push_back({frame, world_from_scene});
  for (int index = 0; index < std::ssize(rig.cameras); ++index) {
    std::vector<SpaceMatch> matches;
    for (int frame = 0; frame < std::ssize(points.frames); ++frame) {
      const View* view = points.frames[frame].view_of(index);
      if (!view) continue;
      const Dot& dot = view->dots[0];
      matches.push_back({transformed(world_from_scene, scene.markers[dot.marker]), dot.px, frame});
    }
    Camera& camera = rig.cameras[index];
    LensTerms& solved = rig.solved_terms[index];
    const Resection found = resect_camera(matches, camera, solved.none());
    camera.camera_from_world = found.camera->camera_from_world, camera.has_pose = true;
    if (solved.any()) {
      solved = (terms_of(found.model) & allowed_terms) | focal_term;
      camera.lens = with_fold_limit(
          LensScale(camera.width_px, camera.height_px).restricted(found.camera->lens, solved));
    }
    for (const SpaceMatch& match : matches_without(matches, found.left_out))
      rig.placements[match.point].dots.push_back(
          points.frames[match.point].view_of(index)->dots[0]);
  }
  std::erase_if(rig.placements, [](const Placement& placement) { return placement.dots.empty(); });
  rig.noise_px = std::max(least_fit_noise_px, noise_levels(scene, rig).typical_px);
}

}  // namespace recto::calibration
