// Stretches of tracks, each of which shows one marker as far as is known.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "host/markers/labels/marker_set.hpp"

namespace recto::labels {

struct Piece {
  std::uint32_t track = 0;
  int first = 0;               // Frames count from 0.
  std::span<const Spot> path;  // Seen at both ends.
  int label = no_label;
  bool is_disputed = false;  // It must stay without one.

  int length() const { return int(path.size()); }
  int last() const { return first + length() - 1; }
  Spot at(int frame) const {
    return frame >= first && frame <= last() ? path[frame - first] : unseen();
  }
  // Up to `count` frames, spread evenly over those from `from` to `to`, in which it is seen.
  [[nodiscard]] std::vector<int> sample(int count, int from, int to) const;
  // Without unseen ends, so it may be empty.
  [[nodiscard]] Piece part(int from, int to) const;
};

// Cuts a whole track where it was long unseen, and where it leaps by over `leap`.
void cut_at_breaks(const Piece& track, float leap, std::vector<Piece>& pieces);

// At its most abrupt step that is not near an end.
[[nodiscard]] std::array<Piece, 2> halves_of(const Piece& piece);

// For each frame, the summed weights of the pieces that are seen in it.
[[nodiscard]] std::vector<float> weigh_frames(std::span<const Piece> pieces, int frames,
                                              const std::function<float(const Piece&)>& weight_of);

// That `later` goes on where `earlier` left off, for markers about `spacing` apart.
[[nodiscard]] float continuity_evidence(const Piece& earlier, const Piece& later, float spacing);

// Which piece has each label in each frame.
class Roster {
 public:
  Roster(int labels, int frames) : labels_(labels), holders_(std::size_t(labels) * frames) {}

  int frames() const { return int(holders_.size()) / labels_; }
  void clear() { std::ranges::fill(holders_, nullptr); }
  const Piece* holder(int label, int frame) const { return holders_[place(label, frame)]; }
  Spot at(int label, int frame) const {
    const Piece* piece = holder(label, frame);
    return piece ? piece->path[frame - piece->first] : unseen();
  }
  // The first holder from frame `from` to `to`, which may run backwards and past the ends.
  [[nodiscard]] const Piece* first_holder(int label, int from, int to) const;
  // Gives it the label, unless another has that in one of its frames. It must stay where it is.
  bool enter(Piece& piece, int label);

 private:
  std::size_t place(int label, int frame) const { return std::size_t(label) * frames_ + frame; }

  int labels_;
  std::vector<const Piece*> holders_;
  int frames_ = frames();
};

}  // namespace recto::labels
