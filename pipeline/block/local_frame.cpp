// The frame of a block that has no survey. Up comes from vertical lines, or else from how the
// cameras were held; the first axis from a horizontal line, or else from the first photo.
#include <fmt/core.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/base/text.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "host/geometry/statistics.hpp"
#include "pipeline/block/block_state.hpp"

namespace recto {
namespace {

// In the world, the direction of a step in the upright photo.
Eigen::Vector3d upright_axis(const BlockState& state, int photo, const Eigen::Vector2d& step) {
  const PhotoFrame frame = state.photos[photo].frame();
  const Eigen::Vector2d stored =
      frame.stored_from_upright(step) - frame.stored_from_upright({0, 0});
  return state.network->photos[photo].camera_from_world.topLeftCorner<2, 3>().transpose() * stored;
}

Eigen::Vector3d mean_top(const BlockState& state) {
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (const int photo : state.network->oriented_photos())
    sum += upright_axis(state, photo, {0, -1});
  return sum / double(state.network->oriented_photos().size());
}

// People tilt a camera up and down freely, but hold it level from side to side.
Eigen::Vector3d up_by_cameras(const BlockState& state) {
  const Eigen::Vector3d usual = mean_top(state).normalized();
  Eigen::Matrix3d sums = -0.01 * usual * usual.transpose();
  for (const int photo : state.network->oriented_photos()) {
    const Eigen::Vector3d right = upright_axis(state, photo, {1, 0}),
                          top = upright_axis(state, photo, {0, -1});
    if (top.dot(usual) > 0.5) sums += right * right.transpose() - 0.05 * top * top.transpose();
  }
  const Eigen::Vector3d up = symmetric_eigen(sums).vectors.col(0);
  return up.dot(usual) < 0 ? Eigen::Vector3d(-up) : up;
}

class LocalFrame {
 public:
  explicit LocalFrame(BlockState& state)
      : state_(state),
        network_(*state.network),
        tape_(state.settings.tape.value_or(ShapeSettings())) {
    for (const Track& track : network_.tracks) {
      if (track.is_placed) placed_.push_back(track.position);
      if (track.is_placed && track.mark >= 0) marked_[track.mark] = track.position;
    }
  }

  void apply() {
    const int first_photo = network_.oriented_photos()[0];
    const Eigen::Vector3d up = vertical(), origin = first_point();
    const Eigen::Vector3d right =
        tape_.horizontal.empty() ? upright_axis(state_, first_photo, {1, 0}) : horizontal(up);
    const Eigen::Vector3d job_up(state_.job.up.data());
    const Eigen::Matrix3d turn =
        axes_from(job_up, Eigen::Vector3d::UnitX()) * axes_from(up, right).transpose();
    const double scale = tape_.distances.empty() ? free_scale(first_photo) : taped_scale();
    network_.move({scale, make_pose(turn, -scale * (turn * origin))});

    if (state_.settlement.quality.point_sigmas.empty() && !state_.settings.adjusts_cameras) return;
    const WholeBlock whole(network_);
    NetworkQuality& quality = state_.settlement.quality =
        whole.quality(network_, whole.precision(network_));
    // What the tape leaves open grows with the distance from the origin.
    const double share = std::hypot(turn_sigma_rad_, scale_sigma_);
    for (const int photo : network_.oriented_photos()) {
      CameraQuality& camera = quality.cameras[photo];
      camera.sigma =
          (camera.sigma.array().square() + std::pow(share * network_.centre(photo).norm(), 2))
              .sqrt();
      camera.turn_sigma_rad = std::hypot(camera.turn_sigma_rad, turn_sigma_rad_);
      const double more = scale_sigma_ * scale * extent_of(placed_) / 2;
      camera.error_px *= std::hypot(1, more / camera.error);
      camera.error = std::hypot(camera.error, more);
    }
  }

 private:
  // Held cameras keep theirs.
  double free_scale(int first_photo) const {
    constexpr double distance_of_first_photo = 10;
    const double distance = state_.settlement.quality.cameras[first_photo].distance;
    return std::isnan(distance) ? 1 : distance_of_first_photo / distance;
  }

  int point_named(const std::string& id) const {
    const std::optional<int> point = state_.survey.find(id);
    if (point && marked_.contains(*point)) return *point;
    throw Error(
        tape_.place.location(),
        fmt::format("the point \"{}\" of a line or a distance has no place in the block", id),
        "Mark it in two photos that were taken well apart, and check its id.");
  }
  const Eigen::Vector3d& at(const std::string& id) const { return marked_.at(point_named(id)); }
  double sigma_of(const std::string& id) const {
    const std::map<int, double>& sigmas = state_.settlement.quality.point_sigmas;
    if (const auto found = sigmas.find(point_named(id)); found != sigmas.end())
      return found->second;
    // Held cameras have no covariance, which leaves the noise of the marks.
    const Track& track = network_.track_of_mark(point_named(id));
    const TrackView& view = *std::ranges::find_if(track.views, &TrackView::is_used);
    return view.sigma_px * (track.position - network_.centre(view.photo)).norm() /
           network_.lens_of(view.photo).lens.fx;
  }

