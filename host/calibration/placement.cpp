#include "host/calibration/placement.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "host/base/stop.hpp"
#include "host/calibration/dot_matching.hpp"
#include "host/geometry/degeneracy.hpp"
#include "host/geometry/homography.hpp"
#include "host/geometry/statistics.hpp"

namespace recto::calibration {
namespace {

constexpr int most_view_pairs = 12;

bool proves_placement(const Target& target, std::span<const Dot> dots) {
  if (target.shape == Target::Shape::board) return dots.size() >= 6;
  std::vector<int> views(target.markers.size());
  for (const Dot& dot : dots) ++views[dot.marker];
  const int least_markers = target.shape == Target::Shape::wand ? 2 : 3;
  return std::ranges::count_if(views, [](int count) { return count >= 2; }) >= least_markers;
}

std::optional<Pose> board_from_view(const Target& board, const Camera& camera, const View& view) {
  std::vector<PlaneMatch> matches;
  matches.reserve(view.dots.size());
  for (const Dot& dot : view.dots) {
    matches.push_back({board.markers[dot.marker].head<2>(), dot.px, dot.marker});
  }
  if (matches.size() < 6 || find_degeneracy(matches)) return std::nullopt;
  Eigen::Matrix3d columns = linear_homography(matches, camera.lens);
  columns /= std::sqrt(columns.col(0).norm() * columns.col(1).norm());
  if (!columns.allFinite()) return std::nullopt;
  const Eigen::Vector3d shift = columns.col(2);
  columns.col(2) = cross_matrix(columns.col(0)) * columns.col(1);
  return chained(inverted(camera.camera_from_world), make_pose(nearest_rotation(columns), shift));
}

// Tries one start after another, and keeps the best.
class FrameSearch {
 public:
  FrameSearch(const PlacementSearch& search, const Frame& frame) : search_(search), frame_(frame) {
    for (const View& view : frame.views) {
      if (!search.cameras[view.camera].has_pose) continue;
      possible_dots_ += std::min(view.dots.size(), search.target.markers.size());
      if (!view.readings.empty()) views_.push_back(&view);
    }
  }

  std::optional<Candidate> run() {
    search_.target.shape == Target::Shape::wand ? try_wands() : try_boards();
    return best_;
  }

 private:
  // Two views can agree by chance, so with only those every start is tried.
  bool is_settled() const {
    return best_ && views_.size() > 2 && best_->support > 0.7 * double(possible_dots_);
  }

  void try_start(const Pose& start) {
    std::optional<Candidate> found = place_near(search_, frame_, start);
    if (found && (!best_ || found->support > best_->support)) best_ = std::move(found);
  }

  void try_boards() {
    for (std::size_t index = 0; index < views_.size() && !is_settled(); ++index) {
      const View& view = *views_[index];
      const auto start = board_from_view(search_.target, search_.cameras[view.camera], view);
      if (start) try_start(*start);
    }
  }

  void try_wand(std::span<const Dot> dots) {
    const std::optional<WandSighting> seen = sight_wand(search_.target, search_.cameras, dots);
    if (!seen || std::abs(std::log(seen->stretch)) > 0.4) return;
    try_start(refine_pose(search_, dots, seen->world_from_wand));
  }

  void try_wands() {
    std::vector<Dot> dots;
    std::size_t ranks = 0;
    for (const View* view : views_) {
      if (view->is_labelled()) dots.insert(dots.end(), view->dots.begin(), view->dots.end());
      ranks = std::max(ranks, view->readings.size());
    }
    try_wand(dots);
    if (is_settled()) return;
    const auto pairs = index_subsets(int(views_.size()), 2, most_view_pairs);
    for (std::size_t rank = 0; rank < ranks * ranks; ++rank) {
      for (const std::vector<int>& pair : pairs) {
        const auto &ones = views_[pair[0]]->readings, &others = views_[pair[1]]->readings;
        if (rank / ranks >= ones.size() || rank % ranks >= others.size()) continue;
        dots = ones[rank / ranks];
        dots.insert(dots.end(), others[rank % ranks].begin(), others[rank % ranks].end());
        try_wand(dots);
        if (is_settled()) return;
      }
    }
  }

