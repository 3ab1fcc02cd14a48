#include "host/markers/unlabelled/tracker.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace recto {
namespace {

constexpr std::uint64_t no_track = std::numeric_limits<std::uint64_t>::max();
constexpr double gate_in_variances = 30;
// A track that is in doubt, or has no velocity yet, ends when it is missed in more frames.
constexpr int short_gap = 2;
// It bounds the frames that wait.
constexpr int longest_doubt = 2 * int(Evidence::disputed);

// A point's error is mostly along one axis, so a third of the sum would be too little.
double variance_per_axis(const DotMatch& match) { return match.variance / 2; }

bool is_credible(const DotMatch& match) { return match.evidence <= Evidence::fair; }

}  // namespace

// What one frame's matches have become.
struct Tracker::Claims {
  const MatchedFrame& matched;
  std::vector<std::uint64_t> tracks = std::vector(matched.matches.size(), no_track);
  std::vector<bool> is_used = std::vector<bool>(matched.frame.dots.size());

  bool claim(int match, std::uint64_t track) {
    const std::vector<int>& dots = matched.matches[match].dots;
    if (std::ranges::any_of(dots, [&](int dot) { return bool(is_used[dot]); })) return false;
    for (const int dot : dots) is_used[dot] = true;
    tracks[match] = track;
    return true;
  }
};

void Tracker::Track::count(const DotMatch& match, Evidence evidence, std::int64_t frame) {
  last_frame = frame, missed_frames = 0;
  if (is_believed()) return;
  // Two fixed reflections that happen to agree do so in every frame, which proves nothing.
  const bool has_moved =
      (match.position - start).squaredNorm() > gate_in_variances * match.variance;
  if (evidence >= Evidence::slight && !has_moved) return;
  belief += int(Evidence::disputed) / int(evidence);
}

// A gain is twice the logarithm of how much likelier the match is this track's than a new point.
// The point either moves as predicted or swerves.
void Tracker::offer_links(const MatchedFrame& matched, NearbyBalls& balls, int index,
                          std::vector<Offer>& credible, std::vector<Offer>& weak) const {
  constexpr double new_point_cost = 12, swerving_cost = 6, doubt_cost = 6, least_gain = 0.01;
  constexpr double reach_in_variances = 20;
  const Track& track = tracks_[index];
  const MotionModel& motion = track.motion;
  const auto frames = double(matched.frame.number - track.last_frame);
  const Eigen::Vector3d expected = motion.position_after(frames);
  const double own_variance = motion.variance_after(frames);
  const double squared_step = settings_.max_step * settings_.max_step;
  // A bounce turns the velocity round, and a point at rest may start to move as the others do.
  const double swerve = motion.has_velocity() ? motion.speed() * (1.5 + frames / 2) + usual_speed_
                                              : settings_.max_step;
  const bool may_swerve = track.is_believed() || !motion.has_velocity();
  const double own_reach = 2 * (gate_in_variances * own_variance + swerve * swerve);
  for (const int candidate : balls.near({expected, own_reach})) {
    const DotMatch& match = matched.matches[candidate];
    const double squared_residual = (match.position - expected).squaredNorm();
    const double variance = own_variance + variance_per_axis(match);
    const double squared_gate = gate_in_variances * variance;
    const double squared_reach = 2 * (squared_gate + swerve * swerve);
    if (squared_residual > (may_swerve ? squared_reach : squared_gate)) continue;

    // One doubtful point is no reason to think that a well-seen one has outrun all the others.
    const bool outruns_the_rest =
        !track.is_believed() && !motion.has_velocity() && match.dots.size() > 2 && top_speed_ > 0 &&
        squared_residual > squared_gate + std::pow(3 * top_speed_ * frames, 2);
    if (outruns_the_rest) continue;

    const auto gain_at = [&](double spread) {
      return new_point_cost - squared_residual / spread - 3 * std::log(spread / squared_step) -
             (track.is_believed() ? 0 : doubt_cost);
    };
    double gain = gain_at(squared_reach / reach_in_variances);
    if (motion.has_velocity()) gain = std::max(gain - swerving_cost, gain_at(variance));
    if (is_credible(match)) {
      // Any link within reach is better than none, and the nearer the better.
      gain = std::max(gain, least_gain * (2 - squared_residual / squared_reach));
      credible.push_back({index, candidate, gain});
      continue;
    }
    // A ghost would easily fall into a wide gate, and then widen it.
    const bool is_foreseen = squared_residual <= squared_gate && squared_gate < squared_step / 9;
    if (is_foreseen || !(track.is_believed() || motion.has_velocity())) {
      weak.push_back({index, candidate, gain});
    }
  }
}

