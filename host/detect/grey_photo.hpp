// A photo as tie points need it: for finding features, and for measuring them at full size by
// least-squares matching (Gruen, 1985).
#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "host/detect/features.hpp"

namespace recto {

class GreyPyramid;

struct TiePatch {
  static constexpr int side = 19;

  Eigen::Vector2d centre_px;
  int step_px = 0;  // 0 for no patch.
  std::array<std::uint8_t, std::size_t{side} * side> pixels{};
};

struct MatchedPatch {
  Eigen::Vector2d px;
  double correlation = 0, sigma_px = 0;
};

class GreyPhoto {
 public:
  // The pixels must outlive it.
  explicit GreyPhoto(ImageView pixels);
  ~GreyPhoto();

  // At a reduced size of at most so many pixels.
  [[nodiscard]] Features features(int most_pixels, int most_features) const;

  // Around the pixel that is nearest to the keypoint, as fine as that one's size suggests.
  [[nodiscard]] TiePatch patch_at(const Keypoint& keypoint) const;

  // Starts at `px`, with the given Jacobian of this photo's pixels by those of the patch's photo.
  [[nodiscard]] std::optional<MatchedPatch> find(const TiePatch& patch, const Eigen::Vector2d& px,
                                                 const Eigen::Matrix2d& px_by_patch_px) const;

  // Beside the photo's own pixels.
  [[nodiscard]] static std::uint64_t working_bytes(int width, int height, int feature_pixels);

 private:
  std::unique_ptr<const GreyPyramid> pyramid_;
};

}  // namespace recto
