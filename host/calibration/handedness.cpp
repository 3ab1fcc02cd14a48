#include "host/calibration/handedness.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/error.hpp"
#include "host/calibration/attitude.hpp"
#include "host/calibration/floor_frame.hpp"

namespace recto::calibration {
namespace {

using Doubt = std::optional<std::string>;

// The cosine within which the images' tops agree with `up`, or with its opposite.
constexpr double clearly_upright = 0.7;

constexpr const char* state_y_from =
    R"(Set y_from = "bottom", here and in the takes. If y does count from the top, set y_from = "top")";

double uprightness(std::span<const Camera> cameras, const Eigen::Vector3d& up) {
  if (const auto upright = upright_of(cameras)) return upright->dot(up);
  double sum = 0;
  for (const Camera& camera : cameras) sum -= up.dot(camera.camera_from_world.block<1, 3>(1, 0));
  return sum / double(cameras.size());
}

// A board's own z points into its face.
bool is_seen_from_behind(const RigFit& fit) {
  std::int64_t votes = 0;
  for (const Placement& placement : fit.placements) {
    const Pose board_from_world = inverted(placement.world_from_target);
    for (const Dot& dot : placement.dots) {
      votes += transformed(board_from_world, centre_of(fit.cameras[dot.camera])).z() > 0 ? 1 : -1;
    }
  }
  return votes > 0;
}

// Only such a frame fits its own mirror image, with the cameras on the other side of the floor.
bool lies_flat(const Target& frame, const Eigen::Vector3d& up) {
  double rise = 0, extent = 0;
  for (const Eigen::Vector3d& marker : frame.markers) {
    rise = std::max(rise, std::abs(up.dot(marker - frame.markers[0])));
    extent = std::max(extent, (marker - frame.markers[0]).norm());
  }
  return rise < 0.1 * extent;
}

class WorldJudge {
 public:
  WorldJudge(const Calibration& calibration, YAxis y_axis, const Eigen::Vector3d& up)
      : calibration_(calibration),
        y_axis_(y_axis),
        up_(up),
        is_board_(calibration.recording.target.shape == Target::Shape::board),
        is_behind_board_(is_board_ && is_seen_from_behind(calibration.fit)),
        gaze_(gaze_of(calibration.fit.cameras)),
        uprightness_(uprightness(calibration.fit.cameras, up)) {}

  Doubt of_lenses() const {
    if (y_axis_ != YAxis::of_photos) return mirrored("the lenses fit far better upside down");
    return "the lenses fit far better upside down, so they seem to be for pixels whose y counts "
           "from the bottom. Solve them afresh, without `intrinsics`.";
  }

  Doubt of_floor(const Target& floor) const {
    if (!has_cameras_above(calibration_.fit.cameras, Pose::Identity(), up_)) {
      return of_cameras_below(floor);
    }
    if (uprightness_ > clearly_upright) return std::nullopt;
    if (uprightness_ > -clearly_upright) return without_floor();
    if (is_behind_board_) {
      return mirrored("the images are upside down and show the board from behind");
    }
    return perhaps_mirrored("the images of the floor are upside down");
  }

  Doubt of_gravity() const {
    if (uprightness_ > clearly_upright) return std::nullopt;
    if (uprightness_ > -clearly_upright) return without_floor();
    return perhaps_mirrored("the thrown object falls towards the tops of the images");
  }

  // A board that is seen from behind is either mirrored or counted from its bottom row.
  Doubt without_floor() const {
    if (gaze_ == Gaze::down || (is_board_ && !is_behind_board_)) return std::nullopt;
    if (gaze_ == Gaze::up) {
      return is_board_ ? mirrored("the cameras look up at the board, and see it from behind")
                       : perhaps_mirrored("the cameras look up at the wand from below");
    }
    if (is_stated() || !is_board_) return std::nullopt;
    return "the cameras see the board from behind, so the world may be mirrored. State how y "
           "counts, "
           "with y_from = \"top\" or \"bottom\".";
  }

 private:
  bool is_stated() const { return y_axis_ != YAxis::presumed_down && y_axis_ != YAxis::unknown; }

  Doubt mirrored(std::string_view sign) const {
    if (!is_stated()) {
      throw Error(fmt::format("{}, so y counts from the bottom of the images and the world would "
                              "be mirrored",
                              sign),
                  fmt::format("{}.", state_y_from));
    }
    if (y_axis_ == YAxis::of_photos) return fmt::format("{}.", sign);
    return fmt::format("{}, as in a mirrored world. Check that y_from = \"{}\" is right.", sign,
                       y_axis_ == YAxis::stated_up ? "bottom" : "top");
  }

  // Cameras that hang upside down, or look up at birds, show the same.
  Doubt perhaps_mirrored(std::string_view sign) const {
    if (y_axis_ == YAxis::of_photos || y_axis_ == YAxis::stated_down) return std::nullopt;
    if (y_axis_ != YAxis::presumed_down) return mirrored(sign);
    return fmt::format(
        "{}, so y seems to count from the bottom of the images, which mirrors the world. {}.", sign,
        state_y_from);
  }

  Doubt of_cameras_below(const Target& floor) const {
    const bool is_frame =
        floor.shape == Target::Shape::frame || floor.shape == Target::Shape::scene;
    const bool is_flat = !is_frame || lies_flat(floor, up_);
    if (is_frame && uprightness_ < -clearly_upright) {
      throw Error(
          "the cameras come out below the floor and upside down, so the axes of `markers` "
          "point into the floor",
          is_flat ? "Seen from above, X must turn anticlockwise into Y: exchange the "
                    "markers' two coordinates in the floor, or set the job's `up`."
                  : "Set the job's `up` to the direction that is up in `markers`.");
    }
    if (uprightness_ > clearly_upright || !is_frame) {
      if (!is_flat || gaze_ == Gaze::down) return std::nullopt;
      return mirrored("the cameras come out below the floor");
    }
    if (!is_flat) {
      return "the cameras come out below the origin. Check that the job's `up` is up in `markers`.";
    }
    if (is_stated()) {
      return "the cameras come out below the floor. Unless that is so, two axes of `markers` are "
             "exchanged.";
    }
    throw Error(
        "the cameras come out below the floor, and their images do not show which way is up",
        "If y counts from the bottom of the images, set y_from = \"bottom\". Otherwise "
        "exchange the markers' two coordinates in the floor.");
  }

  const Calibration& calibration_;
  YAxis y_axis_;
  Eigen::Vector3d up_;
  bool is_board_, is_behind_board_;
  Gaze gaze_;
  double uprightness_;
};

}  // namespace

std::optional<std::string> judge_world(const Calibration& calibration, YAxis y_axis,
                                       const Target* floor, const Eigen::Vector3d& up) {
  // A single camera gives only its lens, and has no world.
  if (calibration.fit.cameras.size() < 2 && floor == nullptr) return std::nullopt;
  const WorldJudge judge(calibration, y_axis, up);
  if (calibration.looks_flipped) return judge.of_lenses();
  return floor != nullptr ? judge.of_floor(*floor) : judge.without_floor();
}

std::optional<std::string> judge_thrown_world(const Calibration& calibration, YAxis y_axis,
                                              const Eigen::Vector3d& up) {
  const WorldJudge judge(calibration, y_axis, up);
  return calibration.looks_flipped ? judge.of_lenses() : judge.of_gravity();
}

}  // namespace recto::calibration
