// From tracks to individuals: who left and came back, who only stood by, and what each is called.
#pragma once

#include "host/markers/individuals/tracks.hpp"

namespace recto::identity {

struct Individual {
  int label = nobody;       // Whose name it bears.
  std::int64_t frames = 0;  // In which two or more cameras see it.
};

struct Bystander {
  FrameSpan span;
  std::int64_t frames = 0;
  std::size_t usual_views = 0;
};

// Another who was out of sight would have fitted about as well.
struct DoubtfulReturn {
  int individual;
  std::int64_t frame;
};

struct Cast {
  std::vector<Individual> individuals;
  std::vector<int> of_tracks;  // Each track's individual, or nobody.
  bool is_by_labels = false;   // The files' names hold, and each has an individual.
  std::vector<Bystander> bystanders;
  std::vector<DoubtfulReturn> doubts;
};

// `fits` tells the cameras whose labels count. With `count`, at most so many are kept.
[[nodiscard]] Cast find_cast(const Scene& scene, const Tracking& tracking,
                             const std::vector<bool>& fits, std::optional<int> count);

// The files' names as they stand.
[[nodiscard]] Cast cast_of_labels(const Scene& scene, const Tracking& tracking);

// Shorter tracks may be chance meetings of different individuals' rays.
inline constexpr std::int64_t solid_frames = 16;

}  // namespace recto::identity
