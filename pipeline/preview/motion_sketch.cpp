#include "pipeline/preview/motion_sketch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "pipeline/json/writer.hpp"

namespace recto {
namespace {

constexpr std::size_t most_tracks = 120, most_visits = 65'536;

// Fewer markers are drawn in more detail.
std::int64_t most_steps(std::size_t markers) {
  constexpr std::int64_t drawn_points = 16'000;
  return std::clamp<std::int64_t>(drawn_points / std::int64_t(markers + 1), 240, 1200);
}

}  // namespace

MotionSketch::MotionSketch(TrajectoryHeader header, const std::array<double, 3>& up)
    : header_(std::move(header)),
      up_(up),
      step_frames_((header_.frames.count() - 1) / most_steps(header_.markers.size()) + 1),
      tracks_(header_.markers.size()),
      errors_((header_.frames.count() - 1) / step_frames_ + 1) {}

void MotionSketch::add(std::span<const TrajectorySample> samples) {
  for (const TrajectorySample& sample : samples) {
    while (visits_ > most_visits + 2 * tracks_.size()) double_steps();
    const int step = int((sample.frame - header_.frames.first) / step_frames_);
    Track& track = tracks_.at(sample.marker);
    if (const auto missed = sample.frame - track.last_frame - 1; track.frames > 0 && missed > 0) {
      ++track.gaps;
      track.longest_gap = std::max(track.longest_gap, missed);
    }
    ++track.frames;
    track.last_frame = sample.frame;
    if (track.visits.empty() || track.visits.back().step != step) {
      track.visits.push_back({step, 0, sample.position});
      ++visits_;
    }
    ++track.visits.back().frames;

    Errors& errors = errors_.at(step);
    ++errors.points;
    if (sample.views == 0 || !std::isfinite(sample.rms_px)) continue;
    ++errors.measured;
    errors.squares_px += sample.rms_px * sample.rms_px;
    errors.worst_px = std::max(errors.worst_px, sample.rms_px);
  }
}

void MotionSketch::double_steps() {
  step_frames_ *= 2;
  visits_ = 0;
  for (Track& track : tracks_) {
    for (const Visit& visit : std::exchange(track.visits, {})) {
      if (track.visits.empty() || track.visits.back().step != visit.step / 2) {
        track.visits.push_back({visit.step / 2, 0, visit.position});
      }
      track.visits.back().frames += visit.frames;
    }
    visits_ += track.visits.size();
  }
  std::vector<Errors> joined((errors_.size() + 1) / 2);
  for (std::size_t step = 0; step < errors_.size(); ++step) {
    const auto& [points, measured, squares_px, worst_px] = errors_[step];
    Errors& sum = joined[step / 2];
    sum = {sum.points + points, sum.measured + measured, sum.squares_px + squares_px,
           std::max(sum.worst_px, worst_px)};
  }
  errors_ = std::move(joined);
}

// Positions are measured from an origin nearby, so that five digits do in any coordinate system.
StoredJson MotionSketch::track_json(std::size_t marker, const std::array<double, 3>& origin) const {
  const Track& track = tracks_[marker];
  std::vector<StoredJson> visits;
  visits.reserve(track.visits.size());
  for (const auto& [step, frames, at] : track.visits) {
    visits.push_back({fmt::format("[{},{},{:.5g},{:.5g},{:.5g}]", step, frames, at[0] - origin[0],
                                  at[1] - origin[1], at[2] - origin[2])});
  }
  JsonObject out;
  out.add("marker", header_.markers[marker]);
  JSON_MEMBERS(out, track, frames, gaps, longest_gap);
  return {out.add("visits", visits).text()};
}

std::string MotionSketch::json() const {
  std::vector<std::size_t> longest(tracks_.size());
  std::iota(longest.begin(), longest.end(), 0);
  std::ranges::stable_sort(longest, std::greater(), [&](auto i) { return tracks_[i].frames; });
  longest.resize(std::min(longest.size(), most_tracks));
  std::array<double, 3> origin{};
  if (!longest.empty() && tracks_[longest[0]].frames > 0) {
    origin = tracks_[longest[0]].visits[0].position;
  }
  std::ranges::sort(longest);
  std::vector<StoredJson> tracks(longest.size());
  std::ranges::transform(longest, tracks.begin(), [&](auto i) { return track_json(i, origin); });

  const auto steps = std::views::transform(errors_, [](const Errors& errors) {
    return [&errors](JsonObject& step) {
      step.add("points", errors.points);
      if (errors.measured == 0) return;
      step.add("rms_px", std::sqrt(errors.squares_px / double(errors.measured)))
          .add("worst_px", errors.worst_px);
    };
  });
  JsonObject out;
  out.add("first_frame", header_.frames.first).add("frames", header_.frames.count());
  out.add("step_frames", step_frames_).add("markers", tracks_.size()).add("up", up_);
  return out.add("steps", steps).add("tracks", tracks).text();
}

}  // namespace recto
