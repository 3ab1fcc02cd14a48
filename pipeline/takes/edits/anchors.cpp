#include "pipeline/takes/edits/anchors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/stop.hpp"
#include "host/base/units.hpp"

namespace recto {
namespace {

// About a marker's width: more than another calibration moves it, and less than two are apart.
constexpr double usual_within_m = 0.015;
constexpr double least_within_m = 0.0001;  // Well above the rounding of a position in a table.
constexpr double exact_share = 0.02;       // Of `within`. No other track is that close by chance.
constexpr std::size_t most_near = 4, fewest_witnesses = 3;

std::array<double, 3> in_world(const std::array<double, 3>& written, const OutputFrame& output) {
  std::array<double, 3> world = output.origin;
  for (int axis = 0; axis < 3; ++axis) {
    world[output.axes[axis]] += written[axis] / (output.signs[axis] * output.scale);
  }
  return world;
}

double distance_from(const TrackAnchor& anchor, const TrajectorySample& sample,
                     const OutputFrame& output) {
  const auto [x, y, z] = in_world(sample.position, output);
  return std::hypot(x - anchor.position[0], y - anchor.position[1], z - anchor.position[2]);
}

FoundTrack find_by_name(const TrackEditor& tracks, const std::string& name) {
  const std::optional<std::uint32_t> track = tracks.find(name);
  if (!track) return {{}, fmt::format("the take has no track \"{}\". Correct the name.", name)};
  if (!track_number(name)) return {track};
  return {track, fmt::format("it goes to whichever track is called {}, and that can change. Give "
                             "the frame and position of one of its points.",
                             name)};
}

}  // namespace

double metres_per_job_unit(const OutputFrame& output) {
  return metres_per_unit(output.units).value_or(1) * output.scale;
}

Anchors::Anchors(std::span<const TrackEdit> edits, const OutputFrame& output,
                 const SamplesOfFrame& samples_of)
    : usual_within_(usual_within_m / metres_per_job_unit(output)) {
  const auto look_around = [&](const TrackAnchor& anchor) {
    std::vector<Near> all;
    for (const TrajectorySample& sample : samples_of(anchor.frame)) {
      all.push_back({distance_from(anchor, sample, output), sample.marker});
    }
    std::ranges::sort(all, {}, [](const Near& at) { return std::pair(at.distance, at.source); });
    near_[&anchor].assign(all.begin(), all.begin() + std::min(std::ssize(all), long{most_near}));
  };
  for (const TrackEdit& edit : edits) {
    throw_if_stopped();
    for (const std::optional<TrackAnchor>& end : edit.ends) {
      if (end) look_around(*end);
    }
    for (const AnchoredTrack* wanted : {&edit.track, &edit.to}) {
      if (!wanted->anchor) continue;
      look_around(*wanted->anchor);
      const std::vector<Near>& near = near_.at(&*wanted->anchor);
      const double share = near.empty() ? INFINITY : near[0].distance / within(edit);
      if (share > exact_share) ++(share <= 1 ? moved_ : lost_);
    }
  }
}

std::vector<std::uint32_t> Anchors::sources() const {
  std::vector<std::uint32_t> sources;
  for (const auto& [anchor, points] : near_) {
    for (const Near& point : points) sources.push_back(point.source);
  }
  return sources;
}

FoundTrack Anchors::find(const TrackEditor& tracks, const TrackEdit& edit,
                         const AnchoredTrack& wanted) const {
  if (!wanted.anchor) return find_by_name(tracks, wanted.name);
  const std::int64_t frame = wanted.anchor->frame;
  const std::vector<Near>& near = near_.at(&*wanted.anchor);
  const auto owner = [&](const Near& point) { return tracks.owner(point.source, frame); };
  const auto name = [&](const Near& point) {
    return owner(point) == TrackEditor::deleted ? "a deleted track" : tracks.name(owner(point));
  };
  const auto missed = [&](const std::string& why) {
    return FoundTrack{
        {},
        fmt::format("where {} was in frame {}, {}. Make the edit again, or remove it.", wanted.name,
                    frame, why)};
  };
  if (near.empty()) return missed("there is no point now");
  const double nearest = near[0].distance, exact = exact_share * within(edit);
  if (nearest > within(edit)) {
    return missed(fmt::format("there is no point within {:.3g}; the nearest is {}, {:.3g} away",
                              within(edit), name(near[0]), nearest));
  }
  for (const Near& point : near) {
    if (point.distance <= nearest + exact && name(point) == wanted.name) return {owner(point)};
  }
  if (near.size() > 1 && near[1].distance <= 2 * nearest + exact) {
    return missed(fmt::format("there are now both {} and {}", name(near[0]), name(near[1])));
  }
  const std::string found = name(near[0]);
  // What the edit asks for has come about without it.
  const bool unites = edit.kind == TrackEditKind::name || edit.kind == TrackEditKind::join;
  if (unites && !track_number(found) && found == edit.to.name) return {owner(near[0])};
  // Only numbers come and go. A name says that the track is not what the user saw.
  if (!track_number(wanted.name) || !track_number(found)) {
    return missed(fmt::format("there is now {}", found));
  }
  if (nearest <= exact || (moved_ > lost_ && moved_ >= fewest_witnesses)) return {owner(near[0])};
  if (moved_ <= lost_) {
    return missed(fmt::format(
        "there is now {}, perhaps by chance, as most edits have lost their points", found));
  }
  return {owner(near[0]),
          fmt::format("{} is taken to be {} now, which is {:.3g} from its place in frame {}. Check "
                      "that in the studio.",
                      wanted.name, found, nearest, frame)};
}

std::string Anchors::objection_to(const TrackEdit& edit, const TrackPieces& pieces) const {
  for (const std::optional<TrackAnchor>& end : edit.ends) {
    if (!end) continue;
    const TrackPieces there = pieces_within(pieces, {end->frame, end->frame});
    if (there.empty()) continue;
    const std::vector<Near>& near = near_.at(&*end);
    const auto own = std::ranges::find(near, there[0].source, &Near::source);
    if (own != near.end() && own->distance <= std::max(within(edit), usual_within_)) continue;
    return fmt::format(
        "its track is now elsewhere in frame {}, so it may follow another marker there. Make the "
        "edit again, or remove it.",
        end->frame);
  }
  return "";
}

PlacedAnchor place_anchor(const TrackPieces& pieces, const OutputFrame& output,
                          const SamplesOfFrame& samples_of) {
  const TrackPiece longest =
      std::ranges::max(pieces, {}, [](const TrackPiece& piece) { return piece.frames.count(); });
  const std::int64_t frame = longest.frames.first + longest.frames.count() / 2;
  const auto anchor_at = [&](std::uint32_t source, std::int64_t at) {
    const std::vector<TrajectorySample> samples = samples_of(at);
    const auto own = std::ranges::find(samples, source, &TrajectorySample::marker);
    return TrackAnchor{at, in_world(own->position, output)};
  };
  const double unit_m = metres_per_job_unit(output);
  PlacedAnchor placed{anchor_at(longest.source, frame),
                      usual_within_m / unit_m,
                      {anchor_at(pieces.front().source, pieces.front().frames.first),
                       anchor_at(pieces.back().source, pieces.back().frames.last)}};
  // If this point vanishes, as a ghost beside a marker may, its neighbour must be out of reach.
  for (const TrajectorySample& other : samples_of(frame)) {
    if (other.marker == longest.source) continue;
    placed.within = std::min(placed.within, distance_from(placed.anchor, other, output) / 3);
  }
  placed.within = std::max(placed.within, least_within_m / unit_m);
  return placed;
}

}  // namespace recto
