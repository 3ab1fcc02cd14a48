// Marks and surveys that fit perfectly, but put a camera on its side, on its head or underground.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "host/geometry/attitude.hpp"
#include "pipeline/planes/kept_view.hpp"

namespace recto {

// Needs a fit.
[[nodiscard]] Roll roll_of(const SurfaceView& view);

// Sets the `fellows` of each fitted view.
void compare_attitudes(std::span<KeptView> views);

// The explanation, where the marks are certainly in another grid than the photo.
[[nodiscard]] std::optional<std::string> fallen_view_failure(const SurfaceView& view);

// Where the photo might also truly be turned.
[[nodiscard]] std::optional<std::string> fallen_view_warning(const SurfaceView& view);

// Each image of a plane is right in any frame, but marks on several reveal a left-handed one.
void warn_of_left_handed_survey(std::span<const KeptView> views, const Survey& survey, Plan& plan);

// The rest serves photos in space too.

// Whether all its marks would be inside the photo with x and y exchanged.
[[nodiscard]] bool marks_could_be_swapped(const Photo& photo);

// The sentences for marks that mirror a photo, and leave it with this roll.
[[nodiscard]] std::string explain_mirrored_marks(Roll roll);

// For a photo that is not upright, and that nothing shows to be mirrored. `is_flat` says that its
// marks could not show that. Nothing if it is merely stored turned.
struct FallenPhoto {
  const Photo& photo;
  Roll roll;
  bool has_typed_marks, is_flat;
  std::optional<Eigen::Vector3d> other_up;  // An axis for which it would be level.
};
[[nodiscard]] std::optional<std::string> explain_fallen(const FallenPhoto& fallen);

// The axis that surveys use for up, where it is not the job's.
[[nodiscard]] Eigen::Vector3d other_usual_up(const Eigen::Vector3d& up);

}  // namespace recto