  const PlacementSearch& search_;
  const Frame& frame_;
  std::vector<const View*> views_;
  std::size_t possible_dots_ = 0;
  std::optional<Candidate> best_;
};

}  // namespace

std::optional<Candidate> place_near(const PlacementSearch& search, const Frame& frame,
                                    const Pose& start) {
  Pose pose = start;
  // One view of a board says little about its distance, so other views may be far off at first.
  const double widest = search.target.shape == Target::Shape::board ? 64 : 4;
  for (double widening = widest; widening >= 1; widening /= 4) {
    const Candidate near = match_dots(search, frame, pose, widening);
    if (!proves_placement(search.target, near.placement.dots)) return std::nullopt;
    pose = refine_pose(search, near.placement.dots, pose);
  }
  Candidate found = match_dots(search, frame, pose, 1);
  if (!proves_placement(search.target, found.placement.dots)) return std::nullopt;
  return found;
}

std::vector<Placement> place_in_frames(const PlacementSearch& search, std::span<const Frame> frames,
                                       std::span<const int> chosen) {
  std::vector<std::optional<Candidate>> found(chosen.size());
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(std::size_t{0}, chosen.size(), [&](std::size_t index) {
      if (!is_stopped()) found[index] = FrameSearch(search, frames[chosen[index]]).run();
    });
  });
  throw_if_stopped();
  std::vector<Placement> placements;
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    if (std::optional<Candidate>& candidate = found[index]) {
      placements.push_back(std::move(candidate->placement));
      placements.back().frame = chosen[index];
    }
  }
  return placements;
}

std::optional<Eigen::Vector3d> meet_rays(std::span<const Camera> cameras, std::span<const Dot> dots,
                                         int marker) {
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
  Eigen::Vector3d right = Eigen::Vector3d::Zero();
  for (const Dot& dot : dots) {
    if (dot.marker != marker) continue;
    const Camera& camera = cameras[dot.camera];
    const Pose world_from_camera = inverted(camera.camera_from_world);
    const Eigen::Vector3d along =
        world_from_camera.leftCols<3>() * ray_of(camera.lens, dot.px).normalized();
    const Eigen::Matrix3d across = Eigen::Matrix3d::Identity() - along * along.transpose();
    normal += across;
    right += across * world_from_camera.col(3);
  }
  if (!(normal.determinant() > 1e-6)) return std::nullopt;
  Eigen::Vector3d point = normal.inverse() * right;
  for (const Dot& dot : dots) {
    if (dot.marker != marker) continue;
    const Eigen::Vector3d seen = transformed(cameras[dot.camera].camera_from_world, point);
    if (!(seen.z() > 0.01 * seen.norm())) return std::nullopt;
  }
  return point;
}

Pose wand_through(double along, const Eigen::Vector3d& point, double other_along,
                  const Eigen::Vector3d& other_point) {
  const Eigen::Vector3d span = other_along > along ? other_point - point : point - other_point;
  const Eigen::Matrix3d axes = axes_from(span, Eigen::Vector3d::UnitZ());
  return make_pose(axes, (point + other_point - (along + other_along) * axes.col(0)) / 2);
}

std::optional<WandSighting> sight_wand(const Target& wand, std::span<const Camera> cameras,
                                       std::span<const Dot> dots) {
  struct Met {
    double along;
    Eigen::Vector3d point;
  };
  std::vector<Met> met;
  for (int marker = 0; marker < std::ssize(wand.markers); ++marker) {
    const std::optional<Eigen::Vector3d> point = meet_rays(cameras, dots, marker);
    if (point) met.push_back({wand.markers[marker].x(), *point});
  }
  if (met.size() < 2) return std::nullopt;
  const auto [low, high] = std::ranges::minmax(met, {}, &Met::along);
  const Eigen::Vector3d span = high.point - low.point;
  if (!(span.norm() > 0)) return std::nullopt;
  return WandSighting{wand_through(low.along, low.point, high.along, high.point),
                      span.norm() / (high.along - low.along)};
}

}  // namespace recto::calibration
