// A manual tie with one mark has no place in the block yet. Every other photo shows it somewhere
// along that mark's ray.
#pragma once

#include "pipeline/planes/oriented_photos.hpp"

namespace recto::studio {

struct TieRay {
  std::string id;
  std::vector<Eigen::Vector2d> pixels;  // In the stored grid, bent as the lens bends it.
};

class TieRays {
 public:
  TieRays() = default;
  explicit TieRays(const OrientedPhotos& block);

  [[nodiscard]] std::vector<TieRay> in(const Photo& photo) const;

 private:
  struct Ray {
    std::string id, photo;
    Eigen::Vector3d start, direction;
  };

  std::vector<Ray> rays_;
};

}  // namespace recto::studio
