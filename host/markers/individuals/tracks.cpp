#include "host/markers/individuals/tracks.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "host/base/parallel.hpp"
#include "host/markers/individuals/space_tracker.hpp"
#include "host/markers/individuals/tracklets.hpp"

namespace recto::identity {
namespace {

// Instants are scored in batches, on all cores. Each is then grouped once those that follow it
// within `grouping_reach` are scored too.
class GroupTracker {
 public:
  GroupTracker(const Scene& scene, const Rig& rig, const Epipolars& epipolars,
               const CameraSurvey& survey)
      : scene_(scene),
        rig_(rig),
        epipolars_(epipolars),
        survey_(survey),
        follower_(scene),
        matched_(scene.cameras.size()),
        matchable_(scene.cameras.size()) {
    found_.frames_by_most_views.resize(scene.cameras.size() + 1);
  }

  void add(Instant& instant) {
    constexpr std::size_t keypoints_in_a_batch = 8192;
    follower_.follow(instant);
    keep_if_sampled(instant);
    for (const Detection& seen : instant.detections) waiting_keypoints_ += seen.keypoints.size();
    waiting_.push_back(std::move(instant));
    if (waiting_keypoints_ >= keypoints_in_a_batch) score_waiting();
  }

  Tracking finish() {
    score_waiting();
    while (next_ < window_.size()) group_next();
    std::ranges::stable_sort(found_.pieces, {}, &Piece::tracklet);
    for (std::size_t camera = 0; camera < matched_.size(); ++camera) {
      found_.matched_shares.push_back(matched_[camera] / std::max(matchable_[camera], 1.0));
    }
    return std::move(found_);
  }

 private:
  struct OpenTracklet {
    std::size_t piece;
    int track = nobody;  // Its latest.
  };

  void keep_if_sampled(const Instant& instant) {
    constexpr std::size_t most_samples = 128;
    std::vector<Instant>& samples = found_.samples;
    if (instants_++ % sample_stride_ != 0) return;
    samples.push_back(instant);
    if (samples.size() < most_samples) return;
    for (std::size_t at = 1; at < most_samples / 2; ++at) samples[at] = std::move(samples[2 * at]);
    samples.resize(most_samples / 2);
    sample_stride_ *= 2;
  }

  void score_waiting() {
    std::vector<std::optional<ScoredInstant>> scored(waiting_.size());
    for_each_in_parallel(int(scored.size()), [&](int at) {
      scored[at] = score_instant({rig_, std::move(waiting_[at])}, epipolars_, survey_);
    });
    waiting_.clear();
    waiting_keypoints_ = 0;
    for (std::optional<ScoredInstant>& own : scored) {
      window_.push_back(std::move(*own));
      if (window_.size() > next_ + grouping_reach) group_next();
    }
  }

  Precedent precedent_of(const Detection& seen) const {
    Precedent precedent;
    if (const auto open = open_.find(seen.tracklet); open != open_.end()) {
      precedent.of_tracklet = open->second.track;
    }
    if (scene_.labels[seen.label] == LabelKind::place) return precedent;
    const auto known = tracks_of_labels_.find({seen.camera, seen.label});
    if (known != tracks_of_labels_.end()) precedent.of_label = known->second;
    precedent.name = seen.label;
    return precedent;
  }

