#include "host/markers/labels/key_frames.hpp"

#include <algorithm>
#include <map>

#include "host/base/parallel.hpp"
#include "host/markers/labels/frame_search.hpp"

namespace recto::labels {
namespace {

// Each starts elsewhere on the body, since any marker may be missing or virtual. The best is first.
std::vector<FrameLabels> search_key_frames(const MarkerSet& set, std::span<const Piece> pieces,
                                           std::span<const float> weights, int count,
                                           int beam_width,
                                           std::span<const std::pair<int, int>> shunned = {}) {
  std::vector<FrameLabels> found(count);
  for_each_in_parallel(count, [&](int key) {
    const auto from = weights.begin() + key * std::ssize(weights) / count;
    const auto to = weights.begin() + (key + 1) * std::ssize(weights) / count;
    const int frame = int(std::max_element(from, to) - weights.begin());
    found[key] = search_frame(set, pieces, frame, {key * set.size() / count, beam_width, shunned});
  });
  std::ranges::stable_sort(found, std::greater(), &FrameLabels::evidence);
  return found;
}

// Searches that mostly agree.
struct Party {
  std::vector<const FrameLabels*> members;
  std::map<int, int> labels;  // By piece, from the best member that has one.

  bool admits(const FrameLabels& one) const {
    int agreement = 0;
    for (const auto& [piece, label] : one.labels) {
      if (labels.contains(piece)) agreement += labels.at(piece) == label ? 1 : -4;
    }
    return agreement >= 0;
  }

  // What most of those say that saw the piece.
  Reading reading(std::span<const Piece> pieces) const {
    std::map<std::pair<int, int>, float> votes;
    const auto weight_of = [&](const FrameLabels* member) {
      return std::pow(member->evidence / members[0]->evidence, 4.0F);
    };
    for (const FrameLabels* member : members) {
      for (const auto& choice : member->labels) votes[choice] += weight_of(member);
    }
    Reading found;
    for (const auto& [choice, weight] : votes) {
      float all = 0;
      for (const FrameLabels* member : members) {
        if (is_seen(pieces[choice.first].at(member->frame))) all += weight_of(member);
      }
      if (weight > 0.6F * all) found.push_back(choice);
    }
    std::ranges::stable_sort(found, std::greater(), [&](const auto& one) { return votes[one]; });
    return found;
  }
};

std::vector<Reading> readings_of(std::span<const FrameLabels> found,
                                 std::span<const Piece> pieces) {
  std::vector<Party> parties;
  for (const FrameLabels& one : found) {
    if (one.evidence < found[0].evidence / 2) break;
    auto party = std::ranges::find_if(parties, [&](const Party& some) { return some.admits(one); });
    if (party == parties.end() && one.evidence < 0.75F * found[0].evidence) continue;
    if (party == parties.end()) party = parties.emplace(party);
    party->members.push_back(&one);
    party->labels.insert(one.labels.begin(), one.labels.end());
  }
  std::vector<Reading> readings;
  for (const Party& party : parties) readings.push_back(party.reading(pieces));
  return readings;
}

}  // namespace

KeyReadings read_key_frames(const MarkerSet& set, std::span<const Piece> pieces, int frames) {
  constexpr int narrow_beam = 100, wide_beam = 1500;
  // For each marker that could be found. Markers worn as in a moving trial give about 6, and those
  // of another set under 1.
  constexpr float ample_evidence = 4, telling_evidence = 3.3F, least_evidence = 1;
  const std::vector<float> weights = weigh_frames(
      pieces, frames, [](const Piece& piece) { return std::log1p(float(piece.length())); });
  const auto has = [&](const FrameLabels& one, float evidence) {
    return one.evidence > evidence * float(std::min(one.points, set.size()));
  };
  std::vector<FrameLabels> found = search_key_frames(set, pieces, weights, 4, narrow_beam);
  if (!has(found[0], ample_evidence + 1) && !has(found[1], ample_evidence)) {
    found = search_key_frames(set, pieces, weights, 8, 2 * narrow_beam);
  }
  KeyReadings result;
  const MarkerSet loose = set.loosened();
  if (!has(found[0], telling_evidence)) {
    const float rival = search_key_frames(loose, pieces, weights, 8, narrow_beam)[0].evidence;
    result.is_worn_differently = found[0].evidence < 1.4F * rival;
    if (result.is_worn_differently) found = search_key_frames(loose, pieces, weights, 8, wide_beam);
  }
  if (!has(found[0], least_evidence)) return {};
  result.readings = readings_of(found, pieces);
  if (!result.is_worn_differently) return result;
  // Anatomy alone barely tells left from right, and every search may have gone the same way.
  found = search_key_frames(loose, pieces, weights, 4, wide_beam, result.readings[0]);
  if (has(found[0], least_evidence)) result.readings.push_back(readings_of(found, pieces)[0]);
  return result;
}

}  // namespace recto::labels
