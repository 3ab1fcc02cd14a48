#include "pipeline/takes/videos/dot_resampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "pipeline/takes/videos/camera_videos.hpp"

namespace recto {
namespace {

struct NearestDot {
  int index = -1;
  double distance_px = INFINITY, second_px = INFINITY;

  void offer(int other, double px) {
    second_px = std::min(second_px, std::max(px, distance_px));
    if (px < distance_px) index = other, distance_px = px;
  }
  bool is_clear() const { return index >= 0 && 1.5 * distance_px < second_px; }
};

}  // namespace

void DotResampler::add(double place, bool follows_gap, std::vector<FoundDot> dots) {
  if (follows_gap || (!shots_.empty() && place <= shots_.back().place)) finish();
  const std::vector<int> unlinked(dots.size(), -1);
  shots_.push_back({place, std::move(dots), unlinked, unlinked});
  if (is_linked_ && shots_.size() > 1) link(shots_.size() - 2);
  if (shots_.size() > 2) hand_on(shots_.size() - 3);
  if (shots_.size() > 3) shots_.pop_front();
}

void DotResampler::finish() {
  for (std::size_t at = std::max<std::size_t>(shots_.size(), 2) - 2; at < shots_.size(); ++at)
    hand_on(at);
  shots_.clear();
}

// To the next frame. Two dots are linked if each is clearly the other's nearest.
void DotResampler::link(std::size_t at) {
  Shot &from = shots_[at], &to = shots_[at + 1];
  std::vector<int> by_x(to.dots.size());
  std::iota(by_x.begin(), by_x.end(), 0);
  const auto x_of = [&](int index) { return to.dots[index].x_px; };
  std::ranges::sort(by_x, {}, x_of);
  std::vector<NearestDot> forward(from.dots.size()), backward(to.dots.size());
  for (int index = 0; index < std::ssize(from.dots); ++index) {
    const FoundDot& dot = from.dots[index];
    Eigen::Vector2d step(0, 0);
    double reach_px = longest_step_px_;
    if (at > 0 && from.before[index] >= 0) {
      const Shot& earlier = shots_[at - 1];
      const FoundDot& was = earlier.dots[from.before[index]];
      step = Eigen::Vector2d(dot.x_px - was.x_px, dot.y_px - was.y_px) * (to.place - from.place) /
             (from.place - earlier.place);
      reach_px = longest_step_px_ / 5 + step.norm() / 2;
    }
    const double x = dot.x_px + step.x(), y = dot.y_px + step.y();
    for (auto other = std::ranges::lower_bound(by_x, x - reach_px, {}, x_of);
         other != by_x.end() && x_of(*other) < x + reach_px; ++other) {
      const double px = Eigen::Vector2d(x_of(*other) - x, to.dots[*other].y_px - y).norm();
      if (px < reach_px) forward[index].offer(*other, px), backward[*other].offer(index, px);
    }
  }
  for (int index = 0; index < std::ssize(from.dots); ++index) {
    if (!forward[index].is_clear()) continue;
    const int other = forward[index].index;
    if (backward[other].index != index || !backward[other].is_clear()) continue;
    from.after[index] = other, to.before[other] = index;
  }
}

// The clock's frames from this shot up to the next.
void DotResampler::hand_on(std::size_t at) {
  const Shot& shot = shots_[at];
  next_frame_ = std::max(next_frame_, std::int64_t(std::ceil(shot.place)));
  if (double(next_frame_) == shot.place) sink_(next_frame_++, shot.dots);
  for (; at + 1 < shots_.size() && double(next_frame_) < shots_[at + 1].place; ++next_frame_) {
    // Most videos never need it.
    for (std::size_t from = 0; !is_linked_ && from + 1 < shots_.size(); ++from) link(from);
    is_linked_ = true;
    std::vector<FoundDot> dots;
    for (int index = 0; index < std::ssize(shot.dots); ++index) {
      const int next = shot.after[index];
      if (next < 0) continue;
      std::vector<double> places;
      std::vector<const FoundDot*> path;
      const auto pass = [&](std::size_t in, int dot) {
        if (dot >= 0) places.push_back(shots_[in].place), path.push_back(&shots_[in].dots[dot]);
      };
      if (at > 0) pass(at - 1, shot.before[index]);
      pass(at, index), pass(at + 1, next), pass(at + 2, shots_[at + 1].after[next]);
      FoundDot& dot = dots.emplace_back(shot.dots[index]);
      dot.x_px = dot.y_px = 0;
      const std::vector<double> weights = interpolation_weights(places, double(next_frame_));
      for (std::size_t i = 0; i < path.size(); ++i) {
        dot.x_px += weights[i] * path[i]->x_px, dot.y_px += weights[i] * path[i]->y_px;
      }
    }
    sink_(next_frame_, dots);
  }
}

}  // namespace recto
