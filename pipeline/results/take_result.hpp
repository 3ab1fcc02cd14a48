// A take, and the dots that were found in images.
#pragma once

#include <cstdint>
#include <utility>

#include "pipeline/results/findings.hpp"
#include "pipeline/results/individuals_result.hpp"
#include "pipeline/results/timing_result.hpp"

namespace recto {

struct FaultResult {
  const char* kind = "";
  std::vector<std::string> cameras;
  std::string cause;
  double miss_px = 0, mended_px = 0;  // How far the views are apart, before and after mending.
};

struct MatchedCameraResult {
  std::string name;
  std::uint64_t dots = 0, matched = 0;
};

struct MatchingResult {
  std::uint64_t dots = 0, matched = 0, tracks = 0, two_view_points = 0;
  double tolerance_px = 0, max_step = 0;
  std::vector<MatchedCameraResult> cameras;
};

struct LeftOutResult {
  std::string camera;
  std::int64_t first_frame = 0, last_frame = 0;
};

struct TakeCameraResult {
  std::string name;
  double rms_px = 0;
  std::uint64_t views = 0, used = 0, dropped = 0;
  double dropped_share = 0;
  std::uint64_t weak = 0, not_undistorted = 0;
  bool disagrees = false;
};

struct SolutionResult {
  const char* method = "";
  double rms_px = 0, noise_px = 0;
  std::optional<double> gate_px;
  std::string units;
  double mean_sigma = 0;
  std::int64_t first_frame = 0, last_frame = 0;
  std::size_t markers = 0;
  std::vector<std::pair<const char*, std::uint64_t>> points;  // By what became of them.
  std::vector<TakeCameraResult> cameras;
};

struct FilledResult {
  std::uint64_t body = 0, spline = 0;
};

struct BodyResult {
  std::string name;
  std::uint64_t frames = 0;
  double residual = 0;
};

// Of a take that starts from tracks in space.
struct ImportResult {
  std::string units;
  std::int64_t first_frame = 0, last_frame = 0;
  std::size_t markers = 0;
  std::uint64_t samples = 0;
};

struct LabelsResult {
  std::string trial;
  std::vector<std::string> names, missing;
  double named_share = 0;
  std::uint64_t pieces = 0, cuts = 0, unnamed_tracks = 0;
};

struct DroppedResult {
  std::uint64_t still_tracks = 0, outside_points = 0;
};

// A marker's worst point, under its name in the take's files.
struct WorstPointResult {
  std::string marker;
  std::int64_t frame = 0;
  double rms_px = 0;
  int views = 0;
  double marker_rms_px = 0;  // Of all the marker's points.
};

// In the order in which the work finds them. A take that fails keeps what it has.
struct TakeResult {
  std::optional<IndividualsResult> individuals;
  int pixel_shift = 0;
  std::optional<TimingResult> timing;
  std::vector<FaultResult> faults;
  std::vector<std::string> advice;
  std::optional<MatchingResult> matching;
  std::vector<LeftOutResult> left_out;
  std::optional<SolutionResult> solution;
  std::optional<ImportResult> imported;
  std::optional<LabelsResult> labels;
  std::optional<DroppedResult> dropped;
  std::optional<FilledResult> filled;
  std::optional<double> lowpass_hz;
  std::vector<BodyResult> bodies;
  std::vector<WorstPointResult> worst_points;  // The worst first.
};

struct SequenceResult {
  std::string camera;
  std::uint64_t images = 0, unread_images = 0, dots = 0, wrong_size = 0, not_round = 0, cut_off = 0;
  int masked_dots = 0;
};

struct DotsResult {
  std::uint64_t dots = 0;
  std::vector<SequenceResult> sequences;
};

}  // namespace recto
