// The generated front of portal_front.hpp, photographed upright by someone who walks along it.
#pragma once

#include <filesystem>
#include <string>

#include "examples/portal_front.hpp"
#include "examples/shots.hpp"

namespace recto {

struct Portal {
  // The job's perimeter, which takes in sky on both sides and above the gable.
  static constexpr double left = -0.5, right = 12.5, bottom = 0, top = 8.5;

  int photos = 9;
  double megapixels = 0.5;  // Of each photo.
  double pixel_size = 0;    // Of the job's image, or 0 to leave it to recto.

  [[nodiscard]] std::string name_of(int photo) const;
  [[nodiscard]] Shot shot(int photo) const;  // Without its name.
  [[nodiscard]] Image photograph(int photo) const;

  // What a photo's pixel covers of the wall straight ahead, from the usual distance.
  [[nodiscard]] double footprint() const;

  // photos/, true-cameras.json, points.csv, marks.csv, and a job.toml whose surface is "front".
  // The points W1... lie on the wall, R1... are checks off it, and C1 to C4 are the perimeter.
  void write(const std::filesystem::path& folder) const;
};

}  // namespace recto
