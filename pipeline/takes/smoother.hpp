// Bridges gaps with splines and filters paths, in memory that does not grow with the markers.
//
// Frames are finished in blocks, each with a margin of its neighbours that is wide enough to leave
// no seam. A block is sorted by marker, smoothed a few markers at a time, and sorted back by frame.
// The result depends neither on how the samples arrive nor on the memory.
#pragma once

#include <functional>
#include <map>

#include "host/markers/trajectories/smoothing.hpp"
#include "pipeline/job/motion_settings.hpp"
#include "pipeline/takes/sample_spans.hpp"
#include "pipeline/takes/sorted_store.hpp"

namespace recto {

class Smoother {
 public:
  using Sink = std::function<void(SampleSpan)>;

  // What one marker's part of a block needs, where a low cutoff makes that unusually long.
  [[nodiscard]] static std::uint64_t path_bytes(const MotionSettings& settings);

  // It holds three runs of `run_bytes`.
  Smoother(const MotionSettings& settings, std::int64_t first_frame,
           std::filesystem::path scratch_folder, std::size_t run_bytes, Sink sink);

  // Samples come and go in the order of frame and marker, in whole frames.
  void add(SampleSpan samples);
  void finish();

 private:
  // The samples of a block and its margins.
  struct Window {
    SortedStore<TrajectorySample, &TrajectorySample::marker> samples;
    std::map<std::uint32_t, std::int64_t> counts;  // By marker.

    void add(const TrajectorySample& sample);
  };

  void move_on(std::int64_t blocks);
  void finish_block();
  void smooth(std::vector<TrajectorySample>& paths) const;

  int longest_gap_;
  std::optional<LowPass> filter_;
  std::int64_t margin_;
  std::filesystem::path scratch_folder_;
  std::size_t run_bytes_;
  Sink sink_;
  FrameRange block_;
  Window window_{{scratch_folder_, run_bytes_}};
};

}  // namespace recto
