#include "pipeline/takes/dot_tracking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "host/io/in_order.hpp"
#include "host/markers/trajectories/body_labeller.hpp"
#include "host/markers/unlabelled/match_tolerance.hpp"
#include "host/markers/unlabelled/tracker.hpp"
#include "pipeline/takes/long_tracks.hpp"

namespace recto {
namespace {

// About 20 m/s in a studio at 120 Hz.
constexpr double usual_max_step_px = 50;

// In the order of the frames, without weak observations, and with a repeated one only once.
std::vector<DotFrame> dot_frames(std::vector<Observation> observations, const Take& take,
                                 std::span<const int> spoiled) {
  std::erase_if(observations, [&](const Observation& seen) {
    return seen.confidence < float(take.settings.min_confidence) ||
           std::ranges::count(spoiled, seen.camera) > 0;
  });
  if (!std::ranges::is_sorted(observations, {}, &Observation::frame)) {
    std::ranges::sort(observations, {}, &Observation::frame);
  }
  std::vector<DotFrame> frames;
  for (auto seen = observations.begin(); seen != observations.end();) {
    const auto past =
        std::ranges::upper_bound(seen, observations.end(), seen->frame, {}, &Observation::frame);
    DotFrame frame{seen->frame, std::vector<Sighting>(past - seen)};
    for (Sighting& dot : frame.dots) {
      dot = {seen->camera, seen->x_px, seen->y_px, seen->confidence};
      ++seen;
    }
    frame.sort();
    const auto repeats = std::ranges::unique(frame.dots, {}, [](const Sighting& dot) {
      return std::tuple(dot.y_px, dot.x_px, dot.camera);
    });
    frame.dots.erase(repeats.begin(), repeats.end());
    frames.push_back(std::move(frame));
  }
  return frames;
}

// Gives tracked points their markers, and stores their dots as observations of those.
class TrackLabeller {
 public:
  TrackLabeller(std::span<const BodyTemplate> bodies, TrackedRecording& result)
      : bodies_(bodies), recording_(result.recording), tally_(result.matching) {
    for (const BodyTemplate& body : bodies) {
      for (std::size_t marker = 0; marker < body.markers.size(); ++marker) {
        add_marker(body.label(marker));
      }
    }
  }

  void add(const TrackedFrame& tracked) {
    throw_if_stopped();
    const auto& [frame, matches] = tracked.matched;
    const std::vector<std::optional<std::uint32_t>> of_bodies = body_markers(tracked);
    observations_.clear();
    for (std::size_t index = 0; index < matches.size(); ++index) {
      const std::optional<std::uint32_t> of_body = of_bodies[index];
      const std::uint32_t marker = of_body ? *of_body : marker_of_track(tracked.tracks[index]);
      tally_.two_view_points += matches[index].dots.size() == 2;
      for (const int place : matches[index].dots) {
        const Sighting& dot = frame.dots[place];
        ++tally_.matched, ++tally_.cameras[dot.camera].matched;
        observations_.push_back({frame.number, dot.x_px, dot.y_px, float(dot.weight), marker, 0,
                                 std::uint16_t(dot.camera), 0});
      }
    }
    recording_.store.add(observations_);
    recording_.sample.add(observations_, hashes_);
  }

 private:
  std::vector<std::optional<std::uint32_t>> body_markers(const TrackedFrame& tracked) {
    std::vector<TrackedPoint> points;
    for (const DotMatch& match : tracked.matched.matches) {
      points.push_back({tracked.tracks[points.size()], match.position, std::sqrt(match.variance)});
    }
    std::vector<std::optional<std::uint32_t>> markers(points.size());
    std::uint32_t marker = 0;
    for (const PointChoice& choice : bodies_.label(points)) {
      for (const int point : choice) {
        if (point != no_point) markers[point] = marker;
        ++marker;
      }
    }
    return markers;
  }

  std::uint32_t marker_of_track(std::uint64_t track) {
    const auto [entry, is_new] = markers_of_tracks_.try_emplace(track, recording_.markers.size());
    if (is_new) add_marker(fmt::format("track{}", ++tally_.tracks));
    return entry->second;
  }

