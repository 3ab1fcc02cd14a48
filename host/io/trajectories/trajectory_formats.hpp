// What the readers of trajectories share.
#pragma once

#include <optional>
#include <string_view>

#include "host/base/error.hpp"
#include "host/io/trajectories/trajectory_reader.hpp"

namespace recto {

// Hands samples on in batches of whole frames.
class SampleBatches {
 public:
  explicit SampleBatches(const TrajectorySink& sink) : sink_(sink) {}

  void add(const TrajectorySample& sample);
  void flush();

 private:
  const TrajectorySink& sink_;
  std::vector<TrajectorySample> samples_;
};

struct TrajectoryReading {
  std::filesystem::path file;
  SampleBatches& samples;
  std::vector<std::string>& warnings;

  void warn(const std::string& text) const { warnings.push_back(file.string() + ": " + text); }
  // As a job spells them, or "".
  [[nodiscard]] std::string units_named(std::string_view text) const;
};

// A sample of which only the position is known.
[[nodiscard]] TrajectorySample bare_sample(std::int64_t frame, std::size_t marker,
                                           const std::array<double, 3>& position);

// NaN, or one of the values that programs write in place of a position.
[[nodiscard]] bool stands_for_missing(const std::array<double, 3>& position);

[[nodiscard]] bool is_c3d(const std::filesystem::path& file);
[[nodiscard]] bool is_trc(std::string_view head);
[[nodiscard]] bool is_trajectory_table(std::string_view head);

[[nodiscard]] TrajectoryHeader read_c3d(const TrajectoryReading& reading);
[[nodiscard]] TrajectoryHeader read_trc(std::string_view head, const TrajectoryReading& reading);
[[nodiscard]] TrajectoryHeader read_trajectory_table(std::string_view head,
                                                     const TrajectoryReading& reading);

}  // namespace recto
