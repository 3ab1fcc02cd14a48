// A generated site whose photos tell in their colours which point of it each pixel shows. Its wall
// stands at y = 0 and faces -y.
#pragma once

#include "examples/panels.hpp"
#include "tests/pipeline/promise/trials.hpp"

namespace recto::test {

struct SitePoint {
  Eigen::Vector3d position;
  bool is_check = false;
  Eigen::Vector2d slip_px{0, 0};  // Of its marks, beyond their noise.
};

struct SitePhoto {
  Shot shot;
  Eigen::Vector2d slip_px{0, 0};  // Of all its marks.
  bool is_marked = true;
};

struct CodedSite {
  std::vector<Panel> panels;
  std::vector<SitePoint> points;  // P0, P1 and so on, in the group "wall".
  std::vector<SitePhoto> photos;
  double noise_px = 0;

  // The RMS length of a mark's noise on the wall, in the middle of the first photo.
  [[nodiscard]] double mark_noise() const;

  // The photos, points.csv, groups.csv and marks.csv; and cameras.json with the true cameras.
  // `corners` become the unmarked points C0, C1 and so on.
  void write(const TempFolder& folder, Dice& dice,
             std::span<const Eigen::Vector3d> corners = {}) const;
};

// Upright from `left` to `right`, as seen from its front, and higher than any photo reaches. Its
// colours claim an x that is `x_offset` from the true one.
[[nodiscard]] Panel coded_wall(const Eigen::Vector2d& left, const Eigen::Vector2d& right,
                               double x_offset = 0);

// Of 400 x 300 pixels, in which so many metres at that distance fill the width.
[[nodiscard]] GeneratedCamera site_lens(double width, double distance, double k1);

// Across the image: from where its element puts each pixel to the x and z that it shows.
[[nodiscard]] double rms_displacement(const std::filesystem::path& element);

// The same for an image in X and Y of its own, once it is turned and moved to fit best.
[[nodiscard]] double rms_distortion(const std::filesystem::path& element);

}  // namespace recto::test