  void group_next() {
    const InstantRays& seen = window_[next_].seen;
    const Instant& instant = seen.instant;
    std::vector<Precedent> precedents;
    for (const Detection& own : instant.detections) precedents.push_back(precedent_of(own));
    const std::vector<Group> groups = group_detections(window_, next_, precedents);
    std::vector<Posture> poses;
    for (const Group& group : groups)
      poses.push_back(pose_of(group, seen, survey_.typical_miss_px));
    const std::vector<int> of_groups =
        tracker_.follow(instant, groups, std::move(poses), precedents);

    std::vector<int> tracks(instant.detections.size(), nobody);
    std::size_t most_views = 0;
    for (std::size_t at = 0; at < groups.size(); ++at) {
      for (const std::size_t detection : groups[at]) tracks[detection] = of_groups[at];
      if (of_groups[at] != nobody) most_views = std::max(most_views, groups[at].size());
    }
    ++found_.frames_by_most_views[most_views];
    count_matches(instant, tracks);
    for (std::size_t at = 0; at < tracks.size(); ++at) {
      record(instant.detections[at], instant.tick, tracks[at]);
    }
    std::erase_if(open_, [&](const auto& entry) {
      return instant.tick - found_.pieces[entry.second.piece].ticks.last > tracklet_patience;
    });
    if (++next_ > grouping_reach) window_.pop_front(), --next_;
  }

  void count_matches(const Instant& instant, std::span<const int> tracks) {
    std::vector<int> counts(matched_.size());
    for (std::size_t at = 0; at < tracks.size(); ++at) {
      ++counts[instant.detections[at].camera];
      matched_[instant.detections[at].camera] += tracks[at] != nobody;
    }
    std::vector<int> sorted = counts;
    std::ranges::nth_element(sorted, sorted.begin() + 1, std::greater());
    for (std::size_t camera = 0; camera < counts.size(); ++camera) {
      matchable_[camera] += std::min(counts[camera], sorted[1]);
    }
  }

  void record(const Detection& seen, std::int64_t tick, int track) {
    std::vector<Piece>& pieces = found_.pieces;
    const bool is_named = scene_.labels[seen.label] != LabelKind::place;
    const auto [entry, is_new] = open_.try_emplace(seen.tracklet);
    OpenTracklet& open = entry->second;
    const auto is_continued = [&](const Piece& piece) {
      return piece.track == track && (is_named ? piece.label == seen.label
                                               : scene_.labels[piece.label] == LabelKind::place);
    };
    if (is_new || !is_continued(pieces[open.piece])) {
      open.piece = pieces.size();
      pieces.push_back(
          {seen.camera, seen.label, seen.tracklet, track, {tick, tick}, 0, seen.outline});
    }
    Piece& piece = pieces[open.piece];
    piece.ticks.last = tick, piece.end = seen.outline, ++piece.frames;
    if (track == nobody) return;
    open.track = track;
    if (is_named) tracks_of_labels_[{seen.camera, seen.label}] = track;
  }

  const Scene& scene_;
  const Rig& rig_;
  const Epipolars& epipolars_;
  const CameraSurvey& survey_;
  Tracking found_;
  TrackletFollower follower_;
  SpaceTracker tracker_{found_.tracks};
  std::vector<Instant> waiting_;
  std::size_t waiting_keypoints_ = 0;
  std::deque<ScoredInstant> window_;
  std::size_t next_ = 0;  // The place in it of the instant that is to be grouped.
  std::map<int, OpenTracklet> open_;
  std::map<std::pair<int, int>, int> tracks_of_labels_;  // By camera and label.
  std::vector<double> matched_, matchable_;
  std::uint64_t instants_ = 0, sample_stride_ = 1;
};

}  // namespace

std::int64_t Track::frames_with(std::size_t least_views) const {
  const auto first = frames_by_views.begin() + std::min(least_views, frames_by_views.size());
  return std::accumulate(first, frames_by_views.end(), std::int64_t{0});
}

const Piece& Tracking::piece_of(const Detection& detection, const Instant& instant) const {
  return *std::ranges::lower_bound(
      pieces, std::pair(detection.tracklet, instant.tick), {},
      [](const Piece& piece) { return std::pair(piece.tracklet, piece.ticks.last); });
}

Tracking track_groups(const Scene& scene, const Rig& rig, const Epipolars& epipolars,
                      const CameraSurvey& survey) {
  GroupTracker tracker(scene, rig, epipolars, survey);
  scene.read(all_frames, survey.lags, [&](Instant& instant) { tracker.add(instant); });
  return tracker.finish();
}

}  // namespace recto::identity
