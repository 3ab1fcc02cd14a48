#include "host/markers/individuals/handing_on.hpp"

#include <algorithm>
#include <utility>

#include "host/markers/individuals/tracklets.hpp"

namespace recto::identity {
namespace {

// In sizes of the body.
double jump_between(const Outline& one, const Outline& other) {
  constexpr float least_size_px = 30;
  return one.distance_px(other) / std::max({one.size_px, other.size_px, least_size_px});
}

bool jumps(const Piece& before, const Piece& after) {
  return after.ticks.first - before.ticks.last <= tracklet_patience &&
         jump_between(before.end, after.start) > 2;
}

}  // namespace

int HandingOn::individual_of_track(const Piece& piece) const {
  return piece.track == nobody ? nobody : cast_.of_tracks[piece.track];
}

// It has no individual yet, and is not known to be a bystander.
bool HandingOn::is_open(const Piece& piece) const {
  return piece.individual == nobody &&
         (piece.track == nobody || individual_of_track(piece) != nobody ||
          tracking_.tracks[piece.track].frames_with(0) < solid_frames ||
          scene_.labels[piece.label] == LabelKind::object);
}

void HandingOn::by_tracks(std::span<Piece> tracklet) {
  std::map<int, std::int64_t> votes;
  std::int64_t matched = 0;
  for (const Piece& piece : tracklet) {
    if (!is_open(piece) || piece.track != nobody) matched += piece.frames;
    if (const int own = individual_of_track(piece); own != nobody) votes[own] += piece.frames;
  }
  if (votes.empty()) return;
  const auto [leader, lead] =
      *std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; });
  // Where most of it fits nobody, its few matches may be chance.
  const bool is_matched = 2 * matched >= frames_of(tracklet);
  for (Piece& piece : tracklet) {
    const int own = individual_of_track(piece);
    if (own == nobody || piece.individual != nobody || presence_.excludes({&piece, 1}, own))
      continue;
    if (!is_matched && piece.frames < solid_frames && own != leader) continue;
    presence_.give(piece, own);
    piece.is_proven = true;
  }
  if (is_matched || lead >= solid_frames || 10 * lead >= frames_of(tracklet)) fill_gaps(tracklet);
}

void HandingOn::fill_gaps(std::span<Piece> tracklet) {
  const auto opens = [&](const Piece& piece) { return is_open(piece); };
  for (auto first = tracklet.begin(); first != tracklet.end();) {
    first = std::find_if(first, tracklet.end(), opens);
    const auto past = std::find_if_not(first, tracklet.end(), opens);
    if (first == past || past - first == std::ssize(tracklet)) return;
    // At an end of the tracklet, the piece on the other side decides alone.
    const int before = (first == tracklet.begin() ? *past : first[-1]).individual;
    const int after = past == tracklet.end() ? before : past->individual;
    if (before != nobody && before == after) presence_.offer({first, past}, before);
    first = past;
  }
}

void HandingOn::by_labels(const std::vector<bool>& fits) {
  std::map<std::pair<int, int>, std::vector<Piece*>> of_labels;
  for (Piece& piece : tracking_.pieces) {
    if (scene_.labels[piece.label] == LabelKind::place) continue;
    of_labels[{piece.camera, piece.label}].push_back(&piece);
  }
  std::map<int, int> bearers;
  for (int at = 0; at < std::ssize(cast_.individuals); ++at)
    bearers[cast_.individuals[at].label] = at;
  for (auto& [key, pieces] : of_labels) {
    std::ranges::stable_sort(pieces, {}, [](const Piece* piece) { return piece->ticks.first; });
    const auto bearer = bearers.find(key.second);
    const bool goes_by_name = bearer != bearers.end() && (cast_.is_by_labels || !fits[key.first]);
    follow_label(pieces, goes_by_name ? bearer->second : nobody);
  }
}

