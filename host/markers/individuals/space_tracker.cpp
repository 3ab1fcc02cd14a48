#include "host/markers/individuals/space_tracker.hpp"

#include <algorithm>

#include "host/geometry/statistics.hpp"
#include "host/markers/unlabelled/assignment.hpp"

namespace recto::identity {
namespace {

// For so many ticks, a track that is not seen is expected to go on as it did.
constexpr std::int64_t coasting_ticks = 30;

}  // namespace

double SpaceTracker::straying(int track, const Posture& pose, std::int64_t tick) const {
  const auto& [last, velocity, surprise] = recent_.at(track);
  const auto ticks = double(tick - tracks_[track].ticks.last);
  const double reach = std::max({tracks_[track].size, pose.size, 3 * velocity.norm()}) *
                       (1 + ticks / coasting_ticks);
  const Eigen::Vector3d step = ticks * velocity;
  const double of_centres = (pose.centre - last.centre - step).norm() / reach;
  if (of_centres > 4) return of_centres;
  std::vector<double> squares;
  for_common_parts(last.points, pose.points, [&](const PartPoint& from, const PartPoint& to) {
    squares.push_back((to.position - from.position - step).squaredNorm());
    return true;
  });
  return squares.empty() ? of_centres : std::sqrt(quantile_of(squares, 0.5)) / reach;
}

std::map<int, double> SpaceTracker::gains_of(const Group& group, const Posture& pose,
                                             std::int64_t tick,
                                             std::span<const Precedent> precedents) const {
  constexpr double gain_of_precedents = 1.5, farthest_on_a_tracklet = 2;
  struct Votes {
    double of_tracklets = 0, of_labels = 0;
  };
  std::map<int, Votes> votes;
  for (const auto& [track, motion] : recent_) votes[track];
  double voting_tracklets = 0;
  for (const std::size_t detection : group) {
    const auto [of_tracklet, of_label, name] = precedents[detection];
    if (of_tracklet != nobody) ++votes[of_tracklet].of_tracklets, ++voting_tracklets;
    if (recent_.contains(of_label)) ++votes[of_label].of_labels;
  }
  const auto views = double(group.size());
  std::map<int, double> gains;
  for (const auto& [track, own] : votes) {
    // One camera alone may have kept it in sight for a long time.
    const double strays = recent_.contains(track) ? straying(track, pose, tick) : 1;
    const bool is_followed =
        2 * own.of_tracklets > voting_tracklets && strays < farthest_on_a_tracklet;
    if (!(strays < 0.9) && !is_followed && !(2 * own.of_labels > views)) continue;
    const bool is_unbroken = tracks_[track].ticks.last + 1 >= tick;
    const double by_motion =
        std::fmax(-std::log(strays + 0.05), 0) + gain_of_precedents * own.of_tracklets / views;
    const double steadiness = recent_.contains(track) ? recent_.at(track).steadiness() : 1;
    gains[track] = steadiness * by_motion + (is_unbroken ? 0.3 : 0) +
                   gain_of_precedents * own.of_labels / views;
  }
  return gains;
}

void SpaceTracker::extend(int track, const Instant& instant, std::size_t views, Posture pose) {
  constexpr std::int64_t well_measured_frames = 64, later_stride = 4;
  Track& own = tracks_[track];
  const std::int64_t frames = own.frames_with(0);
  const auto [recent, is_new] = recent_.try_emplace(track);
  Motion& motion = recent->second;
  if (!is_new) {
    Eigen::Vector3d step = Eigen::Vector3d::Zero();
    double steps = 0;
    for_common_parts(motion.pose.points, pose.points, [&](const auto& from, const auto& to) {
      step += to.position - from.position, steps += double(instant.tick - own.ticks.last);
      return true;
    });
    const Eigen::Vector3d expected =
        motion.pose.centre + double(instant.tick - own.ticks.last) * motion.velocity;
    motion.surprise +=
        0.2 * (std::min((pose.centre - expected).norm() / own.size, 2.0) - motion.surprise);
    // A jump that only the labels vouch for is no velocity.
    if (steps > 0 && straying(track, pose, instant.tick) < 2) {
      motion.velocity += std::max(0.2, 1 / double(frames)) * (step / steps - motion.velocity);
    }
  }
  own.ticks.last = instant.tick, own.frames.last = instant.frame, own.end = pose.centre;
  own.size += (pose.size - own.size) / double(frames + 1);
  own.frames_by_views.resize(std::max(own.frames_by_views.size(), views + 1));
  ++own.frames_by_views[views];
  if (frames < well_measured_frames || frames % later_stride == 0) own.build.add(pose);
  motion.pose = std::move(pose);
}

std::vector<int> SpaceTracker::follow(const Instant& instant, std::span<const Group> groups,
                                      std::vector<Posture> poses,
                                      std::span<const Precedent> precedents) {
  constexpr std::int64_t fewest_frames_of_a_build = 8;
  std::erase_if(recent_, [&](const auto& entry) {
    Track& track = tracks_[entry.first];
    if (instant.tick - track.ticks.last <= coasting_ticks) return false;
    if (track.frames_with(0) < fewest_frames_of_a_build) track.build = {};
    return true;
  });
  std::vector<int> offered;
  std::vector<Offer> offers;
  for (int group = 0; group < std::ssize(groups); ++group) {
    if (poses[group].points.empty()) continue;
    for (const auto& [track, gain] :
         gains_of(groups[group], poses[group], instant.tick, precedents)) {
      const auto column = int(std::ranges::find(offered, track) - offered.begin());
      if (column == std::ssize(offered)) offered.push_back(track);
      offers.push_back({group, column, gain});
    }
  }
  std::vector<int> found(groups.size(), nobody);
  for (const Offer& deal : choose_offers(offers, int(offered.size()))) {
    found[deal.row] = offered[deal.column];
  }
  for (std::size_t group = 0; group < groups.size(); ++group) {
    if (poses[group].points.empty()) continue;
    if (found[group] == nobody) {
      found[group] = int(tracks_.size());
      tracks_.push_back({.ticks = {instant.tick, instant.tick},
                         .frames = {instant.frame, instant.frame},
                         .start = poses[group].centre,
                         .end = poses[group].centre});
    }
    extend(found[group], instant, groups[group].size(), std::move(poses[group]));
  }
  return found;
}

}  // namespace recto::identity
