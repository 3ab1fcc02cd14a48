#include "host/markers/individuals/presence.hpp"

#include <algorithm>

#include "host/markers/individuals/tracklets.hpp"

namespace recto::identity {

void TickSet::add(FrameSpan ticks) {
  auto run = firsts_.lower_bound(ticks.first - 1);
  for (; run != firsts_.end() && run->second <= ticks.last + 1; run = firsts_.erase(run)) {
    ticks = {std::min(ticks.first, run->second), std::max(ticks.last, run->first)};
  }
  firsts_.emplace_hint(run, ticks.last, ticks.first);
}

std::int64_t TickSet::count_in(const FrameSpan& ticks) const {
  std::int64_t count = 0;
  for (auto run = firsts_.lower_bound(ticks.first);
       run != firsts_.end() && run->second <= ticks.last; ++run) {
    count += std::min(ticks.last, run->first) - std::max(ticks.first, run->second) + 1;
  }
  return count;
}

void Presence::give(Piece& piece, int individual) {
  if (piece.individual != nobody) return;
  piece.individual = individual;
  seen_[{piece.camera, individual}].add(piece.ticks);
}

bool Presence::excludes(std::span<const Piece> pieces, int individual) const {
  const auto seen = seen_.find({pieces[0].camera, individual});
  if (seen == seen_.end()) return false;
  std::int64_t shared = 0;
  for (const Piece& piece : pieces) {
    const bool is_namesake =
        cast_.is_by_labels && piece.label == cast_.individuals[individual].label;
    if (piece.individual == individual || is_namesake) continue;
    shared += seen->second.count_in(piece.ticks);
    if (shared > tracklet_patience) return true;
  }
  return false;
}

bool Presence::offer(std::span<Piece> pieces, int individual) {
  if (excludes(pieces, individual)) return false;
  for (Piece& piece : pieces) give(piece, individual);
  return true;
}

std::int64_t frames_of(std::span<const Piece> pieces) {
  std::int64_t frames = 0;
  for (const Piece& piece : pieces) frames += piece.frames;
  return frames;
}

std::vector<std::span<Piece>> tracklets_of(std::span<Piece> pieces) {
  std::vector<std::pair<std::int64_t, std::span<Piece>>> counted;
  for (auto first = pieces.begin(); first != pieces.end();) {
    const auto past =
        std::ranges::upper_bound(first, pieces.end(), first->tracklet, {}, &Piece::tracklet);
    counted.emplace_back(frames_of({first, past}), std::span(first, past));
    first = past;
  }
  std::ranges::stable_sort(counted, std::greater(), [](const auto& own) { return own.first; });
  std::vector<std::span<Piece>> tracklets;
  for (const auto& [frames, tracklet] : counted) tracklets.push_back(tracklet);
  return tracklets;
}

}  // namespace recto::identity
