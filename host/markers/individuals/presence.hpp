// When each camera shows each individual, as its pieces are given out.
#pragma once

#include "host/markers/individuals/cast.hpp"

namespace recto::identity {

class TickSet {
 public:
  void add(FrameSpan ticks);
  [[nodiscard]] std::int64_t count_in(const FrameSpan& ticks) const;

 private:
  std::map<std::int64_t, std::int64_t> firsts_;  // Of runs that do not touch, by their last ticks.
};

class Presence {
 public:
  explicit Presence(const Cast& cast) : cast_(cast) {}

  // Does nothing to a piece that has an individual.
  void give(Piece& piece, int individual);

  // Whether these pieces of one camera are seen beside the individual, and so are another's. An
  // overlap of a few ticks proves nothing, since a piece may have gaps.
  [[nodiscard]] bool excludes(std::span<const Piece> pieces, int individual) const;

  // Gives it all the pieces that have none, unless it is excluded.
  bool offer(std::span<Piece> pieces, int individual);

 private:
  const Cast& cast_;
  std::map<std::pair<int, int>, TickSet> seen_;  // By camera and individual.
};

// Each one's pieces, the tracklet with most frames first.
[[nodiscard]] std::vector<std::span<Piece>> tracklets_of(std::span<Piece> pieces);

[[nodiscard]] std::int64_t frames_of(std::span<const Piece> pieces);

}  // namespace recto::identity
