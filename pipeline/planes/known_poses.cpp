#include "pipeline/planes/known_poses.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>
#include <iterator>
#include <map>

#include "host/base/text.hpp"
#include "host/base/units.hpp"
#include "host/geometry/statistics.hpp"
#include "host/io/cameras/camera_file.hpp"
#include "pipeline/photos/photo_names.hpp"
#include "pipeline/planes/fit_verdict.hpp"

namespace recto {
namespace {

constexpr int grid_steps = 24;
constexpr double least_share_seen = 0.05;
constexpr double most_error_share = 0.01;  // Of the diagonal.
constexpr double least_facing = 0.12;      // The sine of 7 degrees.

// Each photo is in one of the two maps at most.
struct CameraMatches {
  std::map<int, const Camera*> cameras;
  std::map<int, Error> doubts;  // Why a camera that may be the photo's is not used.
  std::vector<std::string> unmatched;
};

CameraMatches match_cameras(const CameraFile& file, std::span<const Photo> photos,
                            const Location& where) {
  constexpr const char* name_the_folders =
      "Put each photo's folder before its camera's name. In Metashape, move the cameras to groups "
      "that are named like their folders.";
  PhotoIndex index(photos);
  CameraMatches matches;
  std::vector<int> contested;
  for (const Camera& camera : file.cameras) {
    const std::vector<int> found = index.find(camera.name);
    if (found.size() != 1) matches.unmatched.push_back(camera.name);
    const auto doubt = [&](std::span<const int> about, std::string_view problem,
                           const char* remedy) {
      const Error error(where, fmt::format("camera \"{}\" {}", camera.name, problem), remedy);
      for (const int photo : about) matches.doubts.emplace(photo, error);
    };
    if (found.empty()) {
      doubt(index.find(std::filesystem::path(camera.name).filename()),
            "has the same name as this photo, but another folder", name_the_folders);
    } else if (const auto refusal = file.refusals.find(camera.name);
               refusal != file.refusals.end()) {
      for (const int photo : found) matches.doubts.insert_or_assign(photo, refusal->second);
    } else if (found.size() > 1) {
      doubt(found,
            fmt::format("could be that of any of {} photos with the same name", found.size()),
            name_the_folders);
    } else if (!camera.has_pose) {
      doubt(found, "has no pose", "Add its rotation and translation, or leave the photo out.");
    } else if (const auto [first, is_new] = matches.cameras.emplace(found[0], &camera); !is_new) {
      matches.doubts.erase(found[0]);
      doubt(found,
            fmt::format("and camera \"{}\" are named after the same photo", first->second->name),
            "Remove one of the two.");
      contested.push_back(found[0]);
    }
  }
  for (const int photo : contested) matches.cameras.erase(photo);
  for (const auto& [photo, camera] : matches.cameras) matches.doubts.erase(photo);
  return matches;
}

void attach(Camera camera, double to_job_units, const Location& where, Photo& photo) {
  if (photo.failure) return;
  if (camera.width_px != 0 &&
      (camera.width_px != photo.info.width || camera.height_px != photo.info.height)) {
    photo.failure =
        Error(where,
              fmt::format("the camera of {} is for {} x {} pixels, but the photo stores {} x {}",
                          photo.name, camera.width_px, camera.height_px, photo.info.width,
                          photo.info.height),
              "Use the photos that the cameras were solved from, not resized, turned or "
              "undistorted copies.")
            .what();
    return;
  }
  camera.camera_from_world.col(3) *= to_job_units;
  // A bare matrix has any sign, and w must be positive in front of the camera.
  if (camera.camera_from_world.leftCols<3>().determinant() < 0) camera.camera_from_world *= -1;
  photo.camera = std::move(camera);
}

Camera mapping_onto(const Plane& plane, const Camera& camera) {
  return {.lens = camera.lens,
          .camera_from_world = chained(camera.camera_from_world, plane.world_from_plane())};
}

// The middle of what the photo shows of the surface. Nothing for a sliver or a grazing view.
std::optional<Eigen::Vector2d> middle_of_view(const Photo& photo, const Camera& camera,
                                              const PlaneSurface& surface, const Survey& survey) {
  const Plane& plane = surface.plane();
  Eigen::AlignedBox2d box;
  for (const int point : surface.perimeter) box.extend(plane.to_plane(survey.positions[point]));
  for (const auto& [point, role] : surface.roles) {
    if (surface.perimeter.empty()) box.extend(plane.to_plane(survey.positions[point]));
  }
  // A relief is measured in its margin too.
  const double margin = surface.settings.relief ? surface.settings.margin.value_or(0) : 0;
  box.min().array() -= margin, box.max().array() += margin;
  const Camera mapping = mapping_onto(plane, camera);
  const Eigen::Vector3d centre = centre_of(camera);
  const auto faces = [&](const Eigen::Vector2d& place) {
    return std::abs(plane.distance(centre)) >
           least_facing * (plane.to_world(place) - centre).norm();
  };
  // From afar the surface is a small part of the photo, and from close by the photo of the surface.
  Eigen::AlignedBox2d seen;
  int of_surface = 0, of_photo = 0;
  for (int i = 0; i < grid_steps * grid_steps; ++i) {
    const int column = i % grid_steps, row = i / grid_steps;
    const Eigen::Array2d share = (Eigen::Array2d(column, row) + 0.5) / grid_steps;
    const Eigen::Vector2d place = box.min().array() + share * box.sizes().array();
    const PhotoPoint point = mapping.project(place);
    if (point.in_front && point.unfolded && photo.frame().contains(point.px) && faces(place)) {
      ++of_surface;
      seen.extend(place);
    }
    const auto hit =
        mapping.back_project(share * Eigen::Array2d(photo.info.width, photo.info.height));
    if (hit && box.contains(*hit) && faces(*hit)) {
      ++of_photo;
      seen.extend(*hit);
    }
  }
  if (std::max(of_surface, of_photo) < least_share_seen * grid_steps * grid_steps)
    return std::nullopt;
  return seen.center();
}

// The median, since one wrong mark says nothing against the camera.
void judge_by_marks(SurfaceView& view) {
  std::vector<double> errors_px;
  for (const auto* matches : {&view.control, &view.checks}) {
    for (const PlaneMatch& match : *matches) errors_px.push_back(view.residual_px(match).norm());
  }
  // A block has tested its marks in space, so what they miss here is the surface's relief.
  if (errors_px.size() < 3 || view.photo->block_error) return;
  const double error_px = lower_median(errors_px);
  if (error_px <= most_error_share * std::hypot(view.photo->info.width, view.photo->info.height))
    return;
  view.failure = cannot_fit(
      view,
      fmt::format("Its known camera misses the marks by {:.0f} px. Check that the cameras and "
                  "the points share one coordinate system and unit, and `pixel_grid`.",
                  error_px));
}

}  // namespace

void attach_cameras(const PhotoSettings& settings, const std::string& units,
                    std::span<Photo> photos, Plan& plan) {
  const ArchiveSettings& archive = settings.archive;
  const auto& [align, target, shape] = settings.placing;
  const bool has_other_means =
      !settings.control.marks.empty() || align || target || shape || settings.block;
  const Location where = archive.place.location("cameras");
  const CameraFile file = read_cameras(archive.cameras);
  plan.inputs.insert(plan.inputs.end(), archive.cameras.begin(), archive.cameras.end());
  plan.warnings.insert(plan.warnings.end(), file.warnings.begin(), file.warnings.end());
  std::ranges::copy(file.notes(), std::back_inserter(plan.notes));
  if (file.refusals.empty() && std::ranges::none_of(file.cameras, &Camera::has_pose)) {
    throw Error(where, fmt::format("camera \"{}\" has no pose", file.cameras[0].name),
                "A file of lenses alone belongs in `file` under [lens], beside marks.");
  }
  const CameraMatches matches = match_cameras(file, photos, where);
  if (matches.unmatched.size() == file.cameras.size() && matches.doubts.empty()) {
    throw Error(where,
                fmt::format("no camera is named after one of the photos: they are {}",
                            list_in_words(matches.unmatched, "and", 3)),
                "Name the folder that holds those photos as `files`.");
  }
  const auto from = metres_per_unit(file.units.value_or("")), to = metres_per_unit(units);
  for (const auto& [photo, camera] : matches.cameras) {
    photos[photo].is_named = true;
    attach(*camera, from && to ? *from / *to : 1, where, photos[photo]);
  }
  for (const auto& [photo, doubt] : matches.doubts) {
    photos[photo].is_named = true;
    if (has_other_means) {
      photos[photo].warnings.emplace_back(doubt.what());
    } else if (!photos[photo].failure) {
      photos[photo].failure = doubt.what();
    }
  }
  if (matches.unmatched.empty()) return;
  plan.notes.push_back(fmt::format("No single photo matches the cameras {}.",
                                   list_in_words(matches.unmatched, "and", 3)));
}

std::vector<SurfaceView> posed_views(const Photo& photo, std::span<const SurfaceView> marked,
                                     std::span<const PlaneSurface> surfaces, const Survey& survey) {
  std::vector<SurfaceView> views;
  if (!photo.camera) return views;
  for (const PlaneSurface& surface : surfaces) {
    const auto with_marks = std::ranges::find(marked, &surface, &SurfaceView::surface);
    SurfaceView view = with_marks != marked.end() ? *with_marks : SurfaceView{&photo, &surface};
    view.posed_middle = middle_of_view(photo, *photo.camera, surface, survey);
    if (!view.posed_middle) continue;
    view.known_camera = &*photo.camera;
    view.placing = {photo.block_error ? PlacedBy::block : PlacedBy::camera};
    HomographyFit& fit = view.fit.homography.emplace();
    fit.view.camera = mapping_onto(surface.plane(), *photo.camera);
    judge_by_marks(view);
    views.push_back(std::move(view));
  }
  return views;
}

}  // namespace recto
