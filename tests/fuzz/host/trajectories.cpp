#include <cmath>
#include <set>

#include "host/io/trajectories/trajectory_reader.hpp"
#include "tests/fuzz/harness.hpp"

namespace recto::fuzz {

bool trajectories(std::string_view bytes) {
  const auto file = saved_as("trial", bytes);
  static_cast<void>(looks_like_trajectories(file));
  return accepts([&] {
    std::vector<TrajectorySample> all;
    std::vector<std::string> warnings;
    const TrajectoryHeader header = read_trajectories(
        file, [&](auto samples) { all.insert(all.end(), samples.begin(), samples.end()); },
        warnings);
    const std::set<std::string> labels(header.markers.begin(), header.markers.end());
    require(labels.size() == header.markers.size() && !labels.contains(""), "labels are distinct");
    for (std::size_t i = 0; i < all.size(); ++i) {
      const TrajectorySample& sample = all[i];
      require(sample.marker < labels.size() && header.frames.contains(sample.frame) &&
                  std::isfinite(sample.position[0]),
              "a sample has a marker, a frame and a position");
      require(i == 0 || std::pair(all[i - 1].frame, all[i - 1].marker) <
                            std::pair(sample.frame, sample.marker),
              "samples are in order");
    }
    return header;
  });
}

}  // namespace recto::fuzz