void Tracker::continue_tracks(Claims& claims) {
  const auto& [frame, matches] = claims.matched;
  std::vector<Offer> credible, weak;
  std::vector<Ball> reaches;
  reaches.reserve(matches.size());
  for (const DotMatch& match : matches) {
    reaches.push_back({match.position, 2 * gate_in_variances * variance_per_axis(match)});
  }
  NearbyBalls balls(reaches, settings_.max_step / 8);
  for (int track = 0; track < std::ssize(tracks_); ++track) {
    offer_links(claims.matched, balls, track, credible, weak);
  }
  // Weak matches may share dots, and must not take a track from a credible one.
  std::vector<Offer> links = choose_offers(credible, int(matches.size()));
  std::ranges::stable_sort(weak, std::greater(), &Offer::gain);
  links.insert(links.end(), weak.begin(), weak.end());

  double speeds = 0, moving = 0, fastest = 0;
  for (const Offer& link : links) {
    Track& track = tracks_[link.row];
    const DotMatch& match = matches[link.column];
    if (track.last_frame == frame.number || !claims.claim(link.column, track.id)) continue;
    // Points that nearly touch mix up their dots, so their tracks coast through the encounter.
    const auto nearly_touches = [&](const Offer& rival) {
      return rival.column != link.column &&
             (matches[rival.column].position - match.position).squaredNorm() < 100 * match.variance;
    };
    const bool coasts = std::ranges::any_of(
        std::ranges::equal_range(credible, link.row, {}, &Offer::row), nearly_touches);
    const double variance = (coasts ? 20 : 1) * variance_per_axis(match);
    track.motion.update(double(frame.number - track.last_frame), match.position, variance);
    if (track.is_believed()) speeds += track.motion.speed(), ++moving;
    if (track.belief > 0 && is_credible(match)) fastest = std::max(fastest, track.motion.speed());
    track.count(match, match.evidence, frame.number);
  }
  if (moving > 0) usual_speed_ = speeds / moving;
  if (fastest > 0) top_speed_ = fastest;
}

void Tracker::start_tracks(Claims& claims) {
  const auto& [frame, matches] = claims.matched;
  std::vector<int> rest;
  double continued = 0, continued_views = 0, fresh = 0;
  for (int index = 0; index < std::ssize(matches); ++index) {
    if (claims.tracks[index] == no_track) {
      rest.push_back(index);
      fresh += matches[index].evidence == Evidence::certain;
    } else {
      ++continued, continued_views += double(matches[index].dots.size());
    }
  }
  // Of disputed pairs, those that fit best start a track.
  std::ranges::stable_sort(rest, {}, [&](int index) {
    return matches[index].evidence == Evidence::disputed ? matches[index].cost : 0;
  });
  for (const int index : rest) {
    const DotMatch& match = matches[index];
    if (!claims.claim(index, next_id_)) continue;
    // Where nearly all points have a past, a poorly seen one without is more often a ghost.
    const auto views = double(match.dots.size());
    const bool is_suspect =
        continued >= 4 * fresh && (views == 2 || 3 * views * continued < 2 * continued_views);
    tracks_.push_back({next_id_++,
                       {match.position, variance_per_axis(match)},
                       frame.number,
                       frame.number,
                       match.position});
    tracks_.back().count(match,
                         is_suspect ? std::max(match.evidence, Evidence::fair) : match.evidence,
                         frame.number);
  }
}

void Tracker::add(MatchedFrame matched) {
  const std::int64_t frame = matched.frame.number;
  ++frames_seen_;
  retire_tracks(frame);
  Claims claims{matched};
  continue_tracks(claims);
  start_tracks(claims);
  for (Track& track : tracks_) track.missed_frames += track.last_frame != frame;
  waiting_.push_back({std::move(matched), std::move(claims.tracks)});
}

void Tracker::retire_tracks(std::int64_t frame) {
  std::erase_if(tracks_, [&](const Track& track) {
    const bool is_steady = track.is_believed() && track.motion.has_velocity();
    const bool is_over = frame - track.last_frame - 1 > settings_.max_gap ||
                         (!is_steady && track.missed_frames > short_gap) ||
                         (!track.is_believed() && frame - track.first_frame > longest_doubt);
    if (is_over && !track.is_believed()) give_up(track);
    return is_over;
  });
}

void Tracker::give_up(const Track& track) {
  for (auto frame = waiting_.rbegin();
       frame != waiting_.rend() && frame->matched.frame.number >= track.first_frame; ++frame) {
    std::ranges::replace(frame->tracks, track.id, no_track);
  }
}

void Tracker::finish() {
  // A take may be too short to gather the evidence. Then fair matches in all its frames must do.
  constexpr int fair_belief = int(Evidence::disputed) / int(Evidence::fair);
  for (const Track& track : tracks_) {
    const bool is_believed = track.is_believed() || track.belief >= fair_belief * frames_seen_;
    if (!is_believed) give_up(track);
  }
  tracks_.clear();
}

std::optional<TrackedFrame> Tracker::next() {
  if (waiting_.empty()) return std::nullopt;
  const auto holds_it_up = [&](const Track& track) {
    return !track.is_believed() && track.first_frame <= waiting_.front().matched.frame.number;
  };
  if (std::ranges::any_of(tracks_, holds_it_up)) return std::nullopt;

  TrackedFrame decided{{std::move(waiting_.front().matched.frame)}};
  for (std::size_t match = 0; match < waiting_.front().tracks.size(); ++match) {
    if (waiting_.front().tracks[match] == no_track) continue;
    decided.matched.matches.push_back(std::move(waiting_.front().matched.matches[match]));
    decided.tracks.push_back(waiting_.front().tracks[match]);
  }
  waiting_.pop_front();
  return decided;
}

}  // namespace recto
