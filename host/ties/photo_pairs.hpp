// What two photos have in common, and how far that can be trusted.
#pragma once

#include <span>
#include <vector>

#include "host/detect/features.hpp"

namespace recto {

struct PhotoKeypoints {
  int width_px = 0, height_px = 0;
  std::vector<Keypoint> keypoints;
};

struct PhotoPair {
  int first = 0, second = 0;
  // Each moves as its neighbours do. Those that fit one epipolar geometry come first; the others
  // may yet be right, where a lens distorts much or something stands far in front.
  std::vector<FeatureMatch> matches;
  int verified = 0;
  // Their number, lowered steeply where they leave much of the overlap empty. That is how like
  // windows in unlike walls match.
  double strength = 0;

  std::span<const FeatureMatch> verified_matches() const {
    return std::span(matches).first(verified);
  }
};

// So many can hardly agree by chance.
inline constexpr int least_verified = 15;

// Its photos and its strength are left to the caller.
[[nodiscard]] PhotoPair verify_matches(const PhotoKeypoints& first, const PhotoKeypoints& second,
                                       const std::vector<FeatureMatch>& matches);

void weigh_pairs(std::span<PhotoPair> pairs, std::span<const PhotoKeypoints> photos);

// Removes the features of all that the photo shows twice, exactly alike: another photo's match with
// it could be with either. Returns the share that went.
double drop_repeated_features(Backend& backend, int width_px, int height_px, Features& features);

}  // namespace recto
