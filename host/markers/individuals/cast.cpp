#include "host/markers/individuals/cast.hpp"

#include <algorithm>
#include <numeric>

#include "host/markers/individuals/rejoining.hpp"
#include "host/markers/unlabelled/assignment.hpp"

namespace recto::identity {
namespace {

bool is_shared(LabelKind kind) { return kind != LabelKind::place && kind != LabelKind::stray; }

// Of two cameras that contradict each other throughout, the first is right.
double vote_of(int camera) { return 1 - 1e-6 * camera; }

std::vector<LabelVotes> count_votes(const Scene& scene, const Tracking& tracking,
                                    const std::vector<bool>& fits) {
  std::vector<LabelVotes> votes(tracking.tracks.size());
  for (const Piece& piece : tracking.pieces) {
    if (piece.track == nobody || !fits[piece.camera]) continue;
    votes[piece.track].detections += piece.frames;
    if (scene.labels[piece.label] == LabelKind::place) continue;
    votes[piece.track].shares[{piece.camera, piece.label}] += double(piece.frames);
  }
  for (LabelVotes& own : votes) {
    std::map<int, double> of_labels;
    for (auto& [key, share] : own.shares) {
      share /= double(own.detections);
      of_labels[key.second] += share * vote_of(key.first);
    }
    for (const auto& [label, share] : of_labels) {
      if (share > own.leading_share) own.leader = label, own.leading_share = share;
    }
  }
  return votes;
}

bool labels_agree(const Scene& scene, std::span<const LabelVotes> votes) {
  constexpr double least_share = 0.98;
  double agreeing = 0, all = 0;
  for (const LabelVotes& own : votes) {
    all += double(own.detections);
    if (own.leader == nobody || !is_shared(scene.labels[own.leader])) continue;
    agreeing += own.leading_share * double(own.detections);
  }
  return agreeing > least_share * all;
}

void give_tracks_their_labels(const Scene& scene, const Tracking& tracking,
                              std::span<const LabelVotes> votes, Cast& cast) {
  for (std::size_t track = 0; track < votes.size(); ++track) {
    const LabelVotes& own = votes[track];
    const std::int64_t frames = tracking.tracks[track].frames_with(0);
    const auto named =
        std::ranges::lower_bound(cast.individuals, own.leader, {}, &Individual::label);
    if (named == cast.individuals.end() || named->label != own.leader) continue;
    const bool is_vouched_for = scene.labels[own.leader] == LabelKind::object;
    if (own.leading_share <= 0.5 && !(is_vouched_for && frames >= solid_frames)) continue;
    cast.of_tracks[track] = int(named - cast.individuals.begin());
    named->frames += frames;
  }
}

// Three, if anyone is seen by so many for more than a moment, and more in a large rig.
std::size_t enough_views_in(const Tracking& tracking) {
  const std::vector<std::int64_t>& frames = tracking.frames_by_most_views;
  const std::int64_t all = std::accumulate(frames.begin() + 2, frames.end(), std::int64_t{0});
  constexpr std::int64_t moment_frames = 30;
  std::size_t usual = frames.size() - 1;
  for (std::int64_t seen = frames[usual]; 4 * seen < all && seen < moment_frames;)
    seen += frames[--usual];
  return std::max(std::min<std::size_t>(usual, 3), (usual + 2) / 3);
}

std::vector<bool> choose_individuals(std::span<const Subject> subjects, std::optional<int> count) {
  constexpr std::int64_t long_enough_frames = 120;
  std::vector<int> best_first(subjects.size());
  std::iota(best_first.begin(), best_first.end(), 0);
  std::ranges::stable_sort(best_first, std::greater(), [&](int at) {
    // With a count, many frames in two cameras outweigh a moment in all.
    return 4 * subjects[at].well_seen_frames + (count ? subjects[at].frames : 0);
  });
  std::vector<bool> is_chosen(subjects.size());
  for (int rank = 0; rank < std::ssize(subjects); ++rank) {
    const Subject &own = subjects[best_first[rank]], &best = subjects[best_first[0]];
    const bool is_well_seen = 4 * own.well_seen_frames >= best.well_seen_frames ||
                              own.well_seen_frames >= long_enough_frames;
    const bool is_named = own.personal_label != nobody && own.frames >= solid_frames;
    is_chosen[best_first[rank]] = count ? rank < *count : is_well_seen || is_named;
  }
  return is_chosen;
}

Bystander bystander_of(const Subject& subject, std::span<const Track> tracks) {
  std::map<std::size_t, std::int64_t> frames_by_views;
  for (const int track : subject.tracks) {
    const std::vector<std::int64_t>& own = tracks[track].frames_by_views;
    for (std::size_t views = 2; views < own.size(); ++views) frames_by_views[views] += own[views];
  }
  const auto frames = [](const auto& entry) { return entry.second; };
  return {{tracks[subject.tracks.front()].frames.first, tracks[subject.tracks.back()].frames.last},
          subject.frames,
          std::ranges::max_element(frames_by_views, {}, frames)->first};
}

// Each gets the name that most of its detections bear, unless another has a better claim to it.
void name_individuals(const Scene& scene, std::span<const LabelVotes> votes, Cast& cast) {
  std::map<std::pair<int, int>, double> claims;
  for (std::size_t track = 0; track < votes.size(); ++track) {
    if (cast.of_tracks[track] == nobody) continue;
    for (const auto& [key, share] : votes[track].shares) {
      claims[{cast.of_tracks[track], key.second}] +=
          share * double(votes[track].detections) * vote_of(key.first);
    }
  }
  std::vector<Offer> offers;
  for (const auto& [key, claim] : claims) offers.push_back({key.first, key.second, claim});
  for (const Offer& deal : choose_offers(offers, int(scene.labels.size()))) {
    cast.individuals[deal.row].label = deal.column;
  }
}

}  // namespace

Cast cast_of_labels(const Scene& scene, const Tracking& tracking) {
  Cast cast{.of_tracks = std::vector(tracking.tracks.size(), nobody), .is_by_labels = true};
  for (int label = 0; label < std::ssize(scene.labels); ++label) {
    if (is_shared(scene.labels[label])) cast.individuals.push_back({label});
  }
  return cast;
}

Cast find_cast(const Scene& scene, const Tracking& tracking, const std::vector<bool>& fits,
               std::optional<int> count) {
  const std::vector<LabelVotes> votes = count_votes(scene, tracking, fits);
  Cast cast = cast_of_labels(scene, tracking);
  const bool is_as_counted = !count || *count == std::ssize(cast.individuals);
  if (std::ranges::count(scene.labels, LabelKind::object) > 0 ||
      (is_as_counted && labels_agree(scene, votes))) {
    give_tracks_their_labels(scene, tracking, votes, cast);
    return cast;
  }
  cast.individuals.clear();
  cast.is_by_labels = false;
  const std::vector<Subject> subjects =
      rejoin_tracks(tracking.tracks, votes, scene.labels, enough_views_in(tracking));
  const std::vector<bool> is_chosen = choose_individuals(subjects, count);
  for (std::size_t at = 0; at < subjects.size(); ++at) {
    const Subject& subject = subjects[at];
    if (!is_chosen[at]) {
      cast.bystanders.push_back(bystander_of(subject, tracking.tracks));
      continue;
    }
    const int individual = int(cast.individuals.size());
    for (const int track : subject.tracks) cast.of_tracks[track] = individual;
    for (const std::int64_t frame : subject.doubtful_frames)
      cast.doubts.push_back({individual, frame});
    cast.individuals.push_back({.frames = subject.frames});
  }
  name_individuals(scene, votes, cast);
  return cast;
}

}  // namespace recto::identity
