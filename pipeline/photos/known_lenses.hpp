// The lenses of a camera file, matched to photos.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "host/base/fingerprint.hpp"
#include "host/geometry/camera.hpp"
#include "pipeline/job/photo_settings.hpp"
#include "pipeline/photos/photo.hpp"
#include "pipeline/plan/plan.hpp"

namespace recto {

class KnownLenses {
 public:
  // Adds its files and warnings to the plan.
  KnownLenses(const LensSettings& settings, Plan& plan);

  // The camera named after the photo, or else the only lens for photos of its size. Throws if there
  // is neither, or if the named one is for another size or was refused.
  [[nodiscard]] const Camera& for_photo(const Photo& photo) const;

  void add_to(Fingerprint& hash) const;

 private:
  const Camera& usable(const Camera* camera) const;
  const Camera* named_after(const Photo& photo) const;
  Error no_lens_for(const Photo& photo) const;

  Location where_;
  std::vector<Camera> cameras_;
  std::map<std::string, Error> refusals_;
  std::unordered_map<std::string, int> by_name_;  // -1 where cameras that differ share the name.
  std::map<std::pair<int, int>, int> by_size_;    // Likewise.
};

}  // namespace recto
