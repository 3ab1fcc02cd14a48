// What a job may ask for after triangulation: filled gaps, filtering and the poses of rigid bodies.
#pragma once

#include <functional>

#include "host/io/motion/body_poses.hpp"
#include "pipeline/results/take_result.hpp"
#include "pipeline/takes/smoother.hpp"
#include "pipeline/takes/take.hpp"

namespace recto {

struct BodyTally {
  std::uint64_t frames = 0, strained_frames = 0;  // With a pose; with one beyond the tolerance.
  double squared_residuals = 0;
};

struct FinishTally {
  FilledResult filled;
  std::vector<BodyTally> bodies;
};

class Finisher {
 public:
  using Sink = std::function<void(std::span<const TrajectorySample>, std::span<const BodySample>)>;

  // `run_bytes` is for the Smoother.
  Finisher(const Take& take, const TrajectoryHeader& header,
           const std::filesystem::path& scratch_folder, std::size_t run_bytes, Sink sink);

  // As TrajectoryWriter::write() takes them, in the output's coordinates.
  void add(std::span<const TrajectorySample> samples);
  void finish();

  const FinishTally& tally() const { return tally_; }

 private:
  using Samples = std::vector<TrajectorySample>;

  struct Body {
    std::vector<Eigen::Vector3d> markers;  // In the output's units.
    double tolerance;
    std::vector<std::optional<std::uint32_t>> labels;  // Each marker's place in the header.
    Eigen::Vector4d last_quaternion{1, 0, 0, 0};
  };
  struct BodyFit {
    BodyPose pose;
    bool is_strained;
    int measured_markers;
  };

  static std::optional<BodyFit> fit(const Body& body, std::span<const TrajectorySample> frame,
                                    bool uses_filled);
  void fill_from_bodies(Samples& frame) const;
  void deliver(std::span<const TrajectorySample> samples);
  void pose_bodies(std::span<const TrajectorySample> frame, std::vector<BodySample>& poses);

  const MotionSettings& settings_;
  Sink sink_;
  std::vector<Body> bodies_;
  std::optional<Smoother> smoother_;
  FinishTally tally_;
};

}  // namespace recto
