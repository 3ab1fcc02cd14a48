#include "pipeline/render/paint/photo_lookup.hpp"

#include <atomic>
#include <numbers>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "kernels/shared/texel_projection.hpp"

namespace recto {
namespace {

// A CPU's batch stays in its cache; a GPU's is a whole tile. With a power of two, all planes of a
// batch would compete for the same few lines of that cache.
constexpr std::size_t cpu_batch_texels = 2000, gpu_batch_texels = chart_tile_px * chart_tile_px;
constexpr std::int64_t most_photo_window_bytes = 4 << 20;

template <int Rows>
void copy_by_rows(const Eigen::Matrix<double, Rows, 4>& matrix, float* values) {
  Eigen::Matrix<float, Rows, 4, Eigen::RowMajor>::Map(values) = matrix.template cast<float>();
}

// The pixels of `whole` within `reach` of a box; at least one.
Rect pixels_around(const Eigen::AlignedBox2d& box, double reach, const Rect& whole) {
  const Eigen::Array2d last(whole.width - 1, whole.height - 1);
  const Eigen::Array2i low = (box.min().array() - reach).min(last).max(0).cast<int>();
  const Eigen::Array2i high = (box.max().array() + reach).min(last).max(0).cast<int>().max(low);
  return {low.x(), low.y(), high.x() - low.x() + 1, high.y() - low.y() + 1};
}

DepthTest depth_test(const DepthFrame& frame, const Rect& map, const Eigen::AlignedBox3d& box) {
  const Rect window = pixels_around(projected_box(frame.map_from_local({0, 1, 3}, Eigen::all), box),
                                    widest_outline_margin_px + 2, map);
  DepthTest test{.window = window,
                 .pixel_per_w = float(frame.pixel_per_w),
                 .farthest = float(frame.farthest),
                 .nearest = float(frame.nearest)};
  copy_by_rows(frame.map_from_local, test.map_from_local);
  return test;
}

using ColourPlanes = Eigen::Array<float, Eigen::Dynamic, colour_planes>;

[[gnu::flatten]] void drop_near(const BlackBorder& border, std::vector<Sight>& sights) {
  std::erase_if(sights, [&](const Sight& sight) {
    return border.is_near(sight.x(), sight.y(), 2 * sight.size());
  });
}

// All that any filter reads for these sights, which run in vectors as wide as their widest.
Rect filter_window(std::span<const Sight> sights, const Rect& photo) {
  Eigen::AlignedBox2d box;
  float reach = 0;
  for (const Sight& sight : sights) {
    const float* at = sight.located;
    box.extend(Eigen::Vector2d(at[SightPlane::x], at[SightPlane::y]));
    reach = std::max(reach, at[SightPlane::width] +
                                (1 + std::abs(at[SightPlane::shear])) * at[SightPlane::height]);
  }
  return pixels_around(box, 2 * reach + 2, photo);
}

}  // namespace

void for_each_with_workers(int count, int workers, const std::function<void(int)>& body) {
  std::atomic<int> next = 0;
  for_each_in_parallel(std::min(count, workers), [&](int) {
    for (int index = next++; index < count; index = next++) {
      throw_if_stopped();
      body(index);
    }
  });
}

[[gnu::flatten]] TexelSubset::TexelSubset(std::span<const Texel> all, std::span<const int> chosen)
    : texels(all), indices(chosen) {
  Eigen::AlignedBox3f around;
  const int surface = indices.empty() ? 0 : texels[indices[0]].surface;
  int differences = 0;
  for (const int index : indices) {
    around.extend(texels[index].position);
    differences |= texels[index].surface ^ surface;
  }
  if (differences == 0) only_surface = surface;
  box = around.cast<double>();
}

PhotoLookup::PhotoLookup(const RenderTask& task, const LoadedSources& loaded, Backend& backend,
                         int workers)
    : sheet_sides(std::max(task.chart.sheet_count, 1), {.back = task.chart.sheet_count > 0}),
      curves(loaded.size()),
      task_(task),
      loaded_(loaded),
      backend_(backend),
      workers_(workers),
      batch_size_(backend.is_gpu() ? gpu_batch_texels : cpu_batch_texels) {
  for (const RenderSource& source : task.sources) {
    std::vector<Eigen::AlignedBox2d>& fields = fields_.emplace_back();
    for (const Projector& projector : source.projectors) {
      fields.push_back(field_of_view(projector.camera));
    }
  }
}

void PhotoLookup::in_parallel(int count, const std::function<void(int)>& body) const {
  for_each_with_workers(count, workers_, body);
}

std::vector<Sight> PhotoLookup::project(int photo, const TexelSubset& subset) const {
  const LoadedSource& source = *loaded_[photo];
  const DeviceImage& kept = source.pixels.on_card;
  // A second call would cost a card more than the sights that are sampled in vain.
  const DeviceImage pixels = subset.will_be_sampled && kept.memory ? kept : DeviceImage();
  std::vector<Sight> sights;
  const Eigen::AlignedBox2d* field = fields_[photo].data();
  for (const Projector& projector : task_.sources[photo].projectors) {
    const Camera& camera = projector.camera;
    const auto camera_from_local = from_origin(camera.camera_from_world, task_.chart.origin);
    if (!(field++)->intersects(projected_box(camera_from_local, subset.box))) continue;
    std::vector<int> filtered;
    if (!subset.only_surface) {
      std::ranges::copy_if(subset.indices, std::back_inserter(filtered), [&](int index) {
        return subset.texels[index].surface == projector.surface;
      });
    }
    const std::span<const int> own =
        subset.only_surface == projector.surface ? subset.indices : filtered;
    if (own.empty()) continue;

    TexelBatch batch{
        .camera = {{},
                   camera.lens.cast<float>(),
                   camera.width_px,
                   camera.height_px,
                   projector.is_mirrored ? -1.0F : 1.0F},
        .texel_size = float(task_.chart.texel_size),
        .least_squareness = float(std::cos(task_.blending.max_angle_deg * std::numbers::pi / 180)),
        .widest_filter = subset.widest_filter,
        .photo = {{}, 0, 0, source.pixels.whole().width, source.pixels.whole().height},
        .filter = task_.settings->filter};
    copy_by_rows(camera_from_local, batch.camera.camera_from_local);
    Image buffer;
    DeviceImage depth_map;
    if (subset.may_be_hidden && source.depth_frame) {
      batch.depth = depth_test(*source.depth_frame, source.depth_map.whole(), subset.box);
      batch.depth.tolerance = float(projector.occlusion_tolerance) + subset.slack;
      depth_map = source.depth_map.for_kernel(batch.depth.window, buffer);
    }
    sights.reserve(sights.size() + own.size());
    for (std::size_t first = 0; first < own.size(); first += batch_size_) {
      project_batch(batch, depth_map, pixels, subset.texels,
                    own.subspan(first, std::min(batch_size_, own.size() - first)), sights);
    }
  }
  if (!source.border.empty()) drop_near(source.border, sights);
  return sights;
}

[[gnu::flatten]] void PhotoLookup::project_batch(TexelBatch batch, const DeviceImage& depth_map,
                                                 const DeviceImage& photo,
                                                 std::span<const Texel> texels,
                                                 std::span<const int> indices,
                                                 std::vector<Sight>& sights) const {
  const int count = batch.count = rounded_up(int(indices.size()), texel_group);
  Eigen::Matrix<float, Eigen::Dynamic, TexelPlane::count> input(count, TexelPlane::count);
  Eigen::Matrix<float, Eigen::Dynamic, SightPlane::count> output(count, SightPlane::count);
  const bool samples = photo.memory != nullptr;
  ColourPlanes colours(samples ? count : 0, colour_planes);
  std::vector<TexturedSides> sides(count);
  for (int i = 0; i < count; ++i) {
    const Texel& texel = texels[indices[std::min<std::size_t>(i, indices.size() - 1)]];
    input.block<1, 3>(i, TexelPlane::position) = texel.position;
    input.block<1, 3>(i, TexelPlane::across) = texel.across;
    input.block<1, 3>(i, TexelPlane::down) = texel.down;
    sides[i] = sheet_sides[texel.sheet];
  }
  batch.texels = input.data();
  batch.sights = output.data();
  batch.colours = samples ? colours.data() : nullptr;
  backend_.look_up(batch, depth_map, photo);
  for (int i = 0; i < std::ssize(indices); ++i) {
    const float quality = output(i, SightPlane::quality);
    if (quality == 0 || !(quality > 0 ? sides[i].front : sides[i].back)) continue;
    Sight& sight = sights.emplace_back();
    sight.texel = indices[i];
    Eigen::Matrix<float, 1, SightPlane::located>::Map(sight.located) =
        output.block<1, SightPlane::located>(i, 0);
    sight.quality = std::abs(quality);
    sight.resolution = output(i, SightPlane::resolution);
    sight.is_clear = output(i, SightPlane::clear) != 0;
    sight.is_from_front = quality > 0;
    sight.is_sampled = samples;
    if (samples) sight.sample = colours.row(i);
  }
}

[[gnu::flatten]] void PhotoLookup::sample(int photo, std::vector<Sight>& sights) const {
  sample_untoned(photo, sights);
  for (Sight& sight : sights) tone(photo, sight);
}

[[gnu::noinline]] void PhotoLookup::sample_untoned(int photo, std::vector<Sight>& sights) const {
  for (std::size_t first = 0; first < sights.size() && !sights[0].is_sampled;
       first += batch_size_) {
    sample_batch(photo,
                 std::span(sights).subspan(first, std::min(batch_size_, sights.size() - first)));
  }
  if (loaded_[photo]->pixels.format().has_alpha())
    std::erase_if(sights, [](const Sight& sight) { return !sight.is_opaque(); });
}

[[gnu::flatten]] void PhotoLookup::sample_batch(int photo, std::span<Sight> sights) const {
  const PagedImage& image = loaded_[photo]->pixels;
  const int count = rounded_up(int(sights.size()), texel_group);
  Rect window = image.whole();
  if (!image.is_held() || backend_.is_gpu()) {
    window = filter_window(sights, window);
    if (count > texel_group &&
        window.area() * image.format().pixel_bytes() > most_photo_window_bytes) {
      // Whole groups stay together, which keeps every texel's value the same.
      const std::size_t half = count / 2 / texel_group * texel_group;
      sample_batch(photo, sights.first(half));
      return sample_batch(photo, sights.subspan(half));
    }
  }
  Eigen::Array<float, Eigen::Dynamic, SightPlane::quality + 1> given(count,
                                                                     SightPlane::quality + 1);
  given.col(SightPlane::quality).setOnes();
  for (int i = 0; i < count; ++i) {
    const Sight& sight = sights[std::min<std::size_t>(i, sights.size() - 1)];
    given.block<1, SightPlane::located>(i, 0) =
        Eigen::Array<float, 1, SightPlane::located>::Map(sight.located);
  }
  ColourPlanes colours(count, colour_planes);
  Image buffer;
  backend_.look_up({.photo = {{}, window.x, window.y, image.whole().width, image.whole().height},
                    .filter = task_.settings->filter,
                    .count = count,
                    .sights = given.data(),
                    .colours = colours.data()},
                   {}, image.for_kernel(window, buffer));
  for (int i = 0; i < std::ssize(sights); ++i) sights[i].sample = colours.row(i);
}

}  // namespace recto
