#include "pipeline/planes/attitude_verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "host/geometry/resection.hpp"
#include "pipeline/planes/surface_layout.hpp"

namespace recto {
namespace {

constexpr double level_cosine = 0.996;  // Within five degrees.

bool is_level(const PlaneSurface& surface) {
  return std::abs(surface.plane().normal.dot(surface.up)) > level_cosine;
}

Attitude attitude_of(const SurfaceView& view) {
  return attitude_of(view.mapping(), view.surface->plane(), view.photo->frame());
}

bool has_fallen(Roll roll) { return roll == Roll::on_side || roll == Roll::upside_down; }

bool has_marks_outside(const Photo& photo) {
  return std::ranges::any_of(
      photo.marks, [&](const PhotoMark& mark) { return !photo.frame().contains(mark.px, 1); });
}

// A plane that is a wall or a floor for the other axis too, and whose photo is then level.
std::optional<Eigen::Vector3d> other_up_of(const SurfaceView& view) {
  const Eigen::Vector3d other = other_usual_up(view.surface->up);
  const double cosine = std::abs(view.surface->plane().normal.dot(other));
  const bool suits = cosine > level_cosine || cosine * cosine < 1 - level_cosine * level_cosine;
  return suits && attitude_of(view).is_level_for(other) ? std::optional(other) : std::nullopt;
}

std::vector<SpaceMatch> some_marks_in_space(const Photo& photo, const Survey& survey) {
  constexpr std::size_t most_marks = 24;
  const std::size_t count = std::min(photo.marks.size(), most_marks);
  std::vector<SpaceMatch> matches;
  for (std::size_t i = 0; i < count; ++i) {
    const PhotoMark& mark = photo.marks[i * photo.marks.size() / count];
    matches.push_back({survey.positions[mark.point], mark.px, mark.point});
  }
  return matches;
}

}  // namespace

Roll roll_of(const SurfaceView& view) {
  const PlaneSurface& surface = *view.surface;
  const PhotoFrame frame = view.photo->frame();
  const Eigen::Vector2d upwards = frame.upright_from_stored(jacobian_amid_marks(view).col(1)) -
                                  frame.upright_from_stored({0, 0});
  // Most photos of walls are plainly upright, which spares the search for their viewpoint.
  if (surface.is_wall && -upwards.y() > 0.97 * upwards.norm()) return Roll::upright;
  // A table top is photographed from any side, and a wall's own grid often lies in Z = 0.
  const bool is_from_above = view.sees_front() == (surface.plane().normal.dot(surface.up) > 0);
  if (is_level(surface) && is_from_above) return Roll::unknown;
  return attitude_of(view).roll(surface.up);
}

void compare_attitudes(std::span<KeptView> views) {
  std::map<std::pair<const PlaneSurface*, bool>, FellowViews> sides;
  for (const KeptView& view : views) {
    if (!view.is_usable()) continue;
    const Roll roll = view.roll();
    const bool front = view.sees_front();
    if (roll == Roll::upside_down) ++sides[{view.surface, front}].upside_down;
    if (roll != Roll::upright) continue;
    ++sides[{view.surface, front}].upright;
    ++sides[{view.surface, !front}].upright_opposite;
  }
  for (KeptView& view : views) {
    if (view.is_usable()) view.fellows = sides[{view.surface, view.sees_front()}];
  }
}

std::optional<std::string> fallen_view_failure(const SurfaceView& view) {
  const Photo& photo = *view.photo;
  const Roll roll = view.has_typed_marks() ? roll_of(view) : Roll::unknown;
  if (!has_fallen(roll) || (roll == Roll::on_side && !marks_could_be_swapped(photo)))
    return std::nullopt;
  const char* const how = roll == Roll::on_side ? "on its side" : "upside down";
  if (view.fellows && view.fellows->upright_opposite > 0 && view.fellows->upright == 0) {
    return fmt::format(
        "By its marks, it shows the surface {} and from the other side than the other photos do. "
        "{}",
        how, explain_mirrored_marks(roll));
  }
  if (roll != Roll::on_side || photo.info.orientation != 1 || !has_marks_outside(photo))
    return std::nullopt;
  return fmt::format("Its marks put the surface on its side, and some lie outside the photo. {}",
                     explain_mirrored_marks(roll));
}

std::optional<std::string> fallen_view_warning(const SurfaceView& view) {
  // Found marks are in the photo's own grid, and one such photo may well be stored turned.
  if (!view.fellows || !(view.has_typed_marks() || view.posed_middle)) return std::nullopt;
  const Roll roll = roll_of(view);
  // Walls are seldom photographed from above, but a survey with another up makes it seem so.
  if (roll == Roll::unknown && view.surface->is_wall && view.fellows->upright == 0) {
    return explain_fallen({*view.photo, Roll::on_side, false, true, other_up_of(view)});
  }
  // Where most are upside down, one that seems upright is likelier to be stored so than to be
  // right.
  if (roll == Roll::upright && view.fellows->upside_down > view.fellows->upright) {
    return "most photos of this surface come out upside down, and their cause holds for this one "
           "too.";
  }
  if (!has_fallen(roll)) return std::nullopt;
  const std::optional<Eigen::Vector3d> other_up = other_up_of(view);
  if (is_level(*view.surface)) {
    // A wall of a survey with the other up: its image has that axis at the top anyway.
    if (other_up) return std::nullopt;
    if (roll == Roll::upside_down) {
      return "the camera comes out upside down and underground, so the survey is a mirror image: "
             "X is its northing, or its heights count downwards. Head its columns N and E, or set "
             "`up`.";
    }
  }
  const bool may_be_other_grid = view.has_typed_marks() && view.photo->info.orientation != 1;
  const int needed = roll == Roll::upside_down ? view.fellows->upside_down : 1;
  if (view.fellows->upright >= needed && !may_be_other_grid) return std::nullopt;
  return explain_fallen({*view.photo, roll, view.has_typed_marks(), true, other_up});
}

void warn_of_left_handed_survey(std::span<const KeptView> views, const Survey& survey, Plan& plan) {
  constexpr std::size_t most_photos = 5, fewest_marks = 8;
  std::vector<const KeptView*> telling;  // One of each photo that shows several planes.
  for (std::size_t i = 1; i < views.size() && telling.size() < most_photos; ++i) {
    const Photo* photo = views[i].photo;
    if (photo == views[i - 1].photo && photo->marks.size() >= fewest_marks && !views[i].failure &&
        (telling.empty() || telling.back()->photo != photo)) {
      telling.push_back(&views[i]);
    }
  }
  int votes = 0;
  for (const KeptView* view : telling) {
    const PhotoFrame frame = view->photo->frame();
    const std::vector<SpaceMatch> marks = some_marks_in_space(*view->photo, survey);
    const Resection fit = resect_with_unknown_lens({&marks, 1}, frame.width_px, frame.height_px,
                                                   LensPolicy::automatic)[0];
    if (!fit.camera || fit.fits_poorly) continue;
    if (fit.mirrored == frame.is_mirrored()) return;
    const Roll roll = attitude_of(*fit.camera, frame).roll(view->surface->up);
    votes += has_fallen(roll) ? -1 : 1;  // Marks in another grid mirror a photo too.
  }
  if (votes <= 0) return;
  const std::string file = survey.file.filename().string();
  plan.warnings.push_back(
      survey.names_axes
          ? fmt::format(
                "by their marks, the photos are mirror images of {}. The images are right if they "
                "are flipped scans, and show wrong pixels if the marks count x from the right.",
                file)
          : fmt::format("the photos fit {} only as mirror images, so its axes are left-handed. "
                        "Each image is right, but plans, views and scenes come out mirrored. {}",
                        file, survey.left_handed_remedy()));
}

bool marks_could_be_swapped(const Photo& photo) {
  const PhotoFrame frame = photo.frame();
  return std::ranges::all_of(
      photo.marks, [&](const PhotoMark& mark) { return frame.contains(mark.px.reverse(), 1); });
}

std::string explain_mirrored_marks(Roll roll) {
  return roll == Roll::on_side
             ? "Its marks have x and y swapped: x must be the column, and y the row."
             : "Its marks count y from the bottom: count it from the top row.";
}

std::optional<std::string> explain_fallen(const FallenPhoto& fallen) {
  const int orientation = fallen.photo.info.orientation;
  const bool is_on_side = fallen.roll == Roll::on_side;
  const bool blames_marks = fallen.has_typed_marks && fallen.is_flat &&
                            (!is_on_side || marks_could_be_swapped(fallen.photo));
  const std::string set_up =
      fallen.other_up ? fmt::format("set up = [{:g}, {:g}, {:g}]", fallen.other_up->x() + 0.0,
                                    fallen.other_up->y() + 0.0, fallen.other_up->z() + 0.0)
                      : "set `up`";
  if (fallen.has_typed_marks && orientation != 1 && (!fallen.other_up || !is_on_side)) {
    return fmt::format(
        "by its marks, the surface is not upright in the photo once EXIF orientation {} is "
        "applied. "
        "Check pixel_grid: the wrong choice fits as well, but the image then shows wrong pixels.",
        orientation);
  }
  if (blames_marks) {
    std::string text = fmt::format(
        "by its marks, the surface is {} in the photo. If it looks upright there, {}, and the "
        "image "
        "shows wrong pixels.",
        is_on_side ? "on its side" : "upside down",
        is_on_side ? "x and y are swapped in the marks" : "the marks count y from the bottom");
    if (!is_on_side)
      return text + " If the survey's heights count downwards instead, " + set_up + ".";
    if (fallen.other_up) text += " If the survey's heights are along another axis, " + set_up + ".";
    return text;
  }
  if (!is_on_side) {
    return "the camera comes out upside down, with the ground above it: the survey's heights count "
           "downwards. To have the results upright, " +
           set_up + ".";
  }
  if (!fallen.other_up) return std::nullopt;
  return "the camera comes out on its side: the survey's heights are along another axis than `up`. "
         "To have the results upright, " +
         set_up + ".";
}

Eigen::Vector3d other_usual_up(const Eigen::Vector3d& up) {
  return std::abs(up.z()) > 0.5 ? Eigen::Vector3d(0, 1, 0) : Eigen::Vector3d(0, 0, 1);
}

}  // namespace recto
