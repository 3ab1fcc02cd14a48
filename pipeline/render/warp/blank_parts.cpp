#include "pipeline/render/warp/blank_parts.hpp"

#include "host/io/image/other_codec.hpp"
#include "host/surface/shadows.hpp"
#include "kernels/shared/photo_position.hpp"
#include "pipeline/render/sources.hpp"

namespace recto {
namespace {

ReadRegion regions_of(ImageView pixels) {
  return [pixels](const Rect& region) { return pixels.crop(region); };
}

ReadRegion regions_of(PhotoReader& reader, Image& buffer) {
  return [&](const Rect& region) -> ImageView { return (buffer = reader.read(region)).view(); };
}

// The decoder that follows names the damage of a file that cannot be read.
bool has_black_top(const std::filesystem::path& jpeg) try {
  const Image row = read_jpeg_top_row(jpeg);
  return has_black_edge(row.width(), 1, regions_of(row.view()));
} catch (const Error&) {
  return false;
}

}  // namespace

PixelRuns hidden_pixels(const Placement& placement) {
  const ImageGrid& grid = placement.grid;
  if (!placement.obstacles) return {grid.width, grid.height};
  return shadows_on(view_grid_of(grid), *placement.obstacles);
}

PixelRuns border_pixels(const Placement& placement, const BlackBorder& border) {
  constexpr int step = 8;
  const int width = placement.grid.width, height = placement.grid.height;
  PixelRuns runs(width, height);
  if (border.empty()) return runs;
  const KernelMapping mapping = for_kernel(placement.mapping);
  for (int row = 0; row < height; ++row) {
    throw_if_stopped();
    const auto is_border = [&](int column) {
      const MappedPoint<float> at = map_to_photo(mapping, anchor_at(mapping, column, row), 0.0F);
      if (!at.valid) return true;
      const Footprint<float> footprint = footprint_of(at);
      return border.is_near(at.x, at.y, 2 * std::max(footprint.width, footprint.height));
    };
    bool was_border = is_border(0);
    for (int first = 0; first < width; first += step) {
      const int end = std::min(first + step, width);
      const bool ends_in_border = is_border(end);
      if (was_border && ends_in_border) runs.add(row, first, end);
      for (int column = first; was_border != ends_in_border && column < end; ++column) {
        if (is_border(column)) runs.add(row, column, column + 1);
      }
      was_border = ends_in_border;
    }
  }
  return runs;
}

BlackBorder black_border_of(const RenderTask& task, const PhotoAtHand& photo,
                            const std::filesystem::path& scratch_folder) {
  const int width = task.photo().info.width, height = task.photo().info.height;
  const ImageView& decoded = photo.decoded;
  Image buffer;
  if (photo.by_region != nullptr)
    return black_border_in(width, height, regions_of(*photo.by_region, buffer));
  const bool may_have_one = decoded.data != nullptr
                                ? has_black_edge(decoded.width, decoded.height, regions_of(decoded))
                                : has_black_top(task.photo().file);
  if (!may_have_one) return {};
  // Luma alone would round otherwise, and the way of decoding must not change the result.
  if (decoded.width == width && decoded.height == height &&
      decoded.format == task.photo().info.format)
    return {width, height, regions_of(decoded)};
  const auto reader = task.photo().open({.scratch_folder = scratch_folder});
  return {width, height, regions_of(*reader, buffer)};
}

}  // namespace recto
