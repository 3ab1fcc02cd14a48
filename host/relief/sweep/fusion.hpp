// Laying the photos' depths into the surface's own grid.
#pragma once

#include "host/relief/sweep/photo_depths.hpp"

namespace recto {

// Each cell keeps the two surfaces that most photos put there.
class DepthFusion {
 public:
  static constexpr std::uint64_t bytes_a_cell = 18, bytes_a_depth = 12;

  explicit DepthFusion(const ReliefGrid& grid);

  // A depth counts double where the photo's `coarse` ones, which others have confirmed, bear it
  // out.
  void add(const PhotoDepths& fine, const PhotoDepths& coarse);

  // A cell takes the nearer of its surfaces, unless far fewer photos have that. What only one photo
  // has, and nothing confirms, is left out.
  [[nodiscard]] Relief finish() &&;

 private:
  struct Layer {
    std::vector<float> heights, weights;
    std::vector<std::uint8_t> votes;
  };
  struct Landing {
    float column = NAN, row = NAN, height = NAN;
  };

  void vote(std::size_t cell, float height, float sigma, int votes);
  void draw(const std::array<Landing, 3>& corners, float sigma, int votes, const Rect& band);

  ReliefGrid grid_;
  float tolerance_;
  std::array<Layer, 2> layers_;
};

}  // namespace recto
