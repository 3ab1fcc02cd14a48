#include "pipeline/models/mark_errors.hpp"

#include <Eigen/Geometry>

#include "host/surface/ray_hits.hpp"

namespace recto {
namespace {

// A ray that passes through a hole lands this many times further from its point than the surface
// is.
constexpr double through_hole_factor = 4;

// Marks that land behind their points or nowhere, with their places among all.
struct LooseMarks {
  std::vector<std::size_t> places;
  std::vector<SpaceMatch> marks;
  std::vector<Eigen::Vector3d> points;

  void add(std::size_t place, const SpaceMatch& mark) {
    places.push_back(place);
    marks.push_back(mark);
    points.push_back(mark.in_world);
  }
};

// What the mark's error in the photo amounts to at the point.
double error_across_ray(const Camera& camera, const SpaceMatch& mark) {
  const auto ray = from_pixel(camera.lens, mark.in_photo.x(), mark.in_photo.y());
  const Eigen::Vector3d direction =
      camera.camera_from_world.leftCols<3>().inverse() * Eigen::Vector3d(ray.u, ray.v, 1);
  return ray.converged ? direction.normalized().cross(mark.in_world - centre_of(camera)).norm() : 0;
}

// The picture has no place for a mark that passes an edge or a hole. If its point stands before the
// surface, their distance is the error. Any other belongs to what lies beside or behind it.
void measure_from_surface(const LooseMarks& loose, const Camera& camera, const Mesh& mesh,
                          std::vector<MarkError>& errors) {
  const std::vector<MeshOffset> offsets = offsets_from(mesh, loose.points);
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    double& units = errors[loose.places[i]].residual_units;
    const double direct = std::hypot(offsets[i].distance, error_across_ray(camera, loose.marks[i]));
    const bool stands_before = offsets[i].height.dot(centre_of(camera) - loose.points[i]) > 0;
    if (units > through_hole_factor * direct) units = stands_before ? direct : NAN;
  }
}

// Such a surface hides this one there, and has the mark in its own error.
void yield_to(const Mesh& other, const LooseMarks& loose, const Camera& camera,
              std::span<const MarkHit> own, double far_off, std::vector<MarkError>& errors) {
  const std::vector<MarkHit> hits = cast_marks(camera, loose.marks, other);
  for (std::size_t i = 0; i < hits.size(); ++i) {
    const std::size_t place = loose.places[i];
    if (through_hole_factor * hits[i].error >
        std::min(own[place].error, through_hole_factor * far_off))
      continue;
    errors[place].residual_units = NAN;
    errors[place].is_on_another = true;
  }
}

}  // namespace

std::vector<MarkError> mark_errors(const Orientation& orientation, const Camera& camera,
                                   const ModelSurface& surface, std::span<const ModelSurface> all,
                                   const Survey& survey) {
  const double far_off = far_off_share * survey.object_size;
  std::vector<SpaceMatch> marks = orientation.control;
  marks.insert(marks.end(), orientation.checks.begin(), orientation.checks.end());
  const std::vector<MarkHit> hits = cast_marks(camera, marks, *surface.mesh);
  std::vector<MarkError> errors;
  LooseMarks loose;
  for (int i = 0; i < std::ssize(marks); ++i) {
    const bool is_control = i < std::ssize(orientation.control);
    const Eigen::Vector2d shown =
        pixel_of(camera, marks[i].in_world).value_or(Eigen::Vector2d(NAN, NAN));
    const bool is_used = is_control && !std::ranges::binary_search(orientation.fit.left_out, i);
    const Eigen::Vector2d marked = (100 * marks[i].in_photo).array().round() / 100,
                          residual = shown - marks[i].in_photo;
    errors.push_back({{survey.ids[marks[i].point], is_control, is_used, marked.x(), marked.y(),
                       residual.x(), residual.y(), hits[i].error},
                      marks[i].point});
    if (hits[i].error > far_off && !hits[i].is_before_point) loose.add(i, marks[i]);
  }
  measure_from_surface(loose, camera, *surface.mesh, errors);
  for (const ModelSurface& other : all) {
    if (&other != &surface && other.mesh)
      yield_to(*other.mesh, loose, camera, hits, far_off, errors);
  }
  for (MarkError& error : errors) error.on_surface = !std::isnan(error.residual_units);
  return errors;
}

}  // namespace recto
