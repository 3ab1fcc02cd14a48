// Where in space each photo was taken, from its marks or from a known camera.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/geometry/resection.hpp"
#include "host/surface/revolution.hpp"
#include "pipeline/models/model_surface.hpp"

namespace recto {

enum class OrientedBy { marks, known_camera, outline };

struct Orientation {
  const Photo* photo = nullptr;
  std::vector<SpaceMatch> control, checks;
  OrientedBy method = OrientedBy::marks;
  Resection fit;  // For the other methods it has only the camera.
  std::optional<std::string> lens_failure;
  std::vector<std::string> warnings;
};

// Whether the photo or the survey is a mirror image.
[[nodiscard]] bool shows_mirrored(const Camera& camera);

// One for each of `photos` that has a known camera or a mark of any of these points.
[[nodiscard]] std::vector<Orientation> orient_photos(const ModelJob& model,
                                                     std::span<const Photo* const> photos,
                                                     const PointRoles& roles);

// The same for all photos that can be read, and the points of the surface's `group` and
// `orient_by`.
[[nodiscard]] std::vector<Orientation> orient_photos(const ModelJob& model,
                                                     const SurfaceSettings& surface);

// Cameras that are good enough to tell what hides what, for photos that are placed on planes only.
// Where the marks are coplanar, the nominal focal length stands in.
[[nodiscard]] std::map<const Photo*, Camera> find_viewpoints(const ModelJob& model,
                                                             std::span<const Photo* const> photos);

// For cameras that come out mirrored, on their side or upside down.
// A photo whose marks or survey are mirrored loses its camera, and says why. Another gets a
// warning.
void judge_attitudes(std::span<Orientation> orientations, const ModelJob& model);

// An outline looks the same from all round, so only marks can tell where its photo was taken.
// Turns the camera about the axis to where its marks put it, if no angle was given or they plainly
// contradict that one. It then adds a warning.
void settle_outline_angle(Orientation& outlined, const Axis& axis,
                          std::optional<double> given_degrees);

// Whether the marks that orient a photo could have shown its error.
struct OrientationVerdict {
  std::vector<std::string> warnings;
  // From the pose and the lens alone: across the rays, as an RMS over what the photo shows of the
  // mesh. It is 0 unless marks have oriented the photo.
  double error_units = 0;
  std::optional<ReliabilityResult> reliability;
};

// One for each orientation.
[[nodiscard]] std::vector<OrientationVerdict> judge_orientations(
    std::span<const Orientation> orientations, const Mesh& mesh, const Survey& survey);

}  // namespace recto
