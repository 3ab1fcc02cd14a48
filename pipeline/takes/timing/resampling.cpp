#include "pipeline/takes/timing/resampling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/base/stop.hpp"
#include "host/io/in_order.hpp"
#include "host/markers/timing/dot_path.hpp"

namespace recto {
namespace {

MarkedDot dot_of(const Observation& seen) { return {seen.marker, seen.x_px, seen.y_px}; }

// One camera's observations in some frames.
class CameraResampler {
 public:
  CameraResampler(const CameraTiming& timing, double miss_px, float min_confidence,
                  std::span<const Observation> observations)
      : timing_(timing),
        clock_(timing.clock),
        noise_px_(std::max({timing.jitter_px, miss_px, least_noise_px})),
        min_confidence_(min_confidence) {
    for (const Observation& seen : observations) {
      (seen.confidence < min_confidence ? weak_ : usable_).push_back(seen);
    }
    std::ranges::sort(weak_, {}, &Observation::frame);
    std::ranges::sort(usable_, [](const Observation& one, const Observation& other) {
      if (one.frame != other.frame) return one.frame < other.frame;
      if (precedes(dot_of(one), dot_of(other))) return true;
      return !precedes(dot_of(other), dot_of(one)) && one.confidence < other.confidence;
    });
    for (const Observation& seen : usable_) dots_.push_back(dot_of(seen));
  }

  // Adds the views of the whole times to which those frames are nearest.
  void add_views(const FrameRange& frames, std::vector<Observation>& views) const {
    std::vector<std::int64_t> seen;
    for (const auto* list : {&usable_, &weak_}) {
      for (const Observation& view : *list) {
        if (frames.contains(view.frame) && (seen.empty() || seen.back() != view.frame)) {
          seen.push_back(view.frame);
        }
      }
    }
    std::ranges::sort(seen);
    seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
    for (const std::int64_t frame : seen) {
      const std::int64_t tick = clock_.tick_of(frame);
      if (clock_.frame_of(tick) != frame) continue;
      const auto first = std::int64_t(std::ceil(clock_.time_of(double(tick) - 0.5)));
      const auto past = std::int64_t(std::ceil(clock_.time_of(double(tick) + 0.5)));
      for (std::int64_t time = first; time < past; ++time) add_frame(frame, time, views);
    }
  }

 private:
  static constexpr double least_noise_px = 0.05;

  static std::span<const Observation> in_frame(std::span<const Observation> all,
                                               std::int64_t frame) {
    return std::ranges::equal_range(all, frame, {}, &Observation::frame);
  }

  void add_frame(std::int64_t frame, std::int64_t time, std::vector<Observation>& views) const {
    const std::int64_t tick = clock_.tick_of(frame);
    DotWindow window;
    for (int apart = -path_reach; apart <= path_reach; ++apart) {
      const std::optional<std::int64_t> other = clock_.frame_of(tick + apart);
      if (!other) continue;
      const std::span<const Observation> image = in_frame(usable_, *other);
      window[path_reach + apart] =
          std::span(dots_).subspan(image.data() - usable_.data(), image.size());
    }
    const double part = clock_.tick_at(double(time)) - double(tick);
    for (const MarkedDot& dot : window[path_reach]) {
      const std::optional<Observation> view = moved(window, dot, part);
      if (view) views.emplace_back(*view).frame = time;
    }
    // They are only counted.
    for (const Observation& weak : in_frame(weak_, frame)) views.emplace_back(weak).frame = time;
  }

  std::optional<Observation> moved(const DotWindow& window, const MarkedDot& dot,
                                   double part) const {
    constexpr double negligible_part = 0.004, worst_error_px = 2, worst_error_in_sigmas = 4;
    Observation view = usable_[&dot - dots_.data()];
    if (std::abs(part) < negligible_part) return view;
    const DotPath path = follow_dot(window, dot, timing_.jitter_px);
    const DotBetween between = dot_between(path, part, timing_.jitter_px);
    if (between.squared_error_px >
        std::pow(std::max(worst_error_px, worst_error_in_sigmas * noise_px_), 2)) {
      return std::nullopt;
    }
    // Interpolation changes only the part of the noise that differs from frame to frame.
    const double jittering = std::pow(timing_.jitter_px / noise_px_, 2);
    double variance = (1 - jittering) / view.confidence;
    for (int place = 0; place < path_length; ++place) {
      if (path.dots[place] == nullptr) continue;
      variance += jittering * between.weights[place] * between.weights[place] /
                  usable_[path.dots[place] - dots_.data()].confidence;
    }
    const double mistimed_px =
        std::min(timing_.sigma_frames, 0.5) * between.speed_px / clock_.period();
    variance +=
        (between.squared_error_px + mistimed_px * mistimed_px / 2) / (noise_px_ * noise_px_);
    view.x_px = between.x_px, view.y_px = between.y_px;
    view.confidence = std::max(float(1 / variance), min_confidence_);
    return view;
  }

