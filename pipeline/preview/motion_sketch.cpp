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

// Positions are measured from an origin nearby, so that five digits do in any coordinate system.
std::string digits_of(const Xyz& at, const Xyz& origin) {
  return fmt::format("{:.5g},{:.5g},{:.5g}", at[0] - origin[0], at[1] - origin[1],
                     at[2] - origin[2]);
}

// The worst point, and then the others of its frame.
StoredJson posture_json(const WorstPoints::Entry& worst, const Xyz& origin) {
  constexpr std::size_t most_points = 300;
  std::string text = fmt::format("[[{}]", digits_of(worst.point.position, origin));
  for (const TrajectorySample& other : *worst.frame | std::views::take(most_points)) {
    if (other.marker != worst.point.marker)
      text += fmt::format(",[{}]", digits_of(other.position, origin));
  }
  return {text + ']'};
}

}  // namespace

MotionSketch::MotionSketch(TrajectoryHeader header, const std::array<double, 3>& up)
    : header_(std::move(header)),
      up_(up),
      step_frames_((header_.frames.count() - 1) / most_steps(header_.markers.size()) + 1),
      tracks_(header_.markers.size()),
      errors_((header_.frames.count() - 1) / step_frames_ + 1) {}

void MotionSketch::Errors::add(const TrajectorySample& sample) {
  ++points;
  if (!has_pixel_error(sample)) return;
  ++measured;
  squares_px += sample.rms_px * sample.rms_px;
  worst_px = std::max(worst_px, sample.rms_px);
}

void MotionSketch::add(std::span<const TrajectorySample> samples) {
  while (!samples.empty()) {
    const auto is_later = [&](const auto& sample) { return sample.frame != samples[0].frame; };
    const auto frame = samples.first(std::ranges::find_if(samples, is_later) - samples.begin());
    for (const TrajectorySample& sample : frame) add_point(sample);
    worst_.add(frame);
    samples = samples.subspan(frame.size());
  }
}

void MotionSketch::add_point(const TrajectorySample& sample) {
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
  track.errors.add(sample);
  errors_.at(step).add(sample);
}

std::vector<WorstPointResult> MotionSketch::worst_points() const {
  std::vector<WorstPointResult> points;
  points.reserve(worst_.entries().size());
  for (const auto& [point, frame] : worst_.entries()) {
    points.push_back({header_.markers[point.marker], point.frame, shortened(point.rms_px),
                      point.views, shortened(tracks_[point.marker].errors.rms_px())});
  }
  return points;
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

StoredJson MotionSketch::track_json(std::size_t marker, const std::array<double, 3>& origin) const {
  const Track& track = tracks_[marker];
  std::vector<StoredJson> visits;
  visits.reserve(track.visits.size());
  for (const auto& [step, frames, at] : track.visits) {
    visits.push_back({fmt::format("[{},{},{}]", step, frames, digits_of(at, origin))});
  }
  JsonObject out;
  out.add("marker", header_.markers[marker]);
  JSON_MEMBERS(out, track, frames, gaps, longest_gap);
  return {out.add("visits", visits).text()};
}

// The longest first, and then any of the worst that are not among those.
std::vector<std::size_t> MotionSketch::drawn_markers() const {
  std::vector<std::size_t> longest(tracks_.size());
  std::iota(longest.begin(), longest.end(), 0);
  std::ranges::stable_sort(longest, std::greater(), [&](auto i) { return tracks_[i].frames; });
  longest.resize(std::min(longest.size(), most_tracks));
  for (const auto& [point, frame] : worst_.entries()) {
    if (std::ranges::count(longest, point.marker) == 0) longest.push_back(point.marker);
  }
  return longest;
}

std::string MotionSketch::json() const {
  std::vector<std::size_t> longest = drawn_markers();
  std::array<double, 3> origin{};
  if (!longest.empty() && tracks_[longest[0]].frames > 0) {
    origin = tracks_[longest[0]].visits[0].position;
  }
  std::ranges::sort(longest);
  std::vector<StoredJson> tracks(longest.size());
  std::ranges::transform(longest, tracks.begin(), [&](auto i) { return track_json(i, origin); });
  std::vector<StoredJson> postures(worst_.entries().size());
  std::ranges::transform(worst_.entries(), postures.begin(),
                         [&](const auto& worst) { return posture_json(worst, origin); });

  const auto steps = std::views::transform(errors_, [](const Errors& errors) {
    return [&errors](JsonObject& step) {
      step.add("points", errors.points);
      if (errors.measured == 0) return;
      step.add("rms_px", errors.rms_px()).add("worst_px", errors.worst_px);
    };
  });
  JsonObject out;
  out.add("first_frame", header_.frames.first).add("frames", header_.frames.count());
  out.add("step_frames", step_frames_).add("markers", tracks_.size()).add("up", up_);
  return out.add("steps", steps).add("tracks", tracks).add("worst_postures", postures).text();
}

}  // namespace recto
