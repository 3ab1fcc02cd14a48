#include "pipeline/models/orientation.hpp"

#include <algorithm>

#include "host/geometry/first_pose.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "pipeline/planes/attitude_verdict.hpp"

namespace recto {
namespace {

// Of the points' spread. A flatter scene fits its mirror image, seen from behind.
constexpr double flat_depth_share = 0.015;

struct Stance {
  Orientation* orientation;
  Attitude attitude;
  Roll roll;
  bool is_mirrored, is_flat;
};

bool has_flat_control(const Orientation& orientation) {
  if (orientation.method != OrientedBy::marks) return false;
  const Eigen::VectorXd spreads =
      singular_decomposition(centred_points(orientation.control)).values;
  return spreads[2] < flat_depth_share * spreads[0];
}

// Whether most photos that show a roll are upright. A few may be stored turned.
bool mostly_upright(std::span<const Stance> stances, const Eigen::Vector3d& up) {
  int votes = 0;
  for (const Stance& one : stances) {
    const Roll roll = one.attitude.roll(up);
    if (roll != Roll::unknown) votes += roll == Roll::upright ? 1 : -1;
  }
  return votes > 0;
}

// The axis that the cameras take for up, if it is not the job's.
std::optional<Eigen::Vector3d> common_up(std::span<const Stance> stances,
                                         const Eigen::Vector3d& up) {
  const auto level_for = [&](const Eigen::Vector3d& axis) {
    return std::ranges::count_if(
        stances, [&](const Stance& one) { return one.attitude.is_level_for(axis); });
  };
  const auto level = level_for(up);
  if (level_for(-up) > level) return Eigen::Vector3d(-up);
  const Eigen::Vector3d other = other_usual_up(up);
  for (const Eigen::Vector3d& axis : {other, Eigen::Vector3d(-other)}) {
    if (level == 0 && level_for(axis) > 0 && mostly_upright(stances, axis)) return axis;
  }
  return std::nullopt;
}

// What all the photos of a surface say together.
struct Consensus {
  bool is_right_handed, is_upright;
};

void judge_mirrored(const Stance& stance, const Consensus& all, const Survey& survey) {
  Orientation& orientation = *stance.orientation;
  const bool survey_is_sound = all.is_right_handed;
  const bool is_swapped =
      stance.roll == Roll::on_side && marks_could_be_swapped(*orientation.photo);
  if ((is_swapped || stance.roll == Roll::upside_down) && (survey_is_sound || !all.is_upright)) {
    std::string remedy = explain_mirrored_marks(stance.roll);
    if (!is_swapped && !survey_is_sound)
      remedy += " If it is counted so, the survey's heights count downwards: change their sign.";
    orientation.fit = {.problem = is_swapped
                                      ? "its marks fit only a mirror image that lies on its side"
                                      : "its marks fit only a mirror image that is upside down",
                       .remedy = remedy};
  } else if (survey_is_sound || survey.names_axes) {
    orientation.warnings.emplace_back(
        "by its marks, the photo is a mirror image. The result is right if it is a flipped scan, "
        "and shows wrong pixels if the marks count x from the right.");
  } else {
    orientation.fit = {
        .problem = "the photos fit the survey only as mirror images, so its axes are left-handed",
        .remedy = survey.left_handed_remedy()};
  }
}

}  // namespace

void judge_attitudes(std::span<Orientation> orientations, const ModelJob& model) {
  const Eigen::Vector3d up(model.job.up.data());
  std::vector<Stance> stances;
  for (Orientation& one : orientations) {
    if (!one.fit.camera || one.fit.fits_poorly) continue;
    const Attitude attitude = attitude_of(*one.fit.camera, one.photo->frame());
    const bool is_mirrored =
        one.method == OrientedBy::marks && one.fit.mirrored != one.photo->frame().is_mirrored();
    stances.push_back({&one, attitude, attitude.roll(up), is_mirrored, has_flat_control(one)});
  }
  const auto is_unmirrored = [](const Stance& one) { return !one.is_mirrored && !one.is_flat; };
  const Consensus all{std::ranges::any_of(stances, is_unmirrored), mostly_upright(stances, up)};
  const std::optional<Eigen::Vector3d> other_up = common_up(stances, up);
  for (const Stance& stance : stances) {
    Orientation& one = *stance.orientation;
    if (stance.is_mirrored) {
      judge_mirrored(stance, all, model.survey());
      continue;
    }
    if (stance.roll != Roll::on_side && stance.roll != Roll::upside_down) continue;
    const bool has_marks = one.method == OrientedBy::marks;
    const bool may_be_other_grid =
        has_marks && (stance.is_flat || one.photo->info.orientation != 1);
    // Otherwise the photo is merely stored turned.
    if (!other_up && !may_be_other_grid) continue;
    if (auto warning =
            explain_fallen({*one.photo, stance.roll, has_marks, stance.is_flat, other_up}))
      one.warnings.push_back(std::move(*warning));
  }
}

}  // namespace recto