// A tracker that loses its animal gives the label to whatever else it finds. That shows as a jump.
void HandingOn::follow_label(std::span<Piece* const> pieces, int named) {
  constexpr std::int64_t shortest_stranger = 3;
  const auto is_given = [](const Piece* piece) { return piece->individual != nobody; };
  const auto first_given = std::ranges::find_if(pieces, is_given);
  int individual = first_given == pieces.end() ? named : (*first_given)->individual;
  const Piece *own = nullptr, *stranger = nullptr;
  std::map<std::pair<int, int>, bool> verdicts;  // By tracklet and individual.
  const auto excludes = [&](int tracklet) {
    const auto [verdict, is_new] = verdicts.try_emplace({tracklet, individual});
    if (!is_new) return verdict->second;
    const auto all = std::ranges::equal_range(tracking_.pieces, tracklet, {}, &Piece::tracklet);
    return verdict->second = presence_.excludes(all, individual);
  };
  for (Piece* const piece : pieces) {
    if (is_given(piece)) individual = piece->individual;
    if (individual == nobody) continue;
    if (is_open(*piece) && scene_.labels[piece->label] != LabelKind::object) {
      const bool is_astray =
          own && (jumps(*own, *piece) || (stranger && !jumps(*stranger, *piece) &&
                                          jump_between(own->end, piece->start) > 2));
      const bool is_excluded = excludes(piece->tracklet);
      if (is_astray && piece->frames < shortest_stranger && !is_excluded) {
        presence_.give(*piece, individual);  // A wild keypoint or two, which `robust` drops.
        continue;
      }
      if (is_astray || is_excluded) {
        stranger = piece;
        continue;
      }
    }
    if (is_open(*piece)) presence_.give(*piece, individual);
    if (is_given(piece)) own = piece, stranger = nullptr;
  }
}

void HandingOn::by_neighbours(std::span<const std::span<Piece>> tracklets) {
  for (const bool is_forward : {true, false}) {
    follow_neighbours({tracklets.begin(), tracklets.end()}, is_forward);
  }
}

void HandingOn::follow_neighbours(std::vector<std::span<Piece>> tracklets, bool is_forward) {
  constexpr double longest_jump = 1.5;
  constexpr std::int64_t longest_gap = 2 * tracklet_patience;
  // Backwards, time is negated.
  const auto entry_of = [&](std::span<Piece> own) {
    return is_forward ? std::pair(own.front().ticks.first, own.front().start)
                      : std::pair(-own.back().ticks.last, own.back().end);
  };
  std::ranges::stable_sort(tracklets, {}, [&](std::span<Piece> own) {
    return std::pair(own[0].camera, entry_of(own).first);
  });
  std::multimap<std::pair<int, std::int64_t>, const Piece*> exits;  // By camera and tick.
  for (const std::span<Piece> tracklet : tracklets) {
    const int camera = tracklet[0].camera;
    const auto [tick, outline] = entry_of(tracklet);
    exits.erase(exits.begin(), exits.lower_bound({camera, tick - longest_gap}));
    if (std::ranges::all_of(tracklet, [&](const Piece& piece) { return is_open(piece); })) {
      std::multimap<double, int> nearest_first;
      for (auto exit = exits.begin(); exit != exits.end() && exit->first.second < tick; ++exit) {
        const Piece& other = *exit->second;
        const double jump = jump_between(is_forward ? other.end : other.start, outline);
        if (jump < longest_jump) nearest_first.emplace(jump, other.individual);
      }
      for (const auto& [jump, individual] : nearest_first) {
        if (individual == nobody || presence_.offer(tracklet, individual)) break;
      }
    }
    const Piece& last = is_forward ? tracklet.back() : tracklet.front();
    if (last.individual == nobody && last.frames < solid_frames) continue;
    exits.emplace(std::pair(camera, is_forward ? last.ticks.last : -last.ticks.first), &last);
  }
}

void HandingOn::by_elimination(std::span<Piece> tracklet) {
  std::vector<int> possible;
  for (int individual = 0; individual < std::ssize(cast_.individuals); ++individual) {
    if (!presence_.excludes(tracklet, individual)) possible.push_back(individual);
  }
  if (possible.size() == 1) presence_.offer(tracklet, possible[0]);
}

}  // namespace recto::identity