  const CameraTiming& timing_;
  const CameraClock& clock_;
  double noise_px_;
  float min_confidence_;
  std::vector<Observation> usable_, weak_;
  std::vector<MarkedDot> dots_;  // Those of `usable_`.
};

// Chunks depend on the memory, but no view depends on its chunk.
std::vector<Observation> resample_chunk(const Take& take, const Timing& timing,
                                        const Recording& recording, const FrameRange& chunk) {
  throw_if_stopped();
  // Repeated frames put a path's dots further apart.
  std::int64_t margin = path_reach;
  for (const CameraTiming& camera : timing.cameras) {
    const CameraClock& clock = camera.clock;
    for (int apart = 1; apart <= path_reach; ++apart) {
      const auto before = clock.frame_of(clock.tick_of(chunk.first) - apart);
      const auto after = clock.frame_of(clock.tick_of(chunk.last) + apart);
      margin = std::max({margin, chunk.first - before.value_or(chunk.first),
                         after.value_or(chunk.last) - chunk.last});
    }
  }
  std::vector<std::vector<Observation>> by_camera(timing.cameras.size());
  std::vector<Observation> views;
  for (Observation seen :
       recording.ranked(recording.store.load({chunk.first - margin, chunk.last + margin}))) {
    const CameraClock& clock = timing.cameras[seen.camera].clock;
    if (!clock.is_whole()) {
      by_camera[seen.camera].push_back(seen);
    } else if (chunk.contains(seen.frame) &&
               clock.frame_of(clock.tick_of(seen.frame)) == seen.frame) {
      views.emplace_back(seen).frame = std::llround(clock.time_of_frame(seen.frame));
    }
  }
  for (std::size_t camera = 0; camera < by_camera.size(); ++camera) {
    CameraResampler(timing.cameras[camera], timing.miss_px, float(take.settings.min_confidence),
                    by_camera[camera])
        .add_views(chunk, views);
  }
  return views;
}

// Those in which two cameras ran, and any empty ones of the take that no camera has moved out of.
FrameRange frames_in_step(const Recording& given, std::vector<FrameRange> of_cameras) {
  const bool is_same = std::ranges::equal(
      of_cameras, given.camera_frames, [](const FrameRange& one, const FrameRange& other) {
        return one.empty() ||
               (std::abs(one.first - other.first) <= 1 && std::abs(one.last - other.last) <= 1);
      });
  FrameRange frames = is_same ? given.frames : FrameRange{};
  std::ranges::sort(of_cameras, {}, &FrameRange::first);
  const std::int64_t first = of_cameras[1].first;
  std::ranges::sort(of_cameras, std::greater(), &FrameRange::last);
  if (first > of_cameras[1].last) return given.frames;
  frames.include(first), frames.include(of_cameras[1].last);
  return frames;
}

}  // namespace

void resample(const Take& take, const Timing& timing, const TakeBudget& budget,
              const std::filesystem::path& scratch_folder, Recording& recording) {
  ObservationStore store(scratch_folder, TakeBudget::short_run_bytes);
  ObservationSample sample;
  FrameCensus census;
  std::vector<FrameRange> camera_frames(timing.cameras.size());
  std::vector<std::uint64_t> hashes;
  for (const std::string& name : recording.markers)
    hashes.push_back(Fingerprint().add(name).value());
  const std::vector<FrameRange> chunks = recording.store.cut_into_chunks(TakeBudget::chunk_length);
  std::size_t started = 0;
  work_in_order(budget.parts_at_once, [&]() -> PieceWork {
    if (started == chunks.size()) return {};
    return [&, chunk = chunks[started++]]() -> Delivery {
      std::vector<Observation> views = resample_chunk(take, timing, recording, chunk);
      return [&, views = std::move(views)] {
        for (const Observation& view : views) camera_frames[view.camera].include(view.frame);
        store.add(views), sample.add(views, hashes), census.add(views);
      };
    };
  });
  store.finish();
  recording.frames = frames_in_step(recording, camera_frames);
  recording.store = std::move(store), recording.sample = std::move(sample);
  recording.census = std::move(census), recording.camera_frames = std::move(camera_frames);
  recording.marker_rank.resize(recording.markers.size());
  std::iota(recording.marker_rank.begin(), recording.marker_rank.end(), 0);
}

}  // namespace recto