  void add_marker(std::string name) {
    hashes_.push_back(Fingerprint().add(name).value());
    recording_.marker_rank.push_back(recording_.markers.size());
    recording_.markers.push_back(std::move(name));
  }

  BodyLabeller bodies_;
  Recording& recording_;
  MatchingResult& tally_;
  std::unordered_map<std::uint64_t, std::uint32_t> markers_of_tracks_;
  std::vector<std::uint64_t> hashes_;
  std::vector<Observation> observations_;
};

MatchingRig fit_to_dots(const Take& take, const Recording& dots, std::span<const int> spoiled,
                        const FrameRange& first_chunk, Backend& backend, MatchingResult& tally) {
  // All dots of a frame are one point to the sample, so it holds whole frames, or none that large.
  std::vector<DotFrame> sample = dot_frames(dots.sample.observations(), take, spoiled);
  if (sample.empty()) sample = dot_frames(dots.store.load(first_chunk), take, spoiled);
  MatchingRig rig =
      measure_tolerance(backend, *take.cameras, sample, take.settings.motion.match_tolerance_px);
  tally.tolerance_px = rig.gate_px;
  tally.max_step = take.settings.motion.max_step.value_or(usual_max_step_px * rig.pixel_size);
  if (rig.certain_share > 0.5 || !agree_by_chance(backend, *take.cameras, std::move(sample))) {
    return rig;
  }
  throw Error(
      {take.sources[0].path}, "the dots of different cameras agree little better than by chance",
      "Check that the calibration belongs to this take. Two cameras cannot match a dense crowd.");
}

}  // namespace

TrackedRecording track_dots(const Take& take, const Recording& dots, std::span<const int> spoiled,
                            Backend& backend, const TakeBudget& budget,
                            const std::filesystem::path& scratch_folder,
                            const std::function<void(double)>& progress) {
  const MotionSettings& motion = take.settings.motion;
  TrackedRecording result{{.store = ObservationStore(scratch_folder, TakeBudget::short_run_bytes),
                           .frames = dots.frames}};
  for (const Camera& camera : *take.cameras) result.matching.cameras.push_back({camera.name});
  const std::vector<FrameRange> ranges = dots.store.cut_into_chunks(TakeBudget::chunk_length / 2);
  const MatchingRig rig = fit_to_dots(take, dots, spoiled, ranges[0], backend, result.matching);
  Tracker tracker({motion.max_occlusion_frames, result.matching.max_step});
  TrackLabeller labeller(motion.bodies, result);
  LongTracks long_tracks(motion.min_track_frames, scratch_folder);
  const auto label_decided_frames = [&] {
    while (const std::optional<TrackedFrame> tracked = tracker.next()) {
      motion.min_track_frames > 1 ? long_tracks.add(*tracked) : labeller.add(*tracked);
    }
  };

  std::size_t started = 0, done = 0;
  const auto track_chunk = [&](std::vector<MatchedFrame>& frames) {
    for (MatchedFrame& matched : frames) {
      throw_if_stopped();
      result.matching.dots += matched.frame.dots.size();
      for (const Sighting& dot : matched.frame.dots) ++result.matching.cameras[dot.camera].dots;
      tracker.add(std::move(matched));
      label_decided_frames();
    }
    progress(double(++done) / double(ranges.size()));
  };
  const DotMatcher matcher(backend, rig);
  work_in_order(budget.parts_at_once, [&]() -> PieceWork {
    if (started == ranges.size()) return {};
    return [&, range = ranges[started++]]() -> Delivery {
      std::vector<DotFrame> frames = dot_frames(dots.store.load(range), take, spoiled);
      return [&, matched = matcher.match(frames)]() mutable { track_chunk(matched); };
    };
  });
  tracker.finish();
  label_decided_frames();
  long_tracks.finish([&](const TrackedFrame& tracked) { labeller.add(tracked); });
  result.recording.store.finish();
  return result;
}

}  // namespace recto
