// Looking lists of texels up in the photos, through a backend's texel kernels.
#pragma once

#include <Eigen/Geometry>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "host/radiometry/tone_curves.hpp"
#include "kernels/shared/texel_batch.hpp"
#include "pipeline/render/paint/source_loading.hpp"

namespace recto {

// One texel as one photo sees it.
struct Sight {
  int texel;
  float located[SightPlane::located];
  float quality, resolution;
  bool is_clear, is_from_front;
  bool is_sampled;  // Its colour is set already, though not yet equalised.
  Eigen::Array<float, colour_planes, 1, Eigen::DontAlign> sample;

  Eigen::Array3f colour() const { return sample.head<3>(); }
  bool is_opaque() const { return sample[3] != 0; }
  float x() const { return located[SightPlane::x]; }
  float y() const { return located[SightPlane::y]; }
  // The longer side of the filter's footprint, in pixels.
  float size() const { return std::max(located[SightPlane::width], located[SightPlane::height]); }
};

struct TexturedSides {
  bool front = true, back = true;
};

// Some of a list of texels, with the box around them.
struct TexelSubset {
  TexelSubset(std::span<const Texel> all, std::span<const int> chosen);

  std::span<const Texel> texels;
  std::span<const int> indices;
  Eigen::AlignedBox3d box;
  std::optional<int> only_surface;  // If they all lie on one.
  bool may_be_hidden = true;
  float slack = 0;  // What lies less far before them hides nothing, beyond the usual tolerance.
  bool will_be_sampled = true;  // A GPU that keeps the photo then samples as it projects.
  float widest_filter = 1e30F;  // In the photo's pixels.
};

// The most that one thread's windows of photos and depth maps take.
inline constexpr std::uint64_t lookup_window_bytes = 14 << 20;

// Runs `body` for each index, on at most `workers` threads.
void for_each_with_workers(int count, int workers, const std::function<void(int)>& body);

// Its const functions are safe from several threads, which take turns at a GPU.
class PhotoLookup {
 public:
  PhotoLookup(const RenderTask& task, const LoadedSources& loaded, Backend& backend, int workers);

  const RenderTask& task() const { return task_; }
  int photo_count() const { return int(loaded_.size()); }

  const Markings& markings(int photo) const { return loaded_[photo]->markings; }

  // The texels that the photo sees, unhidden and from their textured side. Its black border shows
  // none.
  [[nodiscard]] std::vector<Sight> project(int photo, const TexelSubset& subset) const;

  // Fills in the colours, and drops the sights that meet a mask or transparency.
  void sample(int photo, std::vector<Sight>& sights) const;

  // The same in two steps, between which a gain may be applied.
  void sample_untoned(int photo, std::vector<Sight>& sights) const;
  void tone(int photo, Sight& sight) const {
    sight.sample = sight.sample.max(0).min(1);
    if (!curves[photo].empty())
      sight.sample.head<3>() = apply_curves(curves[photo], sight.colour());
  }

  // So many texels are best taken through all their steps together.
  std::size_t batch_size() const { return batch_size_; }

  // Runs `body` for each index, on as many threads as there is memory for.
  void in_parallel(int count, const std::function<void(int)>& body) const;

  std::vector<TexturedSides> sheet_sides;  // For each sheet of the chart.
  std::vector<ToneCurves> curves;          // For each photo.

 private:
  void project_batch(TexelBatch batch, const DeviceImage& depth_map, const DeviceImage& photo,
                     std::span<const Texel> texels, std::span<const int> indices,
                     std::vector<Sight>& sights) const;
  void sample_batch(int photo, std::span<Sight> sights) const;

  const RenderTask& task_;
  const LoadedSources& loaded_;
  Backend& backend_;
  int workers_;
  std::size_t batch_size_;
  std::vector<std::vector<Eigen::AlignedBox2d>> fields_;  // Of view, for each projector.
};

}  // namespace recto
