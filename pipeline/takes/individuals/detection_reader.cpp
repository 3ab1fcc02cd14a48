#include "pipeline/takes/individuals/detection_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"

namespace recto {
namespace {

struct ObservationKey {
  std::int64_t frame;
  std::uint64_t camera_and_owner;
  std::uint32_t row, part, place;

  auto of_detection() const { return std::tie(frame, camera_and_owner, row); }
  auto operator<=>(const ObservationKey&) const = default;
};

}  // namespace

DetectionReader::DetectionReader(const Take& take, const Recording& recording,
                                 const TakeBudget& budget)
    : take_(take),
      store_(recording.store),
      roster_(*recording.roster),
      at_once_(budget.parts_at_once),
      ranges_(store_.cut_into_chunks(TakeBudget::chunk_length)) {
  ranges_.front().first = identity::all_frames.first;
  ranges_.back().last = identity::all_frames.last;
}

void DetectionReader::read(FrameSpan frames, std::span<const std::int64_t> lags,
                           const std::function<void(ObservedInstant&)>& visit) const {
  std::span<const FrameRange> unread(
      std::ranges::lower_bound(ranges_, frames.first, {}, &FrameRange::last),
      std::ranges::upper_bound(ranges_, std::max(frames.first, frames.last), {},
                               &FrameRange::first));
  while (!unread.empty() && frames.first <= frames.last) {
    throw_if_stopped();
    std::vector<Chunk> chunks(std::min(at_once_, unread.size()));
    for_each_in_parallel(int(chunks.size()), [&](int at) {
      chunks[at] = chunk_of(
          {std::max(unread[at].first, frames.first), std::min(unread[at].last, frames.last)}, lags);
    });
    for (Chunk& chunk : chunks) std::ranges::for_each(chunk.instants, std::cref(visit));
    unread = unread.subspan(chunks.size());
  }
}

std::vector<Observation> DetectionReader::load(FrameRange frames,
                                               std::span<const std::int64_t> lags) const {
  std::vector<Observation> all;
  for (const std::int64_t lag : std::set(lags.begin(), lags.end())) {
    std::vector<Observation> found = store_.load({frames.first + lag, frames.last + lag});
    std::erase_if(found, [&](const Observation& seen) { return lags[seen.camera] != lag; });
    if (all.empty()) all.swap(found);
    all.insert(all.end(), found.begin(), found.end());
  }
  return all;
}

DetectionReader::Chunk DetectionReader::chunk_of(FrameRange frames,
                                                 std::span<const std::int64_t> lags) const {
  const std::vector<Observation> loaded = load(frames, lags);
  std::vector<ObservationKey> keys;
  keys.reserve(loaded.size());
  for (const Observation& seen : loaded) {
    const auto [owner, part] = roster_.roles[seen.marker];
    const bool is_by_row =
        owner != Roster::no_owner && roster_.owners[owner].naming == Roster::Naming::by_row;
    keys.push_back({seen.frame - lags[seen.camera], std::uint64_t{seen.camera} << 32 | owner,
                    is_by_row ? seen.line : 0, part, std::uint32_t(keys.size())});
  }
  std::ranges::sort(keys);
  Chunk chunk;
  chunk.observations.reserve(keys.size());
  for (const ObservationKey& key : keys) chunk.observations.push_back(loaded[key.place]);
  std::vector<std::span<const Observation>> owners;
  for (std::size_t first = 0, past = 1; past <= keys.size(); ++past) {
    if (past < keys.size() && keys[past].of_detection() == keys[first].of_detection()) continue;
    owners.emplace_back(&chunk.observations[first], past - first);
    if (past == keys.size() || keys[past].frame != keys[first].frame) {
      chunk.instants.push_back(instant_of(keys[first].frame, owners));
      owners.clear();
    }
    first = past;
  }
  return chunk;
}

ObservedInstant DetectionReader::instant_of(
    std::int64_t frame, std::span<const std::span<const Observation>> owners) const {
  constexpr double farthest_px = 1e7;
  const auto min_confidence = float(take_.settings.min_confidence);
  ObservedInstant found{.instant = {frame}};
  std::vector<std::pair<identity::Detection, std::span<const Observation>>> detections;
  for (const std::span<const Observation> views : owners) {
    const std::uint32_t owner = roster_.roles[views[0].marker].owner;
    identity::Detection detection{views[0].camera, int(owner)};
    detection.keypoints.reserve(views.size());
    for (const Observation& seen : views) {
      if (seen.confidence < min_confidence) continue;
      if (!(std::abs(seen.x_px) + std::abs(seen.y_px) < farthest_px)) continue;
      detection.keypoints.push_back(
          {roster_.roles[seen.marker].part, float(seen.x_px), float(seen.y_px)});
    }
    if (owner == Roster::no_owner || detection.keypoints.empty()) {
      found.others.push_back(views);
      continue;
    }
    detection.outline = identity::outline_of(detection.keypoints);
    detections.emplace_back(std::move(detection), views);
  }
  if (detections.size() > most_detections_at_once) {
    const Observation& seen = detections.back().second[0];
    throw Error(
        {take_.sources[seen.source].path, seen.line},
        fmt::format("the cameras show {} individuals in all in frame {}, and the limit is {}",
                    detections.size(), seen.frame, most_detections_at_once),
        "Remove false detections, or raise `min_confidence`.");
  }
  // Not by the order of their rows.
  std::ranges::sort(detections, {}, [](const auto& entry) {
    const identity::Detection& own = entry.first;
    return std::tie(own.camera, own.label, own.outline.x_px, own.outline.y_px);
  });
  for (auto& [detection, views] : detections) {
    found.instant.detections.push_back(std::move(detection));
    found.of_detections.push_back(views);
  }
  return found;
}

}  // namespace recto