  Eigen::Vector3d first_point() const {
    if (!tape_.horizontal.empty()) return at(tape_.horizontal[0][0]);
    if (!tape_.vertical.empty()) return at(tape_.vertical[0][0]);
    return tape_.distances.empty() ? centroid(placed_) : at(tape_.distances[0].from);
  }

  // From its one end to the other, whatever the order of its points.
  Eigen::Vector3d span_of(const std::vector<std::string>& line,
                          const Eigen::Vector3d& rough) const {
    const auto [low, high] =
        std::ranges::minmax(line, {}, [&](const std::string& id) { return at(id).dot(rough); });
    return at(high) - at(low);
  }

  void note_line(const std::vector<std::string>& line, const Eigen::Vector3d& span, double off_rad,
                 const char* direction) {
    const double sigma_rad =
        std::hypot(sigma_of(line.front()), sigma_of(line.back())) / span.norm();
    turn_sigma_rad_ = std::max({turn_sigma_rad_, sigma_rad, off_rad});
    if (off_rad < std::max(0.01, 4 * sigma_rad)) return;
    state_.warnings.push_back(
        fmt::format("the line through {} is {:.1f} degrees from {}, by the other lines. Check its "
                    "marks and its direction.",
                    list_in_words(line), off_rad * 180 / std::numbers::pi, direction));
  }

  Eigen::Vector3d vertical() {
    Eigen::Vector3d rough = up_by_cameras(state_);
    if (tape_.vertical.empty()) {
      if (tape_.horizontal.empty()) return rough;
      const Eigen::Vector3d level =
          (at(tape_.horizontal[0].back()) - at(tape_.horizontal[0][0])).normalized();
      return (rough - level * level.dot(rough)).normalized();
    }
    Eigen::Vector3d up = Eigen::Vector3d::Zero();
    for (const auto& line : tape_.vertical)
      up += span_of(line, rough) * span_of(line, rough).norm();
    up.normalize();
    for (const auto& line : tape_.vertical)
      note_line(line, span_of(line, up), span_of(line, up).normalized().cross(up).norm(),
                "vertical");
    return up;
  }

  // To the right, as the photos that mark the first line see it.
  Eigen::Vector3d horizontal(const Eigen::Vector3d& up) {
    for (const auto& line : tape_.horizontal) {
      const Eigen::Vector3d span = span_of(line, at(line.back()) - at(line[0]));
      note_line(line, span, std::abs(span.normalized().dot(up)), "horizontal");
    }
    const std::vector<std::string>& line = tape_.horizontal[0];
    Eigen::Vector3d forward = Eigen::Vector3d::Zero();
    for (const TrackView& view : network_.track_of_mark(point_named(line[0])).views) {
      if (view.is_used) forward += network_.direction(view);
    }
    const Eigen::Vector3d span = span_of(line, at(line.back()) - at(line[0]));
    return span.dot(forward.cross(up)) < 0 ? Eigen::Vector3d(-span) : span;
  }

  // Of three or more distances, one that disagrees with the others is left out.
  double taped_scale() {
    std::vector<double> found, ratios;
    for (const auto& [from, to, length] : tape_.distances)
      ratios.push_back(length / found.emplace_back((at(to) - at(from)).norm()));
    const double rough = lower_median(ratios);
    double above = 0, below = 0;
    std::vector<BlockDistanceResult>& results = state_.result.distances;
    for (std::size_t i = 0; const auto& [from, to, length] : tape_.distances) {
      const double sigma =
          std::hypot(state_.point_sigma, rough * sigma_of(from), rough * sigma_of(to));
      const bool agrees = std::abs(rough * found[i] - length) < std::max(8 * sigma, 0.005 * length);
      results.push_back({{from, to}, length, 0, agrees || found.size() < 3});
      if (results.back().used)
        above += found[i] * length / (sigma * sigma), below += std::pow(found[i] / sigma, 2);
      if (!agrees) {
        state_.warnings.push_back(
            fmt::format("the distance from {} to {} is given as {:g}, but the others make it "
                        "{:.4g}. {} Check the lengths and the marks.",
                        from, to, length, rough * found[i],
                        results.back().used ? "Nothing tells which is wrong." : "It is left out."));
      }
      ++i;
    }
    const double scale = above / below;
    scale_sigma_ = 1 / (scale * std::sqrt(below));
    for (std::size_t i = 0; i < results.size(); ++i) {
      results[i].error_units = shortened(scale * found[i] - results[i].length);
      if (results[i].used && results.size() == 2)
        scale_sigma_ = std::max(scale_sigma_, std::abs(results[i].error_units) / results[i].length);
    }
    return scale;
  }

  BlockState& state_;
  Network& network_;
  ShapeSettings tape_;
  std::vector<Eigen::Vector3d> placed_;
  std::map<int, Eigen::Vector3d> marked_;
  double turn_sigma_rad_ = 0, scale_sigma_ = 0;
};

}  // namespace

void move_to_local_frame(BlockState& state) { LocalFrame(state).apply(); }

void warn_if_upside_down(BlockState& state) {
  if (mean_top(state).dot(Eigen::Vector3d(state.job.up.data())) > -0.5) return;
  state.warnings.push_back(
      "by the survey, its photos were taken upside down. Check `up`, and that the points' heights "
      "are not depths.");
}

}  // namespace recto
