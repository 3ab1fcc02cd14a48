// What a surface, a layer or a view is textured from, and how.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <string>
#include <vector>

#include "host/io/image/image_settings.hpp"
#include "host/surface/atlas.hpp"
#include "pipeline/job/job_header.hpp"
#include "pipeline/job/table_place.hpp"

namespace recto {

// Points that are drawn on a photo, in the conventions of the job's marks.
struct DrawnPixels {
  TablePlace place;
  std::string photo;
  std::vector<Eigen::Vector2d> pixels;
};

// The table's `photo` and `pixels`.
[[nodiscard]] DrawnPixels read_drawn_pixels(const JobTable& table,
                                            std::string_view photo_example = "0001.jpg");

// The job's [texture] table, with the owner's own keys over it.
struct TextureSettings {
  Equalisation equalisation = Equalisation::overlaps;
  bool outvote = true, maps = true;
  int max_angle_deg = 85, page_side_px = AtlasOptions().page_side_px;
  std::optional<double> occlusion_tolerance;
  Listed reference;  // One photo or file, if any.
  Listed photos;     // Empty means all.
  bool names_own_photos = false;
  Listed masks;
  bool finds_masks = true;  // Without `masks`, those that lie among the photos are used.
  std::vector<DrawnPixels> drawn_masks;
};

// A thematic image is left as it is, unless its own keys say otherwise.
[[nodiscard]] TextureSettings read_texture(const JobTable& root, const JobTable& owner,
                                           bool is_thematic);

// An image that is placed by the element of an earlier result.
struct DrawingSettings {
  std::filesystem::path element;
  std::optional<std::filesystem::path> image;
};

[[nodiscard]] std::vector<DrawingSettings> read_drawings(const JobTable& owner);

}  // namespace recto
