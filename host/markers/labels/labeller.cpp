#include "host/markers/labels/labeller.hpp"

#include <algorithm>

#include "host/base/stop.hpp"
#include "host/markers/labels/frame_search.hpp"
#include "host/markers/labels/key_frames.hpp"
#include "host/markers/labels/piece_labels.hpp"

namespace recto::labels {
namespace {

// Spreads the first labels over all pieces.
class Labeller {
 public:
  Labeller(const MarkerSet& set, std::vector<Piece> pieces, int frames, const Reading& reading)
      : set_(set), pieces_(std::move(pieces)), roster_(set.size(), frames) {
    for (const auto& [place, label] : reading) {
      Piece& piece = pieces_[place];
      if (piece.label == no_label && !piece.is_disputed) roster_.enter(piece, label);
    }
  }

  std::span<const Piece> pieces() const { return pieces_; }

  // Returns the evidence for all the labels, summed over their frames.
  float complete(const MarkerSet& set) {
    const float evidence = settle(set);
    return search_unlabelled(set) ? settle(set) : evidence;
  }

  // Only what the trial itself has vouched for teaches the set how it is worn now.
  std::vector<Piece> finish() && {
    constexpr int most_rounds = 3;
    replace(cut_at_misfits(set_, pieces_, roster_));
    complete(set_);
    for (int round = 0; round < most_rounds; ++round) {
      throw_if_stopped();
      const MarkerSet worn = set_.adapted_to(postures());
      const int before = labelled_frames();
      if (round > 0) halve_unlabelled();
      replace(cut_at_misfits(worn, pieces_, roster_));
      complete(worn);
      if (round > 0 && labelled_frames() <= before) break;
    }
    return std::move(pieces_);
  }

 private:
  float settle(const MarkerSet& set) {
    constexpr int most_passes = 3;
    Relabelling pass;
    for (int passes = 0; passes < most_passes; ++passes) {
      pass = relabel(set, pieces_, roster_);
      if (pass.changes == 0) break;
    }
    return pass.evidence;
  }

  // Markers that come back into view together can only be told apart together.
  bool search_unlabelled(const MarkerSet& set) {
    constexpr int most_searches = 48;
    std::vector<bool> was_searched(pieces_.size());
    bool has_found = false;
    for (int search = 0; search < most_searches; ++search) {
      const std::vector<float> weights =
          weigh_frames(pieces_, roster_.frames(), [&](const Piece& piece) {
            const bool is_open = piece.label == no_label && !was_searched[&piece - pieces_.data()];
            return is_open ? std::sqrt(float(piece.length())) : 0;
          });
      const auto heaviest = std::ranges::max_element(weights);
      if (*heaviest < 3) break;
      const int frame = int(heaviest - weights.begin());
      for (const auto& [piece, label] : search_frame(set, pieces_, frame).labels) {
        has_found |= !pieces_[piece].is_disputed && roster_.enter(pieces_[piece], label);
      }
      for (std::size_t place = 0; place < pieces_.size(); ++place) {
        if (is_seen(pieces_[place].at(frame))) was_searched[place] = true;
      }
    }
    return has_found;
  }

  // A piece that slid from one marker to another fits neither.
  void halve_unlabelled() {
    constexpr int shortest = 40;
    std::vector<Piece> parts;
    for (const Piece& piece : pieces_) {
      if (piece.label != no_label || piece.length() < shortest) {
        parts.push_back(piece);
      } else {
        std::ranges::copy(halves_of(piece), std::back_inserter(parts));
      }
    }
    replace(std::move(parts));
  }

  void replace(std::vector<Piece> pieces) {
    pieces_ = std::move(pieces);
    roster_.clear();
    for (Piece& piece : pieces_) {
      if (piece.label != no_label) roster_.enter(piece, piece.label);
    }
  }

  int labelled_frames() const {
    int frames = 0;
    for (const Piece& piece : pieces_) frames += piece.label == no_label ? 0 : piece.length();
    return frames;
  }

  std::vector<Posture> postures() const {
    constexpr int most_postures = 128;
    std::vector<Posture> found;
    for (int frame = 0; frame < roster_.frames(); frame += roster_.frames() / most_postures + 1) {
      Posture& posture = found.emplace_back();
      for (int label = 0; label < set_.size(); ++label) posture.push_back(roster_.at(label, frame));
    }
    return found;
  }

  const MarkerSet& set_;
  std::vector<Piece> pieces_;
  Roster roster_;
};

// Each is carried through. Pieces that a nearly as good one labels otherwise become disputed.
Reading best_of(std::span<const Reading> readings, const MarkerSet& set, std::vector<Piece>& pieces,
                int frames) {
  constexpr float nearly = 0.93F;
  std::vector<float> evidence;
  std::vector<std::vector<Piece>> outcomes;
  for (const Reading& reading : readings) {
    Labeller trial(set, pieces, frames, reading);
    evidence.push_back(trial.complete(set));
    outcomes.emplace_back(trial.pieces().begin(), trial.pieces().end());
  }
  const std::size_t best = std::ranges::max_element(evidence) - evidence.begin();
  for (std::size_t other = 0; other < outcomes.size(); ++other) {
    if (evidence[other] < nearly * evidence[best]) continue;
    for (std::size_t place = 0; place < pieces.size(); ++place) {
      const int label = outcomes[other][place].label;
      pieces[place].is_disputed |= label != no_label && label != outcomes[best][place].label;
    }
  }
  return readings[best];
}

}  // namespace

Labelling label_tracks(const MarkerSet& set, std::span<const Piece> tracks, int frames) {
  std::vector<Piece> pieces;
  Reading carried;
  for (const Piece& track : tracks) {
    if (track.label != no_label) carried.emplace_back(pieces.size(), track.label);
    cut_at_breaks(track, std::min(0.18F * set.spacing(), 0.012F * set.extent()), pieces);
  }
  for (Piece& piece : pieces) piece.label = no_label;

  auto [is_worn_differently, readings] = read_key_frames(set, pieces, frames);
  const MarkerSet worn = is_worn_differently ? set.loosened() : set;
  Reading reading;
  if (!readings.empty()) {
    reading = readings.size() == 1 ? readings[0] : best_of(readings, worn, pieces, frames);
  }
  reading.insert(reading.begin(), carried.begin(), carried.end());
  if (reading.empty()) return {std::move(pieces)};
  return {Labeller(worn, std::move(pieces), frames, reading).finish(), is_worn_differently};
}

}  // namespace recto::labels
