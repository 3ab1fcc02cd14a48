#include "host/block/frame_fit.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "host/geometry/consensus.hpp"
#include "host/geometry/least_squares.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "host/geometry/neighbours.hpp"

namespace recto {
namespace {

// A point that only one photo marks is about as far from it as the ties around the mark are.
std::optional<Eigen::Vector3d> among_ties(const Network& network, const std::vector<int>& tracks,
                                          const TrackView& mark) {
  std::vector<Eigen::Vector2d> places;
  std::vector<double> distances;
  const Eigen::Vector3d eye = network.centre(mark.photo);
  for (const int index : tracks) {
    const Track& track = network.tracks[index];
    const TrackView& view = *track.view_in(mark.photo);
    if (view.is_used) places.push_back(view.px), distances.push_back((track.position - eye).norm());
  }
  if (places.empty()) return std::nullopt;
  return eye + network.direction(mark) *
                   lower_median(picked(distances, Neighbours(places).nearest(mark.px, 5)));
}

class FrameSearch {
 public:
  FrameSearch(const Network& network, const std::map<int, Eigen::Vector3d>& known)
      : network_(network) {
    const std::vector<std::vector<int>> tracks_of = network.tracks_by_photo();
    for (const Track& track : network.tracks) {
      const auto point = known.find(track.mark);
      if (point == known.end()) continue;
      const std::size_t before = marks_.size();
      for (const TrackView& view : track.views) {
        if (network.photos[view.photo].is_oriented)
          marks_.push_back({track.mark, point->second, view});
      }
      if (marks_.size() == before) continue;
      marked_.push_back(track.mark);
      const TrackView& last = marks_.back().view;
      const auto place =
          track.is_placed ? track.position : among_ties(network, tracks_of[last.photo], last);
      if (place) from_.push_back(point->second), to_.push_back(*place);
    }
    if (!to_.empty()) reach_ = gross_share * extent_of(to_);
  }

  FrameFit run() const {
    FrameFit fit{.marked = marked_};
    if (!are_enough(marks_)) return fit;
    // A bent block needs a wide limit, under which a mistyped point can turn a straight one.
    std::vector<Similarity> refined;
    for (const Similarity& start : starts(3))
      refined.push_back(refine(refine(refine(start, 3), 1), 0.1));
    for (const Similarity& start : starts(0.5)) refined.push_back(refine(start, 0.1));
    if (refined.empty()) return fit;
    const Similarity network_from_known =
        std::ranges::min(refined, {}, [&](const Similarity& one) { return cost_of(one, 1); });
    std::vector<KnownMark> fitting;
    for (const KnownMark& mark : marks_) {
      if (off(network_from_known, mark).norm() < 1) {
        fitting.push_back(mark);
      } else if (fit.misfits.empty() || fit.misfits.back() != mark.mark) {
        fit.misfits.push_back(mark.mark);
      }
    }
    const bool is_borne_out = are_enough(fitting) && 5 * fitting.size() > 3 * marks_.size();
    fit.outcome = is_borne_out ? FrameFit::Outcome::fitted : FrameFit::Outcome::contradicted;
    fit.known_from_network = network_from_known.inverse();
    return fit;
  }

 private:
  struct KnownMark {
    int mark;
    Eigen::Vector3d position;
    TrackView view;
  };

  static bool are_enough(const std::vector<KnownMark>& marks) {
    std::set<int> points, photos;
    for (const KnownMark& mark : marks) points.insert(mark.mark), photos.insert(mark.view.photo);
    return marks.size() >= 5 && points.size() >= 3 && photos.size() >= 2;
  }

  std::vector<Similarity> starts(double limit) const {
    const auto best = consensus<Similarity>(
        {int(from_.size()), 3, 300, 3},
        [&](const std::vector<int>& three) {
          const auto found = fit_similarity(picked(from_, three), picked(to_, three));
          return found ? std::vector{*found} : std::vector<Similarity>();
        },
        [&](const Similarity& similarity) { return cost_of(similarity, limit); });
    std::vector<Similarity> models;
    for (const auto& [model, cost] : best) models.push_back(model);
    return models;
  }

  // In reaches.
  Eigen::Vector3d off(const Similarity& network_from_known, const KnownMark& mark) const {
    return network_.to_ray(mark.view, network_from_known(mark.position)) / reach_;
  }

  double cost_of(const Similarity& similarity, double limit) const {
    double cost = 0;
    for (const KnownMark& mark : marks_) cost += std::min(off(similarity, mark).norm(), limit);
    return cost;
  }

  // The unknowns are a turn and a change of scale about the points' middle, and a shift.
  Similarity refine(const Similarity& start, double soft_limit) const {
    const Eigen::Vector3d middle = centroid(to_);
    const auto similarity_of = [&](const Eigen::VectorXd& unknowns) {
      const Eigen::Matrix3d turn = rotation_by(unknowns.head<3>());
      const double growth = std::exp(unknowns[6]);
      const Eigen::Vector3d shift = middle + growth * (turn * (start.motion.col(3) - middle)) +
                                    unknowns.segment<3>(3) * reach_ / gross_share;
      return Similarity{start.scale * growth, make_pose(turn * start.motion.leftCols<3>(), shift)};
    };
    const auto residuals_of = [&](const Eigen::VectorXd& unknowns) {
      const Similarity similarity = similarity_of(unknowns);
      Eigen::VectorXd residuals(3 * marks_.size());
      for (int i = 0; i < std::ssize(marks_); ++i) {
        const Eigen::Vector3d own = off(similarity, marks_[i]) / soft_limit;
        residuals.segment<3>(3 * Eigen::Index{i}) = own / std::sqrt(1 + own.squaredNorm());
      }
      return residuals;
    };
    return similarity_of(minimise_squares(residuals_of, Eigen::VectorXd::Zero(7)).unknowns);
  }

  const Network& network_;
  std::vector<KnownMark> marks_;
  std::vector<int> marked_;
  std::vector<Eigen::Vector3d> from_,
      to_;  // The known points that have a place in the network too.
  double reach_ = 0;
};

}  // namespace

FrameFit fit_frame(const Network& network, const std::map<int, Eigen::Vector3d>& known) {
  FrameFit fit = FrameSearch(network, known).run();
  if (fit.outcome == FrameFit::Outcome::too_few || fit.misfits.empty()) return fit;
  std::map<int, Eigen::Vector3d> mirrored = known;
  for (auto& [mark, position] : mirrored) position.x() *= -1;
  const FrameFit other = FrameSearch(network, mirrored).run();
  if (other.outcome == FrameFit::Outcome::fitted &&
      2 * other.misfits.size() + 1 < fit.misfits.size())
    fit.outcome = FrameFit::Outcome::mirrored;
  return fit;
}

double extent_of(const std::vector<Eigen::Vector3d>& points) {
  const auto quantile = [&](double share, const auto& value_of) {
    std::vector<double> values;
    for (const Eigen::Vector3d& point : points) values.push_back(value_of(point));
    return quantile_of(values, share);
  };
  Eigen::Vector3d middle;
  for (int axis = 0; axis < 3; ++axis)
    middle[axis] = quantile(0.5, [&](const auto& point) { return point[axis]; });
  return 2 * quantile(0.7, [&](const auto& point) { return (point - middle).norm(); });
}

}  // namespace recto
