// The hand-over from geometry to pixels: one photo, placed on one flat image.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/base/fingerprint.hpp"
#include "host/io/image/image_settings.hpp"
#include "host/io/image/photo_reader.hpp"
#include "kernels/shared/warp.hpp"
#include "pipeline/plan/plan.hpp"

namespace recto {

class PixelRuns;
class ShownParts;
struct Obstacles;

struct Extensions {
  const char *image, *world_file;
};
[[nodiscard]] Extensions extensions_of(ImageFormat format);

// A closed outline in the output's pixels. Of several, each one inside another cuts a hole.
using Ring = std::vector<std::array<double, 2>>;

// An image's place in the world: pixel (column, row) is at origin + column x_step + row y_step.
struct ImageGrid {
  std::array<double, 3> origin{}, x_step{}, y_step{};
  int width = 0, height = 0;
};

struct Placement {
  ImageGrid grid;
  PhotoMapping mapping;
  std::vector<Ring> perimeter;  // Empty means the whole image.
  // A JSON object on one line: what the element file says beside its format, image and grid.
  std::string element_fields = "{}";
  std::shared_ptr<const Obstacles> obstacles;  // Null if nothing can stand in front.
  std::shared_ptr<const PixelRuns> blank;      // The work finds it; see blank_parts.hpp.
};

struct Rectification {
  std::shared_ptr<const ImageSettings> settings;
  std::filesystem::path photo;
  PhotoInfo info;
  std::string output_stem;  // Relative to the output folder, without an extension.
  Placement placement;
  std::shared_ptr<const ShownParts> shown_parts;  // Null if the report may show all of the photo.
};

// Of the settings, only those that bear on the chosen format.
void add_to(Fingerprint& hash, const ImageSettings& settings);
void add_to(Fingerprint& hash, const ImageGrid& grid);
void add_to(Fingerprint& hash, const Lens<double>& lens);

// Fills in the item's outputs, fingerprint, cost and work. Throws if the format cannot hold it.
void plan_rectification(Rectification rectification, PlannedItem& item);

}  // namespace recto
