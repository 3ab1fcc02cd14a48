#include "pipeline/render/rectification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/io/image/image_writer.hpp"
#include "host/surface/shadows.hpp"
#include "pipeline/preview/shown_parts.hpp"
#include "pipeline/render/coverage.hpp"
#include "pipeline/render/rectify_work.hpp"

namespace recto {
namespace {

// Beyond it a float no longer holds a position to a twentieth of a pixel.
constexpr int longest_photo_side_px = 250'000;

void refuse_what_cannot_be_made(const Rectification& task) {
  const ImageGrid& grid = task.placement.grid;
  if (const int limit = max_side_px(task.settings->format);
      std::max(grid.width, grid.height) > limit) {
    throw Error({task.photo},
                fmt::format("its output would be {} x {} pixels, and the format holds {} a side",
                            grid.width, grid.height, limit),
                "Use format = \"tiff\" in [image], or a larger pixel_size.");
  }
  if (std::max(task.info.width, task.info.height) > longest_photo_side_px) {
    throw Error({task.photo},
                fmt::format("the photo is more than {} pixels long", longest_photo_side_px),
                "Cut it into shorter parts.");
  }
  if (needed_window(task).empty()) {
    throw Error({task.photo}, "the photo shows nothing inside the surface's perimeter",
                "Check the perimeter's points, and that the marks belong to this photo.");
  }
}

template <typename Values>
void add_all(Fingerprint& hash, const Values& values) {
  for (const auto& value : values) hash.add(value);
}

Fingerprint fingerprint_of(const Rectification& task, const std::vector<std::string>& outputs) {
  const auto& [grid, mapping, perimeter, element_fields, obstacles, blank] = task.placement;
  Fingerprint hash;
  hash.add_file(task.photo).add(element_fields);
  add_all(hash, outputs);
  add_to(hash, *task.settings);
  add_to(hash, grid);
  if (task.shown_parts) task.shown_parts->add_to(hash);
  add_to(hash, mapping.lens);
  add_all(hash, mapping.homography);
  for (const Ring& ring : perimeter) {
    for (const auto& corner : ring) add_all(hash, corner);
  }
  if (obstacles) {
    add_all(hash, obstacles->eye);
    hash.add(obstacles->tolerance).add(obstacles->blur_px).add(obstacles->geometry_fingerprint);
    for (const auto& [surface, mesh] : obstacles->meshes)
      hash.add(surface).add(slack_of(obstacles->slack, surface));
  }
  return hash;
}

}  // namespace

Extensions extensions_of(ImageFormat format) {
  if (format == ImageFormat::jpeg) return {".jpg", ".jgw"};
  return format == ImageFormat::png ? Extensions{".png", ".pgw"} : Extensions{".tif", ".tfw"};
}

void add_to(Fingerprint& hash, const ImageSettings& settings) {
  hash.add(settings.format).add(settings.filter).add(settings.alpha).add(settings.units);
  add_all(hash, settings.background);
  hash.add(settings.disclosure.serial_number).add(settings.disclosure.position);
  if (settings.format == ImageFormat::jpeg) {
    hash.add(settings.quality).add(settings.chroma.x).add(settings.chroma.y);
  }
  if (settings.format == ImageFormat::tiff) hash.add(settings.compress);
}

void add_to(Fingerprint& hash, const ImageGrid& grid) {
  for (const auto& vector : {grid.origin, grid.x_step, grid.y_step}) add_all(hash, vector);
  hash.add(grid.width).add(grid.height);
}

void add_to(Fingerprint& hash, const Lens<double>& lens) {
  add_all(hash, std::array{lens.fx, lens.fy, lens.cx, lens.cy, lens.skew, lens.k1, lens.k2, lens.k3,
                           lens.k4, lens.k5, lens.k6, lens.p1, lens.p2});
  hash.add(lens.fisheye);
}

void plan_rectification(Rectification rectification, PlannedItem& item) {
  refuse_what_cannot_be_made(rectification);
  item.outputs = outputs_of(rectification);
  item.fingerprint = fingerprint_of(rectification, item.outputs);
  item.cost = cost_of(rectification);
  item.start = [task = std::move(rectification)] { return start_rectifying(task); };
}

}  // namespace recto
