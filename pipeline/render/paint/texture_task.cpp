#include "pipeline/render/paint/texture_task.hpp"

#include <fmt/core.h>

#include <utility>

#include "host/base/fingerprint.hpp"
#include "host/io/image/companion_files.hpp"
#include "host/io/image/image_writer.hpp"
#include "pipeline/preview/shown_parts.hpp"
#include "pipeline/render/paint/page_writing.hpp"
#include "pipeline/render/paint/texture_work.hpp"

namespace recto {
namespace {

void add_camera(Fingerprint& hash, const Camera& camera) {
  for (const double value : camera.camera_from_world.reshaped()) hash.add(value);
  add_to(hash, camera.lens);
}

void add_source(Fingerprint& hash, const TextureSource& source) {
  hash.add(source.name).add_file(source.image.file).add(source.image.is_upright);
  if (source.original) hash.add_file(source.original->file);
  if (source.mask) hash.add_file(source.mask->file).add(source.mask->is_upright);
  if (source.mask) hash.add(may_hold_labels(source.mask->file));
  for (const auto& outline : source.masked_outlines) {
    hash.add(outline.size());
    for (const Eigen::Vector2d& corner : outline) hash.add(corner.x()).add(corner.y());
  }
  for (const Projector& projector : source.projectors) {
    add_camera(hash, projector.camera);
    hash.add(projector.surface).add(projector.is_mirrored).add(projector.occlusion_tolerance);
    for (const double value : projector.eye.value_or(Eigen::Vector3d::Zero())) hash.add(value);
    if (const PhotoFit* fit = projector.fit.get()) {
      hash.add(fit->check_rms_px).add(fit->check_rms_units).add(fit->error_units);
      for (const std::string& warning : fit->warnings) hash.add(warning);
    }
  }
  if (source.shown_parts) source.shown_parts->add_to(hash);
  if (source.viewpoint) add_camera(hash, *source.viewpoint);
  if (source.slack) {
    for (const auto& [surface, slack] : *source.slack) hash.add(slack);
  }
  hash.add(source.depth_range[0]).add(source.depth_range[1]);
}

Fingerprint fingerprint_of(const TextureTask& task, const PlannedItem& item) {
  Fingerprint hash;
  for (const std::string& output : item.outputs) hash.add(output);
  // A skipped item is reported as it was when it ran.
  for (const std::string& warning : item.findings.warnings) hash.add(warning);
  hash.add(item.findings.fields).add(task.element_fields).add(task.geometry_fingerprint);
  add_to(hash.add(task.object_size), *task.settings);

  const Blending& blending = task.blending;
  hash.add(blending.equalisation).add(blending.reference_photo);
  hash.add(blending.outvote).add(blending.max_angle_deg);
  if (blending.reference_file) hash.add_file(*blending.reference_file);

  hash.add(task.chart.texel_size).add(task.chart.least_depth).add(task.chart.most_depth);
  for (const Rect& page : task.chart.pages) hash.add(page.width).add(page.height);
  for (const SheetSide side : task.chart.told_sides) hash.add(side);
  for (const auto& [surface, outline] : task.chart.known_outlines) hash.add(surface);
  if (task.grid) add_to(hash, *task.grid);
  hash.add(task.epsg).add(task.overlay ? task.overlay->fingerprint : 0);
  for (const TextureSource& source : task.sources) add_source(hash, source);
  return hash;
}

}  // namespace

bool is_level(const ImageGrid& grid) { return grid.x_step[2] == 0 && grid.y_step[2] == 0; }

ViewGrid view_grid_of(const ImageGrid& grid) {
  return {Eigen::Vector3d(grid.origin.data()), Eigen::Vector3d(grid.x_step.data()),
          Eigen::Vector3d(grid.y_step.data()), grid.width, grid.height};
}

ImageGrid image_grid_of(const ViewGrid& grid) {
  const auto array = [](const Eigen::Vector3d& v) { return std::array{v.x(), v.y(), v.z()}; };
  return {array(grid.origin), array(grid.x_step), array(grid.y_step), grid.width, grid.height};
}

void plan_texture(TextureTask task, PlannedItem& item) {
  const int limit = max_side_px(task.settings->format);
  for (const Rect& page : task.chart.pages) {
    if (std::max(page.width, page.height) <= limit) continue;
    throw Error(fmt::format("\"{}\" would be {} x {} pixels, and the format holds {} a side",
                            task.name, page.width, page.height, limit),
                "Use format = \"tiff\" in [image], or a larger pixel_size.");
  }
  const int sample_bytes = page_format(task).sample_bytes;
  for (TextureSource& source : task.sources) source.page_sample_bytes = sample_bytes;
  item.outputs = outputs_of(task);
  item.fingerprint = fingerprint_of(task, item);
  item.cost = cost_of(task);
  item.start = [shared = std::make_shared<const TextureTask>(std::move(task))] {
    return start_texturing(shared);
  };
}

}  // namespace recto
